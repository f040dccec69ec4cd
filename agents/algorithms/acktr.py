"""Actor-critic using a Kronecker-factored trust region (Wu et al., 2017): A2C's losses, with natural gradients.

Actor and critic each have their own factors and trust region, as in the paper's section 3.2.

Departures: advantages are generalised and normalised, the factors are measured on one step of each rollout, the
steps have momentum, and the trust regions shrink over the pilot's life.
"""

import torch
from torch import Tensor

from alight.agents.algorithms.settings import ACKTRSettings
from alight.agents.rl.advantage_losses import advantage_losses, on_policy_rollout
from alight.agents.rl.diagnostics import grad_norm
from alight.agents.rl.kfac import KFAC
from alight.agents.rl.maths import step_scale
from alight.agents.rl.protocol import Context, Stateful


class ACKTR:
    def __init__(self, context: Context, settings: ACKTRSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector = context.collector()
        self.actor, self.critic = context.actor_and_critic(self.collector)
        self.actor_optimiser = KFAC(self.actor, settings.learning_rate, settings.damping, settings.momentum)
        self.critic_optimiser = KFAC(self.critic, settings.learning_rate, settings.damping, settings.momentum)
        self.parts: dict[str, Stateful] = {
            name: getattr(self, name) for name in ("actor", "critic", "actor_optimiser", "critic_optimiser")
        }

    def step(self) -> dict[str, float]:
        head, settings = self.actor.head, self.settings
        rollout = on_policy_rollout(self.collector, self.actor, settings.steps)
        losses = advantage_losses(self.actor, self.critic, rollout, settings.gamma, settings.gae_lambda)

        seen = rollout.observation[-1]
        self.actor_optimiser.measure(seen, lambda logits: head.log_prob(logits, head.sample(logits.detach())))
        self.critic_optimiser.measure(seen, gaussian_log_likelihood)

        scale = step_scale(self.counters.age, settings.decay)
        self.actor_optimiser.minimise(losses.actor_loss - settings.entropy * losses.entropy, scale * settings.actor_kl)
        self.critic_optimiser.minimise(losses.critic_loss, scale * settings.critic_kl)
        return losses.figures() | {"grad_norm": grad_norm(self.actor_optimiser, self.critic_optimiser)}


def gaussian_log_likelihood(value: Tensor) -> Tensor:
    """The critic is read as the mean of a unit Gaussian, whose Fisher matrix is the Gauss-Newton one (section 3.1)."""
    return -0.5 * (value - (value.detach() + torch.randn_like(value))).square()
