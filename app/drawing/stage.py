"""The game's own picture of one flight: world, effects and instruments. Windows, clips and Gymnasium all show this."""

from functools import cached_property

from alight.app.drawing import gauges, navigation, theme
from alight.app.drawing.camera import Follower, from_pad, is_large
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.drones import parcel_broke
from alight.app.drawing.effects import Effects
from alight.app.drawing.looks import DUSK, look_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded
from alight.app.drawing.world import WorldView
from alight.sim import route
from alight.sim.level_format import Level
from alight.sim.state import Outcome, State

TOP, BOTTOM = 60, 52
# A drone that cuts its thrust when its parcel touches down falls the length of the rope.
SETTING_DOWN_M = 0.6
WRECK, GHOST = theme.rgb(0x7A5A66), faded(theme.WHITE, 0.7)


class Stage:
    """A picture is `scenery`, any `ghost`, `flight` and `instruments`, in that order. `effects` keeps the time."""

    def __init__(self, level: Level) -> None:
        self.level, self.view, self.effects = level, WorldView(level), Effects(level)
        self.follower = Follower(level)
        problem = route.problem(level)
        self._blocked = problem.at if problem else None
        self._ghosts: list[tuple[State, Colour]] = []
        self._scrolling, self._way = False, 0j

    @cached_property
    def _map(self) -> navigation.SmallMap:
        return navigation.SmallMap(self.level)

    def draw(self, canvas: Canvas, state: State, title: str, note: str) -> None:
        """The whole picture. A scene with overlays calls the parts itself."""
        self.scenery(canvas, state=state)
        self.flight(canvas, state)
        self.instruments(canvas, state, title, note)

    def scenery(self, canvas: Canvas, aside: float = 0, state: State | None = None, moving: bool = True) -> Rect:
        """Returns the area of the world, which leaves `aside` free on the right.

        In a large world the camera follows `state`, and without one it shows the whole map.
        """
        level, view, seconds = self.level, self.view, self.effects.seconds
        area, above_keys = Rect(0, TOP, canvas.rect.width - aside, canvas.rect.height - TOP - BOTTOM), _world(canvas)
        self._ghosts, self._scrolling, self._way = [], state is not None and is_large(level), 0j
        if state is not None and level.is_mission:
            _, self._way, ahead = map(complex, route.waypoints(level, state)[:, 0])
            self.follower.follow(state, ahead, seconds, moving)
        if state is not None and self._scrolling:
            lamp = complex(state.x[0], state.y[0])
            view.scrolled(canvas, above_keys, area, self.follower.camera(area), lamp, seconds if moving else None)
        else:
            view.scenery(canvas, canvas.rect, area)
            if moving and look_of(level) is not DUSK:
                with canvas.clipped(above_keys):
                    view.weather(canvas, above_keys, seconds)
        if view.ground.has_floor:
            canvas.box(canvas.rect.cut_bottom(BOTTOM)[0], theme.NIGHT)
        return area

    def ghost(self, canvas: Canvas, state: State, name: str, colour: Colour) -> None:
        """A rival: in the world, at the edge of the picture when out of sight, and on the small map."""
        view = self.view
        self._ghosts.append((state, colour))
        at = complex(view.camera.at(state.x[0], state.y[0]))
        with canvas.clipped(_world(canvas)):
            if self._scrolling and not view.area.holds(at.real, at.imag):
                navigation.pointer(canvas, view.area, at, name, colour)
            else:
                view.drones(canvas, state, GHOST, colour)
                view.tag(canvas, state, name, colour)

    def flight(self, canvas: Canvas, state: State, moving: bool = True) -> None:
        view, flying = self.view, not state.outcome[0]
        wrecked = Outcome(int(state.outcome[0])).crashed and not parcel_broke(self.level, state)
        with canvas.clipped(_world(canvas)):
            view.wind(canvas, state, moving)
            view.beacon(canvas, state, self.effects.seconds if moving else 0)
            view.pad(canvas, state)
            if self._blocked:
                view.blocked(canvas, *self._blocked)
            too_high = view.ceiling(canvas, state)
            view.drones(canvas, state, WRECK if wrecked else theme.WHITE)
            self.effects.draw(canvas, view.camera)
            if flying:
                navigation.arrow(canvas, view.camera, state, self._way)
            if flying and (warning := "Too high" if too_high else gauges.fault(state)):
                view.tag(canvas, state, warning, theme.BAD)
            elif flying and self._is_setting_down(state):
                view.tag(canvas, state, "Keep hovering", theme.ACCENT)

    def instruments(self, canvas: Canvas, state: State, title: str, note: str) -> None:
        view = self.view
        if view.ground.has_floor:
            canvas.box(canvas.rect.cut_top(TOP)[0], faded(theme.NIGHT, 0.82))
        bar = Rect(theme.MARGIN, 4, canvas.rect.width - 2 * theme.MARGIN, TOP - 4)
        words = gauges.gauges(canvas, bar, self.level, state)
        canvas.text(title, words.x, words.y + 17, 20, bold=True, width=words.width)
        canvas.text(note, words.x, words.y + 40, theme.SMALL, theme.MUTED, width=words.width)
        if self.level.is_mission:
            navigation.card(canvas, view, state)
        if self._scrolling:
            self._map.draw(canvas, view, [*self._ghosts, (state, view.colour)], self._blocked)

    def _is_setting_down(self, state: State) -> bool:
        """At a stop, from which the drone has to fly on."""
        return bool(state.carrying[0] and state.leg[0] < len(self.level.stop) and from_pad(state) < SETTING_DOWN_M)


def _world(canvas: Canvas) -> Rect:
    """All but the row of keys."""
    return canvas.rect.cut_bottom(BOTTOM, 0)[1]
