"""Draws the level that is being edited, with its route, the selection and the tool under the mouse."""

from dataclasses import replace
from typing import Any

import numpy as np

from alight.app.drawing import pads, sprites, theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import CENTRE, Canvas
from alight.app.drawing.draft import draft, draft_over
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded
from alight.app.editor import things
from alight.app.editor.editing import ERASE, GRID_M, ROCK, SELECT, TUNNEL, Editor, handles_of
from alight.app.editor.survey import Survey
from alight.app.editor.things import PAD, START, Part, Thing
from alight.sim.constants import PARCEL_SIZE_M
from alight.sim.level_format import Drone, Fan, Level, Pad, Stop, Tunnel
from alight.sim.state import Array

# In canvas units: how near the mouse must come to a thing.
REACH = 9
# And how far the picture of the rock reaches past the view.
SPARE = 100
LEAST_DRONE_ZOOM, LEAST_GRID, MOST_HANDLES = 80, 14, 400
RING = np.exp(np.linspace(0, 2j * np.pi, 49))


class MapView:
    """Made afresh for each frame."""

    def __init__(self, canvas: Canvas, rect: Rect, camera: Camera, editor: Editor) -> None:
        self.canvas, self.rect, self.camera, self.editor, self.level = canvas, rect, camera, editor, editor.level

    def draw(self, survey: Survey | None, crashes: Array, mouse: complex | None) -> None:
        self._rock()
        with self.canvas.clipped(self.rect):
            for fan in self.level.fan:
                self._fan(fan)
            if survey:
                self._route(survey)
            self._crashes(crashes)
            self._pads()
            self._start()
            if survey and survey.problem and survey.problem.at:
                self._blockage(complex(*survey.problem.at))
            self._selection()
            if mouse is not None:
                self._tool(mouse)

    def _rock(self) -> None:
        """All but the shape in hand is a picture that is kept. It is larger than the view, to last through a pan."""
        level, gesture, origin = self.level, self.editor.gesture, self.camera.origin
        kind, number = gesture.thing if gesture else START
        shapes = getattr(level, kind) if kind in ("tunnel", "terrain") else ()
        rest: dict[str, Any] = {"tunnel": level.tunnel, "terrain": level.terrain}
        if held := shapes[number : number + 1]:
            rest[kind] = shapes[:number] + shapes[number + 1 :]
        if level.tunnel and not rest["tunnel"]:  # Without it there would be no rock to dig it in.
            held, rest["tunnel"] = (), level.tunnel
        step, whole = 2 * (SPARE - 2), self.rect.inset(-SPARE)
        camera = Camera(step * complex(round(origin.real / step), round(origin.imag / step)), self.camera.zoom)

        def paint() -> None:
            draft(self.canvas, whole, camera, replace(level, **rest) if held else level)
            _edge_of_the_world(self.canvas, camera, level)
            if self.editor.snap:
                _grid(self.canvas, camera, level)

        key = camera, level.look, level.size, self.editor.snap, *rest.values()
        self.canvas.part_of_layer(key, whole, paint, SPARE * (1 + 1j) + camera.origin - origin, self.rect)
        for shape in held:
            draft_over(self.canvas, self.rect, self.camera, level, shape)

    def _fan(self, fan: Fan) -> None:
        low, high = things.box_round(things.corners_of(fan))
        self._area(fan, theme.BLUE)
        if push := complex(*fan.push):
            size, apart = high - low, max(1.0, 30 / self.camera.zoom)
            across, up = (_middles(side, min(12, max(1, int(side / apart)))) for side in (size.real, size.imag))
            middles = self.camera.of(low + (across[:, None] + 1j * up).ravel())
            way = (push / abs(push)).conjugate() * (5 + 0.4 * abs(push))
            for tail in -way, way * (0.3 + 0.6j), way * (0.3 - 0.6j):
                self.canvas.segments(middles + tail, middles + way, theme.BLUE, 1.6)

    def _area(self, part: Drone | Pad | Fan, colour: Colour) -> None:
        corners = self.camera.of(np.array(things.corners_of(part)))
        self.canvas.quads(corners[None], faded(colour, 0.12))
        self.canvas.segments(corners, np.roll(corners, 1), faded(colour, 0.5), 1)

    def _route(self, survey: Survey) -> None:
        for line in survey.lines:
            self._line(_smoothed(line), faded(theme.GOOD, 0.75), 2)
        every = max(1, round(50 / self.camera.zoom))
        for line in survey.beyond:
            self.canvas.dots(self.camera.of(_smoothed(line)[::every]), 1.8, faded(theme.MUTED, 0.6))

    def _crashes(self, places: Array) -> None:
        at = self.camera.of(places)
        for arm in 4 + 4j, 4 - 4j:
            self.canvas.segments(at - arm, at + arm, faded(theme.BAD, 0.8), 2)

    def _pads(self) -> None:
        level = self.level
        self._area(level.pad, theme.GOOD)
        middle, travel = things.centre_of(level.pad), complex(*level.pad.travel)
        self._line(middle + np.array([-travel, travel]), faded(theme.GOOD, 0.5), 1)
        decks = [pads.Deck(complex(stop.x, stop.y), stop.width, stop) for stop in level.stop]
        for number, deck in enumerate([*decks, pads.Deck(middle, level.pad.width, None)]):
            pads.deck(self.canvas, self.camera, deck, theme.BLUE if deck.stop else theme.GOOD, 0.2)
            pads.fittings(self.canvas, self.camera, deck, number, -1)
        self._name("Pad", middle, 0.1 * self.camera.zoom + 16)

    def _start(self) -> None:
        level, canvas, zoom = self.level, self.canvas, max(self.camera.zoom, LEAST_DRONE_ZOOM)
        self._area(level.drone, theme.WHITE)
        middle = things.centre_of(level.drone)
        at = self.camera.of(np.array([middle]))
        if level.cargo and level.carries[0]:
            load, side = at + 1j * level.cargo.rope * self.camera.zoom, PARCEL_SIZE_M * max(self.camera.zoom, 40)
            canvas.segments(at, load, theme.MUTED, 1)
            canvas.sprites(canvas.atlas.region(sprites.parcel), load, side, side, theme.WHITE)
        width, height = (side * zoom for side in sprites.DRONE_PICTURE_M)
        picture = canvas.atlas.region(sprites.drone, min(384, 32 * max(1, round(1.5 * width * canvas.scale / 32))))
        canvas.sprites(picture, at, width, height, theme.WHITE)
        self._name("Start", middle, -0.1 * zoom - 16)

    def _name(self, text: str, place: complex, below: float) -> None:
        at = complex(self.camera.at(place.real, place.imag))
        self.canvas.text(text, at.real, at.imag + below, 12, theme.MUTED, CENTRE)

    def _blockage(self, place: complex) -> None:
        at = complex(self.camera.at(place.real, place.imag))
        self.canvas.glows(np.array([at]), 34, faded(theme.BAD, 0.5))
        self.canvas.circle(at.real, at.imag, 10, theme.BAD)
        self.canvas.text("!", at.real, at.imag, theme.SMALL, theme.NIGHT, CENTRE, bold=True)

    def _selection(self) -> None:
        editor, thing = self.editor, self.editor.selected
        if thing is None or not things.has(self.level, thing):
            return
        self._highlight(thing, theme.ACCENT)
        if editor.tool == SELECT:
            corners, middles = handles_of(things.part_of(self.level, thing), REACH / self.camera.zoom)
            self._handles(list(middles.values()), 3, faded(theme.ACCENT, 0.7))
            self._handles(corners, 4.5, theme.ACCENT)
            if editor.corner is not None:
                self._handles(corners[editor.corner : editor.corner + 1], 6.5, theme.WHITE)

    def _handles(self, places: list[complex], radius: float, colour: Colour) -> None:
        """A crowd of them would hide the shape. They come into sight as the view moves in."""
        at, rect = self.camera.of(np.array(places, complex)), self.rect
        at = at[(at.real > rect.x) & (at.real < rect.right) & (at.imag > rect.y) & (at.imag < rect.bottom)]
        if 0 < len(at) <= MOST_HANDLES:
            self.canvas.dots(at, radius + 1.5, theme.NIGHT)
            self.canvas.dots(at, radius, colour)

    def _highlight(self, thing: Thing, colour: Colour) -> None:
        part: Part = things.part_of(self.level, thing)
        if isinstance(part, Drone | Pad | Stop):
            middle, width = things.centre_of(part), 0.6 if isinstance(part, Drone) else part.width
            at, zoom = complex(self.camera.at(middle.real, middle.imag)), self.camera.zoom
            frame = Rect(at.real, at.imag, 0, 0).centred(max(34, width * zoom) + 12, max(10, 0.2 * zoom) + 12)
            self.canvas.box(frame, colour, 6, 2)
            return
        corners = np.array(things.corners_of(part))
        self._line(corners if isinstance(part, Tunnel) else np.append(corners, corners[0]), colour, 2)
        if isinstance(part, Tunnel):
            for end in {corners[0], corners[-1]}:
                self._line(end + part.width / 2 * RING, faded(colour, 0.6), 1)

    def _tool(self, mouse: complex) -> None:
        editor = self.editor
        place = editor.snapped(mouse) if editor.snap else mouse
        if editor.tool == TUNNEL:
            self._line(place + editor.brush / 2 * RING, faded(theme.TEXT, 0.8), 1.5)
        elif editor.tool == ROCK and editor.outline:
            self._line(np.array([*editor.outline, place]), theme.ACCENT, 2)
            self._line(np.array([place, editor.outline[0]]), faded(theme.ACCENT, 0.35), 1)
            self._handles(editor.outline, 4.5, theme.ACCENT)
        elif editor.tool in (SELECT, ERASE) and not editor.gesture:
            thing = things.thing_at(self.level, mouse, REACH / self.camera.zoom)
            if thing and thing != editor.selected and (editor.tool == SELECT or thing not in (START, PAD)):
                self._highlight(thing, theme.BAD if editor.tool == ERASE else faded(theme.TEXT, 0.6))
        elif not editor.gesture:
            self._handles([place], 3, theme.TEXT)

    def _line(self, places: Array, colour: Colour, width: float) -> None:
        self.canvas.line(self.camera.of(places), colour, width)


def _edge_of_the_world(canvas: Canvas, camera: Camera, level: Level) -> None:
    width, height = level.size
    corners = np.array([0, width, width + 1j * height, 1j * height, 0])
    far = corners + 400 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j])
    canvas.quads(camera.of(np.array([corners[:-1], corners[1:], far[1:], far[:-1]]).T), faded(theme.NIGHT, 0.7))
    canvas.line(camera.of(corners), faded(theme.TEXT, 0.3), 1)


def _grid(canvas: Canvas, camera: Camera, level: Level) -> None:
    (width, height), step = level.size, GRID_M
    while step * camera.zoom < LEAST_GRID:
        step *= 2
    across, up = np.arange(0, width, step), np.arange(0, height, step)
    canvas.segments(camera.at(across, 0), camera.at(across, height), faded(theme.TEXT, 0.07), 1)
    canvas.segments(camera.at(0, up), camera.at(width, up), faded(theme.TEXT, 0.07), 1)


def _middles(length: float, parts: int) -> Array:
    return (np.arange(parts) + 0.5) * length / parts


def _smoothed(line: Array) -> Array:
    """The route is found on a grid, and would show its steps."""
    return np.convolve(np.pad(line, 6, "edge"), np.ones(7) / 7, "valid")
