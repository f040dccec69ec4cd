"""What wind, fans, a moving pad and weak or slow thrusters do at a given frame of a flight.

`frame` is [drones] or [frames, drones], and results have its shape after any leading axis.
"""

import numpy as np

from alight.sim.constants import FRAME_S
from alight.sim.level_format import Fan, Fault, Pad, Wind
from alight.sim.state import OUTPUT, Array, State

# Gusts are two sine waves whose periods never line up.
FLURRIES_PER_GUST = 2.718


def wind_at(wind: Wind, state: State, frame: Array) -> Array:
    turn = frame * (2 * np.pi * FRAME_S / wind.period)
    gust = 0.7 * np.sin(turn + state.gust_phase) + 0.3 * np.sin(FLURRIES_PER_GUST * turn + state.flurry_phase)
    return np.asarray(state.steady_wind + wind.gust * gust)


def pad_at(pad: Pad, state: State, frame: Array) -> Array:
    """[4, ...]: x, y, and the velocity that carries the pad to its place in the next frame."""
    step = 2 * np.pi * FRAME_S / pad.period
    turn = frame * step + state.pad_phase
    swing = np.sin(turn)
    rate = (np.sin(turn + step) - swing) / FRAME_S
    across, up = pad.travel
    return np.array([state.home_x + across * swing, state.home_y + up * swing, across * rate, up * rate])


def power_at(fault: Fault, state: State, frame: Array) -> Array:
    """[3, ...]: the share of its strength that each thruster has."""
    lost = (frame >= state.fault_frame) * (1 - fault.power)
    return np.array([1 - lost * (state.fault_thruster == thruster) for thruster in range(3)])


def output_at(state: State, firing: Array) -> Array:
    """What the thrusters give in each frame of `firing`, [3, frames + 1, drones], as they follow it with their lag."""
    output, response = np.empty_like(firing), -np.expm1(-FRAME_S / np.maximum(state.lag, 1e-9))
    output[:, 0] = state.table[OUTPUT]
    for frame in range(1, firing.shape[1]):
        output[:, frame] = output[:, frame - 1] + (firing[:, frame] - output[:, frame - 1]) * response
    return output


def fans_at(fans: tuple[Fan, ...], x: Array, y: Array) -> Array:
    """[2, ...]: the push across and up at each place."""
    push = np.zeros((2, *x.shape))
    for fan in fans:
        push += np.multiply.outer(fan.push, (x >= fan.x.low) & (x <= fan.x.high) & (y >= fan.y.low) & (y <= fan.y.high))
    return push
