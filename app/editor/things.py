"""The things in a level that can be picked up, and what moving, reshaping and deleting them makes of the level.

Places are metres, written x + yj. Nothing can be put beyond the limits of the level format.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from alight.sim.constants import DRONE_HEIGHT_M, DRONE_WIDTH_M, PAD_HEIGHT_M
from alight.sim.errors import AlightError
from alight.sim.level_format import BEYOND_M, Drone, Fan, Level, Pad, Point, Rock, Stop, Tunnel
from alight.sim.schema import Span

Kind = Literal["drone", "pad", "stop", "fan", "terrain", "tunnel"]
Part = Drone | Pad | Stop | Fan | Rock | Tunnel
NAMES = {"drone": "Start", "pad": "Pad", "stop": "Stop", "fan": "Fan", "terrain": "Rock", "tunnel": "Tunnel"}
# From the edges of the world inwards: at either side, at the bottom and at the top.
MARGINS = {
    "drone": (0, 0.2, 0),
    "pad": (0, 0.1, 0.5),
    "stop": (0, 0.1, 0.5),
    "fan": (-BEYOND_M, -BEYOND_M, -BEYOND_M),
    "terrain": (-BEYOND_M, -BEYOND_M, -2 * BEYOND_M),
    "tunnel": (0, 0, 0),
}


class Thing(NamedTuple):
    kind: Kind
    number: int = 0  # its place among those of its kind

    def __str__(self) -> str:
        return f"Stop {self.number + 1}" if self.kind == "stop" else NAMES[self.kind]


START, PAD = Thing("drone"), Thing("pad")


def things_of(level: Level) -> list[Thing]:
    """From the front of the picture to the back."""
    kinds: tuple[Kind, ...] = "stop", "fan", "terrain", "tunnel"
    return [START, PAD, *(Thing(kind, at) for kind in kinds for at in reversed(range(len(getattr(level, kind)))))]


def has(level: Level, thing: Thing) -> bool:
    return thing in (START, PAD) or thing.number < len(getattr(level, thing.kind))


def part_of(level: Level, thing: Thing) -> Any:
    parts = getattr(level, thing.kind)
    return parts if thing in (START, PAD) else parts[thing.number]


def with_part(level: Level, thing: Thing, part: Part) -> Level:
    """The number after the last adds one."""
    if thing in (START, PAD):
        return changed(level, thing.kind, part)
    parts = getattr(level, thing.kind)
    return changed(level, thing.kind, (*parts[: thing.number], part, *parts[thing.number + 1 :]))


def without(level: Level, thing: Thing) -> Level:
    if thing in (START, PAD):
        raise AlightError(f"every level has a {str(thing).lower()}. Drag it to where you want it.")
    parts = getattr(level, thing.kind)
    return changed(level, thing.kind, parts[: thing.number] + parts[thing.number + 1 :])


def changed(level: Level, key: str, value: Any) -> Level:
    changes: dict[str, Any] = {key: _with_sensible_errands(value) if key == "stop" else value}
    return replace(level, **changes)


def corners_of(part: Part) -> list[complex]:
    """A shape's points, or the corners of the box in which a centre may be, from the bottom left."""
    match part:
        case Rock() | Tunnel():
            return [complex(*point) for point in part.points]
        case Stop():
            return [complex(part.x, part.y)]
    (left, right), (bottom, top) = part.x, part.y
    return [complex(left, bottom), complex(right, bottom), complex(right, top), complex(left, top)]


def with_corners(level: Level, kind: Kind, part: Any, corners: Iterable[complex]) -> Any:
    low, high = limits(level, kind)
    points = tuple(_point(corner, low, high) for corner in corners)
    if isinstance(part, Rock | Tunnel):
        return replace(part, points=points)
    across, up = zip(*points, strict=True)
    if isinstance(part, Stop):
        return replace(part, x=across[0], y=up[0])
    return replace(part, x=Span(min(across), max(across)), y=Span(min(up), max(up)))


def box_round(corners: Sequence[complex]) -> tuple[complex, complex]:
    points = np.array(corners)
    return complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())


def centre_of(part: Part) -> complex:
    return sum(box_round(corners_of(part))) / 2


def limits(level: Level, kind: Kind) -> tuple[complex, complex]:
    (width, height), (side, bottom, top) = level.size, MARGINS[kind]
    return complex(side, bottom), complex(width - side, height - top)


def clamped(place: complex, low: complex, high: complex) -> complex:
    return complex(min(high.real, max(low.real, place.real)), min(high.imag, max(low.imag, place.imag)))


def moved(level: Level, thing: Thing, by: complex) -> Level:
    """It stops whole at the edge of the world."""
    part = part_of(level, thing)
    corners = corners_of(part)
    (low, high), (least, most) = box_round(corners), limits(level, thing.kind)
    by = clamped(by, least - low, most - high)
    return reshaped(level, thing, [corner + by for corner in corners]) if by else level


def reshaped(level: Level, thing: Thing, corners: Iterable[complex]) -> Level:
    return with_part(level, thing, with_corners(level, thing.kind, part_of(level, thing), corners))


def smallest_size(level: Level) -> complex:
    """Of a world that holds all that is in this one."""
    needed = []
    for thing in things_of(level):
        side, _, top = MARGINS[thing.kind]
        needed.append(box_round(corners_of(part_of(level, thing)))[1] + complex(side, top))
    return box_round(needed)[1]


def thing_at(level: Level, place: complex, reach: float) -> Thing | None:
    """The foremost within `reach`. The area over which a start or a pad is spread comes after all else."""
    things = things_of(level)
    parts = [part_of(level, thing) for thing in things]
    gaps = [*map(float, gaps_to(parts, place))]
    gaps += [shapely.distance(_spread(part), shapely.Point(place.real, place.imag)) for part in parts[:2]]
    return next((thing for thing, gap in zip([*things, START, PAD], gaps, strict=True) if gap <= reach), None)


def gaps_to(parts: Sequence[Part], place: complex) -> Any:
    """Metres from a place to each part. Inside a tunnel they are negative."""
    radii = [part.width / 2 if isinstance(part, Tunnel) else 0 for part in parts]
    return shapely.distance(np.array([*map(shape_of, parts)], object), shapely.Point(place.real, place.imag)) - radii


@lru_cache(maxsize=4096)
def shape_of(part: Part) -> Geometry:
    """For a tunnel, the line along its middle."""
    match part:
        case Tunnel():
            return shapely.linestrings(part.points + part.points[-1:])
        case Rock():
            return shapely.make_valid(shapely.polygons(part.points))
        case Fan():
            return _spread(part)
    half = complex(DRONE_WIDTH_M, DRONE_HEIGHT_M) if isinstance(part, Drone) else complex(part.width, PAD_HEIGHT_M)
    low, high = centre_of(part) - half / 2, centre_of(part) + half / 2
    return shapely.box(low.real, low.imag, high.real, high.imag)


def _spread(part: Drone | Pad | Fan) -> Geometry:
    return shapely.MultiPoint([*zip(part.x, part.y, strict=True)]).envelope


def _point(place: complex, low: complex, high: complex) -> Point:
    """To the millimetre, so that the file stays easy to read."""
    tidy = clamped(complex(round(place.real, 3), round(place.imag, 3)), low, high)
    return tidy.real + 0.0, tidy.imag + 0.0


def _with_sensible_errands(stops: Sequence[Stop]) -> tuple[Stop, ...]:
    """A parcel cannot be collected twice running, or dropped twice."""
    sensible, last = [], None
    for stop in stops:
        sensible.append(replace(stop, parcel=None) if stop.parcel == last else stop)
        last = stop.parcel or last
    return tuple(sensible)
