"""Distributed PPO (Heess et al., 2017). Each rank flies its own drones, and all take the same, averaged, steps.

Departures: the paper uses the KL penalty (`objective=kl` here) and K-step returns (`gae_lambda=1`). There is no chief
that collects gradients and may leave late ones out: the ranks average all of them among themselves, as in DD-PPO
(Wijmans et al., 2020). Each rank normalises its own advantages. The rest are as in PPO.
"""

from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

import torch

from alight.agents.algorithms.ppo import PPO
from alight.agents.algorithms.settings import DPPOSettings
from alight.agents.parallel.ranks import Ranks, lead
from alight.agents.parallel.workers import STEPS_PER_BRIEFING, seed_for_worker
from alight.agents.rl.networks import Activation
from alight.agents.rl.protocol import Context, EnvFactory
from alight.agents.rl.rollouts import Counters
from alight.sim import schema
from alight.sim.errors import AlightError

END = "end"


class DPPO:
    """Rank 0."""

    def __init__(self, context: Context, settings: DPPOSettings) -> None:
        self.context, self.settings, self.rollouts = context, settings, 0
        self.ranks = lead(settings.ranks, partial(keep_in_step, type(context.make_env)), context.cleanup)
        context.cleanup.callback(self.dismiss)
        self.learner = PPO(context, settings, agree=self.ranks.mean)
        self.actor, self.critic, self.parts = self.learner.actor, self.learner.critic, self.learner.parts

    def step(self) -> dict[str, float]:
        context = self.context
        if self.rollouts % (STEPS_PER_BRIEFING // self.settings.steps):
            self.ranks.announce(None)
        else:
            tables = {"env": context.make_env.table(), "settings": asdict(self.settings)}
            start = {"seed": context.seed, "activation": context.activation, "counters": asdict(context.counters)}
            self.ranks.announce(tables | start)
            share_parts(self.learner, self.ranks)
        self.rollouts += 1
        return step_together(self.learner, self.ranks)

    def dismiss(self) -> None:
        with suppress(AlightError):
            self.ranks.announce(END)


def keep_in_step(factory: type[EnvFactory], ranks: Ranks) -> None:
    """The life of every other rank. Its first order is a briefing."""
    while (briefing := ranks.announce()) != END:
        if briefing:
            settings = schema.read(DPPOSettings, briefing["settings"])
            counters = schema.read(Counters, briefing["counters"])
            seed = seed_for_worker(briefing["seed"], counters.decisions, ranks.rank)
            activation: Activation = "tanh" if briefing["activation"] == "tanh" else "relu"
            context = Context(factory.from_table(briefing["env"]), settings, seed, {}, activation, counters=counters)
            torch.manual_seed(seed)
            learner = PPO(context, settings, agree=ranks.mean)
            share_parts(learner, ranks)
        step_together(learner, ranks)


def share_parts(learner: PPO, ranks: Ranks) -> None:
    """Every rank takes rank 0's weights, and the state of its optimiser."""
    for part in learner.parts.values():
        for tensor in part.state_dict().values():
            ranks.share(tensor)


def step_together(learner: PPO, ranks: Ranks) -> dict[str, float]:
    """One rollout and its updates. Every rank then counts the experience of all."""
    before = replace(learner.counters)
    figures = learner.step()
    mine = torch.tensor(learner.counters.since(before), dtype=torch.float64)
    learner.counters.add(*(ranks.total(mine) - mine).tolist())
    return figures
