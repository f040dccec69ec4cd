"""Random levels that mix the elements, for training a pilot that copes with levels it has never seen."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from alight.sim.constants import HEIGHT_M, WIDTH_M
from alight.sim.errors import AlightError
from alight.sim.level_format import BEYOND_M, Cargo, Drone, Fault, Level, Pad, Point, Rock, Wind
from alight.sim.route import problem
from alight.sim.schema import Span
from alight.sim.starts import check_starts
from alight.sim.terrain import near_rock
from alight.sim.wilds import rough_mission

MISSION_SHARE = 0.65
HIGH_START = Span(4, 5.6)


def random_level(random: Generator) -> Level:
    is_mission = random.random() < MISSION_SHARE
    while True:
        with suppress(AlightError):
            level = rough_mission(random) if is_mission else _draw(random)
            check_starts(level)
            if (is_mission or _pad_is_clear(level)) and not problem(level):
                return level


def _draw(random: Generator) -> Level:
    between = random.uniform

    def sometimes(chance: float) -> bool:
        return bool(random.random() < chance)

    cargo = Cargo(between(0.4, 1), between(0.1, 0.45)) if sometimes(0.4) else None
    strength = between(0, 3)
    wind = Wind(Span(-strength, strength), between(0, 3.5), between(1.5, 6)) if sometimes(0.4) else None
    fault = Fault("side", between(0.25, 0.8), Span(0, 2)) if sometimes(0.3) else None
    if sometimes(0.15):
        fault = Fault("main", between(0.9, 1) if cargo else between(0.7, 0.9), Span(0, 2))
    pad = Pad(Span(0.8, 7.2), Span(0.2, 3 if cargo else 5), width=float(np.exp(between(np.log(0.5), np.log(2)))))
    if sometimes(0.35):
        across, up = between(0, 1.8), between(-0.7, 0.7) * sometimes(0.6)
        pad = replace(
            pad, x=Span(1 + across, 7 - across), y=Span(0.9, 3), travel=(across, up), period=between(4 + across, 11)
        )
    fuel = int(between(350, 700)) if sometimes(0.25) else 1000
    level = Level(
        name="variety",
        fuel=fuel,
        drone=Drone(Span(0.7, 7.3), Span(2, 5.6)),
        pad=pad,
        wind=wind,
        cargo=cargo,
        fault=fault,
    )
    if sometimes(0.15):
        return level
    x, y = between(1, 7), between(0.2, 1.2) if sometimes(0.7) else between(1.2, 3.4)
    pad = replace(pad, x=Span(x - 0.2, x + 0.2), y=Span(y, y + 0.3), travel=(pad.travel[0] * 0.6, pad.travel[1] * 0.4))
    room = pad.width / 2 + abs(pad.travel[0]) + 0.2
    headroom = y + 0.3 + (cargo.rope if cargo else 0)
    shapes = [
        shape for _ in range(random.integers(1, 4)) for shape in random.choice(LANDSCAPES)(random, x, y, room, headroom)
    ]
    terrain = tuple(Rock(tuple(map(tuple, np.clip(shape, -BEYOND_M, WIDTH_M + BEYOND_M).tolist()))) for shape in shapes)
    far = Span(0.7, x / 2) if x > WIDTH_M / 2 else Span((x + WIDTH_M) / 2, 7.3)
    drone = Drone(far if sometimes(0.4) else level.drone.x, HIGH_START if sometimes(0.55) else Span(1.5, 5.6))
    return replace(level, drone=drone, pad=pad, terrain=terrain, fuel=max(fuel, 600))


def _pad_is_clear(level: Level) -> bool:
    """Whether a drone and its parcel have room above every place that the pad can reach."""
    pad, hang = level.pad, level.cargo.rope if level.cargo else 0
    reach = abs(pad.travel[0]) + 0.2
    across = np.linspace(pad.x.low - reach, pad.x.high + reach, 9)
    x, y = np.meshgrid(across, np.linspace(pad.y.low + 0.5, pad.y.high + 0.7 + hang, 5))
    inside = across[0] > 0.2 and across[-1] < WIDTH_M - 0.2
    return not level.terrain or bool(inside and not near_rock(level, x, y, 0.35).any())


def _rough(random: Generator, points: list[Point], by: float = 0.2) -> list[Point]:
    by *= random.random() < 0.7
    return [(x + random.uniform(-by, by), y and y + random.uniform(-by, by)) for x, y in points]


def _wall(random: Generator, foot: float, side: float) -> list[Point]:
    """A cliff or a pillar that rises from `foot` and spreads to one `side`."""
    top, depth = random.uniform(1.2, 4), random.uniform(0.3, 1.5) if random.random() < 0.5 else 9
    lean, far = side * min(random.uniform(-0.2, 0.9), depth * 0.6), foot + side * depth
    corners = [
        (foot, 0),
        (foot + lean / 2, top / 2),
        (foot + lean, top),
        (far, top * random.uniform(0.8, 1.05)),
        (far, 0),
    ]
    return _rough(random, corners, min(0.2, depth / 6))


def _canyon(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    return [_wall(random, x + side * (room + random.uniform(0.2, 1.4)), side) for side in (-1, 1)]


def _ridge(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    side = 1 if x < WIDTH_M / 2 else -1
    return [_wall(random, x + side * (room + random.uniform(0.2, 2.5)), side)]


def _overhang(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    side = 1 if x + random.uniform(-1, 1) > WIDTH_M / 2 else -1
    back, tip = x + side * (room + random.uniform(0.3, 1)), x - side * random.uniform(0.2, 1.9)
    under = headroom + random.uniform(1.1, 2.1)
    over = min(under + random.uniform(0.4, 1.3), max(4.4, under + 0.4))
    far = back + side * 6
    corners = [
        (back, 0),
        (back, under),
        (tip, under),
        (tip, (under + over) / 2 + 0.1),
        (back, over),
        (far, over),
        (far, 0),
    ]
    return [_rough(random, corners, 0.12)]


def _roof(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    left, right = x - random.uniform(0.3, 1.6), x + random.uniform(0.3, 1.6)
    under = headroom + random.uniform(1.1, 2.2)
    over = under + random.uniform(0.3, 0.8)
    return [_rough(random, [(left, under), (right, under), (right, over), (left, over)], 0.1)]


def _islands(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    islands = []
    for _ in range(random.integers(1, 4)):
        turns = np.linspace(0, 2 * np.pi, random.integers(3, 7), endpoint=False) + random.uniform(0, 6)
        middle, size = random.uniform((0.5, 1), (7.5, 4)), random.uniform((0.3, 0.25), (1, 0.7))
        islands.append([(middle[0] + size[0] * np.cos(turn), middle[1] + size[1] * np.sin(turn)) for turn in turns])
    return islands


def _peak(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    top, foot, height = random.uniform(0.2, 1), random.uniform(0.5, 3), max(0.05, y - random.uniform(0.1, 0.4))
    return [[(x - top - foot, 0), (x + top + foot, 0), (x + top, height), (x - top, height)]]


def _shaft(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    walls = []
    for side in (-1, 1):
        foot, top = x + side * (room + random.uniform(0.1, 0.6)), y + random.uniform(1.2, 3)
        far = foot + side * 9
        walls.append(_rough(random, [(foot, 0), (foot, top), (far, top + random.uniform(-1.5, 1)), (far, 0)], 0.15))
    return walls


def _spires(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    """Thin rocks on the wider side of the pad. Some hang from the top of the world."""
    side, spires = 1 if x < WIDTH_M / 2 else -1, []
    for _ in range(random.integers(1, 4)):
        middle, (foot, tip) = x + side * (room + random.uniform(0.5, 3.5)), random.uniform((0.1, 0.02), (0.8, 0.3))
        base, top = (0, random.uniform(1.8, 4.2)) if random.random() < 0.8 else (HEIGHT_M + 1, random.uniform(2.5, 4.5))
        spires.append([(middle - foot, base), (middle + foot, base), (middle + tip, top), (middle - tip, top)])
    return spires


def _ledges(random: Generator, x: float, y: float, room: float, headroom: float) -> list[list[Point]]:
    """Slabs that reach in from the sides of the world, one above the other."""
    side, under, ledges = random.choice([-1, 1]), headroom + random.uniform(0.9, 1.6), []
    for _ in range(random.integers(1, 3)):
        tip, far, over = random.uniform(2.5, 5.5), WIDTH_M / 2 + side * 5, under + random.uniform(0.2, 0.5)
        ledges.append(_rough(random, [(tip, under), (far, under), (far, over), (tip, over)], 0.08))
        side, under = -side, over + random.uniform(1.2, 1.8)
    return ledges


LANDSCAPES = np.array(
    [_canyon, _ridge, _overhang, _overhang, _roof, _islands, _islands, _peak, _shaft, _spires, _spires, _ledges]
)
