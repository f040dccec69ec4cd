"""Seeded starts. Flight k of a seed has the same start however many are taken, and in whatever portions."""

from collections.abc import Sequence

import numpy as np

from alight.sim.constants import DRONE_HEIGHT_M, DRONE_WIDTH_M, FRAMES_PER_SECOND, PAD_HEIGHT_M, THRUSTERS, WIDTH_M
from alight.sim.elements import pad_at, power_at, wind_at
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.route import RESTING_HEIGHT_M, path_length
from alight.sim.state import PAD, POWER, Array, State
from alight.sim.terrain import terrain_of

BLOCK = 1024
ROCK_CLEARANCE_M = 0.3
# How far a close start may be from the pad.
BESIDE_M, BELOW_M, ABOVE_M = 0.3, 0.8, 0.3
Seed = int | Sequence[int]


class Starts:
    """An endless stream of starts on one level."""

    def __init__(self, level: Level, seed: Seed, close: float = 0.0) -> None:
        """`close` is the share of them that are moved close to the pad, for practice."""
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
                block.path[...] = path_length(self._level, block)
                blocks.append(block.table)
            self._ready = np.concatenate(blocks, axis=1)
        taken, self._ready = self._ready[:, :count], self._ready[:, count:]
        return taken

    @staticmethod
    def check(level: Level) -> None:
        """Refuse a level on which almost no start is free of overlaps."""
        if len(_draw(level, np.random.default_rng(0), 128)) < 4:
            raise AlightError(
                "there is no room to start: the drone, its parcel or the top of the pad nearly always overlaps "
                "the pad, the terrain or the ground. Change drone.x, drone.y, pad.x or pad.y."
            )


def _draw(level: Level, random: np.random.Generator, count: int, close: float = 0.0) -> State:
    """Those of `count` random starts in which nothing overlaps."""
    state = State.zeros(count)
    state.x[...], state.y[...] = random.uniform(*level.drone.x, count), random.uniform(*level.drone.y, count)
    state.home_x[...], state.home_y[...] = random.uniform(*level.pad.x, count), random.uniform(*level.pad.y, count)
    state.pad_phase[...], state.gust_phase[...], state.flurry_phase[...] = random.uniform(0, 2 * np.pi, (3, count))
    state.table[PAD] = pad_at(level.pad, state, state.frame)
    hang = level.cargo.rope - 1e-6 if level.cargo else 0  # The slack keeps the last flight's tension out of this one.
    if close:
        _move_close(level, state, random, close, hang)
    state.table[POWER] = 1
    state.fuel[...], state.carrying[...], state.lift[...] = level.fuel, level.carries[0], 1
    state.load_x[...], state.load_y[...] = state.x, state.y - hang
    if level.wind:
        state.steady_wind[...] = random.uniform(*level.wind.steady, count)
        state.wind[...] = wind_at(level.wind, state, state.frame)
    if fault := level.fault:
        state.fault_frame[...] = np.round(random.uniform(*fault.after, count) * FRAMES_PER_SECOND)
        either = random.integers(1, 3, count)
        state.fault_thruster[...] = either if fault.thruster == "side" else THRUSTERS.index(fault.thruster)
        state.table[POWER] = power_at(fault, state, state.frame)
    return state[_free(level, state)]


def _move_close(level: Level, state: State, random: np.random.Generator, share: float, hang: float) -> None:
    """To just above the pad, or to beside or below it where the level's own starts go that low."""
    count, reach = len(state), level.pad.width / 2 + BESIDE_M
    x = state.pad_x + random.uniform(-reach, reach, count)
    resting = state.pad_y + RESTING_HEIGHT_M + hang
    y = resting + random.uniform(-BELOW_M, ABOVE_M, count)
    y = np.where(y < level.drone.y.low, resting + random.uniform(0, ABOVE_M, count), y)
    moved = random.random(count) < share
    state.x[moved], state.y[moved] = x[moved].clip(0, WIDTH_M), y[moved]


def _free(level: Level, state: State) -> Array:
    reach = (DRONE_HEIGHT_M + PAD_HEIGHT_M) / 2
    beside = np.abs(state.x - state.pad_x) > (DRONE_WIDTH_M + level.pad.width) / 2
    free = beside | (state.load_y > state.pad_y + reach) | (state.y < state.pad_y - reach)
    free &= state.load_y > DRONE_HEIGHT_M / 2
    if level.terrain:
        clearance = terrain_of(level.terrain).clearance
        free &= clearance(state.x, state.y) > ROCK_CLEARANCE_M
        free &= clearance(state.home_x, state.home_y + ROCK_CLEARANCE_M + reach) > ROCK_CLEARANCE_M
        if level.cargo:
            free &= clearance(state.load_x, state.load_y) > ROCK_CLEARANCE_M
    return np.asarray(free)
