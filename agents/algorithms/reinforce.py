"""REINFORCE with a baseline (Williams, 1992; Sutton and Barto, 2018, section 13.4).

Departures: drones do not wait for each other, so a long flight spans several updates; advantages are normalised;
there is an entropy bonus; the gamma^t weight is dropped; and the optimiser is Adam with Muon. A timeout is no real
end, so there, and only there, the baseline stands in for the rest of the return.
"""

import torch
from torch import Tensor

from alight.agents.algorithms.settings import ReinforceSettings
from alight.agents.rl.advantage_losses import Losses, on_policy_rollout
from alight.agents.rl.maths import normalised, step_scale, value_loss
from alight.agents.rl.protocol import Context, Stateful
from alight.agents.rl.returns import MonteCarloReturns


class Reinforce:
    def __init__(self, context: Context, settings: ReinforceSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector = context.collector()
        self.actor, self.critic = context.actor_and_critic(self.collector)
        self.optimiser = context.optimiser(self.actor, self.critic, rate=settings.learning_rate, muon=settings.muon)
        self.flights = MonteCarloReturns(settings.gamma)
        self.parts: dict[str, Stateful] = {"actor": self.actor, "critic": self.critic, "optimiser": self.optimiser}

    def step(self) -> dict[str, float]:
        head, settings = self.actor.head, self.settings
        observation, action, returns = self.gather()
        if not len(returns):
            return {}
        logits, baseline = self.actor(observation), self.critic.value(observation)
        actor_loss = -(normalised(returns - baseline.detach()) * head.log_prob(logits, action)).mean()
        losses = Losses(actor_loss, value_loss(baseline, returns), head.entropy(logits).mean(), baseline, returns)
        self.optimiser.minimise(losses.total(settings.entropy), step_scale(self.counters.age, settings.decay))
        return losses.figures() | {"grad_norm": self.optimiser.grad_norm}

    @torch.no_grad()
    def gather(self) -> list[Tensor]:
        """Fly on, and return the observations, actions and returns of the flights that end."""
        settings = self.settings
        rollout = on_policy_rollout(self.collector, self.actor, settings.steps)
        timed_out = rollout.ended & ~rollout.terminated
        rollout.reward[timed_out] += settings.gamma * self.critic.value(rollout.next_observation[timed_out])
        return self.flights.add(rollout)
