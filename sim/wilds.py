"""Random missions that are rougher than the generated caves, as players draw them. Some cannot be won."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from alight.sim.caves import random_cave
from alight.sim.level_format import LARGEST_TANK, Cargo, Drone, Fan, Fault, Level, Pad, Point, Rock, Stop, Tunnel, Wind
from alight.sim.schema import Span

HEADROOM_M = 3.0  # of the world, above its highest pad


def rough_mission(random: Generator) -> Level:
    level = KINDS[random.integers(len(KINDS))](random)
    between, (width, height) = random.uniform, level.size
    if random.random() < 0.3:
        steady = between(-2, 2)
        level = replace(level, wind=Wind(Span(steady - 0.5, steady + 0.5), between(0, 2), between(2, 6)))
    if random.random() < 0.2:
        level = replace(level, fault=Fault("side", between(0.3, 0.8), Span(0, 4)))
    elif random.random() < 0.1:
        level = replace(level, fault=Fault("main", between(0.9, 1) if level.cargo else between(0.7, 0.9), Span(0, 4)))
    if random.random() < 0.3:
        corners = random.uniform((0, 0), (width - 4, height - 4), (4, 2)).tolist()
        pushes = random.uniform(-4, 4, (4, 2)) * np.eye(2)[random.integers(2, size=4)]
        fans = [Fan(Span(x, x + 4), Span(y, y + 4), (a, b)) for (x, y), (a, b) in zip(corners, pushes, strict=True)]
        level = replace(level, fan=tuple(fans))
    return replace(level, name="variety", fuel=LARGEST_TANK)


def _burrow(random: Generator) -> Level:
    """Straight tunnels that meet at sharp corners: across a wide world, down a deep one, or in hairpins."""
    width, height = ((36.0, 16.0), (14.0, 40.0), (20.0, 24.0))[kind := random.integers(3)]
    along = np.linspace(3, max(width, height) - 3, random.integers(3, 9))[:: random.choice([-1, 1])]
    across = random.uniform(3, min(width, height) - 3, len(along))
    if kind == 2:
        across = width / 2 + random.uniform(4, 7, len(along)) * (-1) ** np.arange(len(along))
    elif random.random() < 0.5:  # right angles
        along, across = along.repeat(2)[1:], across.repeat(2)[:-1]
    points = np.column_stack([along, across] if width > height else [across, along]).tolist()
    cargo = _cargo(random)
    bore = random.uniform(1.2, 2.6) + (cargo.rope if cargo else 0)
    ends = [points[len(points) // 2], points[-1]][random.integers(2) :]
    rooms = [Tunnel(((x, y),), max(bore, random.uniform(2.4, 4.5))) for x, y in (points[0], *ends)]
    pads = [Stop(*room.points[0], _pad_width(random)) for room in rooms[1:]]
    pads = [replace(pad, y=pad.y - room.width * 0.3) for pad, room in zip(pads, rooms[1:], strict=True)]
    tunnels = Tunnel(tuple((x, y) for x, y in points), bore), *rooms
    return replace(_mission((width, height), rooms[0].points[0], pads, cargo), tunnel=tunnels)


def _open_country(random: Generator) -> Level:
    """Towers and floating slabs, with pads on them, between them and under roofs."""
    between, (width, height) = random.uniform, (36.0, 18.0)
    places = np.linspace(2.5, width - 2.5, 7)[:: random.choice([-1, 1])].tolist()
    rocks, pads = [], []
    for x in places[2::2]:
        y = between(0.2, 1) if random.random() < 0.4 else between(2, height - HEADROOM_M)
        pads.append(Stop(x, y, _pad_width(random)))
        if y > 1 and random.random() < 0.7:
            rocks.append(_block(x - (half := between(0.3, 1.5)), x + half, 0, y - between(0.15, 0.6)))
        if random.random() < 0.35:
            roof, wall = y + between(2, 3), x + random.choice([-1, 1]) * between(1.4, 2)
            rocks += [_block(x - 2.2, x + 2.2, roof, roof + 0.5), _block(wall - 0.2, wall + 0.2, max(0, y - 2), roof)]
    for x in places[1::2]:
        half, low = between(0.1, 1.2), 0 if random.random() < 0.7 else between(2, 10)
        rocks.append(_block(x - half, x + half, low, between(low + 0.3, height - HEADROOM_M)))
    start = places[0], between(1.3, 2) if random.random() < 0.5 else between(2, height - 1)
    level = _mission((width, height), start, pads[random.integers(3) :], _cargo(random))
    if random.random() < 0.5:
        travel = between(0.3, 1.5), between(0, 0.4) * (level.pad.y.low > 1)
        level = replace(level, pad=replace(level.pad, travel=travel, period=between(6, 12)))
        rocks = [rock for rock in rocks if abs(rock.points[0][0] - level.pad.x.low) > 2.5]
    return replace(level, terrain=tuple(rocks))


def _ascent(random: Generator) -> Level:
    """Pads that float one above the other, so that each is reached from underneath."""
    pads = [Stop(random.uniform(4.5, 5.5), y, _pad_width(random) * 0.8) for y in (5, 9, 14)]
    return _mission((10.0, 18.0), (5, 1.5), pads[random.integers(3) :], _cargo(random))


def _mission(size: Point, start: Point, pads: list[Stop], cargo: Cargo | None) -> Level:
    (x, y), last = start, pads[-1]
    pad = Pad(Span(last.x, last.x), Span(last.y, last.y), last.width)
    return Level(size=size, drone=Drone(Span(x, x), Span(y, y)), pad=pad, stop=tuple(pads[:-1]), cargo=cargo)


def _cargo(random: Generator) -> Cargo | None:
    return Cargo(random.uniform(0.4, 1), random.uniform(0.1, 0.4)) if random.random() < 0.3 else None


def _pad_width(random: Generator) -> float:
    return float(np.exp(random.uniform(np.log(0.6), np.log(2))))


def _block(left: float, right: float, low: float, high: float) -> Rock:
    return Rock(((left, low), (right, low), (right, high), (left, high)))


KINDS = (random_cave, _burrow, _burrow, _burrow, _open_country, _open_country, _ascent)
