"""Advantage actor-critic: the synchronous form of Mnih et al. (2016). One update for each rollout of all the drones.

Departures: advantages are generalised and normalised, actor and critic share no layers, the optimiser is Adam with
Muon in place of RMSProp, and steps shrink over the pilot's life.
"""

from alight.agents.algorithms.settings import A2CSettings
from alight.agents.rl.losses import advantage_losses, on_policy_rollout
from alight.agents.rl.maths import step_scale
from alight.agents.rl.protocol import Context, Stateful


class A2C:
    def __init__(self, context: Context, settings: A2CSettings) -> None:
        self.settings, self.tally = settings, context.tally
        self.experience = context.experience()
        self.actor, self.critic = context.actor_and_critic(self.experience)
        self.optimiser = context.optimiser(self.actor, self.critic, rate=settings.learning_rate, muon=settings.muon)
        self.parts: dict[str, Stateful] = {"actor": self.actor, "critic": self.critic, "optimiser": self.optimiser}

    def step(self) -> dict[str, float]:
        settings = self.settings
        rollout = on_policy_rollout(self.experience, self.actor, settings.steps)
        losses = advantage_losses(self.actor, self.critic, rollout, settings)
        self.optimiser.minimise(losses.total(settings.entropy), step_scale(self.tally.decisions, settings.decay))
        return losses.figures()
