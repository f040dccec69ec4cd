"""Asynchronous advantage actor-critic (Mnih et al., 2016, algorithm S3).

Each worker process pulls the global weights into networks of its own, flies a rollout and pushes a gradient. No
worker waits for another, so a gradient may be applied to weights that have moved on since it was computed.

Departures: the global networks live in this process, which applies gradients in the order that they come, where the
paper's threads write to shared memory without locks; a worker flies many drones; the rest are as in A2C.
"""

from dataclasses import replace

import torch

from alight.agents.algorithms.settings import A3CSettings
from alight.agents.parallel.workers import STEPS_PER_BRIEFING, Link, Workers, context_for_worker
from alight.agents.rl.advantage_losses import advantage_losses, on_policy_rollout
from alight.agents.rl.heads import Choice, Switches
from alight.agents.rl.maths import step_scale
from alight.agents.rl.networks import Actor, Critic
from alight.agents.rl.optimiser import Optimiser
from alight.agents.rl.protocol import Context, Stateful
from alight.agents.rl.rollouts import Collector


class A3C:
    def __init__(self, context: Context, settings: A3CSettings) -> None:
        self.context, self.settings = context, settings
        self.actor, self.critic, self.optimiser = networks(context, settings, context.collector(drones=1))
        self.parts: dict[str, Stateful] = {"actor": self.actor, "critic": self.critic, "optimiser": self.optimiser}
        self.workers = Workers(settings.workers, work)
        context.cleanup.callback(self.workers.close)
        self.pulls = [0] * settings.workers

    def step(self) -> dict[str, float]:
        if not any(self.pulls):
            for worker in range(self.settings.workers):
                self.send_weights(worker)
        worker, (gradient, gathered, figures) = self.workers.receive()
        self.context.counters.add(*gathered)
        scale = step_scale(self.context.counters.age, self.settings.decay)
        self.optimiser.apply(torch.from_numpy(gradient), scale)
        self.send_weights(worker)
        return {**figures, "grad_norm": self.optimiser.grad_norm}

    def send_weights(self, worker: int) -> None:
        due = self.pulls[worker] % (STEPS_PER_BRIEFING // self.settings.steps) == 0
        self.pulls[worker] += 1
        self.workers.send(
            worker, (self.optimiser.weights.numpy(), context_for_worker(self.context, worker) if due else None)
        )


def work(link: Link) -> None:
    """The life of a worker. Its first weights come with a context."""
    while True:
        weights, briefing = link.receive()
        if briefing:
            context, settings = briefing, briefing.settings
            torch.manual_seed(context.seed)
            collector = context.collector()
            actor, critic, local = networks(context, settings, collector)
        local.weights.copy_(torch.from_numpy(weights))
        before = replace(context.counters)
        rollout = on_policy_rollout(collector, actor, settings.steps)
        losses = advantage_losses(actor, critic, rollout, settings.gamma, settings.gae_lambda)
        gradient = local.gradient(losses.total(settings.entropy))
        link.send((gradient.numpy(), context.counters.since(before), losses.figures()))


def networks(
    context: Context, settings: A3CSettings, collector: Collector
) -> tuple[Actor[Switches | Choice], Critic, Optimiser]:
    actor, critic = context.actor_and_critic(collector)
    return actor, critic, context.optimiser(actor, critic, rate=settings.learning_rate, muon=settings.muon)
