"""Drones with their flames and parcels, one or a swarm at a time."""

import numpy as np

from alight.app.drawing import sprites, theme
from alight.app.drawing.camera import Camera, is_large
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.pads import decks
from alight.app.drawing.theme import Colour, faded
from alight.sim import constants as c
from alight.sim.level_format import Level
from alight.sim.state import POWER, Array, Outcome, State
from alight.sim.terrain import clearance

# Main, left and right, in metres from the centre with y down. The thruster that tilts to the left is on the right.
NOZZLES = np.array([0.07j, 0.17 + 0.035j, -0.17 + 0.035j])
FLAME_WIDTHS, FLAME_LENGTHS = np.array([0.15, 0.075, 0.075]), np.array([0.42, 0.2, 0.2])
# On the map of a large world, drones are drawn as if at this zoom.
LEAST_ZOOM = 34


def draw(canvas: Canvas, camera: Camera, level: Level, state: State, tint: Colour, colour: Colour) -> None:
    zoom, region = max(camera.zoom, LEAST_ZOOM if is_large(level) else 0), canvas.atlas.region
    at, turn = camera.at(state.x, state.y), np.exp(-1j * state.angle)
    plain, laden = faded(theme.WHITE, tint[3]), state.carrying > 0
    firing = state.thrusters * state.table[POWER] * (state.outcome == 0) > 0
    if laden.any():
        load, size = camera.at(state.load_x, state.load_y)[laden], c.PARCEL_SIZE_M * zoom
        canvas.segments(at[laden], load, faded(theme.MUTED, tint[3]), 0.015 * zoom)
        if len(state) == 1 and parcel_broke(level, state):
            canvas.sprites(region(sprites.broken_parcel), load, 2 * size, size, plain)
            firing[0] = True
        else:
            canvas.sprites(region(sprites.parcel), load, size, size, plain)
    thruster, drone = np.nonzero(firing)
    if len(drone):
        strength = 0.4 + 0.6 * state.table[POWER][thruster, drone]
        length = FLAME_LENGTHS[thruster] * zoom * strength * (1 + 0.14 * np.sin(2.4 * state.frame[drone] + drone))
        middle = at[drone] + (NOZZLES[thruster] * zoom + 0.5j * length) * turn[drone]
        if len(state) == 1:
            canvas.glows(middle, 1.3 * length, faded(theme.FLAME, 0.4 * tint[3]))
        canvas.sprites(region(sprites.flame), middle, FLAME_WIDTHS[thruster] * zoom, length, plain, turn[drone])
    width, height = (side * zoom for side in sprites.DRONE_PICTURE_M)
    # Sizes go in steps, so that a camera that moves in does not paint a new picture in every frame.
    texels = min(400, 16 * max(1, round(1.5 * width * canvas.scale / 16)))
    canvas.sprites(region(sprites.drone, texels, colour), at, width, height, tint, turn)


def parcel_broke(level: Level, state: State) -> bool:
    """Whether it was the first drone's parcel, and not the drone, that met something in a crash."""
    outcome = Outcome(int(state.outcome[0]))
    if not state.carrying[0] or not outcome.crashed or outcome in (Outcome.LOST, Outcome.TILTED):
        return False
    x, y = np.array([state.x[0], state.load_x[0]]), np.array([state.y[0], state.load_y[0]])
    if outcome in (Outcome.TOO_FAST, Outcome.HIT_PAD):
        gaps = np.min([_from_deck(x, y, deck.at, deck.width) for deck in decks(level, state)], axis=0)
    else:
        gaps = clearance(level, x, y)
    return bool(gaps[1] - c.PARCEL_SIZE_M / 2 < gaps[0] - c.DRONE_WIDTH_M / 2 + 0.02)


def _from_deck(x: Array, y: Array, at: complex, width: float) -> Array:
    across, up = np.abs(x - at.real) - width / 2, np.abs(y - at.imag) - c.PAD_HEIGHT_M / 2
    return np.asarray(np.hypot(across.clip(0), up.clip(0)))
