"""A plain advantage actor-critic, to copy and change.

alight check actor_critic.py:ActorCritic
alight train --algorithm actor_critic.py:ActorCritic --target 0.95
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.distributions import Bernoulli

from alight.agents.algorithms.settings import Settings
from alight.agents.rl.protocol import Context
from alight.agents.rl.rollouts import Transitions


@dataclass(frozen=True)
class ActorCriticSettings(Settings):
    """`--set` changes these, and those of the base class: drones, hidden, layers, gamma and momentum."""

    steps: int = 8
    learning_rate: float = 5e-3
    entropy: float = 0.01


def network(inputs: int, outputs: int, settings: Settings) -> nn.Module:
    layers: list[nn.Module] = []
    for _ in range(settings.layers):
        layers += [nn.Linear(inputs, settings.hidden), nn.ReLU()]
        inputs = settings.hidden
    return nn.Sequential(*layers, nn.Linear(inputs, outputs))


class ActorCritic:
    """Learns from the returns of a few steps, with a critic's guess for the rest."""

    actions = "switches"  # The actor gives one logit for each of the three thrusters.

    def __init__(self, context: Context, settings: ActorCriticSettings) -> None:
        self.settings = settings
        self.collector = context.collector()
        inputs = self.collector.observation.shape[1]
        self.actor = network(inputs, 3, settings)
        self.critic = network(inputs, 1, settings)
        self.weights = [*self.actor.parameters(), *self.critic.parameters()]
        self.optimiser = torch.optim.Adam(self.weights, settings.learning_rate, betas=(settings.momentum, 0.999))

    def act(self, observation: Tensor) -> Tensor:
        return torch.bernoulli(self.actor(observation).sigmoid())

    def step(self) -> dict[str, Tensor]:
        """Fly a few decisions with every drone, and make one update. Tensors are [steps, drones, ...]."""
        rollout = self.collector.rollout(self.act, self.settings.steps)
        value = self.critic(rollout.observation).squeeze(-1)
        target = self.returns(rollout)
        critic_loss = 0.5 * (value - target).square().mean()

        advantage = (target - value).detach()
        policy = Bernoulli(logits=self.actor(rollout.observation))
        actor_loss = -(advantage * policy.log_prob(rollout.action).sum(-1)).mean()
        entropy = policy.entropy().sum(-1).mean()

        loss = actor_loss + critic_loss - self.settings.entropy * entropy
        self.optimiser.zero_grad()
        loss.backward()
        grad_norm = nn.utils.clip_grad_norm_(self.weights, max_norm=1.0)
        self.optimiser.step()
        figures = {"actor_loss": actor_loss, "critic_loss": critic_loss, "entropy": entropy, "grad_norm": grad_norm}
        return figures | {"explained_variance": 1 - advantage.var() / target.var()}

    def returns(self, rollout: Transitions) -> Tensor:
        """The discounted rewards up to the end of the flight or of the rollout, and then the critic's guess."""
        next_value = self.critic(rollout.next_observation).squeeze(-1).detach()
        future, returns = next_value[-1], []
        for step in reversed(range(self.settings.steps)):
            # What follows an ended flight in the rollout is another flight.
            future = torch.where(rollout.ended[step], next_value[step], future)
            # After a landing or a crash there is no future. After a timeout there is.
            future = torch.where(rollout.terminated[step], 0.0, future)
            future = rollout.reward[step] + self.settings.gamma * future
            returns.append(future)
        return torch.stack(returns[::-1])
