"""Deterministic policy gradient with a compatible critic: COPDAC-Q (Silver et al., 2014, section 4.3).

The critic is Q(s, a) = V(s) + (a - mu(s)) . J(s) w, where J is the Jacobian of the action mu with respect to the
actor's weights. It learns online from a noisy copy of the policy. There is no replay and no target network.

Departures: mu and V are neural networks, many drones step at once, the optimiser is Adam with Muon, steps shrink
over the pilot's life, and a small penalty keeps the actor's tanh out of saturation.
"""

import torch
from torch import Tensor
from torch.nn.functional import linear

from alight.agents.algorithms.settings import DPGSettings
from alight.agents.rl.diagnostics import critic_figures, grad_norm
from alight.agents.rl.heads import Throttles
from alight.agents.rl.maths import jittered, step_scale, td_target, value_loss
from alight.agents.rl.networks import MLP
from alight.agents.rl.protocol import Context, Stateful


class DPG:
    def __init__(self, context: Context, settings: DPGSettings) -> None:
        self.settings, self.counters = settings, context.counters
        self.collector = context.collector()
        inputs, head = self.collector.observation.shape[1], Throttles(self.collector.env.single_action_space)
        self.actor, self.critic = context.actor(inputs, head), context.critic(inputs)
        self.w = context.actor(inputs, head)  # one weight for each of the actor's
        self.actor_optimiser = context.optimiser(self.actor, rate=settings.actor_rate, muon=settings.actor_muon)
        self.critic_optimiser = context.optimiser(self.critic, rate=settings.critic_rate, muon=settings.critic_muon)
        self.w_optimiser = context.optimiser(self.w, rate=settings.advantage_rate)
        self.w_optimiser.weights.zero_()
        self.parts: dict[str, Stateful] = {
            name: getattr(self, name)
            for name in ("actor", "critic", "w", "actor_optimiser", "critic_optimiser", "w_optimiser")
        }

    def step(self) -> dict[str, float]:
        head, settings = self.actor.head, self.settings
        outputs = self.actor(self.collector.observation)
        action = head.action(outputs)
        mu = action.detach()
        step = self.collector.step(jittered(mu, settings.noise * torch.randn_like(mu)))

        slope = (1 - mu.square()) * jacobian_times(self.actor, self.w, step.observation)  # dQ/da, through the tanh
        with torch.no_grad():
            # At the policy's own action the advantage is 0, so Q(s', mu(s')) is V(s').
            target = td_target(step.reward, self.critic.value(step.next_observation), step.terminated, settings.gamma)
        value = self.critic.value(step.observation)
        advantage = ((step.action - mu) * slope).sum(-1)
        critic_loss = value_loss(value, target - advantage.detach())
        actor_loss = -(slope.detach() * action).sum(-1).mean()

        scale = step_scale(self.counters.age, settings.decay)
        self.w_optimiser.minimise(value_loss(advantage, target - value.detach()), scale)
        self.critic_optimiser.minimise(critic_loss, scale)
        self.actor_optimiser.minimise(actor_loss + settings.saturation * outputs.square().mean(), scale)
        figures = {"actor_loss": actor_loss.item(), **critic_figures(critic_loss, value + advantage.detach(), target)}
        return figures | {"grad_norm": grad_norm(self.actor_optimiser, self.critic_optimiser, self.w_optimiser)}


def jacobian_times(network: MLP, w: MLP, inputs: Tensor) -> Tensor:
    """How fast the outputs change as the network's weights move along w: the chain rule, forwards. Linear in w."""
    change = linear(inputs, *w.layers[0])
    for before, (weight, _), along in zip(network.layers, network.layers[1:], w.layers[1:], strict=False):
        with torch.no_grad():
            inputs = getattr(torch, network.activation)(linear(inputs, *before))
            derivative = inputs.sign() if network.activation == "relu" else 1 - inputs.square()
        change = linear(change * derivative, weight.detach()) + linear(inputs, *along)
    return change
