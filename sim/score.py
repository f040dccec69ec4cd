"""The score: the same for people and pilots, and apart from the reward."""

import numpy as np

from alight.sim.constants import FRAME_S, SAFE_SPEED, SAFE_TILT
from alight.sim.level_format import Level
from alight.sim.state import Array, State

POINTS = {"softness": 30, "centring": 30, "tilt": 10, "time": 15, "fuel": 15}
QUICK_S, SLOW_S = 1.0, 10.0


def score_parts(level: Level, state: State) -> dict[str, Array]:
    """The points that each flight has earned, part by part. Without a landing there are none."""
    shares = {
        "softness": 1 - state.impact / SAFE_SPEED,
        "centring": 1 - np.abs(state.offset) / (level.pad.width / 2),
        "tilt": 1 - state.impact_tilt / SAFE_TILT,
        "time": (SLOW_S - state.frame * FRAME_S) / (SLOW_S - QUICK_S),
        "fuel": state.fuel / level.fuel,
    }
    landed = state.landed
    return {part: POINTS[part] * share.clip(0, 1) * landed for part, share in shares.items()}


def score(level: Level, state: State) -> Array:
    return np.asarray(sum(score_parts(level, state).values()))
