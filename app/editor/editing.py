"""The tools, and what pressing, dragging and letting go do with each. Places are metres, written x + yj."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from alight.app.editor import things
from alight.app.editor.document import Document
from alight.app.editor.room import with_room_for, with_rooms
from alight.app.editor.things import PAD, START, Kind, Part, Thing
from alight.sim.errors import AlightError
from alight.sim.level_format import MOST_FANS, MOST_STOPS, Fan, Level, Rock, Stop, Tunnel
from alight.sim.schema import Span

TOOLS = TUNNEL, ROCK, SELECT, ERASE, PLACE_START, STOP, PLACE_PAD, FAN = (
    "Tunnel",
    "Rock",
    "Select",
    "Erase",
    "Start",
    "Stop",
    "Pad",
    "Fan",
)
FINE_M, GRID_M = 0.05, 0.5
NARROWEST_BRUSH_M, WIDEST_BRUSH_M = 0.8, 8.0
# A freehand line gets a corner where it strays this far from straight.
STRAY_M = 0.07
NEW_STOP = Stop(0, 0, 1.6)
NEW_FAN = Fan(Span(0, 0), Span(0, 0), (0.0, 3.0))
LEAST_FAN_M, USUAL_FAN_M = 0.5, 3.0


class Stroke:
    """The way that the mouse has gone, with as few corners as it needs. A corner that is made never moves."""

    def __init__(self, place: complex, reach: float) -> None:
        self.first = self.last = place
        self.dragged, self._reach = False, reach
        self._corners, self._since = [place], [place]

    @property
    def corners(self) -> list[complex]:
        return [*self._corners, self.last] if self.dragged else [self.first]

    def extend(self, place: complex) -> None:
        self.dragged |= abs(place - self.first) > self._reach / 2
        passed, along = np.array(self._since) - self._corners[-1], place - self._corners[-1]
        nearest = along * ((passed * along.conjugate()).real / (abs(along) ** 2 or 1)).clip(0, 1)
        if np.abs(passed - nearest).max() > STRAY_M:
            self._corners.append(self.last)
            self._since = []
        self._since.append(place)
        self.last = place


@dataclass
class Gesture:
    """`make` gives the level as the stroke would leave it, in which `thing` is the one that changes."""

    stroke: Stroke
    thing: Thing
    make: Callable[[Stroke], Level]
    shown: Level
    stale: bool = True


class Editor:
    """`reach` is how near a press must come to count as on a thing."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.tool = TUNNEL if document.level.tunnel else ROCK
        self.brush, self.snap = 2.4, False
        self.selected: Thing | None = None
        self.corner: int | None = None  # of the selected shape
        self.outline: list[complex] = []  # of a rock that is being clicked out
        self.gesture: Gesture | None = None

    @property
    def level(self) -> Level:
        """With the gesture so far. However many events a frame has, it is made once."""
        if not (gesture := self.gesture):
            return self.document.level
        if gesture.stale:
            gesture.stale = False
            with suppress(AlightError):  # It stays as it was last allowed to be. Letting go says why.
                gesture.shown = gesture.make(gesture.stroke)
        return gesture.shown

    def choose(self, tool: str) -> None:
        self.cancel()
        self.tool = tool
        self.select({PLACE_START: START, PLACE_PAD: PAD}.get(tool))

    def select(self, thing: Thing | None) -> None:
        self.selected, self.corner = thing, None

    def press(self, place: complex, reach: float, shift: bool = False) -> None:
        level, self.gesture = self.document.level, None
        stroke = Stroke(place, reach)
        thing = None if self.tool in (TUNNEL, ROCK) else things.thing_at(level, place, reach)
        if self.tool == TUNNEL:
            self._begin(stroke, Thing("tunnel", len(level.tunnel)), lambda stroke: self._dug(stroke, shift))
        elif self.tool == ROCK and self.outline:
            self._add_corner(place, reach)
        elif self.tool == ROCK:
            self._begin(stroke, Thing("terrain", len(level.terrain)), lambda stroke: self._built(stroke, shift))
        elif self.tool == ERASE:
            self.select(thing)
            self.delete()
        elif self.tool == SELECT and self._grab_handle(stroke, reach):
            pass
        elif self.tool == SELECT or (thing and things.NAMES[thing.kind] == self.tool and thing.kind in ("stop", "fan")):
            self._grab(stroke, thing, reach)
        else:
            self._place(stroke)

    def drag(self, place: complex) -> None:
        if self.gesture:
            self.gesture.stroke.extend(place)
            self.gesture.stale = True

    def release(self) -> None:
        if not (gesture := self.gesture):
            return
        before, self.gesture = self.document.level, None
        if self.tool == ROCK and not gesture.stroke.dragged:
            self.outline = [self.snapped(gesture.stroke.first)]
            return
        level = gesture.shown
        try:
            level = gesture.make(gesture.stroke)
            if level.tunnel and not before.tunnel:  # The first tunnel turns the sky into rock.
                level = with_rooms(level)
            elif gesture.thing.kind in ("drone", "stop", "pad") and level != before:
                level = with_room_for(level, gesture.thing)
        finally:
            self.change(level)

    def finish(self) -> None:
        """Close the outline that is being clicked out."""
        corners, self.outline = self.outline, []
        if corners:
            if len(set(corners)) < 3:
                raise AlightError("a rock needs three corners.")
            self.change(self._with_new("terrain", Rock(()), corners))

    def cancel(self) -> bool:
        """Give up what is half done, and return whether anything was."""
        busy = bool(self.gesture or self.outline)
        self.gesture, self.outline = None, []
        self._check_selection()
        return busy

    def change(self, level: Level, series: object = None) -> None:
        self.document.change(level, series)
        self._check_selection()

    def undo(self) -> None:
        if self.outline:
            self.outline.pop()
        elif not self.cancel():
            self._travel(self.document.undo)

    def redo(self) -> None:
        self.cancel()
        self._travel(self.document.redo)

    def delete(self) -> None:
        """The last corner that was clicked, or the selected corner, or the selected thing."""
        if self.outline:
            self.outline.pop()
        elif not self.cancel() and (thing := self.selected):
            level, corner = self.document.level, self.corner
            corners = things.corners_of(things.part_of(level, thing))
            rest = [each for at, each in enumerate(corners) if at != corner]
            self.select(None)
            if corner is not None and len(set(rest)) >= (3 if thing.kind == "terrain" else 1):
                self.change(things.reshaped(level, thing, rest))
                self.select(thing)
            else:
                self.change(things.without(level, thing))

    def duplicate(self) -> None:
        if not self.cancel() and (thing := self.selected) and thing not in (START, PAD):
            part = things.part_of(self.level, thing)
            copy = Thing(thing.kind, len(getattr(self.level, thing.kind)))
            self.change(things.moved(self._with_new(thing.kind, part, things.corners_of(part)), copy, 1 - 1j))
            self.select(copy)

    def nudge(self, way: complex) -> None:
        if not self.cancel() and (thing := self.selected):
            self.change(things.moved(self.level, thing, way * (GRID_M if self.snap else 2 * FINE_M)), ("nudge", thing))

    def widen(self, metres: float) -> None:
        self.brush = round(min(WIDEST_BRUSH_M, max(NARROWEST_BRUSH_M, self.brush + metres)), 1)
        if self.gesture:
            self.gesture.stale = True

    def snapped(self, place: complex) -> complex:
        step = GRID_M if self.snap else FINE_M
        return complex(round(place.real / step), round(place.imag / step)) * step

    def _begin(self, stroke: Stroke, thing: Thing, make: Callable[[Stroke], Level]) -> None:
        self.gesture = Gesture(stroke, thing, make, self.document.level)

    def _with_new(self, kind: Kind, like: Part, corners: list[complex]) -> Level:
        level = self.document.level
        number, most = len(getattr(level, kind)), {"stop": MOST_STOPS, "fan": MOST_FANS}.get(kind)
        if number == most:
            raise AlightError(f"a level may have at most {most} {kind}s.")
        return things.with_part(level, Thing(kind, number), things.with_corners(level, kind, like, corners))

    def _line(self, corners: list[complex], kind: Kind) -> list[complex]:
        """Snapped, inside the world, and with no corner twice running."""
        points = [things.clamped(self.snapped(each), *things.limits(self.document.level, kind)) for each in corners]
        return [point for at, point in enumerate(points) if not at or point != points[at - 1]]

    def _dug(self, stroke: Stroke, straight: bool) -> Level:
        corners = [stroke.first, stroke.last] if stroke.dragged and (straight or self.snap) else stroke.corners
        return self._with_new("tunnel", Tunnel((), self.brush), self._line(corners, "tunnel"))

    def _built(self, stroke: Stroke, box: bool) -> Level:
        """A stroke that is straight encloses nothing, so it makes a box as well."""
        first, last = stroke.first, stroke.last
        corners = self._line(stroke.corners, "terrain")
        if box or self.snap or len(set(corners)) < 3:
            corners = self._line(
                [first, complex(last.real, first.imag), last, complex(first.real, last.imag)], "terrain"
            )
        enough = stroke.dragged and len(set(corners)) >= 3
        return self._with_new("terrain", Rock(()), corners) if enough else self.document.level

    def _add_corner(self, place: complex, reach: float) -> None:
        if min(abs(place - self.outline[0]), abs(place - self.outline[-1])) > reach:
            self.outline.append(self.snapped(place))
        elif len(self.outline) >= 3:
            self.finish()

    def _place(self, stroke: Stroke) -> None:
        level = self.document.level
        thing = {STOP: Thing("stop", len(level.stop)), FAN: Thing("fan", len(level.fan)), PLACE_PAD: PAD}.get(
            self.tool, START
        )

        def make(stroke: Stroke) -> Level:
            first, last = self.snapped(stroke.first), self.snapped(stroke.last)
            if thing.kind == "stop":
                return self._with_new("stop", NEW_STOP, [last])
            if thing.kind == "fan":
                half = USUAL_FAN_M / 2 * (1 + 1j)
                return self._with_new(
                    "fan", NEW_FAN, _box(first, last) if stroke.dragged else [first - half, first + half]
                )
            return things.moved(level, thing, last - things.centre_of(things.part_of(level, thing)))

        self._begin(stroke, thing, make)
        self.select(thing)

    def _grab(self, stroke: Stroke, thing: Thing | None, reach: float) -> None:
        self.select(thing)
        if thing is None:
            return
        level = self.document.level
        anchor = things.corners_of(things.part_of(level, thing))[0]

        def make(stroke: Stroke) -> Level:
            by = stroke.last - stroke.first
            by = self.snapped(anchor + by) - anchor if self.snap else self.snapped(by)
            return things.moved(level, thing, by) if stroke.dragged else level

        self._begin(stroke, thing, make)

    def _grab_handle(self, stroke: Stroke, reach: float) -> bool:
        """A corner of the selected thing, or the middle of an edge, which becomes a new corner."""
        level, thing = self.document.level, self.selected
        if thing is None:
            return False
        part = things.part_of(level, thing)
        corners, middles = handles_of(part, reach)
        gaps = np.abs(np.array([*corners, *middles.values()]) - stroke.first)
        if not len(gaps) or gaps.min() > reach:
            return False
        at = int(gaps.argmin())
        added = at >= len(corners)
        at = list(middles)[at - len(corners)] if added else at

        def make(stroke: Stroke) -> Level:
            place = self.snapped(stroke.last)
            if not stroke.dragged:
                return level
            if thing.kind == "fan":
                return things.reshaped(level, thing, _box(corners[at - 2], place))
            self.corner = at
            return things.reshaped(level, thing, [*corners[:at], place, *corners[at + (not added) :]])

        self._begin(stroke, thing, make)
        self.corner = None if added or thing.kind == "fan" else at
        return True

    def _travel(self, step: Callable[[], None]) -> None:
        """The selection holds only if nothing of its kind has come or gone."""
        before = self.document.level
        step()
        thing, self.corner = self.selected, None
        if (
            thing
            and thing not in (START, PAD)
            and len(getattr(before, thing.kind)) != len(getattr(self.level, thing.kind))
        ):
            self.select(None)

    def _check_selection(self) -> None:
        if self.selected and not things.has(self.level, self.selected):
            self.select(None)


def handles_of(part: Part, reach: float) -> tuple[list[complex], dict[int, complex]]:
    """The corners that can be dragged, and the middle of each long edge by the place that a corner there would take."""
    corners = things.corners_of(part) if isinstance(part, Rock | Tunnel | Fan) else []
    ends = [] if isinstance(part, Fan) else corners[1:] + corners[: isinstance(part, Rock)]
    edges = enumerate(zip(corners, ends, strict=False), 1)
    return corners, {at: (start + end) / 2 for at, (start, end) in edges if abs(end - start) > 5 * reach}


def _box(fixed: complex, free: complex) -> list[complex]:
    """Two opposite corners of a fan."""
    across, up = (np.copysign(max(LEAST_FAN_M, abs(side)), side) for side in ((free - fixed).real, (free - fixed).imag))
    return [fixed, fixed + complex(across, up)]
