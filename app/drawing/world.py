"""The world view: a level with one drone or a swarm, in any rectangle. It only reads the state."""

import numpy as np

from alight.app.drawing import air, distance, drones, pads, scenery, sea, theme
from alight.app.drawing.camera import Bounds, Camera, is_large
from alight.app.drawing.canvas import CENTRE, Canvas, tinted
from alight.app.drawing.ground import Ground, ground_of
from alight.app.drawing.looks import Look, is_at_sea, is_underground, look_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded
from alight.sim import constants as c
from alight.sim.level_format import Level
from alight.sim.pads import last_pad
from alight.sim.state import LANDED, Array, State

CEILING_WARNING_M = 1.3


class WorldView:
    """Call `draw`, or for more control `scenery` or `scrolled` and then the parts.

    `camera` and `area` are those of the last scenery, and `colour` is the one that the drones wear.
    """

    def __init__(self, level: Level) -> None:
        self.level, self.colour = level, theme.WHITE
        self.camera, self.area = Camera(0j, 1.0), Rect(0, 0, 1, 1)
        self.blown = self._frame = 0.0

    @property
    def ground(self) -> Ground:
        return ground_of(self.level)

    @property
    def look(self) -> Look:
        return look_of(self.level)

    @property
    def seen(self) -> Bounds:
        """The part of the world that is in `area`."""
        left, bottom, right, top = self.camera.bounds(self.area)
        return max(left, 0), max(bottom, 0), min(right, self.level.size[0]), min(top, self.level.size[1])

    def draw(self, canvas: Canvas, rect: Rect, state: State, area: Rect | None = None) -> None:
        """The whole world. One column of `state` is drawn as a solid drone, and several as a translucent swarm."""
        self.scenery(canvas, rect, area)
        with canvas.clipped(rect):
            if len(state) == 1:
                self.wind(canvas, state)
                self.beacon(canvas, state)
                self.pad(canvas, state)
                self.drones(canvas, state)
            elif len(state):
                self.swarm(canvas, state)

    def scenery(self, canvas: Canvas, rect: Rect, area: Rect | None = None, camera: Camera | None = None) -> None:
        """Fill `rect` with a picture that is kept while it stays the same. By default the world fits into `area`."""
        self.area = area or rect.inset(0, 0.035 * rect.height)
        whole = Camera.framing(self.area, *self.ground.extent) if is_large(self.level) else Camera.fitting(self.area)
        self.camera = camera = camera or whole

        def paint() -> None:
            if is_large(self.level) or is_underground(self.level):
                horizon = min(max(camera.origin.imag, rect.centre[1]), rect.bottom)
                distance.backdrop(canvas, rect, self.level, horizon)
            else:
                scenery.landscape(canvas, rect, camera, look=self.look)
            self._limits(canvas, camera.bounds(rect))
            self.ground.draw(canvas, camera, rect, self.look)
            self._water(canvas, rect, 0)

        canvas.layer((self.level.identity, self.level.look, camera), rect, paint)

    def scrolled(
        self, canvas: Canvas, rect: Rect, area: Rect, camera: Camera, lamp: complex, seconds: float | None
    ) -> None:
        """As `scenery`, for a camera that moves in every frame. Weather falls behind the rock if given `seconds`."""
        origin = complex(*np.round(np.array([camera.origin.real, camera.origin.imag]) * canvas.scale)) / canvas.scale
        self.camera, self.area = Camera(origin, camera.zoom), area
        distance.scrolling(canvas, rect, self.level, camera.focus(area))
        with canvas.clipped(rect):
            if seconds is not None:
                self.weather(canvas, rect, seconds)
            if is_underground(self.level):
                canvas.glows(camera.at(np.array([lamp.real]), lamp.imag), 1.4 * camera.zoom, faded(theme.TEXT, 0.16))
            self._limits(canvas, camera.bounds(rect))
            self.ground.draw(canvas, self.camera, rect, self.look, lamp)
            self._water(canvas, rect, seconds or 0)
        self.ground.facets(self.look, camera.zoom).prepare(camera.bounds(rect))

    def weather(self, canvas: Canvas, rect: Rect, seconds: float) -> None:
        air.weather(canvas, rect, self.look.weather, seconds, self.camera.focus(self.area), self.blown)

    def swarm(self, canvas: Canvas, state: State) -> None:
        """Landed drones turn green, and wrecks become red crosses. The stops show as the leading drone finds them."""
        leader = state[int(state.leg.argmax())]
        self.fans(canvas, float(state.frame.max()) * c.FRAME_S)
        x, y = last_pad(self.level, state)
        places = np.unique(self.camera.at(x, y).round())
        self.pad(canvas, leader, last=len(places) == 1)
        if len(places) > 1:
            top, half = places - 0.5j * c.PAD_HEIGHT_M * self.camera.zoom, self.level.pad.width * self.camera.zoom / 2
            canvas.segments(top - half + 1j, top + half + 1j, faded(theme.GOOD, max(0.22, 1 / len(places))), 2)
        wrecked = state.outcome > LANDED
        self.crosses(canvas, state.x[wrecked], state.y[wrecked])
        opacity = 0.8 if is_large(self.level) else 0.55
        self.drones(canvas, state[state.outcome < LANDED], faded(theme.WHITE, opacity))
        self.drones(canvas, state[state.landed], faded(theme.GOOD, 0.6), theme.WHITE)

    def crosses(self, canvas: Canvas, x: Array, y: Array) -> None:
        at, arm = self.camera.at(x, y), max(3.5 if is_large(self.level) else 0, 0.05 * self.camera.zoom)
        for stroke in (arm * (1 + 1j), arm * (1 - 1j)):
            canvas.segments(at - stroke, at + stroke, faded(theme.BAD, 0.8), 2)

    def pad(self, canvas: Canvas, state: State, last: bool = True) -> None:
        """The stops and, if `last`, the pad, as the first drone finds them."""
        camera, level, leg = self.camera, self.level, int(state.leg[0])
        left, bottom, right, _ = camera.bounds(canvas.visible)
        for number, deck in enumerate(pads.decks(level, state)[: None if last else -1]):
            if not left - deck.width - 1 < deck.at.real < right + deck.width + 1 or deck.at.imag < bottom - 2:
                continue
            if deck.stop or not level.pad.moves:
                pads.support(canvas, camera, deck, self.ground, self.look)
            elif is_at_sea(level) and state.home_y[0] < sea.HIGHEST_DECK_M:
                sea.ship(canvas, camera, deck.at, deck.width)
            else:
                pads.jets(canvas, camera, deck, state, level.pad.travel)
            beam = 0 if number != leg else 0.4 if state.contact[0] else 0.2
            pads.deck(canvas, camera, deck, pads.colour_of(number, leg), beam)
            if level.is_mission:
                pads.fittings(canvas, camera, deck, number, leg)
            if number == leg and camera.zoom >= pads.CLOSE_ZOOM:
                pads.touchdown(canvas, camera, deck, state)

    def beacon(self, canvas: Canvas, state: State, seconds: float = 0) -> None:
        """At sea, a parcel that has been brought to the last pad is a light."""
        if state.landed[0] and state.carrying[0] and is_at_sea(self.level):
            sea.beacon(canvas, self.camera, complex(state.load_x[0], state.load_y[0]), seconds)

    def drones(self, canvas: Canvas, state: State, tint: Colour = theme.WHITE, colour: Colour | None = None) -> None:
        if len(state):
            drones.draw(canvas, self.camera, self.level, state, tint, colour or self.colour)

    def tag(self, canvas: Canvas, state: State, name: str, colour: Colour) -> None:
        """A name over the drone, or under it where the instruments would be in the way."""
        at, clear = complex(self.camera.at(state.x[0], state.y[0])), 0.2 * self.camera.zoom + 12
        up = 1 if at.imag - clear - 18 > self.area.y else -1
        canvas.caption(name, at.real, at.imag - clear * up, colour, width=200)

    def wind(self, canvas: Canvas, state: State, moving: bool = True) -> None:
        """The level's wind and its fans."""
        wind, frame = float(state.wind[0]), float(state.frame[0])
        self.fans(canvas, frame * c.FRAME_S if moving else 0)
        if not self.level.wind:
            return
        if moving and abs(frame - self._frame) < 30:
            self.blown += 1.5 * wind * (frame - self._frame) * c.FRAME_S
        self._frame = frame
        if not is_large(self.level):
            air.wind(canvas, self.camera, 4 + 3.1j, 12 + 5.8j, wind, self.blown, self.ground)
        else:
            size = 22 + 10j if self.camera.zoom > 2 * pads.CLOSE_ZOOM else complex(*self.level.size)
            air.wind(canvas, self.camera, self.camera.focus(self.area), size, wind, self.blown, self.ground)

    def fans(self, canvas: Canvas, seconds: float) -> None:
        for fan in self.level.fan:
            air.fan(canvas, self.camera, fan, seconds, self.ground)

    def path(self, canvas: Canvas, track: Array, colour: Colour) -> None:
        """Fading dots along `track`, [2, points]."""
        canvas.dots(self.camera.at(*track), 2.2, tinted(colour, np.linspace(0.9, 0.3, track.shape[1])))

    def blocked(self, canvas: Canvas, x: float, y: float) -> None:
        """The mark of the place at which a level's way ends."""
        at = complex(self.camera.at(x, y))
        canvas.glows(np.array([at]), 40, faded(theme.BAD, 0.6))
        canvas.circle(at.real, at.imag, 12, theme.BAD)
        canvas.text("!", at.real, at.imag, theme.BODY, theme.NIGHT, CENTRE, bold=True)
        canvas.caption("No way on from here", at.real, at.imag - 28, theme.BAD)

    def ceiling(self, canvas: Canvas, state: State) -> bool:
        """A glow over a drone that nears the top of the world. Returns whether it is in danger."""
        x, top = float(state.x[0]), self.level.size[1] + c.MARGIN_M
        nearness = 1 - (top - float(state.y[0])) / CEILING_WARNING_M
        if nearness <= 0 or self.ground.holds(np.array([complex(x, top)]))[0]:
            return False
        for side in (-2.5, 2.5):
            corners = self.camera.of(complex(x, top) + np.array([[0, side, side - 0.6j, -0.6j]]))
            canvas.quads(corners, tinted(theme.BAD, min(1, nearness) * np.array([[0.7, 0, 0, 0]])))
        return nearness > 0.6 or (nearness > 0.3 and state.vy[0] > 0.5)

    def _water(self, canvas: Canvas, rect: Rect, seconds: float) -> None:
        if is_at_sea(self.level):
            sea.water(canvas, self.camera, self.camera.bounds(rect), seconds)

    def _limits(self, canvas: Canvas, seen: Bounds) -> None:
        """Dashes where a flight is lost."""
        camera, (width, height), step = self.camera, self.level.size, max(0.2, 12 / self.camera.zoom)
        left, right, top = -c.MARGIN_M, width + c.MARGIN_M, height + c.MARGIN_M
        heights, across = np.arange(0.1, top, step), np.arange(left, right, step)
        for x in (left, right):
            if seen[0] < x < seen[2]:
                canvas.segments(camera.at(x, heights), camera.at(x, heights + 0.4 * step), faded(theme.TEXT, 0.16), 1)
        if top < seen[3]:
            canvas.segments(camera.at(across, top), camera.at(across + 0.5 * step, top), faded(theme.BAD, 0.55), 1)
