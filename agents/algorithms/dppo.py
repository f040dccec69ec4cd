"""Distributed PPO (Heess et al., 2017). Each rank flies its own drones, and all take the same, averaged, steps.

Departures: there is no chief that collects gradients and may leave late ones out. The ranks average all of them among
themselves, as in DD-PPO (Wijmans et al., 2020). Each rank normalises its own advantages. The rest are as in PPO.
"""

from contextlib import suppress
from dataclasses import replace

import torch

from alight.agents.algorithms.ppo import PPO
from alight.agents.algorithms.settings import DPPOSettings
from alight.agents.parallel.ranks import Ranks, lead
from alight.agents.parallel.workers import STEPS_PER_BRIEFING, add_to, context_for_worker, gain
from alight.agents.rl.protocol import Context
from alight.sim.errors import AlightError

END = "end"


class DPPO:
    """Rank 0."""

    def __init__(self, context: Context, settings: DPPOSettings) -> None:
        self.context, self.settings, self.rollouts = context, settings, 0
        self.ranks = lead(settings.ranks, keep_in_step, context.cleanup)
        context.cleanup.callback(self.dismiss)
        self.learner = PPO(context, settings, agree=self.ranks.mean)
        self.actor, self.critic, self.parts = self.learner.actor, self.learner.critic, self.learner.parts

    def step(self) -> dict[str, float]:
        briefing = None
        if self.rollouts % (STEPS_PER_BRIEFING // self.settings.steps) == 0:
            kits = [context_for_worker(self.context, rank) for rank in range(self.ranks.size)]
            briefing = kits, {name: part.state_dict() for name, part in self.parts.items()}
        self.rollouts += 1
        self.ranks.announce(briefing)
        return step_together(self.learner, self.context, self.ranks)

    def dismiss(self) -> None:
        with suppress(AlightError):
            self.ranks.announce(END)


def keep_in_step(ranks: Ranks) -> None:
    """The life of every other rank. Its first order is a briefing."""
    while (briefing := ranks.announce()) != END:
        if briefing:
            kits, state = briefing
            context = kits[ranks.rank]
            torch.manual_seed(context.seed)
            learner = PPO(context, context.settings, agree=ranks.mean)
            for name, part in learner.parts.items():
                part.load_state_dict(state[name])
        step_together(learner, context, ranks)


def step_together(learner: PPO, context: Context, ranks: Ranks) -> dict[str, float]:
    """One rollout and its updates. Every rank then counts the experience of all."""
    before = replace(context.tally)
    figures = learner.step()
    mine = torch.tensor(gain(before, context.tally), dtype=torch.float64)
    add_to(context.tally, (ranks.total(mine) - mine).tolist())
    return figures
