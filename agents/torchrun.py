"""Where torchrun's other ranks begin. They know their job and its task, and rank 0 sends them only data."""

import torch

from alight.agents.algorithms.dppo import keep_in_step
from alight.agents.parallel.ranks import join_torchrun
from alight.agents.parallel.workers import ignore_interruptions
from alight.agents.runs.curriculum import Curriculum


def follow() -> None:
    """Be one of those ranks, until rank 0 ends the run."""
    torch.set_num_threads(1)
    ranks = join_torchrun()
    ignore_interruptions()
    keep_in_step(Curriculum, ranks)
