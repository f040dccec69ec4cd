"""A level's pads: its stops in order, and then the last. A flight's `leg` says which is next."""

import numpy as np

from alight.sim.elements import pad_at
from alight.sim.level_format import Level, per_level
from alight.sim.state import Array, State


def next_width(level: Level, state: State) -> Array:
    return np.asarray(_places(level)[-1].take(state.leg.astype(np.intp)))


def next_pad(level: Level, state: State, frame: Array) -> Array:
    """[4, ...]: its x, y and velocity at `frame`, which is [drones] or [frames, drones]."""
    last = pad_at(level.pad, state, frame)
    if not level.stop:
        return last
    stop = _places(level)[:4].take(state.leg.astype(np.intp), axis=1)
    return np.where(state.leg < len(level.stop), stop if frame.ndim == 1 else stop[:, None], last)


def last_pad(level: Level, state: State) -> tuple[Array, Array]:
    x, y, *_ = pad_at(level.pad, state, state.frame)
    return x, y


def hang(level: Level, state: State) -> Array:
    """How far the load hangs below the drone on a taut rope."""
    return state.carrying * (level.cargo.rope if level.cargo else 0.0)


@per_level
def _places(level: Level) -> Array:
    """[5, pads]: x, y, no velocity, and width. The last pad's place is in the state, and not here."""
    return np.array(
        [*((stop.x, stop.y, 0, 0, stop.width) for stop in level.stop), (0, 0, 0, 0, level.pad.width)]
    ).T.copy()
