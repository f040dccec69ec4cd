"""One-step actor-critic (Sutton and Barto, 2018, section 13.5).

Departures: many drones step at once and their updates are averaged; the optimiser is Adam; there is an entropy
bonus; and the gamma^t weight on the actor's update is dropped, as is usual.
"""

from collections.abc import Callable

from torch import Tensor

from alight.agents.algorithms.settings import ActorCriticSettings
from alight.agents.rl.diagnostics import critic_figures, grad_norm
from alight.agents.rl.maths import td_target, value_loss
from alight.agents.rl.protocol import Context, Stateful

Target = Callable[[Tensor, Tensor, Tensor, float], Tensor]


class ActorCritic:
    def __init__(self, context: Context, settings: ActorCriticSettings, target: Target = td_target) -> None:
        self.settings, self.target = settings, target
        self.collector = context.collector()
        self.actor, self.critic = context.actor_and_critic(self.collector)
        self.actor_optimiser = context.optimiser(self.actor, rate=settings.actor_rate, muon=settings.muon)
        self.critic_optimiser = context.optimiser(self.critic, rate=settings.critic_rate, muon=settings.muon)
        self.parts: dict[str, Stateful] = {
            "actor": self.actor,
            "critic": self.critic,
            "actor_optimiser": self.actor_optimiser,
            "critic_optimiser": self.critic_optimiser,
        }

    def step(self) -> dict[str, float]:
        head, settings = self.actor.head, self.settings
        logits = self.actor(self.collector.observation)
        step = self.collector.step(head.sample(logits.detach()))

        value = self.critic.value(step.observation)
        target = self.target(step.reward, self.critic.value(step.next_observation), step.terminated, settings.gamma)
        critic_loss = value_loss(value, target)

        td_error = (target - value).detach()
        entropy = head.entropy(logits).mean()
        actor_loss = -(td_error * head.log_prob(logits, step.action)).mean()

        self.critic_optimiser.minimise(critic_loss)
        self.actor_optimiser.minimise(actor_loss - settings.entropy * entropy)
        return {
            "actor_loss": actor_loss.item(),
            "entropy": entropy.item(),
            "grad_norm": grad_norm(self.actor_optimiser, self.critic_optimiser),
            **critic_figures(critic_loss, value, target),
        }
