"""What shows the way on a mission: the arrow, the small map, and the card with the clock and the next stop."""

import numpy as np

from alight.app.drawing import pads, sprites, theme
from alight.app.drawing.camera import Camera, from_pad
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded
from alight.app.drawing.world import WorldView
from alight.sim import route
from alight.sim.constants import FRAME_S
from alight.sim.level_format import Level, Point
from alight.sim.state import State

LARGEST_MAP = Rect(0, 0, 204, 134)
CARD_HEIGHT, INSET = 66, 12
# The arrow fades out within this distance of the pad, where it would only be in the way.
NEAR_M = 1.6


def arrow(canvas: Canvas, camera: Camera, state: State, way: complex) -> None:
    """`way` leads from the load to a point ahead on the route."""
    opacity = min(1.0, 2 * (from_pad(state) - NEAR_M) + 1)
    if way and opacity > 0:
        heading = way.conjugate() / abs(way)
        drone, load = camera.at(state.x, state.y), camera.at(state.load_x, state.load_y)
        at = (drone + load) / 2 + heading * (np.abs(drone - load) / 2 + 0.5 * camera.zoom + 16)
        canvas.sprites(canvas.atlas.region(sprites.arrow), at, 26, 26, faded(theme.GOOD, opacity), heading)


def pointer(canvas: Canvas, area: Rect, at: complex, name: str, colour: Colour) -> None:
    """At the edge of `area`, towards something that is outside it."""
    room, centre = area.inset(22), complex(*area.centre)
    away = at - centre
    edge = centre + away / max(2 * abs(away.real) / room.width, 2 * abs(away.imag) / room.height)
    heading = away / abs(away)
    canvas.sprites(canvas.atlas.region(sprites.arrow), np.array([edge]), 18, 18, colour, heading)
    width = min(160, canvas.measure(name, theme.SMALL))
    canvas.caption(name, edge.real - heading.real * (26 + width / 2), edge.imag - 28 * heading.imag, colour, 160)


def next_stop(level: Level, state: State) -> str:
    leg = int(state.leg[0])
    if leg >= len(level.stop):
        if state.landed[0]:
            return "Landed"
        return "Set the parcel down at the flag" if state.carrying[0] else "Land at the flag"
    errand = pads.errand(level.stop[leg])
    return f"Stop {leg + 1} of {len(level.stop)}" + (f": {errand}" if errand else "")


def clock_face(seconds: float) -> str:
    minutes, tenths = divmod(int(10 * seconds + 1e-6), 600)
    return f"{minutes}:{tenths // 10:02}.{tenths % 10}"


def card(canvas: Canvas, view: WorldView, state: State) -> None:
    """The clock, a pip for each pad, and what to do next."""
    level, area = view.level, view.area
    words, leg, count = next_stop(level, state), int(state.leg[0] + state.landed[0]), len(level.stop) + 1
    width = max(canvas.measure(words, theme.SMALL), 108 + 12 * count) + 28
    rect = Rect(area.x + INSET, area.y + INSET - 2, width, CARD_HEIGHT)
    _slip(canvas, rect, view, state)
    canvas.text(clock_face(float(state.frame[0]) * FRAME_S), rect.x + 14, rect.y + 22, 26, bold=True)
    for number in range(count):
        colour, rim = theme.GOOD if number <= leg else theme.FAINT, 0 if number < leg else 1
        canvas.circle(rect.right - 18 - 12 * (count - 1 - number), rect.y + 22, 4, colour, rim)
    canvas.text(words, rect.x + 14, rect.y + 49, theme.SMALL, theme.GOOD)


def _slip(canvas: Canvas, rect: Rect, view: WorldView, state: State) -> None:
    """It clears as the drone comes near, so that it hides nothing that could be hit."""
    at = complex(view.camera.at(state.x[0], state.y[0]))
    apart = max(rect.x - at.real, at.real - rect.right, rect.y - at.imag, at.imag - rect.bottom, 0)
    canvas.box(rect, faded(theme.NIGHT, min(0.84, round(0.1 + apart / 110, 2))), theme.RADIUS)


class SmallMap:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._legs = [line[:: max(1, len(line) // 60)] for line in route.lines(level)]

    def draw(self, canvas: Canvas, view: WorldView, fliers: list[tuple[State, Colour]], blocked: Point | None) -> None:
        """The last of `fliers` is the one that the picture follows."""
        (state, _), area, (low, high) = fliers[-1], view.area, view.ground.extent
        size = (high - low) * Camera.framing(LARGEST_MAP, low, high).zoom
        width, height = size.real, size.imag
        rect = Rect(area.right - INSET - 8 - width, area.y + INSET + 6, width, height)
        camera, leg = Camera.framing(rect, low, high), int(state.leg[0])
        _slip(canvas, rect.inset(-8), view, state)
        chart = canvas.atlas.region(view.ground.chart, round(width * canvas.scale), round(height * canvas.scale))
        canvas.sprites(chart, np.array([complex(*rect.centre)]), width, height, faded(theme.MUTED, 0.4))
        for line in self._legs[leg : leg + 1]:
            canvas.line(camera.of(line), faded(theme.GOOD, 0.6), 1)
        decks = pads.decks(self._level, state)
        places = camera.of(np.array([deck.at for deck in decks]))
        canvas.segments(places - 4, places + 4, np.array([pads.colour_of(n, leg) for n in range(len(decks))]), 3)
        canvas.glows(places[leg : leg + 1], 13, theme.GOOD)
        if blocked:
            canvas.dots(camera.of(np.array([complex(*blocked)])), 4, theme.BAD)
        for flier, colour in fliers:
            at = camera.at(flier.x, flier.y)
            canvas.dots(at, 4.6, theme.NIGHT)
            canvas.dots(at, 3.2, colour)
