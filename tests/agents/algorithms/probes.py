"""The check's maze, a corridor for worked values, and ways to set and watch a network."""

from functools import partial

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import VectorEnv

from alight.agents.catalogue import find
from alight.agents.check.tasks import Factory
from alight.agents.rl.protocol import Context
from alight.agents.rl.rollouts import Counters, Transitions

STATES = range(6)
SEEN = np.eye(len(STATES), dtype=np.float32)
SPACES = {"switches": spaces.MultiBinary(1), "choice": spaces.Discrete(2), "throttles": spaces.Box(2, 6, (1,))}


def maze(actions):
    return Factory("maze", actions)


def corridor(actions, **options):
    return partial(Corridor, actions, **options)


class Corridor(VectorEnv):
    """Every flight goes through the first states in order, whatever it does."""

    def __init__(self, actions, drones, rewards=(1, 0, 2), timeout=False):
        self.num_envs, self.single_action_space = drones, SPACES[actions]
        self.rewards, self.timeout = rewards, timeout

    def reset(self, *, seed=None, options=None):
        self.at = 0
        return SEEN[[0] * self.num_envs], {}

    def step(self, actions):
        every, reward, reached = np.ones(self.num_envs, int), self.rewards[self.at], self.at + 1
        self.at = reached % len(self.rewards)
        over = every * self.at == 0
        ends = over & (not self.timeout), over & self.timeout
        return SEEN[every * self.at], every * float(reward), *ends, {"final_obs": SEEN[every * reached]}


@torch.no_grad()
def tabulate(network, *rows, action_slope=0.0):
    """Make a network with one hidden layer give `rows[k]` in state k, plus `action_slope` times any action input."""
    (first, first_bias), (last, _) = network.layers
    for weight in network.parameters():
        weight.zero_()
    first[: len(STATES), -len(STATES) :] = torch.eye(len(STATES))
    last[:, : len(rows)] = torch.tensor(rows).reshape(len(rows), -1).T
    if action_slope:
        first[-1, 0], first_bias[-1], last[0, -1], network.layers[1][1][0] = 1, 1, action_slope, -action_slope


def watch(optimiser):
    """Stop an optimiser from stepping. The list fills with each gradient that it is given, by parameter."""
    seen, sizes = [], [each.numel() for each in optimiser.parameters]

    def note(gradient, scale=1.0):
        pairs = zip(optimiser.parameters, gradient.split(sizes), strict=True)
        seen.append({each: part.view_as(each) for each, part in pairs})

    optimiser.apply = note
    return seen


def by_state(gradient, network):
    """The gradient with respect to the entries of a tabulated network, [states, outputs]."""
    return gradient[network.layers[-1][0]].T[: len(STATES)]


def weights_of(network):
    return torch.cat([each.detach().flatten() for each in network.parameters()])


def flight(states, actions, rewards, terminated=False):
    """The rollout of one drone. `states` has one more entry than the others."""
    seen, ends = torch.from_numpy(SEEN[states])[:, None], torch.zeros(len(rewards), 1, dtype=torch.bool)
    ends[-1] = terminated
    return Transitions(seen[:-1], torch.tensor(actions)[:, None], torch.tensor(rewards)[:, None], seen[1:], ends, ends)


def learn_a_share(settings, batch, ranks):
    """One rank's part in an update of a new PPO learner. Returns the actor's weights."""
    context = Context(maze("switches"), settings, 0, counters=Counters(len(batch[0])))
    learner = find("ppo").build(context, agree=ranks.mean)
    learner.learn(*(each.chunk(ranks.size)[ranks.rank] for each in batch))
    return weights_of(learner.actor)
