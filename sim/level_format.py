"""What a level's file may say. Every default is that of the classic task."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass, field, fields
from functools import cached_property, lru_cache, wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from alight.sim import schema
from alight.sim.constants import FULL_TANK, HEIGHT_M, WIDTH_M
from alight.sim.errors import AlightError
from alight.sim.schema import Span, option

FORMAT = 2
WIDEST_M, HIGHEST_M = 128, 64
# How far rock may reach past the edges of the world.
BEYOND_M = 2
MOST_POINTS, MOST_STOPS, MOST_FANS = 20_000, 12, 32
LONGEST_OUTLINE_M, OUTLINE_PER_SQUARE_M = 20_000, 100
LARGEST_TANK = 20_000
LOOKS = ("dusk", "mine", "ice", "volcano", "storm")
LEVELS_CACHED = 48
Point = tuple[float, float]
_forgetters: list[Callable[[], None]] = []


@dataclass(frozen=True)
class Drone:
    x: Span = option(Span(1, 7), "Where the drone's centre starts, across.", 0, WIDEST_M)
    y: Span = option(Span(3.5, 5.5), "Where the drone's centre starts, up.", 0.2, HIGHEST_M)
    mass: Span = option(Span(1, 1), "Its mass, as a share of the usual.", 0.25, 4)
    thrust: Span = option(Span(1, 1), "The strength of its thrusters, as a share of the usual.", 0.25, 4)
    lag: Span = option(Span(0, 0), "Seconds for a thruster to respond.", 0, 1)

    @cached_property
    def usual(self) -> bool:
        return (self.mass, self.thrust, self.lag) == (Drone.mass, Drone.thrust, Drone.lag)


@dataclass(frozen=True)
class Pad:
    x: Span = option(Span(1, 7), "Where the pad's centre is, across.", 0, WIDEST_M)
    y: Span = option(Span(0.5, 5), "Where the pad's centre is, up.", 0.1, HIGHEST_M - 0.5)
    width: float = option(1.0, "The pad's width.", 0.3, 6)
    travel: Point = option((0.0, 0.0), "How far the pad swings each way, across and up.", -3, 3)
    period: float = option(6.0, "Seconds for one swing there and back.", 2, 60)

    @property
    def is_fixed(self) -> bool:
        """Whether it is in one place in every flight."""
        return not self.moves and self.x.low == self.x.high and self.y.low == self.y.high

    @property
    def moves(self) -> bool:
        return any(self.travel)


@dataclass(frozen=True)
class Stop:
    x: float = option(MISSING, "Where the stop's centre is, across.", 0, WIDEST_M)
    y: float = option(MISSING, "Where the stop's centre is, up.", 0.1, HIGHEST_M - 0.5)
    width: float = option(1.0, "The stop's width.", 0.3, 6)
    refuel: bool = option(False, "Whether landing here fills the tank.")
    parcel: str | None = option(None, "What happens to the parcel here.", choices=("collect", "drop"))


@dataclass(frozen=True)
class Wind:
    steady: Span = option(Span(0, 0), "A constant push to the right, in m/s².", -8, 8)
    gust: float = option(0.0, "The strongest gust on top of it, in m/s².", 0, 8)
    period: float = option(3.0, "Seconds from one gust to the next.", 0.5, 60)


@dataclass(frozen=True)
class Fan:
    x: Span = option(MISSING, "The left and right of the box in which it blows.", -BEYOND_M, WIDEST_M + BEYOND_M)
    y: Span = option(MISSING, "The bottom and top of that box.", -BEYOND_M, HIGHEST_M + BEYOND_M)
    push: Point = option(MISSING, "Its push across and up, in m/s².", -20, 20)


@dataclass(frozen=True)
class Cargo:
    rope: float = option(0.6, "The length of the rope, centre to centre.", 0.4, 1.5)
    mass: float = option(0.25, "The parcel's mass as a share of the drone's.", 0.05, 0.7)


@dataclass(frozen=True)
class Fault:
    thruster: str = option("side", "The thruster that fails.", choices=("main", "left", "right", "side"))
    power: float = option(0.4, "The share of its strength that it keeps.", 0, 1)
    after: Span = option(Span(0.2, 1), "Seconds into the flight at which it fails.", 0, 60)


@dataclass(frozen=True)
class Sensors:
    noise: float = option(0.0, "The standard deviation that is added to each field that a pilot reads.", 0, 1)
    delay: int = option(0, "By how many frames a pilot sees the world late.", 0, 60)


@dataclass(frozen=True)
class Rock:
    points: tuple[Point, ...] = option(MISSING, "The corners of a solid shape, in order, as [x, y].")


@dataclass(frozen=True)
class Tunnel:
    points: tuple[Point, ...] = option(MISSING, "The line along its middle, as [x, y]. One point makes a round room.")
    width: float = option(2.0, "The tunnel's width.", 0.2, 64)


@dataclass(frozen=True)
class Description:
    """What a level says about itself. None of it changes a flight."""

    format: int = field(default=1, compare=False, metadata=option(1, "The format's version.", 1, FORMAT).metadata)
    title: str = option("", "The name shown in menus.", high=40)
    about: str = option("", "A line on what the level asks for.")
    order: int = option(1000, "The place in the list of levels.", 0, 1_000_000)
    tutorial: bool = option(False, "Whether the game teaches the keys here.")
    look: str = option(LOOKS[0], "The sky, light and rock that it is drawn with.", choices=LOOKS)
    medals: tuple[float, float, float] | None = option(None, "Game seconds for bronze, silver and gold.", 0.1, 600)
    name: str = field(default="", metadata={"derived": True})
    path: Path | None = field(default=None, compare=False, metadata={"derived": True})


@dataclass(frozen=True)
class Level(Description):
    size: Point = option((WIDTH_M, HEIGHT_M), "The world's width and height in metres.")
    fuel: int = option(FULL_TANK, "The fuel in the tank at the start.", 1, LARGEST_TANK)
    drone: Drone = Drone()
    pad: Pad = Pad()
    sensors: Sensors = Sensors()
    wind: Wind | None = None
    cargo: Cargo | None = None
    fault: Fault | None = None
    stop: tuple[Stop, ...] = ()
    fan: tuple[Fan, ...] = ()
    tunnel: tuple[Tunnel, ...] = ()
    terrain: tuple[Rock, ...] = ()

    def __post_init__(self) -> None:
        if not self.cargo and any(stop.parcel for stop in self.stop):
            object.__setattr__(self, "cargo", Cargo())
        for mistake in _mistakes(self):
            raise AlightError(mistake)

    def __hash__(self) -> int:
        return hash(self.identity)

    @cached_property
    def identity(self) -> str:
        """Equal for levels that fly alike. It leaves out what is at its default, so a new key changes no identity."""
        described = {spec.name for spec in fields(Description)}
        physics = {key: value for key, value in schema.differences(self).items() if key not in described}
        # Read back with every number a float, so that 3 and 3.0 are one level.
        plain = json.loads(json.dumps(physics), parse_int=float, parse_float=lambda text: float(text) + 0.0)
        return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def is_mission(self) -> bool:
        return bool(self.stop) or self.size[0] > WIDTH_M or self.size[1] > HEIGHT_M

    @property
    def has_rock(self) -> bool:
        return bool(self.terrain or self.tunnel)

    @property
    def corners(self) -> int:
        return sum(len(rock.points) for rock in self.terrain) + sum(len(tunnel.points) for tunnel in self.tunnel)

    @cached_property
    def carries(self) -> tuple[bool, ...]:
        """For each leg, whether a parcel hangs from the drone."""
        first = next((stop.parcel for stop in self.stop if stop.parcel), None)
        legs = [self.cargo is not None and first != "collect"]
        for stop in self.stop:
            legs.append(stop.parcel == "collect" if stop.parcel else legs[-1])
        return tuple(legs)

    def table(self) -> dict[str, Any]:
        """What differs from the defaults, as `level_from` takes it, under the oldest format that can hold it."""
        table: dict[str, Any] = schema.differences(self)
        newer = table.keys() & {"size", "look", "medals", "sensors", "stop", "fan", "tunnel"}
        fits_format_1 = not newer and self.drone.usual and self.fuel <= FULL_TANK and self.corners <= 1000
        return table | {"format": 1 if fits_format_1 else FORMAT}


def per_level[T](build: Callable[[Level], T]) -> Callable[[Level], T]:
    """Remember what is worked out from a level's physics. Looking it up never compares two levels point by point."""

    class Key(str):
        level: Level

    cached = lru_cache(LEVELS_CACHED)(lambda key: build(key.level))
    _forgetters.append(cached.cache_clear)

    @wraps(build, updated=())
    def look_up(level: Level) -> T:
        key = Key(level.identity)
        key.level = level
        return cached(key)

    return look_up


def forget_levels() -> None:
    """Free all that `per_level` remembers."""
    for forget in _forgetters:
        forget()


def _mistakes(level: Level) -> Iterator[str]:
    """What no single key's range can catch."""
    width, height = level.size
    if not (WIDTH_M <= width <= WIDEST_M and HEIGHT_M <= height <= HIGHEST_M):
        limits = f"[{WIDTH_M:g}, {HEIGHT_M:g}] to [{WIDEST_M}, {HIGHEST_M}]"
        yield f"size must be from {limits}, not [{width:g}, {height:g}]."
    if level.corners > MOST_POINTS:
        yield f"terrain and tunnel may have at most {MOST_POINTS:,} points in all."
    for key, most in ("stop", MOST_STOPS), ("fan", MOST_FANS):
        if len(getattr(level, key)) > most:
            yield f"a level may have at most {most} of [[{key}]]."
    lines = [*(rock.points + rock.points[:1] for rock in level.terrain), *(tunnel.points for tunnel in level.tunnel)]
    longest = min(LONGEST_OUTLINE_M, OUTLINE_PER_SQUARE_M * width * height)
    if sum(math.dist(*leg) for line in lines for leg in pairwise(line)) > longest:
        yield f"terrain and tunnel are too tangled: in this world their lines may be {longest:,.0f} m long in all."
    if level.medals and not level.medals[0] >= level.medals[1] >= level.medals[2]:
        yield "medals must be [bronze, silver, gold], the slowest time first."

    def outside(key: str, axis: Literal["x", "y"], values: tuple[float, ...], low: float, high: float) -> Iterator[str]:
        for value in min(values), max(values):
            if not low <= value <= high:
                world = f"in a world of size [{width:g}, {height:g}]"
                must = "must be" if key.endswith(f".{axis}") else f"must have {axis}"
                yield f"{key} {must} from {low:g} to {high:g} {world}, not {value:g}."

    yield from outside("drone.x", "x", level.drone.x, 0, width)
    yield from outside("drone.y", "y", level.drone.y, 0.2, height)
    yield from outside("pad.x", "x", level.pad.x, 0, width)
    yield from outside("pad.y", "y", level.pad.y, 0.1, height - 0.5)
    for number, stop in enumerate(level.stop, 1):
        yield from outside(f"stop[{number}].x", "x", (stop.x,), 0, width)
        yield from outside(f"stop[{number}].y", "y", (stop.y,), 0.1, height - 0.5)
        if stop.parcel and level.carries[number - 1] == level.carries[number]:
            held = "already carries one" if stop.parcel == "collect" else "carries none"
            yield f"stop[{number}].parcel cannot be {stop.parcel!r}: the drone {held} there."
    for number, fan in enumerate(level.fan, 1):
        if fan.x.low == fan.x.high or fan.y.low == fan.y.high:
            yield f"fan[{number}] blows in no space. Give its x and its y as [low, high]."
        yield from outside(f"fan[{number}].x", "x", fan.x, -BEYOND_M, width + BEYOND_M)
        yield from outside(f"fan[{number}].y", "y", fan.y, -BEYOND_M, height + BEYOND_M)
    for number, tunnel in enumerate(level.tunnel, 1):
        if not tunnel.points:
            yield f"tunnel[{number}].points must have at least one point."
        across, up = zip(*tunnel.points, strict=True)
        yield from outside(f"tunnel[{number}].points", "x", across, 0, width)
        yield from outside(f"tunnel[{number}].points", "y", up, 0, height)
    for number, rock in enumerate(level.terrain, 1):
        if len(set(rock.points)) < 3:
            yield f"terrain[{number}].points must have at least three different points."
        across, up = zip(*rock.points, strict=True)
        yield from outside(f"terrain[{number}].points", "x", across, -BEYOND_M, width + BEYOND_M)
        # Format 1 allows rock up to 10 m, over a world of 6.
        yield from outside(f"terrain[{number}].points", "y", up, -BEYOND_M, height + 2 * BEYOND_M)
