"""From keys to thrusters. The self-levelling assist fires the ordinary side thrusters, and burns their fuel."""

import math

import numpy as np

from alight.sim.state import Array, State

# Within the safe tilt, so that a drone that touches down leaning still lands.
LEAN = math.radians(15)
LOOK_AHEAD_S = 0.1
CLOSE_ENOUGH = math.radians(1.5)


def throttles_for(keys: Array, state: State, assist: bool) -> Array:
    """`keys` and the result are [drones, 3]. With the assist, a side key asks for a lean and no key for none."""
    throttles = np.array(keys, float)
    if assist:
        error = LEAN * (throttles[:, 1] - throttles[:, 2]) - state.tilt - LOOK_AHEAD_S * state.spin
        throttles[:, 1], throttles[:, 2] = error > CLOSE_ENOUGH, error < -CLOSE_ENOUGH
    return throttles
