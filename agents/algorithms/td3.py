"""Twin delayed DDPG (Fujimoto et al., 2018, algorithm 1): two critics, a smoothed target, and an actor that waits.

Departures: many drones fly at once; a target sums the rewards to the end of its rollout, uncorrected for the older
policy that earned them, and so is biased (`steps=1` is the paper's); the noisy policy, not a uniform one, fills the
buffer at the start; the optimiser is Adam with Muon; steps shrink over the pilot's life; and a small penalty keeps the
actor's tanh out of saturation.
"""

import torch
from torch import Tensor

from alight.agents.algorithms.settings import TD3Settings
from alight.agents.rl.deterministic_policy import actor_loss, noisy_rollout
from alight.agents.rl.diagnostics import critic_figures, grad_norm
from alight.agents.rl.heads import Throttles
from alight.agents.rl.maths import jittered, step_scale, td_target, value_loss
from alight.agents.rl.protocol import Context, Stateful
from alight.agents.rl.replay_buffer import ReplayBuffer
from alight.agents.rl.returns import NStepTransitions
from alight.agents.rl.target_networks import TargetNetwork, twin_critics


class TD3:
    def __init__(self, context: Context, settings: TD3Settings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector, self.buffer = context.collector(), ReplayBuffer(settings)
        inputs, head = self.collector.observation.shape[1], Throttles(self.collector.env.single_action_space)
        self.actor = context.actor(inputs, head)
        self.critic, self.twin = twin_critics(context, head.count + inputs)
        self.target_actor = TargetNetwork(self.actor, settings.tau)
        self.target_critic, self.target_twin = (
            TargetNetwork(self.critic, settings.tau),
            TargetNetwork(self.twin, settings.tau),
        )
        self.actor_optimiser = context.optimiser(self.actor, rate=settings.actor_rate, muon=settings.actor_muon)
        self.critic_optimiser = context.optimiser(
            self.critic, self.twin, rate=settings.critic_rate, muon=settings.critic_muon
        )
        names = "actor critic twin target_actor target_critic target_twin actor_optimiser critic_optimiser"
        self.parts: dict[str, Stateful] = {name: getattr(self, name) for name in names.split()}

    def step(self) -> dict[str, float]:
        settings = self.settings
        figures: dict[str, float] = {}
        self.buffer.add(noisy_rollout(self.collector, self.actor, settings.noise, settings.steps))
        scale = step_scale(self.counters.age, settings.decay)
        for batch in self.buffer.batches():
            target, seen = self.target(batch), (batch.observation, batch.action)
            q = self.critic.q(*seen)
            critic_loss = value_loss(q, target) + value_loss(self.twin.q(*seen), target)
            self.critic_optimiser.minimise(critic_loss, scale)
            figures |= critic_figures(critic_loss, q, target)
            if int(self.critic_optimiser.steps) % settings.delay == 0:
                loss = actor_loss(self.actor, self.critic, batch.observation, settings.saturation)
                self.actor_optimiser.minimise(loss, scale)
                figures["actor_loss"] = loss.item()
                figures["grad_norm"] = grad_norm(self.actor_optimiser, self.critic_optimiser)
                for target_network in self.target_actor, self.target_critic, self.target_twin:
                    target_network.follow()
        return figures

    @torch.no_grad()
    def target(self, batch: NStepTransitions) -> Tensor:
        settings = self.settings
        action = self.actor.head.action(self.target_actor.network(batch.next_observation))
        action = jittered(action, settings.target_noise * torch.randn_like(action), settings.noise_clip)
        ahead = batch.next_observation, action
        next_q = torch.minimum(self.target_critic.network.q(*ahead), self.target_twin.network.q(*ahead))
        return td_target(batch.reward, next_q, batch.terminated, batch.discount)
