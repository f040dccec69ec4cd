"""A user's algorithm that is built unlike the example: DDPG, with a buffer of its own and layers that normalise."""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from alight.agents.algorithms.settings import Settings


@dataclass(frozen=True)
class Options(Settings):
    drones: int = 64
    batch: int = 256
    capacity: int = 100_000
    learning_starts: int = 2000
    rate: float = 1e-3
    tau: float = 0.01
    noise: float = 0.3


class Mu(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.first, self.second, self.last = nn.Linear(inputs, 64), nn.Linear(64, 64), nn.Linear(64, 3)

    def forward(self, state):
        return torch.tanh(self.last(functional.elu(self.second(functional.elu(self.first(state))))))


class Q(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.senses = nn.Sequential(nn.Linear(inputs, 64), nn.LayerNorm(64), nn.ReLU(inplace=True))
        self.judges = nn.Sequential(nn.Linear(64 + 3, 64), nn.ReLU(inplace=True), nn.Linear(64, 1))

    def forward(self, state, action):
        return self.judges(torch.cat([self.senses(state), action], 1))


class Replaying:
    actions = "throttles"

    def __init__(self, context, options: Options):
        self.options, self.envs = options, context.collector()
        inputs = self.envs.observation.shape[1]
        self.actor, self.critic = Mu(inputs), Q(inputs)
        self.slow_actor, self.slow_critic = copy.deepcopy(self.actor), copy.deepcopy(self.critic)
        self.actor_adam = torch.optim.Adam(self.actor.parameters(), options.rate)
        self.critic_adam = torch.optim.Adam(self.critic.parameters(), options.rate)
        self.widths, self.stored = [inputs, 3, 1, inputs, 1], 0
        self.memory = np.zeros((options.capacity, sum(self.widths)), np.float32)

    def step(self):
        self.fly()
        return self.learn() if self.stored >= self.options.learning_starts else None

    @torch.no_grad()
    def fly(self):
        action = self.actor(self.envs.observation)
        seen = self.envs.step((action + self.options.noise * torch.randn_like(action)).clamp(-1, 1))
        rows = np.column_stack([seen.observation, seen.action, seen.reward, seen.next_observation, seen.terminated])
        self.memory[(self.stored + np.arange(len(rows))) % len(self.memory)] = rows
        self.stored += len(rows)

    def learn(self):
        rows = torch.randint(min(self.stored, len(self.memory)), (self.options.batch,))
        state, action, reward, following, done = torch.from_numpy(self.memory)[rows].split(self.widths, 1)
        ahead = self.slow_critic(following, self.slow_actor(following)).detach()
        y = reward + self.options.gamma * (1 - done) * ahead
        q_loss = functional.mse_loss(self.critic(state, action), y)
        self.critic_adam.zero_grad()
        q_loss.backward()
        self.critic_adam.step()

        mu_loss = -self.critic(state, self.actor(state)).mean()
        self.actor_adam.zero_grad()
        mu_loss.backward()
        self.actor_adam.step()

        for live, slow in (self.actor, self.slow_actor), (self.critic, self.slow_critic):
            for weight, average in zip(live.parameters(), slow.parameters(), strict=True):
                average.data.lerp_(weight.data, self.options.tau)
        return {"critic_loss": q_loss.item(), "actor_loss": mu_loss.item()}
