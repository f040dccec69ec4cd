"""What DDPG and TD3 share: how a deterministic actor explores, and how it climbs its critic."""

import torch
from torch import Tensor

from alight.agents.rl.heads import Throttles
from alight.agents.rl.maths import jittered
from alight.agents.rl.networks import Actor, Critic
from alight.agents.rl.rollouts import Collector, Transitions


def noisy_rollout(collector: Collector, actor: Actor[Throttles], noise: float, steps: int) -> Transitions:
    def explore(observation: Tensor) -> Tensor:
        action = actor.head.action(actor(observation))
        return jittered(action, noise * torch.randn_like(action))

    return collector.rollout(explore, steps)


def actor_loss(actor: Actor[Throttles], critic: Critic, observation: Tensor, saturation: float) -> Tensor:
    """-Q(s, mu(s)). Far out on the tanh no gradient would get through, so large outputs cost a little."""
    outputs = actor(observation)
    return saturation * outputs.square().mean() - critic.q(observation, actor.head.action(outputs)).mean()
