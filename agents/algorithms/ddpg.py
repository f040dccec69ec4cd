"""Deep deterministic policy gradient (Lillicrap et al., 2016, algorithm 1).

Departures: many drones fly at once; a target sums the rewards to the end of its rollout, uncorrected for the older
policy that earned them, and so is biased (`steps=1` is the paper's); the noise is Gaussian, not Ornstein-Uhlenbeck;
there is no batch normalisation or weight decay; the optimiser is Adam with Muon; steps shrink over the pilot's life;
and a small penalty keeps the actor's tanh out of saturation.
"""

import torch
from torch import Tensor

from alight.agents.algorithms.settings import DDPGSettings
from alight.agents.rl.deterministic_policy import actor_loss, noisy_rollout
from alight.agents.rl.diagnostics import critic_figures, grad_norm
from alight.agents.rl.heads import Throttles
from alight.agents.rl.maths import step_scale, td_target, value_loss
from alight.agents.rl.protocol import Context, Stateful
from alight.agents.rl.replay_buffer import ReplayBuffer
from alight.agents.rl.returns import NStepTransitions
from alight.agents.rl.target_networks import TargetNetwork


class DDPG:
    def __init__(self, context: Context, settings: DDPGSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector, self.buffer = context.collector(), ReplayBuffer(settings)
        inputs, head = self.collector.observation.shape[1], Throttles(self.collector.env.single_action_space)
        self.actor, self.critic = context.actor(inputs, head), context.critic(head.count + inputs, "q")
        self.target_actor, self.target_critic = (
            TargetNetwork(self.actor, settings.tau),
            TargetNetwork(self.critic, settings.tau),
        )
        self.actor_optimiser = context.optimiser(self.actor, rate=settings.actor_rate, muon=settings.actor_muon)
        self.critic_optimiser = context.optimiser(self.critic, rate=settings.critic_rate, muon=settings.critic_muon)
        self.parts: dict[str, Stateful] = {
            name: getattr(self, name)
            for name in ("actor", "critic", "target_actor", "target_critic", "actor_optimiser", "critic_optimiser")
        }

    def step(self) -> dict[str, float]:
        settings, figures = self.settings, {}
        self.buffer.add(noisy_rollout(self.collector, self.actor, settings.noise, settings.steps))
        scale = step_scale(self.counters.age, settings.decay)
        for batch in self.buffer.batches():
            q, target = self.critic.q(batch.observation, batch.action), self.target(batch)
            critic_loss = value_loss(q, target)
            self.critic_optimiser.minimise(critic_loss, scale)
            loss = actor_loss(self.actor, self.critic, batch.observation, settings.saturation)
            self.actor_optimiser.minimise(loss, scale)
            self.target_actor.follow()
            self.target_critic.follow()
            figures = {"actor_loss": loss.item(), **critic_figures(critic_loss, q, target)}
            figures["grad_norm"] = grad_norm(self.actor_optimiser, self.critic_optimiser)
        return figures

    @torch.no_grad()
    def target(self, batch: NStepTransitions) -> Tensor:
        action = self.actor.head.action(self.target_actor.network(batch.next_observation))
        next_q = self.target_critic.network.q(batch.next_observation, action)
        return td_target(batch.reward, next_q, batch.terminated, batch.discount)
