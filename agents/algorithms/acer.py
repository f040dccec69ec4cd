"""Actor-critic with experience replay (Wang et al., 2017, algorithms 1 and 2), for discrete actions.

Departures: one process flies all the drones; the number of replays for each rollout is fixed, not drawn; the entropy
bonus is added outside the trust region; actor and critic share no layers; the optimiser is Adam with Muon; and steps
shrink over the pilot's life.
"""

import torch
from torch import Tensor

from alight.agents.algorithms.settings import ACERSettings
from alight.agents.rl.advantage_losses import Losses, on_policy_rollout
from alight.agents.rl.heads import Choice, discrete_head
from alight.agents.rl.maths import retrace, step_scale, value_loss, within_trust_region
from alight.agents.rl.protocol import Context, Stateful
from alight.agents.rl.replay_buffer import RingBuffer
from alight.agents.rl.rollouts import Transitions
from alight.agents.rl.target_networks import TargetNetwork

LEAST_PROBABILITY = 1e-6


class ACER:
    def __init__(self, context: Context, settings: ACERSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector = context.collector()
        inputs, head = self.collector.observation.shape[1], discrete_head(self.collector.env.single_action_space)
        if not isinstance(head, Choice):
            raise TypeError("ACER needs Discrete actions")
        self.actor, self.critic = context.actor(inputs, head), context.critic(inputs, "q_each", head.width)
        self.average = TargetNetwork(self.actor, settings.tau)
        self.optimiser = context.optimiser(self.actor, self.critic, rate=settings.learning_rate, muon=settings.muon)
        self.buffer = RingBuffer(max(1, settings.buffer // settings.steps))  # a row is one drone's part of a rollout
        self.parts: dict[str, Stateful] = {
            name: getattr(self, name) for name in ("actor", "critic", "average", "optimiser")
        }

    def step(self) -> dict[str, float]:
        settings = self.settings
        rollout = on_policy_rollout(self.collector, self.actor, settings.steps)
        behaviour = self.probabilities(self.actor(rollout.observation).detach())
        self.buffer.add([each.transpose(0, 1) for each in (behaviour, *rollout)])
        losses = self.learn(behaviour, rollout)
        if len(self.buffer) * settings.steps >= min(settings.warm_up, settings.buffer // 2):
            for _ in range(settings.replays):
                behaviour, *replayed = (each.transpose(0, 1) for each in self.buffer.sample(settings.drones))
                self.learn(behaviour, Transitions(*replayed))
        return losses.figures() | {"grad_norm": self.optimiser.grad_norm}

    def learn(self, behaviour: Tensor, rollout: Transitions) -> Losses:
        """`behaviour`, [steps, drones, actions], holds the probabilities of the policy that flew the rollout."""
        settings, taken = self.settings, rollout.action[..., None]
        policy, q = self.probabilities(self.actor(rollout.observation)), self.critic(rollout.observation)
        q_taken = q.gather(-1, taken)[..., 0]
        with torch.no_grad():
            ratio, following = policy / behaviour, rollout.next_observation
            next_value = (self.probabilities(self.actor(following)) * self.critic(following)).sum(-1)
            ratio_taken = ratio.gather(-1, taken)[..., 0]
            target = retrace(
                rollout.reward, q_taken, next_value, ratio_taken, rollout.terminated, rollout.ended, settings.gamma
            )
            gradient = policy_gradient(policy, ratio, q, taken, target, settings.truncation)
            kl_gradient = -self.probabilities(self.average.network(rollout.observation)) / policy
            gradient = within_trust_region(gradient, kl_gradient, settings.trust_region)
        entropy = -(policy * policy.log()).sum(-1).mean()
        losses = Losses(-(gradient * policy).sum(-1).mean(), value_loss(q_taken, target), entropy, q_taken, target)
        self.optimiser.minimise(losses.total(settings.entropy), step_scale(self.counters.age, settings.decay))
        self.average.follow()
        return losses

    def probabilities(self, logits: Tensor) -> Tensor:
        return self.actor.head.log_probs(logits).exp() + LEAST_PROBABILITY


def policy_gradient(policy: Tensor, ratio: Tensor, q: Tensor, taken: Tensor, target: Tensor, limit: float) -> Tensor:
    """Equation 9, as a gradient with respect to the probabilities, [..., actions]."""
    value = (policy * q).sum(-1, keepdim=True)
    truncated = ratio.gather(-1, taken).clamp(max=limit) * (target[..., None] - value) / policy.gather(-1, taken)
    correction = (1 - limit / ratio).clamp(min=0) * (q - value)
    return correction.scatter_add(-1, taken, truncated)
