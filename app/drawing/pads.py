"""Pads and stops: the deck, what it stands on, what waits there, and how the mission stands with it."""

from typing import NamedTuple

import numpy as np

from alight.app.drawing import sprites, theme
from alight.app.drawing.atlas import Painter, glow
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import CENTRE, Canvas, tinted
from alight.app.drawing.ground import Ground
from alight.app.drawing.looks import DUSK, Look
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded, rgb
from alight.sim import constants as c
from alight.sim.level_format import Level, Stop
from alight.sim.pads import last_pad
from alight.sim.state import State

STEEL, SERVED = rgb(0x6569B8), theme.FAINT
# Below this zoom a pad is a mark on a map.
CLOSE_ZOOM = 30
LONGEST_LEG_M, BAY_M = 0.8, 0.55


class Deck(NamedTuple):
    at: complex  # its centre, in metres
    width: float
    stop: Stop | None  # None for the last pad


def decks(level: Level, state: State) -> list[Deck]:
    """In the order in which the first drone must land on them."""
    x, y = last_pad(level, state) if level.stop else (state.pad_x, state.pad_y)
    stops = [Deck(complex(stop.x, stop.y), stop.width, stop) for stop in level.stop]
    return [*stops, Deck(complex(x[0], y[0]), level.pad.width, None)]


def colour_of(number: int, leg: int) -> Colour:
    return theme.GOOD if number == leg else SERVED if number < leg else theme.BLUE


def errand(stop: Stop) -> str:
    deeds = ["refuel"] if stop.refuel else []
    deeds += [f"{stop.parcel} the parcel"] if stop.parcel else []
    return " and ".join(deeds)


def deck(canvas: Canvas, camera: Camera, pad: Deck, colour: Colour, beam: float) -> None:
    zoom, centre = camera.zoom, complex(camera.at(pad.at.real, pad.at.imag))
    width, height = max(9, pad.width * zoom), max(3, c.PAD_HEIGHT_M * zoom)
    body = Rect(centre.real - width / 2, centre.imag - height / 2, width, height)
    canvas.gradient(Rect(body.x, body.y - 0.35 * zoom, width, 0.35 * zoom), faded(colour, 0), faded(colour, beam))
    if zoom < CLOSE_ZOOM:
        canvas.box(body, colour, 1)
        return
    canvas.box(body, theme.CARD, 0.04 * zoom)
    canvas.box(body, STEEL, 0.04 * zoom, 1)
    canvas.box(Rect(body.x, body.y, width, 0.04 * zoom), colour, 0.02 * zoom)
    count = 2 * int(pad.width / 0.4) + 1
    lamps = centre + (np.arange(count) - count // 2) * 0.18 * zoom + 0.02j * zoom
    canvas.dots(lamps, 0.02 * zoom, faded(colour, 0.7))
    canvas.dots(lamps[[count // 2]], 0.035 * zoom, theme.ACCENT)


def support(canvas: Canvas, camera: Camera, pad: Deck, ground: Ground, look: Look) -> None:
    """Legs down to the rock. A tall tower is drawn faint, as part of the background, since it can be flown through."""
    top = pad.at.imag - c.PAD_HEIGHT_M / 2
    sides = pad.at.real + np.array([-1, 1]) * min(0.32 * pad.width, 0.6)
    feet = sides + 1j * np.array([ground.floor_under(x, top) for x in sides])
    shortest, zoom = top - feet.imag.max(), camera.zoom
    # A leg over a drop leans in to the other's foot.
    feet[top - feet.imag > shortest + LONGEST_LEG_M] = feet[feet.imag.argmax()]
    steel = STEEL if look is DUSK else theme.mixed(STEEL, look.rim, 0.7)
    colour = steel if shortest < LONGEST_LEG_M else faded(theme.mixed(steel, theme.MUTED, 0.6), 0.42)
    canvas.segments(camera.at(sides, top), camera.of(feet), colour, 0.035 * zoom)
    if shortest > 0.12 and feet[0] != feet[1] and zoom >= CLOSE_ZOOM:
        heights = np.linspace(top, top - shortest, 1 + max(1, round(shortest / BAY_M)))
        left, right = camera.at(sides[:, None], heights)
        starts, ends = np.concatenate([left[:-1], right[:-1]]), np.concatenate([right[1:], left[1:]])
        canvas.segments(starts, ends, faded(colour, 0.7), 0.014 * zoom)
        canvas.segments(camera.of(feet - 0.07 + 0.015j), camera.of(feet + 0.07 + 0.015j), colour, 0.04 * zoom)


def jets(canvas: Canvas, camera: Camera, pad: Deck, state: State, travel: tuple[float, float]) -> None:
    """What holds up a pad that moves, and the line along which it does."""
    rail = np.linspace(-1, 1, 21)
    stops = camera.at(state.home_x[0] + rail * travel[0], state.home_y[0] + rail * travel[1])
    canvas.dots(stops, 1.5, faded(theme.GOOD, 0.45))
    nozzles, zoom = camera.of(pad.at + np.array([-0.32, 0.32]) * pad.width - 0.12j), camera.zoom
    length = zoom * (0.3 + 0.03 * np.sin(1.7 * state.frame[0]))
    canvas.sprites(canvas.atlas.region(glow), nozzles + 0.25j * length, 0.2 * zoom, 1.6 * length, theme.BLUE)
    canvas.segments(nozzles - 0.06 * zoom, nozzles + 0.06 * zoom, STEEL, 0.05 * zoom)


def fittings(canvas: Canvas, camera: Camera, pad: Deck, number: int, leg: int) -> None:
    """A stop's number, its pump and its parcel, or the flag of the last pad."""
    zoom, stop, colour = max(camera.zoom, CLOSE_ZOOM), pad.stop, colour_of(number, leg)
    top = complex(camera.at(pad.at.real, pad.at.imag + c.PAD_HEIGHT_M / 2))
    half = max(pad.width * camera.zoom / 2 - 0.11 * zoom, 0 if camera.zoom >= CLOSE_ZOOM else 12)

    def stand(paint: Painter, side: int, width: float, height: float, tint: Colour = theme.WHITE) -> None:
        at = np.array([top + side * half - 0.5j * height * zoom])
        canvas.sprites(canvas.atlas.region(paint), at, width * zoom, height * zoom, tint)

    if stop is None:
        stand(sprites.flag, 1 if camera.zoom >= CLOSE_ZOOM else 0, 0.39, 0.52)
        return
    if stop.refuel:
        stand(sprites.pump, -1, 0.27, 0.36)
    if stop.parcel == ("drop" if number < leg else "collect"):
        stand(sprites.parcel, 1, c.PARCEL_SIZE_M, c.PARCEL_SIZE_M)
    elif stop.parcel == "drop":
        side = c.PARCEL_SIZE_M * zoom
        canvas.box(Rect(top.real + half - side / 2, top.imag - side, side, side), theme.ACCENT, 1, 1)
    x, y = top.real, top.imag + c.PAD_HEIGHT_M * camera.zoom + 14
    canvas.circle(x, y, 10, colour if number == leg else theme.CARD)
    canvas.circle(x, y, 10, colour, 1)
    label = "✓" if number < leg else str(number + 1)
    canvas.text(label, x, y, 12, theme.NIGHT if number == leg else colour, CENTRE, bold=True)


def touchdown(canvas: Canvas, camera: Camera, pad: Deck, state: State) -> None:
    """The shadow of a load that comes down, and a light that runs along the deck as it settles."""
    zoom, top = camera.zoom, pad.at.imag + c.PAD_HEIGHT_M / 2
    nearness = 1 - float(state.load_y[0] - top) / 1.5
    room = pad.width / 2 - abs(float(state.offset[0]))
    if 0 < nearness < 1 and room > 0.05:
        shadow = camera.at(state.load_x, top - 0.02)
        width, region = 2 * min(room, 0.45 - 0.15 * nearness) * zoom, canvas.atlas.region(glow)
        canvas.sprites(region, shadow, width, 0.1 * zoom, tinted(theme.NIGHT, np.array([nearness])))
    if settled := min(1.0, float(state.rest[0]) / c.REST_FRAMES):
        ends = camera.at(pad.at.real + np.array([-0.5, 0.5]) * settled * (pad.width - 0.04), top - 0.02)
        canvas.line(ends, theme.WHITE, 0.04 * zoom)
        canvas.glows(ends, 0.22 * zoom, theme.GOOD)
