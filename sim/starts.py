"""Seeded starts. Flight k of a seed has the same start however many are taken, and in whatever portions."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from alight.sim import constants as c
from alight.sim.constants import RESTING_HEIGHT_M
from alight.sim.elements import power_at, wind_at
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.pads import hang, last_pad, next_pad, next_width
from alight.sim.route import lines, path_length
from alight.sim.state import ASKED, DRONE, OUTPUT, OWED, PAD, POWER, THRUSTERS, Array, State
from alight.sim.terrain import near_rock

BLOCK = 1024
ROCK_CLEARANCE_M, FLUSH_M = 0.3, 0.001
# How far a mission's start is varied, so that a pilot does not fly one flight for ever.
JITTER_M = 0.2
# How far a close start may be from the pad.
BESIDE_M, BELOW_M, ABOVE_M = 0.3, 0.8, 0.3
# Among rock some are all but on the pad, so that a pilot that has learned to touch nothing finds out what landing pays.
TOUCHING_SHARE, TOUCHING_M = 0.3, 0.03
# Of the practice starts on a level with rock or stops, this share lies along the route.
ALONG_SHARE, ALONG_JITTER_M, ALONG_SPEED = 0.6, 0.4, 4.0
FRAMES_PER_POINT = 4  # of the route, at a usual speed. The clock matters to a thruster that fails late.
# The slack keeps the last flight's tension out of the next.
SLACK = 1 - 1e-6
Seed = int | Sequence[int]


class Starts:
    """An endless stream of starts on one level."""

    def __init__(self, level: Level, seed: Seed, close: float = 0.0) -> None:
        """`close` is the share of them that are moved for practice: close to a pad, or along the route."""
        self._level, self._close = level, close
        self._random = np.random.default_rng(seed)
        self._ready = State.zeros(0).table

    def take(self, count: int) -> State:
        return State(self.take_table(count).copy())

    def take_table(self, count: int) -> Array:
        if self._ready.shape[1] < count:
            blocks = [self._ready]
            while sum(block.shape[1] for block in blocks) < count:
                block = _draw(self._level, self._random, BLOCK, self._close)
                block = block[_free(self._level, block)]
                block.path[...] = path_length(self._level, block)
                blocks.append(block.table)
            self._ready = np.concatenate(blocks, axis=1)
        taken, self._ready = self._ready[:, :count], self._ready[:, count:]
        return taken


def check_starts(level: Level) -> None:
    """Refuse a level with a stop in the rock, or on which almost no start is free of overlaps."""
    for number, stop in enumerate(level.stop, 1):
        x, y = np.array([stop.x]), np.array([stop.y])
        if _covered(level, x, y) or _buried(level, x, y, stop.width):
            raise AlightError(
                f"stop[{number}] at ({stop.x:g}, {stop.y:g}) is inside the rock, or has no room above it. "
                f"Change stop[{number}].x or stop[{number}].y."
            )
    drawn = _draw(level, np.random.default_rng(0), 128)
    # Format 1 allows a pad that is sunk in the floor, and one that moves may rise out of it.
    checked = (level.is_mission or level.tunnel) and not level.pad.moves
    buried = checked and _buried(level, drawn.home_x, drawn.home_y, level.pad.width)
    if _free(level, drawn).sum() >= 4 and not buried:
        return
    if buried or _covered(level, drawn.home_x, drawn.home_y).mean() > 0.9:
        raise AlightError("there is no room to start: the pad is inside the rock, or under it. Change pad.x or pad.y.")
    raise AlightError(
        "there is no room to start: the drone or its parcel nearly always overlaps a pad, the rock or the ground. "
        "Change drone.x or drone.y."
    )


def fixed_start(level: Level) -> State:
    """The one start from which a mission is raced and timed: the middle of every span, if there is room there."""
    start = _draw(level, None, 1)
    if not _free(level, start):
        return Starts(level, 0).take(1)
    start.path[...] = path_length(level, start)
    return start


def resumed_at_stop(level: Level, state: State) -> State:
    """A flight that has crashed, put back on its last stop with the fuel that it had there. Its clock runs on."""
    leg, resumed = int(state.leg[0]), state.copy()
    for rows in DRONE, THRUSTERS, OWED, OUTPUT, ASKED:
        resumed.table[rows] = 0
    for row in resumed.outcome, resumed.contact, resumed.rest, resumed.impact, resumed.impact_tilt:
        row[...] = 0
    if leg:
        resumed.x[...], resumed.y[...] = level.stop[leg - 1].x, level.stop[leg - 1].y + RESTING_HEIGHT_M
    else:
        resumed.table[DRONE] = fixed_start(level).table[DRONE]
    _hang_load(resumed, 0 if leg else hang(level, resumed))
    resumed.fuel[...] = state.fuel_at_stop
    resumed.path[...] = path_length(level, resumed)
    return resumed


def _draw(level: Level, random: Generator | None, count: int, close: float = 0.0) -> State:
    """Without `random`, every span gives its middle. The order of the draws fixes what a seed means."""

    def between(low: float, high: float) -> Array:
        return random.uniform(low, high, count) if random else np.full(count, (low + high) / 2)

    state, drone = State.fresh(level, count), level.drone
    state.x[...], state.y[...] = between(*drone.x), between(*drone.y)
    state.home_x[...], state.home_y[...] = between(*level.pad.x), between(*level.pad.y)
    for phase in state.pad_phase, state.gust_phase, state.flurry_phase:
        phase[...] = between(0, 2 * np.pi)
    state.table[PAD] = next_pad(level, state, state.frame)
    if level.is_mission:
        state.x[...] += between(-JITTER_M, JITTER_M)
        state.y[...] += between(-JITTER_M, JITTER_M)
    if close and random:
        _move_for_practice(level, state, random, close)
    _hang_load(state, hang(level, state))
    if level.wind:
        state.steady_wind[...] = between(*level.wind.steady)
        state.wind[...] = wind_at(level.wind, state, state.frame)
    if fault := level.fault:
        state.fault_frame[...] = np.round(between(*fault.after) * c.FRAMES_PER_SECOND)
        either = random.integers(1, 3, count) if random else 1
        state.fault_thruster[...] = either if fault.thruster == "side" else c.THRUSTERS.index(fault.thruster)
        state.table[POWER] = power_at(fault, state, state.frame)
    if not drone.usual:
        state.lift[...], state.lag[...] = between(*drone.thrust) / between(*drone.mass), between(*drone.lag)
    if level.sensors.noise:
        state.noise_seed[...] = np.floor(between(0, 2**19))
    return state


def _hang_load(state: State, rope: Array | float) -> None:
    state.load_x[...], state.load_y[...] = state.x, state.y - rope * SLACK
    state.load_vx[...], state.load_vy[...] = state.vx, state.vy


def _move_for_practice(level: Level, state: State, random: Generator, share: float) -> None:
    moved = state.copy()
    moved.leg[...] = random.integers(len(level.stop) + 1, size=len(state))
    load = _close_to_pad(level, moved, random)
    if level.has_rock or level.is_mission:
        along = random.random(len(state)) < ALONG_SHARE
        leg, place, velocity, frame = _along_route(level, random, int(along.sum()))
        moved.frame[along] = frame * level.is_mission
        moved.leg[along], load[along], moved.vx[along], moved.vy[along] = leg, place, velocity.real, velocity.imag
    moved.carrying[...] = np.take(level.carries, moved.leg.astype(int))
    moved.table[PAD] = next_pad(level, moved, moved.frame)
    moved.x[...], moved.y[...] = load.real.clip(0, level.size[0]), load.imag + hang(level, moved)
    chosen = random.random(len(state)) < share
    state.table[:, chosen] = moved.table[:, chosen]


def _close_to_pad(level: Level, state: State, random: Generator) -> Array:
    """Places for the load: just above the next pad, or beside or below it where the level's own starts go that low."""
    count, (pad_x, pad_y, *_) = len(state), next_pad(level, state, state.frame)
    across = random.uniform(-1, 1, count) * (next_width(level, state) / 2 + BESIDE_M)
    up = random.uniform(-BELOW_M, ABOVE_M, count)
    if level.has_rock or level.is_mission:
        up = np.where(random.random(count) < TOUCHING_SHARE, random.uniform(0, TOUCHING_M, count), up)
    too_low = pad_y + RESTING_HEIGHT_M + up + hang(level, state) < (0 if level.is_mission else level.drone.y.low)
    return np.asarray(
        pad_x + across + 1j * (pad_y + RESTING_HEIGHT_M + np.where(too_low, random.uniform(0, ABOVE_M, count), up))
    )


def _along_route(level: Level, random: Generator, count: int) -> tuple[Array, Array, Array, Array]:
    """Legs, places for the load, velocities along the way that leave room to stop, and the frames flown by then."""
    legs = lines(level)
    sizes = [len(line) for line in legs]
    points, ends = np.concatenate(legs), np.cumsum(sizes) - 1
    at = random.integers(len(points), size=count)
    leg = ends.searchsorted(at)
    ahead: Array = np.minimum(at + 8, ends[leg])
    onward = points[ahead] - points[at]
    jitter = random.uniform(-ALONG_JITTER_M, ALONG_JITTER_M, (2, count))
    velocity = onward * random.uniform(0, ALONG_SPEED / 2.3, count)
    return leg, points[at] + jitter[0] + 1j * jitter[1], velocity, at * FRAMES_PER_POINT


def _free(level: Level, state: State) -> Array:
    free = state.load_y > c.DRONE_HEIGHT_M / 2
    pads: list[tuple[Array | float, Array | float, float]] = [(stop.x, stop.y, stop.width) for stop in level.stop]
    for x, y, width in [*pads, (*last_pad(level, state), level.pad.width)]:
        beside = np.abs(state.x - x) > (c.DRONE_WIDTH_M + width) / 2
        free &= beside | (state.load_y > y + RESTING_HEIGHT_M) | (state.y < y - RESTING_HEIGHT_M)
    if level.has_rock:
        free &= ~near_rock(level, state.x, state.y, ROCK_CLEARANCE_M) & ~_covered(level, state.home_x, state.home_y)
        if level.cargo:
            free &= ~near_rock(level, state.load_x, state.load_y, ROCK_CLEARANCE_M)
    return np.asarray(free)


def _covered(level: Level, x: Array, y: Array) -> Array:
    """Whether rock leaves no room above a pad at each of these places."""
    places, repeats = np.unique(x + 1j * y, return_inverse=True)
    above = places.imag + RESTING_HEIGHT_M + ROCK_CLEARANCE_M
    return np.asarray(near_rock(level, places.real, above, ROCK_CLEARANCE_M)[repeats])


def _buried(level: Level, x: Array, y: Array, width: float) -> bool:
    """Whether the whole top of a pad is in rock, or flush with it, at all of these places."""
    tops = np.unique(x + 1j * y)[:, None] + np.linspace(-width / 2, width / 2, 5) + 0.5j * c.PAD_HEIGHT_M
    return bool(near_rock(level, tops.real.ravel(), tops.imag.ravel(), FLUSH_M).all())
