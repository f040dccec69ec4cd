"""The figures that can be set, for the level and for the thing that is selected, each with the change that it makes."""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from alight.app.editor import things
from alight.app.editor.document import LONGEST_TITLE
from alight.app.editor.editing import NARROWEST_BRUSH_M, TUNNEL, WIDEST_BRUSH_M, Editor
from alight.app.editor.survey import Survey
from alight.app.editor.things import Thing
from alight.sim import schema
from alight.sim.constants import HEIGHT_M, WIDTH_M
from alight.sim.errors import AlightError
from alight.sim.level_format import HIGHEST_M, LARGEST_TANK, LOOKS, WIDEST_M, Cargo, Level, Wind
from alight.sim.medals import Medals
from alight.sim.schema import Span

ERRANDS = {"None": None, "Collect": "collect", "Drop": "drop"}
METRES = "{:g} m"


class Number(NamedTuple):
    label: str
    value: float
    put: Callable[[float], object]
    low: float
    high: float
    step: float
    shown: str = "{:g}"


class Switch(NamedTuple):
    label: str
    value: bool
    put: Callable[[bool], object]


class Choice(NamedTuple):
    label: str
    value: int
    put: Callable[[int], object]
    options: Sequence[str]


class Words(NamedTuple):
    label: str
    value: str
    put: Callable[[str], object]
    longest: int


class Note(NamedTuple):
    text: str


Property = Number | Switch | Choice | Words | Note


def title_of(editor: Editor) -> Words:
    def put(typed: str) -> None:
        if not (title := _tidy(typed)):
            raise AlightError("type a title for the level.")
        editor.change(replace(editor.level, title=title))

    return Words("Title", editor.document.title, put, LONGEST_TITLE)


def of_level(editor: Editor, survey: Survey | None) -> Iterator[Property]:
    level = editor.level

    def setter(key: str, make: Callable[[Any], Any] = lambda value: value, series: str = "") -> Callable[[Any], None]:
        return lambda value: editor.change(things.changed(editor.level, key, make(value)), series or None)

    def sized(width: float, height: float) -> tuple[float, float]:
        """The world shrinks only as far as what is in it."""
        least = things.smallest_size(level)
        sides = zip((width, height), (least.real, least.imag), level.size, strict=True)
        across, up = (float(max(side, min(now, math.ceil(needed)))) for side, needed, now in sides)
        return across, up

    width, height = level.size
    yield title_of(editor)
    yield Words("About", level.about, setter("about", _tidy), schema.LONGEST_TEXT)
    looks = [look.capitalize() for look in LOOKS]
    yield Choice("Look", LOOKS.index(level.look), setter("look", LOOKS.__getitem__), looks)
    yield Number("Size ↔", width, setter("size", lambda to: sized(to, height), "width"), WIDTH_M, WIDEST_M, 1, METRES)
    yield Number(
        "Size ↕", height, setter("size", lambda to: sized(width, to), "height"), HEIGHT_M, HIGHEST_M, 1, METRES
    )
    yield Number("Fuel", level.fuel, setter("fuel", int, "fuel"), 100, LARGEST_TANK, 100, "{:,.0f}")
    if survey and level.is_mission:
        yield Note(f"A person needs about {survey.fuel:,} here.")

    yield Switch("Wind", bool(level.wind), setter("wind", lambda on: Wind(Span(1, 1), 0.5) if on else None))
    if wind := level.wind:
        steady = setter("wind", lambda push: replace(wind, steady=Span(push, push)), "steady")
        yield Number("To the right", sum(wind.steady) / 2, steady, -8, 8, 0.25)
        yield Number("Gusts", wind.gust, setter("wind", lambda gust: replace(wind, gust=gust), "gust"), 0, 8, 0.25)

    def put_parcel(on: bool) -> None:
        stops = tuple(replace(stop, parcel=None) for stop in level.stop)
        editor.change(replace(level, cargo=Cargo() if on else None, stop=stops))

    yield Switch("Parcel", bool(level.cargo), put_parcel)
    if cargo := level.cargo:
        rope = setter("cargo", lambda rope: replace(cargo, rope=rope), "rope")
        yield Number("Rope", cargo.rope, rope, 0.4, 1.5, 0.1, METRES)
        mass = setter("cargo", lambda mass: replace(cargo, mass=mass), "mass")
        yield Number("Mass", cargo.mass, mass, 0.05, 0.7, 0.05, "{:.0%}")

    if level.is_mission and survey:
        own = setter("medals", lambda on: tuple(survey.medals) if on else None)
        yield Switch("Own medal times", bool(level.medals), own)
        for at, seconds in enumerate(level.medals or ()):
            name, most = Medals._fields[at].capitalize(), min(600, 2 * survey.medals.bronze)
            yield Number(name, seconds, setter("medals", _medal_setter(level, at), name), 0.5, most, 0.5, "{:g} s")
        yield Note("Proposed for this route: {:g}, {:g} and {:g} s.".format(*survey.medals))


def of_selection(editor: Editor) -> Iterator[Property]:
    """Or of the tool, while nothing is selected."""
    level, thing = editor.level, editor.selected
    if thing is None or not things.has(level, thing):
        if editor.tool == TUNNEL:
            widen = lambda width: editor.widen(width - editor.brush)  # noqa: E731
            yield Number("Brush", editor.brush, widen, NARROWEST_BRUSH_M, WIDEST_BRUSH_M, 0.2, METRES)
        return
    part = things.part_of(level, thing)

    def setter(key: str, make: Callable[[Any], Any] = lambda value: value) -> Callable[[Any], None]:
        def put(value: Any) -> None:
            edited = replace(part, **{key: make(value)})
            editor.change(things.with_part(level, thing, edited), (thing, key))

        return put

    if thing.kind == "tunnel":
        yield Number("Width", part.width, setter("width"), 0.4, 12, 0.2, METRES)
    if thing.kind in ("stop", "pad"):
        yield Number("Width", part.width, setter("width"), 0.4, 6, 0.1, METRES)
    if thing.kind in ("drone", "pad"):
        yield from _spreads(editor, thing)
    if thing.kind == "stop":
        yield Switch("Refuel", part.refuel, setter("refuel"))
        yield _errand(editor, thing)
        if len(level.stop) > 1:
            numbers = [str(number + 1) for number in range(len(level.stop))]
            yield Choice("Order", thing.number, lambda to: _reorder(editor, thing, to), numbers)
    if thing.kind == "fan":
        strength, angle = cmath.polar(complex(*part.push))
        turn = setter("push", lambda degrees: _push(strength, math.radians(degrees)))
        yield Number("Direction", round(math.degrees(angle)) % 360, turn, 0, 345, 15, "{:g}°")
        yield Number("Strength", round(strength, 1), setter("push", lambda to: _push(to, angle)), 0.5, 20, 0.5)


def _spreads(editor: Editor, thing: Thing) -> Iterator[Number]:
    """How far the start or the pad may be from its middle, so that no two flights are alike."""
    level = editor.level
    low, high = things.box_round(things.corners_of(things.part_of(level, thing)))
    middle, size = (low + high) / 2, high - low

    def spread(label: str, wanted: complex) -> None:
        editor.change(things.reshaped(level, thing, [middle - wanted / 2, middle + wanted / 2]), (thing, label))

    yield Number("Vary ↔", round(size.real, 2), lambda to: spread("x", complex(to, size.imag)), 0, 8, 0.2, METRES)
    yield Number("Vary ↕", round(size.imag, 2), lambda to: spread("y", complex(size.real, to)), 0, 6, 0.2, METRES)


def _errand(editor: Editor, thing: Thing) -> Choice:
    """Offers only what can happen after the stops before it."""
    level, stop = editor.level, editor.level.stop[thing.number]
    last = next((each.parcel for each in level.stop[: thing.number][::-1] if each.parcel), "")
    offered = {name: errand for name, errand in ERRANDS.items() if errand != last}
    errands = list(offered.values())

    def put(at: int) -> None:
        edited = things.with_part(level, thing, replace(stop, parcel=errands[at]))
        # A parcel that was to be collected does not hang from the drone at the start just because nobody collects it.
        unwanted = not level.carries[0] and not any(each.parcel for each in edited.stop)
        editor.change(replace(edited, cargo=None) if unwanted else edited)

    return Choice("Parcel", errands.index(stop.parcel), put, list(offered))


def _reorder(editor: Editor, thing: Thing, to: int) -> None:
    stops = list(editor.level.stop)
    stops.insert(to, stops.pop(thing.number))
    editor.change(things.changed(editor.level, "stop", stops))
    editor.select(Thing("stop", to))


def _medal_setter(level: Level, rank: int) -> Callable[[float], tuple[float, ...]]:
    """A time that passes another takes it along."""
    times = list(enumerate(level.medals or ()))
    return lambda to: tuple(to if at == rank else max(old, to) if at < rank else min(old, to) for at, old in times)


def _push(strength: float, angle: float) -> tuple[float, float]:
    push = cmath.rect(min(20, strength), angle)
    return round(push.real, 2) + 0.0, round(push.imag, 2) + 0.0


def _tidy(text: str) -> str:
    return str(schema.convert(text, str, schema.Rule(), "the text"))
