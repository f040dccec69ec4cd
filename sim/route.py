"""The way from the load to each pad in turn, round the rock and round the pads. Points are x + yj.

It serves the reward, the route sensors, the player's arrow and the check on a level. In open air with one pad it is
a formula, and anywhere else it is looked up in a grid.
"""

from typing import NamedTuple

import numpy as np

from alight.sim import constants as c
from alight.sim.constants import RESTING_HEIGHT_M
from alight.sim.level_format import Level, Point, per_level
from alight.sim.route_grid import CELL_M, CELLS_AHEAD, route_grid
from alight.sim.state import Array, State, length

PAD_BERTH_M = 0.35
METRES_AHEAD = CELL_M * np.array(CELLS_AHEAD)[:, None]
# A mission allows this much time beyond that of a one-screen level.
SECONDS_PER_METRE, SECONDS_PER_STOP = 1.0, 5.0
# A thruster that fails later than this may have done its work by then.
EARLY_FAULT_S = 1.0


class Problem(NamedTuple):
    text: str
    at: Point | None


def path_length(level: Level, state: State) -> Array:
    """Metres that the load still has to go, to the last pad. One that runs close to rock counts for more."""
    if not (level.has_rock or level.stop):
        return _open_path(level, state)
    grid, load = route_grid(level), state.load_x + 1j * state.load_y
    table = grid.table(state.leg, state.pad_x, state.pad_y)
    entry = table * len(grid.centres) + grid.cell(load)
    by_grid = np.abs(grid.centres.take(grid.ahead[0].take(entry)) - load) + grid.cost_ahead.take(entry)
    # The grid leads to a cell near the resting place, and this moves the end of the way onto it.
    to_rest = np.abs(_resting_place(state) - load) - np.abs(grid.centres.take(grid.goals.take(table)) - load)
    return np.asarray(by_grid + to_rest + grid.later.take(state.leg.astype(np.intp)))


def to_next_pad(level: Level, state: State) -> Array:
    """The part of `state.path` that belongs to the present leg."""
    return state.path - route_grid(level).later.take(state.leg.astype(np.intp)) if level.stop else state.path


def waypoints(level: Level, state: State) -> Array:
    """[3, drones]: from the load to points about METRES_AHEAD along the way, or to its resting place if nearer."""
    load = state.load_x + 1j * state.load_y
    if not (level.has_rock or level.stop):
        return _open_waypoints(level, load, _resting_place(state))
    grid = route_grid(level)
    table = grid.table(state.leg, state.pad_x, state.pad_y)
    cells = grid.ahead.reshape(len(CELLS_AHEAD), -1).take(table * len(grid.centres) + grid.cell(load), axis=1)
    return np.asarray(np.where(cells == grid.goals.take(table), _resting_place(state), grid.centres.take(cells)) - load)


def lines(level: Level) -> list[Array]:
    """The points of each leg, from the middle of the start."""
    return route_grid(level).lines


@per_level
def length_m(level: Level) -> float:
    return float(sum(np.abs(np.diff(line)).sum() for line in lines(level)))


@per_level
def time_limit_frames(level: Level) -> int:
    """How long a pilot has."""
    if not level.is_mission:
        return c.TIME_LIMIT_FRAMES
    more_s = SECONDS_PER_METRE * length_m(level) + SECONDS_PER_STOP * len(level.stop)
    return min(c.TIME_LIMIT_FRAMES + round(more_s) * c.FRAMES_PER_SECOND, c.LONGEST_FLIGHT_FRAMES)


def problem(level: Level) -> Problem | None:
    """Why the level cannot be won, as far as that can be told without flying it."""
    lift = c.MAIN_THRUST / c.GRAVITY * level.drone.thrust.high / level.drone.mass.low
    if level.fault and level.fault.thruster == "main" and level.fault.after.high <= EARLY_FAULT_S:
        lift *= level.fault.power
    places = [(sum(level.drone.x) / 2, sum(level.drone.y) / 2), *((stop.x, stop.y) for stop in level.stop)]
    for (x, y), carrying in zip(places, level.carries, strict=True):
        weight = 1 + (level.cargo.mass if level.cargo and carrying else 0)
        if lift <= weight:
            what = "its parcel" if lift > 1 else "itself"
            text = f"The drone cannot lift {what} at ({x:g}, {y:g}): its thrust is {lift / weight:.0%} of the weight."
            return Problem(text, (x, y))
    if (level.has_rock or level.stop) and (blocked := route_grid(level).blocked):
        leg, at = blocked
        goal = f"stop {leg + 1}" if leg < len(level.stop) else "the pad"
        load = " with the parcel" if level.carries[leg] else ""
        text = f"There is no way through to {goal}{load}: it is blocked near ({at.real:.1f}, {at.imag:.1f})."
        return Problem(text, (at.real, at.imag))
    return None


def _resting_place(state: State) -> Array:
    return np.asarray(state.pad_x + 1j * (state.pad_y + RESTING_HEIGHT_M))


def _open_path(level: Level, state: State) -> Array:
    across = np.abs(state.load_x - state.pad_x)
    up = state.load_y - state.pad_y - RESTING_HEIGHT_M
    # From below, the way leads out past the pad's edge, up to its level and in. At that level the two ways agree.
    edge = level.pad.width / 2 + PAD_BERTH_M
    out = np.maximum(edge - across, 0) * (up * (-1 / RESTING_HEIGHT_M) - 0.25).clip(0, 1)
    inward = np.minimum(across, edge) * (up < 0)
    return np.asarray(length(across - inward, up) + inward + 2 * out)


def _open_waypoints(level: Level, load: Array, rest: Array) -> Array:
    start, edge = load - rest, level.pad.width / 2 + PAD_BERTH_M
    below = start.imag < -RESTING_HEIGHT_M / 4
    corner = np.copysign(edge, start.real) * below
    out = np.where(
        np.abs(start.real) < np.abs(corner), corner + 1j * np.maximum(start.imag, -3 * RESTING_HEIGHT_M), start
    )
    vectors, left = np.zeros((len(METRES_AHEAD), len(load)), complex), METRES_AHEAD
    for step in out - start, corner - out, -corner:
        metres = np.abs(step) + 1e-9
        vectors += step * (left / metres).clip(0, 1)
        left = left - metres
    return vectors
