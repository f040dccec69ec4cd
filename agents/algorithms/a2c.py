"""Advantage actor-critic: the synchronous form of Mnih et al. (2016). One update for each rollout of all the drones.

Departures: advantages are generalised and normalised, actor and critic share no layers, the optimiser is Adam with
Muon in place of RMSProp, and steps shrink over the pilot's life.
"""

from alight.agents.algorithms.settings import A2CSettings
from alight.agents.rl.advantage_losses import advantage_losses, on_policy_rollout
from alight.agents.rl.maths import step_scale
from alight.agents.rl.protocol import Context, Stateful


class A2C:
    def __init__(self, context: Context, settings: A2CSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector = context.collector()
        self.actor, self.critic = context.actor_and_critic(self.collector)
        self.optimiser = context.optimiser(self.actor, self.critic, rate=settings.learning_rate, muon=settings.muon)
        self.parts: dict[str, Stateful] = {"actor": self.actor, "critic": self.critic, "optimiser": self.optimiser}

    def step(self) -> dict[str, float]:
        settings = self.settings
        rollout = on_policy_rollout(self.collector, self.actor, settings.steps)
        losses = advantage_losses(self.actor, self.critic, rollout, settings.gamma, settings.gae_lambda)
        self.optimiser.minimise(losses.total(settings.entropy), step_scale(self.counters.age, settings.decay))
        return losses.figures() | {"grad_norm": self.optimiser.grad_norm}
