"""Deep deterministic policy gradient (Lillicrap et al., 2016, algorithm 1).

Departures: many drones fly at once; a target sums the rewards to the end of its rollout (`steps=1` is the paper's);
the noise is Gaussian, not Ornstein-Uhlenbeck; there is no batch normalisation or weight decay; the optimiser is Adam
with Muon; steps shrink over the pilot's life; and a small penalty keeps the actor's tanh out of saturation.
"""

import torch
from torch import Tensor

from alight.agents.algorithms.settings import DDPGSettings
from alight.agents.copies import Trailing
from alight.agents.deterministic import actor_loss, noisy_rollout
from alight.agents.heads import Throttles
from alight.agents.maths import step_scale, td_target, value_loss
from alight.agents.protocol import Kit, Stateful
from alight.agents.replay_buffer import ReplayBuffer
from alight.agents.returns import Leaps


class DDPG:
    def __init__(self, kit: Kit, settings: DDPGSettings) -> None:
        self.settings, self.tally = settings, kit.tally
        self.experience, self.buffer = kit.experience(), ReplayBuffer(settings)
        inputs, head = self.experience.observation.shape[1], Throttles(self.experience.env.single_action_space)
        self.actor, self.critic = kit.actor(inputs, head), kit.critic(head.count + inputs, "q")
        self.target_actor, self.target_critic = Trailing(self.actor, settings.tau), Trailing(self.critic, settings.tau)
        self.actor_optimiser = kit.optimiser(self.actor, rate=settings.actor_rate, muon=settings.actor_muon)
        self.critic_optimiser = kit.optimiser(self.critic, rate=settings.critic_rate, muon=settings.critic_muon)
        self.parts: dict[str, Stateful] = {
            name: getattr(self, name)
            for name in ("actor", "critic", "target_actor", "target_critic", "actor_optimiser", "critic_optimiser")
        }

    def step(self) -> dict[str, float]:
        settings, figures = self.settings, {}
        self.buffer.add(noisy_rollout(self.experience, self.actor, settings.noise, settings.steps))
        scale = step_scale(self.tally.decisions, settings.decay)
        for batch in self.buffer.batches():
            critic_loss = value_loss(self.critic.q(batch.observation, batch.action), self.target(batch))
            self.critic_optimiser.minimise(critic_loss, scale)
            loss = actor_loss(self.actor, self.critic, batch.observation, settings.saturation)
            self.actor_optimiser.minimise(loss, scale)
            self.target_actor.follow()
            self.target_critic.follow()
            figures = {"actor_loss": loss.item(), "critic_loss": critic_loss.item()}
        return figures

    @torch.no_grad()
    def target(self, batch: Leaps) -> Tensor:
        action = self.actor.head.action(self.target_actor.network(batch.next_observation))
        next_q = self.target_critic.network.q(batch.next_observation, action)
        return td_target(batch.reward, next_q, batch.terminated, batch.discount)
