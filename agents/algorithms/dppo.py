"""Distributed PPO (Heess et al., 2017). Each rank flies its own drones, and all take the same, averaged, steps.

Departures: there is no chief that collects gradients and may leave late ones out. The ranks average all of them among
themselves, as in DD-PPO (Wijmans et al., 2020). Each rank normalises its own advantages. The rest are as in PPO.
"""

from contextlib import suppress
from dataclasses import replace

import torch

from alight.agents.algorithms.ppo import PPO
from alight.agents.algorithms.settings import DPPOSettings
from alight.agents.protocol import Kit
from alight.agents.ranks import Ranks, lead
from alight.agents.workers import STEPS_PER_BRIEFING, add_to, gain, kit_for_worker
from alight.sim.errors import AlightError

END = "end"


class DPPO:
    """Rank 0."""

    def __init__(self, kit: Kit, settings: DPPOSettings) -> None:
        self.kit, self.settings, self.rollouts = kit, settings, 0
        self.ranks = lead(settings.ranks, keep_in_step, kit.cleanup)
        kit.cleanup.callback(self.dismiss)
        self.learner = PPO(kit, settings, agree=self.ranks.mean)
        self.actor, self.critic, self.parts = self.learner.actor, self.learner.critic, self.learner.parts

    def step(self) -> dict[str, float]:
        briefing = None
        if self.rollouts % (STEPS_PER_BRIEFING // self.settings.steps) == 0:
            kits = [kit_for_worker(self.kit, rank) for rank in range(self.ranks.size)]
            briefing = kits, {name: part.state_dict() for name, part in self.parts.items()}
        self.rollouts += 1
        self.ranks.announce(briefing)
        return step_together(self.learner, self.kit, self.ranks)

    def dismiss(self) -> None:
        with suppress(AlightError):
            self.ranks.announce(END)


def keep_in_step(ranks: Ranks) -> None:
    """The life of every other rank. Its first order is a briefing."""
    while (briefing := ranks.announce()) != END:
        if briefing:
            kits, state = briefing
            kit = kits[ranks.rank]
            torch.manual_seed(kit.seed)
            learner = PPO(kit, kit.settings, agree=ranks.mean)
            for name, part in learner.parts.items():
                part.load_state_dict(state[name])
        step_together(learner, kit, ranks)


def step_together(learner: PPO, kit: Kit, ranks: Ranks) -> dict[str, float]:
    """One rollout and its updates. Every rank then counts the experience of all."""
    before = replace(kit.tally)
    figures = learner.step()
    mine = torch.tensor(gain(before, kit.tally), dtype=torch.float64)
    add_to(kit.tally, (ranks.total(mine) - mine).tolist())
    return figures
