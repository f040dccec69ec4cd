"""On-policy rollouts, their advantages, and the losses of an advantage actor-critic."""

from typing import NamedTuple

import torch
from torch import Tensor

from alight.agents.rl.diagnostics import critic_figures
from alight.agents.rl.heads import Choice, Switches
from alight.agents.rl.maths import gae, normalised, value_loss
from alight.agents.rl.networks import Actor, Critic
from alight.agents.rl.rollouts import Collector, Transitions


class Losses(NamedTuple):
    actor_loss: Tensor
    critic_loss: Tensor
    entropy: Tensor
    value: Tensor
    target: Tensor  # what the critic's loss holds `value` against

    def total(self, entropy_bonus: float) -> Tensor:
        return self.actor_loss + self.critic_loss - entropy_bonus * self.entropy

    def figures(self) -> dict[str, float]:
        critic = critic_figures(self.critic_loss, self.value, self.target)
        return {"actor_loss": self.actor_loss.item(), "entropy": self.entropy.item(), **critic}


def on_policy_rollout(collector: Collector, actor: Actor[Switches | Choice], steps: int) -> Transitions:
    return collector.rollout(lambda seen: actor.head.sample(actor(seen)), steps)


@torch.no_grad()
def advantages(critic: Critic, value: Tensor, rollout: Transitions, gamma: float, lam: float) -> Tensor:
    """Generalised advantages, [steps, drones], given the critic's `value` of the rollout's observations."""
    # Within a flight, the next step's value is already known.
    next_value, unknown = value.roll(-1, 0), rollout.ended.clone()
    unknown[-1] = True
    next_value[unknown] = critic.value(rollout.next_observation[unknown])
    return gae(rollout.reward, value, next_value, rollout.terminated, rollout.ended, gamma, lam)


def advantage_losses(
    actor: Actor[Switches | Choice], critic: Critic, rollout: Transitions, gamma: float, lam: float
) -> Losses:
    """Mnih et al. (2016), section 4, with generalised advantages. At a lambda of 1 they are the paper's n-step ones."""
    logits, value = actor(rollout.observation), critic.value(rollout.observation)
    advantage = advantages(critic, value, rollout, gamma, lam)
    actor_loss = -(normalised(advantage) * actor.head.log_prob(logits, rollout.action)).mean()
    target = advantage + value.detach()
    return Losses(actor_loss, value_loss(value, target), actor.head.entropy(logits).mean(), value, target)
