"""Gathering experience from a Gymnasium vector environment with same-step autoreset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import VectorEnv
from torch import Tensor

from alight.agents.rl.heads import middle_and_reach

Env = VectorEnv[Any, Any, Any]


@dataclass
class Counters:
    """Experience gathered so far."""

    decisions: int = 0
    flights: int = 0
    reward: float = 0.0  # the sum over the flights that have ended
    forgiven: int = 0  # decisions that do not count towards `age`

    @property
    def age(self) -> int:
        """The decisions by which steps shrink."""
        return self.decisions - self.forgiven

    def since(self, before: Counters) -> list[float]:
        return [self.decisions - before.decisions, self.flights - before.flights, self.reward - before.reward]

    def add(self, decisions: float, flights: float, reward: float) -> None:
        self.decisions += round(decisions)
        self.flights += round(flights)
        self.reward += reward


class Transitions(NamedTuple):
    """One step, [drones, ...], or a rollout, [steps, drones, ...]."""

    observation: Tensor
    action: Tensor
    reward: Tensor
    next_observation: Tensor  # where the step led, even if a new flight has since begun
    terminated: Tensor  # a real end
    ended: Tensor  # a real end or a timeout

    @staticmethod
    def stack(steps: Sequence[Transitions]) -> Transitions:
        return Transitions(*map(torch.stack, zip(*steps, strict=True)))


class Collector:
    """Steps an environment in tensors. `observation` is what the next action must answer.

    Continuous actions run from -1 to 1 here, whatever their range in the environment.
    """

    def __init__(self, env: Env, seed: int, counters: Counters) -> None:
        self.env, self._counters = env, counters
        self.observation = torch.as_tensor(env.reset(seed=seed)[0], dtype=torch.float32)
        self._returns = np.zeros(env.num_envs)
        space = env.single_action_space
        self._range = middle_and_reach(space) if isinstance(space, spaces.Box) else None

    def step(self, action: Tensor) -> Transitions:
        action = action.detach()
        sent = self._range[0] + self._range[1] * action.numpy() if self._range else action.numpy()
        following, reward, terminated, truncated, info = self.env.step(sent)
        reached = following = np.asarray(following, np.float32)
        ended = terminated | truncated
        over = ended.nonzero()[0]
        self._returns += reward
        self._counters.decisions += len(ended)
        if len(over):
            reached = following.copy()
            final = info["final_obs"][over]
            reached[over] = np.stack(final) if final.dtype == object else final
            self._counters.flights += len(over)
            self._counters.reward += float(self._returns[over].sum())
            self._returns[over] = 0
        results = map(torch.from_numpy, (reward.astype(np.float32), reached, terminated, ended))
        step = Transitions(self.observation, action, *results)
        self.observation = torch.from_numpy(following)
        return step

    @torch.no_grad()
    def rollout(self, act: Callable[[Tensor], Tensor], steps: int) -> Transitions:
        return Transitions.stack([self.step(act(self.observation)) for _ in range(steps)])
