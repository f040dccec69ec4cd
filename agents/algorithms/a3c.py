"""Asynchronous advantage actor-critic (Mnih et al., 2016, algorithm S3).

Each worker process pulls the global weights into networks of its own, flies a rollout and pushes a gradient. No
worker waits for another, so a gradient may be applied to weights that have moved on since it was computed.

Departures: the global networks live in this process, which applies gradients in the order that they come, where the
paper's threads write to shared memory without locks; a worker flies many drones; the rest are as in A2C.
"""

from dataclasses import replace

import torch

from alight.agents.advantage import advantage_losses, on_policy_rollout
from alight.agents.algorithms.settings import A3CSettings
from alight.agents.experience import Experience
from alight.agents.heads import Choice, Switches
from alight.agents.maths import step_scale
from alight.agents.networks import Actor, Critic
from alight.agents.optimiser import Optimiser
from alight.agents.protocol import Kit, Stateful
from alight.agents.workers import STEPS_PER_BRIEFING, Link, Workers, add_to, gain, kit_for_worker


class A3C:
    def __init__(self, kit: Kit, settings: A3CSettings) -> None:
        self.kit, self.settings = kit, settings
        self.actor, self.critic, self.optimiser = networks(kit, settings, kit.experience(drones=1))
        self.parts: dict[str, Stateful] = {"actor": self.actor, "critic": self.critic, "optimiser": self.optimiser}
        self.workers = Workers(settings.workers, work)
        kit.cleanup.callback(self.workers.close)
        self.pulls = [0] * settings.workers

    def step(self) -> dict[str, float]:
        if not any(self.pulls):
            for worker in range(self.settings.workers):
                self.send_weights(worker)
        worker, (gradient, gathered, figures) = self.workers.receive()
        add_to(self.kit.tally, gathered)
        self.optimiser.apply(torch.from_numpy(gradient), step_scale(self.kit.tally.decisions, self.settings.decay))
        self.send_weights(worker)
        return dict(figures)

    def send_weights(self, worker: int) -> None:
        due = self.pulls[worker] % (STEPS_PER_BRIEFING // self.settings.steps) == 0
        self.pulls[worker] += 1
        self.workers.send(worker, (self.optimiser.weights.numpy(), kit_for_worker(self.kit, worker) if due else None))


def work(link: Link) -> None:
    """The life of a worker. Its first weights come with a kit."""
    while True:
        weights, new_kit = link.receive()
        if new_kit:
            kit, settings = new_kit, new_kit.settings
            torch.manual_seed(kit.seed)
            experience = kit.experience()
            actor, critic, local = networks(kit, settings, experience)
        local.weights.copy_(torch.from_numpy(weights))
        before = replace(kit.tally)
        losses = advantage_losses(actor, critic, on_policy_rollout(experience, actor, settings.steps), settings)
        gradient = local.gradient(losses.total(settings.entropy))
        link.send((gradient.numpy(), gain(before, kit.tally), losses.figures()))


def networks(
    kit: Kit, settings: A3CSettings, experience: Experience
) -> tuple[Actor[Switches | Choice], Critic, Optimiser]:
    actor, critic = kit.actor_and_critic(experience)
    return actor, critic, kit.optimiser(actor, critic, rate=settings.learning_rate, muon=settings.muon)
