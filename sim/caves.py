"""Generated missions. A seed gives the same cave on every machine: only `random.random` and arithmetic are used.

Rooms lie on a loose grid and are joined by a maze of bent tunnels. A cave can be won by its construction: rock is put
back only where it leaves the way clear, and the tank is sized to the way.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from random import Random
from typing import TYPE_CHECKING, TypeVar

from alight.sim.level_format import LARGEST_TANK, LOOKS, Cargo, Drone, Fan, Level, Pad, Point, Rock, Stop, Tunnel, Wind
from alight.sim.schema import Span

if TYPE_CHECKING:
    from numpy.random import Generator

T = TypeVar("T")
Cell = tuple[int, int]
CELL_WIDTH_M, CELL_HEIGHT_M = 8, 6
GRIDS = ((4, 3), (4, 3), (5, 3), (5, 2), (3, 4))
# Enough for a person at a walking pace, with a margin.
FUEL_PER_METRE, FUEL_PER_PAD = 130, 700
ADJECTIVES = ("Old", "Deep", "Lost", "Silent", "Crooked", "Hollow", "Far", "Whistling", "Sunken", "Long")
NOUNS = {
    "mine": ("Workings", "Diggings", "Seam", "Galleries"),
    "ice": ("Glacier", "Crevasse", "Icehouse", "Moulin"),
    "volcano": ("Furnace", "Vents", "Caldera", "Forge"),
}


class Dice(Random):
    """Python promises that `random` gives the same numbers for a seed in every version, and promises it of no other."""

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def chance(self, share: float) -> bool:
        return self.random() < share

    def pick(self, options: list[T] | tuple[T, ...]) -> T:
        return options[int(self.random() * len(options))]


@dataclass(frozen=True)
class Room:
    x: float
    y: float
    radius: float
    stretch: float  # how far its middle reaches to each side

    @property
    def floor(self) -> float:
        return self.y - self.radius


def random_cave(random: "Generator") -> Level:
    """From beyond the seeds that people type."""
    return cave(int(random.integers(2**40, 2**62)))


def cave(seed: int) -> Level:
    dice = Dice(seed)
    columns, rows = dice.pick(GRIDS)
    rooms = {(column, row): _room(dice, column, row) for column in range(columns) for row in range(rows)}
    parents = _maze(dice, list(rooms))
    way = max((_way_to(cell, parents) for cell in parents), key=len)[: dice.pick((5, 6, 7, 8))]
    side_rooms = [cell for cell in parents if cell not in way and parents[cell] in way and dice.chance(0.6)]

    count = dice.pick((1, 1, 2, 2, 3, 4))
    visited = [rooms[way[round((len(way) - 1) * (at + 1) / (count + 1))]] for at in range(min(count, len(way) - 2) + 1)]
    visited = [*dict.fromkeys([*visited[:-1], rooms[way[-1]]])]
    cargo = Cargo(_tidy(dice.between(0.5, 0.7)), _tidy(dice.between(0.15, 0.3))) if dice.chance(0.3) else None
    narrowest = 1.9 if cargo else 1.3
    joined = [*pairwise(way), *((parents[cell], cell) for cell in side_rooms)]
    tunnels = [_tunnel(dice, rooms[a], rooms[b], dice.between(narrowest, narrowest + 1)) for a, b in joined if a]
    chambers = [part for cell in (*way, *side_rooms) for part in _chamber(dice, rooms[cell])]

    def leaves(room: Room, up: int) -> bool:
        """Whether a tunnel leaves the room through its roof (1) or its floor (-1)."""
        pairs = [(rooms[a], rooms[b]) for a, b in joined if a] + [(rooms[b], rooms[a]) for a, b in joined if a]
        return any(a is room and (b.y - a.y) * up > abs(b.x - a.x) for a, b in pairs)

    places = [_pad_place(dice, room, leaves(room, -1)) for room in visited]
    stops = [Stop(x, y, _tidy(dice.between(1.1, 1.6)), refuel=dice.chance(0.3)) for x, y in places[:-1]]
    if cargo:
        stops = _with_parcel(dice, stops)
    spikes = [_stalactite(dice, rooms[cell]) for cell in (*way, *side_rooms) if not leaves(rooms[cell], 1)]
    fans = [_fan(dice, tunnel) for tunnel in tunnels[: len(way) - 1] if dice.chance(0.08)]
    metres = sum(_length(a, b) for tunnel in tunnels[: len(way) - 1] for a, b in pairwise(tunnel.points))
    look, first, (pad_x, pad_y) = dice.pick(LOOKS[1:4]), rooms[way[0]], places[-1]
    return Level(
        name=f"cave:{seed}",
        title=f"{dice.pick(ADJECTIVES)} {dice.pick(NOUNS[look])}",
        about=f"A generated cave with {len(stops)} {'stop' if len(stops) == 1 else 'stops'} on the way.",
        look=look,
        size=(float(columns * CELL_WIDTH_M), float(rows * CELL_HEIGHT_M)),
        fuel=min(LARGEST_TANK, 100 * round((FUEL_PER_METRE * metres + FUEL_PER_PAD * len(places)) / 100)),
        drone=Drone(Span(first.x, first.x), Span(first.y, first.y)),
        pad=Pad(Span(pad_x, pad_x), Span(pad_y, pad_y), _tidy(dice.between(1.1, 1.6))),
        wind=_wind(dice) if dice.chance(0.25) else None,
        cargo=cargo,
        stop=tuple(stops),
        fan=tuple(fans),
        tunnel=(*chambers, *tunnels),
        terrain=tuple(spikes),
    )


def _room(dice: Dice, column: int, row: int) -> Room:
    x = (column + 0.5) * CELL_WIDTH_M + dice.between(-0.8, 0.8)
    y = (row + 0.5) * CELL_HEIGHT_M + dice.between(-0.5, 0.5)
    return Room(_tidy(x), _tidy(y), _tidy(dice.between(1.6, 2)), _tidy(dice.between(0.6, 0.9)))


def _maze(dice: Dice, cells: list[Cell]) -> dict[Cell, Cell | None]:
    """Each cell's parent in a depth-first walk that would rather go across than up or down."""
    trail = [dice.pick(cells)]
    parents: dict[Cell, Cell | None] = {trail[0]: None}
    while trail:
        column, row = trail[-1]
        around = [(column + 1, row), (column - 1, row)] * 2 + [(column, row + 1), (column, row - 1)]
        if onward := [cell for cell in around if cell in cells and cell not in parents]:
            trail.append(dice.pick(onward))
            parents[trail[-1]] = trail[-2]
        else:
            trail.pop()
    return parents


def _way_to(cell: Cell, parents: dict[Cell, Cell | None]) -> list[Cell]:
    parent = parents[cell]
    return [*_way_to(parent, parents), cell] if parent else [cell]


def _chamber(dice: Dice, room: Room) -> list[Tunnel]:
    """A room with a flat floor, and hollows that make its walls uneven."""
    parts = [Tunnel((_point(room.x - room.stretch, room.y), _point(room.x + room.stretch, room.y)), 2 * room.radius)]
    for side in (-1, 1):
        hollow = _point(room.x + side * (room.stretch + dice.between(0.5, 1.1)), room.y + dice.between(0, 1))
        parts.append(Tunnel((hollow,), _tidy(dice.between(1.6, 2.4))))
    return parts


def _tunnel(dice: Dice, start: Room, end: Room, width: float) -> Tunnel:
    across, up = end.x - start.x, end.y - start.y
    bends = [(0.0, 0.0), (0.36, dice.between(-0.1, 0.1)), (0.5, dice.between(-0.13, 0.13))]
    bends += [(0.64, dice.between(-0.1, 0.1)), (1, 0)]
    points = (_point(start.x + along * across - off * up, start.y + along * up + off * across) for along, off in bends)
    return Tunnel(tuple(points), _tidy(width))


def _pad_place(dice: Dice, room: Room, hole_in_floor: bool) -> Point:
    """On the floor, or on the wall where a shaft takes the floor."""
    if hole_in_floor:
        return _point(room.x + dice.pick((-1, 1)) * (room.stretch + 0.7), room.floor + 0.8)
    return _point(room.x + dice.between(-0.5, 0.5), room.floor + dice.between(0.3, 0.6))


def _with_parcel(dice: Dice, stops: list[Stop]) -> list[Stop]:
    """Carried from the start or collected at the first stop, and taken to the last stop or to the end."""
    collect = dice.chance(0.7)
    drop = len(stops) > collect and dice.chance(0.6)
    errands = {0: "collect" if collect else None} | ({len(stops) - 1: "drop"} if drop else {})
    return [Stop(stop.x, stop.y, stop.width, stop.refuel, errands.get(at)) for at, stop in enumerate(stops)]


def _stalactite(dice: Dice, room: Room) -> Rock:
    x, roof, half = room.x + dice.between(-0.6, 0.6), room.y + room.radius, dice.between(0.2, 0.45)
    tip = _point(x + dice.between(-0.1, 0.1), roof - dice.between(0.4, 0.9))
    return Rock((_point(x - half, roof + 0.2), _point(x + half, roof + 0.2), tip))


def _fan(dice: Dice, tunnel: Tunnel) -> Fan:
    """Along the middle of a tunnel, with the way or against it."""
    (start_x, start_y), _, (x, y), _, (end_x, end_y) = tunnel.points
    push, half = _tidy(dice.pick((-1, 1)) * dice.between(1.5, 3)), tunnel.width / 2 + 0.3
    wide, high, pushes = (
        (1.3, half, (push, 0.0)) if abs(end_x - start_x) > abs(end_y - start_y) else (half, 1, (0.0, push))
    )
    return Fan(Span(*_point(x - wide, x + wide)), Span(*_point(y - high, y + high)), pushes)


def _wind(dice: Dice) -> Wind:
    steady = _tidy(dice.between(-1, 1))
    return Wind(Span(steady, steady), _tidy(dice.between(0.3, 1.2)), _tidy(dice.between(3, 6)))


def _length(a: Point, b: Point) -> float:
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]))


def _point(x: float, y: float) -> Point:
    return _tidy(x), _tidy(y)


def _tidy(value: float) -> float:
    return round(value * 20) / 20
