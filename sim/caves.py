"""Generated missions. A seed gives the same cave on every machine: only `random.random` and arithmetic are used.

Rooms lie on a loose grid, along one winding way with a few dead ends. A cave can be won by its construction: rock is
put back only where it leaves the way clear, and the tank is sized to the way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import sqrt
from random import Random
from typing import TYPE_CHECKING

from alight.sim.level_format import LOOKS, Cargo, Drone, Fan, Level, Pad, Point, Rock, Stop, Tunnel, Wind
from alight.sim.schema import Span

if TYPE_CHECKING:
    from numpy.random import Generator

Cell = tuple[int, int]
CELL_WIDTH_M, CELL_HEIGHT_M, EDGE_M = 10, 8, 1
GRIDS = ((4, 3), (4, 2), (5, 2), (3, 3), (3, 4))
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
        return _tidy(low + (high - low) * self.random())

    def chance(self, share: float) -> bool:
        return self.random() < share

    def pick[T](self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]


@dataclass(frozen=True)
class Room:
    x: float
    y: float
    radius: float
    stretch: float  # how far its flat floor reaches to each side
    exits: set[Cell] = field(default_factory=set)  # steps to the rooms that it is joined to


def random_cave(random: Generator) -> Level:
    """From beyond the seeds that people type."""
    return cave(int(random.integers(2**40, 2**62)))


def cave(seed: int) -> Level:
    dice = Dice(seed)
    way, joins = _layout(dice)
    rooms = {cell: _room(dice, *cell) for cell in dict.fromkeys(cell for join in joins for cell in join)}
    for a, b in joins:
        rooms[a].exits.add((b[0] - a[0], b[1] - a[1]))
        rooms[b].exits.add((a[0] - b[0], a[1] - b[1]))
    cargo = Cargo(dice.between(0.5, 0.7), dice.between(0.15, 0.3)) if dice.chance(0.3) else None
    narrowest = 1.9 if cargo else 1.3
    tunnels = [_tunnel(dice, rooms[a], rooms[b], dice.between(narrowest, narrowest + 1.1)) for a, b in joins]
    on_the_way = tunnels[: len(way) - 1]

    legs = min(dice.pick((2, 2, 2, 3, 3, 4, 5)), len(way) - 1)
    visited = [way[(len(way) - 1) * leg // legs] for leg in range(1, legs + 1)]
    pads, alcoves = zip(*(_pad(dice, rooms[cell]) for cell in visited), strict=True)
    halls = [room for cell, room in rooms.items() if cell in visited or len(room.exits) != 2 or dice.chance(0.5)]
    air = [*(part for room in halls for part in _hall(dice, room)), *filter(None, alcoves), *tunnels]
    air += [_hollow(dice, tunnel) for tunnel in tunnels for _ in range(3)]

    metres = sum(_length(a, b) for tunnel in on_the_way for a, b in pairwise(tunnel.points))
    look, start, last = dice.pick(LOOKS[1:4]), rooms[way[0]], pads[-1]
    columns, rows = (max(steps) + 1 for steps in zip(*rooms, strict=True))
    return Level(
        name=f"cave:{seed}",
        title=f"{dice.pick(ADJECTIVES)} {dice.pick(NOUNS[look])}",
        about=f"A generated cave, with {'one stop' if legs == 2 else f'{legs - 1} stops'} on the way.",
        look=look,
        size=(columns * CELL_WIDTH_M + 2.0 * EDGE_M, rows * CELL_HEIGHT_M + 2.0 * EDGE_M),
        fuel=100 * round((FUEL_PER_METRE * metres + FUEL_PER_PAD * legs) / 100),
        drone=Drone(Span(start.x, start.x), Span(start.y, start.y)),
        pad=Pad(Span(last.x, last.x), Span(last.y, last.y), last.width),
        wind=_wind(dice) if dice.chance(0.25) else None,
        cargo=cargo,
        stop=_with_parcel(dice, pads[:-1]) if cargo else pads[:-1],
        fan=tuple(_fan(dice, tunnel) for tunnel in on_the_way if dice.chance(0.08)),
        tunnel=tuple(air),
        terrain=tuple(_stalactite(dice, room) for room in halls if (0, 1) not in room.exits and dice.chance(0.8)),
    )


def _layout(dice: Dice) -> tuple[list[Cell], list[tuple[Cell, Cell]]]:
    """The cells of the way, and every pair that a tunnel joins, those of the way first. They start at (0, 0)."""
    (columns, rows), wanted = dice.pick(GRIDS), dice.pick((5, 6, 7, 8))
    cells = [(column, row) for column in range(columns) for row in range(rows)]

    def onward(cell: Cell, taken: list[Cell]) -> list[Cell]:
        steps = [(1, 0), (-1, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]  # rather across than up or down
        return [
            each for across, up in steps if (each := (cell[0] + across, cell[1] + up)) in cells and each not in taken
        ]

    way: list[Cell] = []
    while len(way) < 5:
        way = [dice.pick(cells)]
        while len(way) < wanted and (choices := onward(way[-1], way)):
            way.append(dice.pick(choices))
    joins = list(pairwise(way))
    for cell in way[1:-1]:
        if (choices := onward(cell, [way[0], *(end for _, end in joins)])) and dice.chance(0.35):
            joins.append((cell, dice.pick(choices)))
    left, bottom = (min(steps) for steps in zip(way[0], *(end for _, end in joins), strict=True))
    moved = {cell: (cell[0] - left, cell[1] - bottom) for cell in cells}
    return [moved[cell] for cell in way], [(moved[a], moved[b]) for a, b in joins]


def _room(dice: Dice, column: int, row: int) -> Room:
    x = EDGE_M + (column + 0.5) * CELL_WIDTH_M + dice.between(-1.5, 1.5)
    y = EDGE_M + (row + 0.5) * CELL_HEIGHT_M + dice.between(-1.2, 1.2)
    return Room(*_point(x, y), dice.between(1.6, 2.4), dice.between(0.4, 1))


def _hall(dice: Dice, room: Room) -> list[Tunnel]:
    floor = Tunnel((_point(room.x - room.stretch, room.y), _point(room.x + room.stretch, room.y)), 2 * room.radius)
    side = dice.pick((-1, 1))
    bay = _point(room.x + side * (room.stretch + dice.between(0.7, 1.5)), room.y + dice.between(0, 1.2))
    return [floor, Tunnel((bay,), dice.between(1.8, 2.8))]


def _tunnel(dice: Dice, start: Room, end: Room, width: float) -> Tunnel:
    across, up, bend = end.x - start.x, end.y - start.y, dice.between(-1.6, 1.6)
    sways = [(0.0, 0.0), (0.3, 0.6 * bend + dice.between(-0.5, 0.5)), (0.5, bend + dice.between(-0.4, 0.4))]
    sways += [(0.7, 0.6 * bend + dice.between(-0.5, 0.5)), (1, 0)]
    points = [
        _point(start.x + along * across - off * up / 10, start.y + along * up + off * across / 10)
        for along, off in sways
    ]
    return Tunnel(tuple(points), width)


def _hollow(dice: Dice, tunnel: Tunnel) -> Tunnel:
    """Makes a tunnel's wall uneven."""
    (a, b), along = dice.pick(list(pairwise(tunnel.points))), dice.random()
    x, y = (low + (high - low) * along + dice.between(-0.5, 0.5) for low, high in zip(a, b, strict=True))
    return Tunnel((_point(x, y),), _tidy(tunnel.width * dice.between(0.7, 1.1)))


def _pad(dice: Dice, room: Room) -> tuple[Stop, Tunnel | None]:
    """On the floor, or in an alcove of its own where a shaft takes the floor."""
    width, refuel = dice.between(1.1, 1.6), dice.chance(0.3)
    if (0, -1) not in room.exits:
        x, y = _point(room.x + dice.between(-0.5, 0.5), room.y - room.radius + dice.between(0.3, 0.6))
        return Stop(x, y, width, refuel), None
    side = dice.pick([side for side in (-1, 1) if (side, 0) not in room.exits] or (-1, 1))
    x, y = _point(room.x + side * (room.stretch + room.radius - 0.3), room.y)
    return Stop(x, _tidy(y - 0.9), width, refuel), Tunnel(((room.x, y), (x, y)), 2.8)


def _with_parcel(dice: Dice, stops: Sequence[Stop]) -> tuple[Stop, ...]:
    """Carried from the start or collected at the first stop, and taken to the last stop or to the end."""
    errands = {0: "collect"} if dice.chance(0.7) else {}
    if dice.chance(0.6):
        errands.setdefault(len(stops) - 1, "drop")
    return tuple(replace(stop, parcel=errands.get(at)) for at, stop in enumerate(stops))


def _stalactite(dice: Dice, room: Room) -> Rock:
    x, roof, half = room.x + dice.between(-0.4, 0.4), room.y + room.radius, dice.between(0.2, 0.45)
    tip = _point(x + dice.between(-0.1, 0.1), roof - dice.between(0.3, room.radius / 2))
    return Rock((_point(x - half, roof + 0.4), _point(x + half, roof + 0.4), tip))


def _fan(dice: Dice, tunnel: Tunnel) -> Fan:
    """Along the middle of a tunnel, with the way or against it."""
    (start_x, start_y), _, (x, y), _, (end_x, end_y) = tunnel.points
    push, half = dice.pick((-1, 1)) * dice.between(1.5, 3.5), tunnel.width / 2 + 0.5
    if abs(end_x - start_x) > abs(end_y - start_y):
        return Fan(Span(*_point(x - 1.8, x + 1.8)), Span(*_point(y - half, y + half)), (push, 0.0))
    return Fan(Span(*_point(x - half, x + half)), Span(*_point(y - 1.4, y + 1.4)), (0.0, push))


def _wind(dice: Dice) -> Wind:
    steady = dice.between(-1, 1)
    return Wind(Span(steady, steady), dice.between(0.3, 1.2), dice.between(3, 6))


def _length(a: Point, b: Point) -> float:
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]))


def _point(x: float, y: float) -> Point:
    return _tidy(x), _tidy(y)


def _tidy(value: float) -> float:
    return round(value * 20) / 20
