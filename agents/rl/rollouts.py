"""Gathering experience from a Gymnasium vector environment with same-step autoreset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from alight.agents.rl.heads import Head
from alight.agents.runs.wrappers import Env


@dataclass
class Tally:
    """Experience gathered so far."""

    decisions: int = 0
    flights: int = 0
    reward: float = 0.0  # the sum over the flights that have ended


class Transitions(NamedTuple):
    """One step, [drones, ...], or a rollout, [steps, drones, ...]."""

    observation: Tensor
    action: Tensor
    reward: Tensor
    next_observation: Tensor  # where the step led, even if a new flight has since begun
    terminated: Tensor  # a real end
    ended: Tensor  # a real end or a timeout

    @staticmethod
    def stack(steps: Sequence["Transitions"]) -> "Transitions":
        return Transitions(*map(torch.stack, zip(*steps, strict=True)))


class Experience:
    """An environment that speaks tensors. `observation` is what the next action must answer."""

    def __init__(self, env: Env, seed: int, tally: Tally) -> None:
        self.env, self._tally = env, tally
        self.observation = torch.as_tensor(env.reset(seed=seed)[0], dtype=torch.float32)
        self._returns = np.zeros(env.num_envs)

    def step(self, action: Tensor, head: Head) -> Transitions:
        following, reward, terminated, truncated, info = self.env.step(head.to_env(action))
        reached = following = np.asarray(following, np.float32)
        ended = terminated | truncated
        over = ended.nonzero()[0]
        self._returns += reward
        self._tally.decisions += len(ended)
        if len(over):
            reached = following.copy()
            final = info["final_obs"][over]
            reached[over] = np.stack(final) if final.dtype == object else final
            self._tally.flights += len(over)
            self._tally.reward += float(self._returns[over].sum())
            self._returns[over] = 0
        results = map(torch.from_numpy, (reward.astype(np.float32), reached, terminated, ended))
        step = Transitions(self.observation, action, *results)
        self.observation = torch.from_numpy(following)
        return step

    @torch.no_grad()
    def rollout(self, act: Callable[[Tensor], Tensor], head: Head, steps: int) -> Transitions:
        return Transitions.stack([self.step(act(self.observation), head) for _ in range(steps)])
