"""Behaviour cloning: fit a new pilot to recorded flights."""

from collections.abc import Sequence

from alight.agents.learner import Learner
from alight.sim.replay import Replay


def imitate(learner: Learner, replays: Sequence[Replay]) -> None:
    raise NotImplementedError
