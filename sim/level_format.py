"""Levels: what a TOML file may say, and where level files are found."""

from dataclasses import MISSING, dataclass, field
from pathlib import Path

from alight.sim import schema
from alight.sim.constants import FULL_TANK, HEIGHT_M, WIDTH_M
from alight.sim.errors import AlightError
from alight.sim.schema import Span, option

FORMAT = 1
LARGEST_FILE = 256 * 1024
MOST_CORNERS = 1000
# Names that `alight train` takes for several levels at once.
RESERVED = ("campaign", "variety", "all")
Point = tuple[float, float]


@dataclass(frozen=True)
class Drone:
    x: Span = option(Span(1, 7), "Where the drone's centre starts, across.", 0, WIDTH_M)
    y: Span = option(Span(3.5, 5.5), "Where the drone's centre starts, up.", 0.2, HEIGHT_M)


@dataclass(frozen=True)
class Pad:
    x: Span = option(Span(1, 7), "Where the pad's centre is, across.", 0, WIDTH_M)
    y: Span = option(Span(0.5, 5), "Where the pad's centre is, up.", 0.1, HEIGHT_M - 0.5)
    width: float = option(1.0, "The pad's width.", 0.3, 6)
    travel: Point = option((0.0, 0.0), "How far the pad swings each way, across and up.", -3, 3)
    period: float = option(6.0, "Seconds for one swing there and back.", 2, 60)

    @property
    def moves(self) -> bool:
        return any(self.travel)


@dataclass(frozen=True)
class Wind:
    steady: Span = option(Span(0, 0), "A constant push to the right, in m/s².", -8, 8)
    gust: float = option(0.0, "The strongest gust on top of it, in m/s².", 0, 8)
    period: float = option(3.0, "Seconds from one gust to the next.", 0.5, 60)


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
class Rock:
    points: tuple[Point, ...] = option(MISSING, "The corners of a solid shape, in order, as [x, y].", -2, 10)

    @property
    def edges(self) -> list[tuple[Point, Point]]:
        pairs = zip(self.points, self.points[1:] + self.points[:1], strict=True)
        return [(a, b) for a, b in pairs if a != b]


@dataclass(frozen=True)
class Level:
    """A level. Every default is that of the classic task."""

    format: int = option(FORMAT, "The version of the level format.", 1, FORMAT)
    title: str = option("", "The name shown in menus.", high=40)
    about: str = option("", "A line on what the level asks for.")
    order: int = option(1000, "The place in the list of levels.", 0, 1_000_000)
    tutorial: bool = option(False, "Whether the game teaches the keys here.")
    fuel: int = option(FULL_TANK, "The fuel in the tank at the start.", 1, FULL_TANK)
    drone: Drone = field(default_factory=Drone)
    pad: Pad = field(default_factory=Pad)
    wind: Wind | None = None
    cargo: Cargo | None = None
    fault: Fault | None = None
    terrain: tuple[Rock, ...] = ()
    name: str = field(default="", metadata={"derived": True})
    path: Path | None = field(default=None, compare=False, metadata={"derived": True})

    def __post_init__(self) -> None:
        if sum(len(rock.points) for rock in self.terrain) > MOST_CORNERS:
            raise AlightError(f"terrain may have at most {MOST_CORNERS:,} points in all.")
        for number, rock in enumerate(self.terrain, 1):
            if len(set(rock.points)) < 3:
                raise AlightError(f"terrain[{number}].points must have at least three different points.")

    def table(self) -> dict[str, object]:
        """The level as `level_from` takes it, for storing as JSON."""
        return dict(schema.table_of(self))
