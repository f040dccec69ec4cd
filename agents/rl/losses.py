"""Rollouts, their advantages, and the losses that A2C, A3C and ACKTR each use in their own way."""

from typing import NamedTuple

import torch
from torch import Tensor

from alight.agents.algorithms.settings import AdvantageSettings
from alight.agents.rl.heads import Choice, Switches
from alight.agents.rl.maths import gae, normalised, value_loss
from alight.agents.rl.networks import Actor, Critic
from alight.agents.rl.rollouts import Experience, Transitions


class Losses(NamedTuple):
    actor_loss: Tensor
    critic_loss: Tensor
    entropy: Tensor

    def total(self, entropy_bonus: float) -> Tensor:
        return self.actor_loss + self.critic_loss - entropy_bonus * self.entropy

    def figures(self) -> dict[str, float]:
        return {name: loss.item() for name, loss in self._asdict().items()}


def on_policy_rollout(experience: Experience, actor: Actor[Switches | Choice], steps: int) -> Transitions:
    return experience.rollout(lambda seen: actor.head.sample(actor(seen)), actor.head, steps)


@torch.no_grad()
def advantages(critic: Critic, value: Tensor, rollout: Transitions, gamma: float, lam: float) -> Tensor:
    """Generalised advantages, [steps, drones], given the critic's `value` of the rollout's observations."""
    # Within a flight, the next step's value is already known.
    next_value, unknown = value.roll(-1, 0), rollout.ended.clone()
    unknown[-1] = True
    next_value[unknown] = critic.value(rollout.next_observation[unknown])
    return gae(rollout.reward, value, next_value, rollout.terminated, rollout.ended, gamma, lam)


def advantage_losses(
    actor: Actor[Switches | Choice], critic: Critic, rollout: Transitions, settings: AdvantageSettings
) -> Losses:
    """Mnih et al. (2016), section 4, with generalised advantages. At a lambda of 1 they are the paper's n-step ones."""
    logits, value = actor(rollout.observation), critic.value(rollout.observation)
    advantage = advantages(critic, value, rollout, settings.gamma, settings.gae_lambda)
    actor_loss = -(normalised(advantage) * actor.head.log_prob(logits, rollout.action)).mean()
    return Losses(actor_loss, value_loss(value, advantage + value.detach()), actor.head.entropy(logits).mean())
