"""How far the load still has to travel. Rewards use this; no sensor does."""

from functools import lru_cache

import numpy as np

from alight.sim.constants import DRONE_HEIGHT_M, HEIGHT_M, PAD_HEIGHT_M, WIDTH_M
from alight.sim.level_format import Level
from alight.sim.state import Array, State, length
from alight.sim.terrain import terrain_of

RESTING_HEIGHT_M = (PAD_HEIGHT_M + DRONE_HEIGHT_M) / 2
PAD_BERTH_M = 0.35
ROCK_BERTH_M = 0.55
CELL_M = 0.2
GOAL_SPACING_M = 1.0


def path_length(level: Level, state: State) -> Array:
    """Metres from the load to its resting place: round the pad from below, and round any rock."""
    across = np.abs(state.load_x - state.pad_x)
    up = state.load_y - state.pad_y - RESTING_HEIGHT_M
    # From below, the way leads out past the pad's edge, up to its level and in. At that level the two ways agree.
    edge = level.pad.width / 2 + PAD_BERTH_M
    out = np.maximum(edge - across, 0) * (up * (-1 / RESTING_HEIGHT_M) - 0.25).clip(0, 1)
    inward = np.minimum(across, edge) * (up < 0)
    path: Array = length(across - inward, up) + inward + 2 * out
    if level.terrain:
        path += _detours(level).at(state)
    return path


class Detours:
    """What the rock adds to the way, on a grid, for a few places that the pad may have."""

    def __init__(self, level: Level) -> None:
        self._xs, self._ys = (np.arange(0, size + CELL_M / 2, CELL_M) for size in (WIDTH_M, HEIGHT_M))
        x, y = (axis.ravel() for axis in np.meshgrid(self._xs, self._ys, indexing="ij"))
        hang = level.cargo.rope if level.cargo else 0
        clearance = np.minimum(*(terrain_of(level.terrain).clearance(x, y + up) for up in (0, hang)))
        # A step costs more near the rock and far more inside it, so every cell has a way out.
        cost = 1 + 3 * np.maximum(1 - clearance / ROCK_BERTH_M, 0) ** 2 + 30 * (clearance < CELL_M * 0.6)
        self._goal_xs, self._goal_ys = (_spread(*span) for span in (level.pad.x, level.pad.y))
        goal_x, goal_y = (axis.ravel() for axis in np.meshgrid(self._goal_xs, self._goal_ys, indexing="ij"))
        goals = _nearest(self._xs, goal_x), _nearest(self._ys, goal_y + RESTING_HEIGHT_M + CELL_M)
        cost = cost.reshape(len(self._xs), -1).astype(np.float32)
        self._extra = _distances(cost, *goals) - _distances(np.ones_like(cost), *goals)  # [x, y, goals]

    def at(self, state: State) -> Array:
        goal = _nearest(self._goal_xs, state.home_x) * len(self._goal_ys) + _nearest(self._goal_ys, state.home_y)
        x = np.clip(state.load_x / CELL_M, 0, len(self._xs) - 1.001)
        y = np.clip(state.load_y / CELL_M, 0, len(self._ys) - 1.001)
        i, j, extra = x.astype(int), y.astype(int), self._extra
        x, y = x - i, y - j
        below = extra[i, j, goal] * (1 - x) + extra[i + 1, j, goal] * x
        above = extra[i, j + 1, goal] * (1 - x) + extra[i + 1, j + 1, goal] * x
        return np.asarray(below + (above - below) * y)


@lru_cache(maxsize=64)
def _detours(level: Level) -> Detours:
    return Detours(level)


def _spread(low: float, high: float) -> Array:
    """The middles of equal parts of a range, each part at most GOAL_SPACING_M long."""
    parts = max(1, int(np.ceil((high - low) / GOAL_SPACING_M)))
    return low + (np.arange(parts) + 0.5) * (high - low) / parts


def _nearest(points: Array, values: Array) -> Array:
    return np.searchsorted((points[1:] + points[:-1]) / 2, values)


def _distances(cost: Array, goal_x: Array, goal_y: Array) -> Array:
    """[x, y, goals]: the cheapest way from each cell to each goal, by Bellman-Ford over eight neighbours."""
    columns, rows = cost.shape
    padded = np.full((columns + 2, rows + 2, len(goal_x)), np.inf, np.float32)
    best = padded[1:-1, 1:-1]
    best[goal_x, goal_y, np.arange(len(goal_x))] = 0
    steps = [
        (padded[1 + i : 1 + i + columns, 1 + j : 1 + j + rows], cost[..., None] * np.float32(CELL_M * np.hypot(i, j)))
        for i in (-1, 0, 1)
        for j in (-1, 0, 1)
        if i or j
    ]
    while True:
        before = best.copy()
        for neighbour, price in steps:
            np.minimum(best, neighbour + price, out=best)
        if np.array_equal(before, best):
            return best
