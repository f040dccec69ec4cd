"""Proximal policy optimisation (Schulman et al., 2017): the clipped objective, or the adaptive KL penalty.

Departures: advantages are normalised over each rollout, the hidden layers take Muon's steps, and all steps shrink
as the run goes on. The penalty's weight is kept within limits.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from alight.agents.algorithms.settings import PPOSettings
from alight.agents.rl.advantage_losses import Losses, advantages, on_policy_rollout
from alight.agents.rl.diagnostics import approx_kl, clip_fraction
from alight.agents.rl.maths import adapted_penalty, clipped_objective, normalised, step_scale, value_loss
from alight.agents.rl.protocol import Context, Stateful


class PPO:
    def __init__(
        self, context: Context, settings: PPOSettings, agree: Callable[[Tensor], Tensor] = lambda mine: mine
    ) -> None:
        """`agree` turns this learner's gradient, or its KL divergence, into the one to act on."""
        self.settings, self.counters, self.agree = settings, context.counters, agree
        self.collector = context.collector()
        self.actor, self.critic = context.actor_and_critic(self.collector)
        self.optimiser = context.optimiser(self.actor, self.critic, rate=settings.learning_rate, muon=settings.muon)
        self.penalty = torch.nn.ParameterDict({"weight": torch.nn.Parameter(torch.ones(()), requires_grad=False)})
        self.parts: dict[str, Stateful] = {
            "actor": self.actor,
            "critic": self.critic,
            "optimiser": self.optimiser,
            "penalty": self.penalty,
        }

    def step(self) -> dict[str, float]:
        return self.learn(*self.gather())

    @torch.no_grad()
    def gather(self) -> list[Tensor]:
        """A rollout, flat: observations, actions, the logits and log-probabilities then, advantages and returns."""
        head, settings = self.actor.head, self.settings
        rollout = on_policy_rollout(self.collector, self.actor, settings.steps)
        logits, value = self.actor(rollout.observation), self.critic.value(rollout.observation)
        advantage = advantages(self.critic, value, rollout, settings.gamma, settings.gae_lambda)
        log_prob = head.log_prob(logits, rollout.action)
        batch = rollout.observation, rollout.action, logits, log_prob, normalised(advantage), advantage + value
        return [each.flatten(0, 1) for each in batch]

    def learn(self, *batch: Tensor) -> dict[str, float]:
        settings, (observation, _, old_logits, *_) = self.settings, batch
        scale = step_scale(self.counters.age, settings.decay)
        for _ in range(settings.epochs):
            order = torch.randperm(len(observation))
            for minibatch in zip(
                *(each.index_select(0, order).split(settings.minibatch) for each in batch), strict=True
            ):
                losses, ratio = self.losses(*minibatch)
                gradient = self.optimiser.gradient(losses.total(settings.entropy))
                self.optimiser.apply(self.agree(gradient), scale)
        figures = losses.figures() | {"approx_kl": approx_kl(ratio), "grad_norm": self.optimiser.grad_norm}
        if settings.objective == "clip":
            figures["clip_fraction"] = clip_fraction(ratio, settings.clip)
        else:
            with torch.no_grad():
                kl = self.agree(self.actor.head.kl(old_logits, self.actor(observation)).mean())
                self.penalty["weight"].fill_(
                    adapted_penalty(float(self.penalty["weight"]), float(kl), settings.kl_target)
                )
        return figures

    def losses(
        self,
        observation: Tensor,
        action: Tensor,
        old_logits: Tensor,
        old_log_prob: Tensor,
        advantage: Tensor,
        target: Tensor,
    ) -> tuple[Losses, Tensor]:
        """The losses, and how much likelier each action has become."""
        head, logits = self.actor.head, self.actor(observation)
        ratio = (head.log_prob(logits, action) - old_log_prob).exp()
        if self.settings.objective == "clip":
            objective = clipped_objective(ratio, advantage, self.settings.clip)
        else:
            objective = ratio * advantage - self.penalty["weight"] * head.kl(old_logits, logits)
        value = self.critic.value(observation)
        return Losses(-objective.mean(), value_loss(value, target), head.entropy(logits).mean(), value, target), ratio
