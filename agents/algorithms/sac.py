"""Soft actor-critic with a learned temperature (Haarnoja et al., 2018, "Algorithms and Applications", algorithm 1).

Departures: many drones fly at once; a target sums the rewards to the end of its rollout, without the entropy on the
way and uncorrected for the older policy that earned them, and so is biased (`steps=1` is the paper's); the networks'
optimiser is Adam with Muon, and their steps shrink over the pilot's life; and the temperature takes plain gradient
steps on its logarithm.
"""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from alight.agents.algorithms.settings import SACSettings
from alight.agents.rl.diagnostics import critic_figures, grad_norm
from alight.agents.rl.heads import GaussianThrottles
from alight.agents.rl.maths import soft_value, step_scale, td_target, value_loss
from alight.agents.rl.protocol import Context, Stateful
from alight.agents.rl.replay_buffer import ReplayBuffer
from alight.agents.rl.returns import NStepTransitions
from alight.agents.rl.target_networks import TargetNetwork, twin_critics


class SAC:
    def __init__(self, context: Context, settings: SACSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector, self.buffer = context.collector(), ReplayBuffer(settings)
        inputs, head = self.collector.observation.shape[1], GaussianThrottles(self.collector.env.single_action_space)
        self.actor = context.actor(inputs, head)
        self.critic, self.twin = twin_critics(context, head.count + inputs)
        self.target_critic, self.target_twin = (
            TargetNetwork(self.critic, settings.tau),
            TargetNetwork(self.twin, settings.tau),
        )
        self.actor_optimiser = context.optimiser(self.actor, rate=settings.actor_rate, muon=settings.actor_muon)
        self.critic_optimiser = context.optimiser(
            self.critic, self.twin, rate=settings.critic_rate, muon=settings.critic_muon
        )
        self.temperature = Temperature(settings.temperature)
        names = "actor critic twin target_critic target_twin actor_optimiser critic_optimiser temperature"
        self.parts: dict[str, Stateful] = {name: getattr(self, name) for name in names.split()}

    def step(self) -> dict[str, float]:
        head, settings, figures = self.actor.head, self.settings, {}
        self.buffer.add(self.collector.rollout(lambda seen: head.sample(self.actor(seen))[0], settings.steps))
        scale = step_scale(self.counters.age, settings.decay)
        for batch in self.buffer.batches():
            target, seen = self.target(batch), (batch.observation, batch.action)
            q = self.critic.q(*seen)
            critic_loss = value_loss(q, target) + value_loss(self.twin.q(*seen), target)
            self.critic_optimiser.minimise(critic_loss, scale)
            figures = critic_figures(critic_loss, q, target)

            action, log_prob = head.sample(self.actor(batch.observation))
            q, other_q = self.critic.q(batch.observation, action), self.twin.q(batch.observation, action)
            actor_loss = -soft_value(q, other_q, log_prob, self.temperature.value).mean()
            self.actor_optimiser.minimise(actor_loss, scale)

            entropy = -log_prob.detach().mean().item()
            self.temperature.learn(entropy / head.count - settings.target_entropy, settings.temperature_rate)
            self.target_critic.follow()
            self.target_twin.follow()
            figures |= {"actor_loss": actor_loss.item(), "entropy": entropy}
            figures["grad_norm"] = grad_norm(self.actor_optimiser, self.critic_optimiser)
        return figures

    @torch.no_grad()
    def target(self, batch: NStepTransitions) -> Tensor:
        action, log_prob = self.actor.head.sample(self.actor(batch.next_observation))
        ahead = batch.next_observation, action
        q, other_q = self.target_critic.network.q(*ahead), self.target_twin.network.q(*ahead)
        next_value = soft_value(q, other_q, log_prob, self.temperature.value)
        return td_target(batch.reward, next_value, batch.terminated, batch.discount)


class Temperature:
    """Alpha, the worth of entropy. It falls while the policy has more entropy than its target, and rises otherwise."""

    LIMITS = (1e-8, 1e3)

    def __init__(self, value: float) -> None:
        self.value = value

    def learn(self, spare_entropy: float, rate: float) -> None:
        self.value = min(max(self.value * math.exp(-rate * spare_entropy), self.LIMITS[0]), self.LIMITS[1])

    def state_dict(self) -> dict[str, float]:
        return {"value": self.value}

    def load_state_dict(self, state: Mapping[str, float]) -> None:
        self.value = state["value"]
