"""Users' algorithms of other shapes: one without a critic, one whose actor is its critic, one with shared layers."""

import copy
from dataclasses import dataclass

import torch
from torch import nn
from torch.distributions import Bernoulli, Categorical

from alight.agents.algorithms.settings import Settings
from alight.agents.rl.maths import clipped_objective, gae, normalised
from alight.agents.rl.returns import MonteCarloReturns


def mlp(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, 32), nn.Tanh(), nn.Linear(32, outputs))


def minimise(optimiser, loss):
    loss.backward()
    optimiser.step()
    optimiser.zero_grad(set_to_none=False)


class Reinforce:
    def __init__(self, context, settings):
        self.collector, self.flights = context.collector(), MonteCarloReturns(settings.gamma)
        self.actor = mlp(self.collector.observation.shape[1], 3)
        self.optimiser = torch.optim.RMSprop(self.actor.parameters(), 3e-3)

    def step(self):
        rollout = self.collector.rollout(lambda seen: Bernoulli(logits=self.actor(seen)).sample(), 4)
        seen, action, returns = self.flights.add(rollout)
        if len(returns):
            minimise(self.optimiser, -(returns * Bernoulli(logits=self.actor(seen)).log_prob(action).sum(1)).mean())


class QLearning:
    actions = "choice"

    def __init__(self, context, settings):
        self.collector, self.gamma = context.collector(), settings.gamma
        self.actor = self.critic = mlp(self.collector.observation.shape[1], 8)
        self.target, self.updates = copy.deepcopy(self.critic), 0
        self.optimiser = torch.optim.Adam(self.critic.parameters(), 3e-3)

    def step(self):
        q = self.critic(self.collector.observation)
        step = self.collector.step(torch.where(torch.rand(len(q)) < 0.3, torch.randint(8, (len(q),)), q.argmax(1)))
        target = step.reward + self.gamma * ~step.terminated * self.target(step.next_observation).amax(1)
        minimise(self.optimiser, nn.functional.smooth_l1_loss(q.gather(1, step.action[:, None])[:, 0], target))
        self.updates += 1
        if self.updates % 50 == 0:
            self.target.load_state_dict(self.critic.state_dict())


@dataclass(frozen=True)
class SharedSettings(Settings):
    rate: float = 1e-3
    ent_coef: float = 0.01


class SharedPPO:
    actions = "choice"

    def __init__(self, context, settings: SharedSettings):
        self.collector, self.settings = context.collector(), settings
        inputs = self.collector.observation.shape[1]
        trunk = nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, 48), nn.GELU(), nn.Dropout(0.02))
        self.actor, self.critic = nn.Sequential(trunk, nn.Linear(48, 8)), nn.Sequential(trunk, nn.Linear(48, 1))
        self.unused = nn.Parameter(torch.zeros(2))
        self.optimiser = torch.optim.AdamW(nn.ModuleList([self.actor, self.critic]).parameters(), settings.rate)

    def step(self):
        rollout = self.collector.rollout(lambda seen: Categorical(logits=self.actor(seen)).sample(), 4)
        seen = rollout.observation
        with torch.no_grad():
            old = Categorical(logits=self.actor(seen)).log_prob(rollout.action)
            value, ahead = self.critic(seen)[..., 0], self.critic(rollout.next_observation)[..., 0]
            advantage = gae(rollout.reward, value, ahead, rollout.terminated, rollout.ended, self.settings.gamma, 0.95)
        for _ in range(3):
            policy = Categorical(logits=self.actor(seen))
            gain = clipped_objective((policy.log_prob(rollout.action) - old).exp(), normalised(advantage), 0.2)
            error = self.critic(seen)[..., 0] - (advantage + value)
            minimise(self.optimiser, (0.5 * error.square() - gain - self.settings.ent_coef * policy.entropy()).mean())
