"""Pictures for the hangar and the results: medals, and a drone shown large."""

import math

import numpy as np

from alight.app.drawing import sprites, theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded, rgb
from alight.app.drawing.world import WorldView
from alight.sim.level_format import Level, Pad
from alight.sim.state import POWER, State

MEDAL_COLOURS = {"bronze": rgb(0xD58A52), "silver": rgb(0xBCC6DE), "gold": rgb(0xFFC63F), "ace": theme.GOOD}
SHOWROOM = Level(pad=Pad(width=0.7))


def medal(canvas: Canvas, x: float, y: float, size: float, name: str | None) -> None:
    """A medal `size` high, centred on a point. None is the empty place for one."""
    if name is None:
        canvas.circle(x, y + 0.12 * size, 0.35 * size, faded(theme.MUTED, 0.35), max(1, size / 20))
        return
    rays = 3 + list(MEDAL_COLOURS).index(name)
    picture = canvas.atlas.region(sprites.medal, max(8, round(size * canvas.scale)), MEDAL_COLOURS[name], rays)
    canvas.sprites(picture, np.array([complex(x, y)]), size, size, theme.WHITE)


def drone(canvas: Canvas, rect: Rect, colour: Colour, seconds: float = 0, floor: float | None = None) -> None:
    """A drone that hovers over its pad, as large as `rect` allows. It sways as `seconds` go by.

    With a `floor`, which is a height on the canvas, the pad has legs that reach down to it.
    """
    zoom, state, view = min(rect.width / 0.8, rect.height / 0.95), State.zeros(1), WorldView(SHOWROOM)
    pad = complex(*rect.centre) + 0.34j * zoom
    state.pad_y[...] = legs = 0 if floor is None else (floor - pad.imag) / zoom
    state.x[...], state.y[...] = 0.04 * math.sin(0.7 * seconds), legs + 0.62 + 0.025 * math.sin(1.3 * seconds)
    state.angle[...], state.frame[...] = 0.08 * math.sin(0.7 * seconds + 0.6), 20 * seconds
    state.table[POWER], state.main[...] = 1, 1
    view.camera, view.colour = Camera(pad + 1j * legs * zoom, zoom), colour
    canvas.glows(view.camera.at(state.x, state.y - 0.15), 0.5 * zoom, faded(colour, 0.3))
    view.pad(canvas, state)
    view.drones(canvas, state)
