"""Training aids, as wrappers round the batched environment. They load no torch, and serve any learner."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from alight.sim.env import Info, Step
from alight.sim.sensors import mirror_of
from alight.sim.state import Array

SWAPPED_SIDES = np.array([0, 2, 1])
# Row k is what choice k fires: main, left, right.
COMBINATIONS = ((np.arange(8)[:, None] >> np.arange(3)) & 1).astype(np.float32)
Env = VectorEnv[Any, Any, Any]


class Practice(VectorWrapper[Any, Any, Any]):
    """Spends flights where they teach most.

    A failed start is flown again with the chance `retry`. A share `close` of the flights start close to the pad,
    where landing is first found and where most crashes are.
    """

    def __init__(self, env: Env, retry: float = 0.0, close: float = 0.0) -> None:
        super().__init__(env)
        world: Any = env.unwrapped
        world.again = lambda failed: failed & (world.np_random.random(len(failed)) < retry)
        world.close_starts = close


class Mirror(VectorWrapper[Any, Any, Any]):
    """Shows a drone the world flipped whenever the pad is to its left, and swaps its side thrusters to match."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        fields = getattr(env.unwrapped, "fields")  # noqa: B009
        partner, sign = mirror_of(fields)
        self._flip = np.zeros((len(fields), len(fields)), np.float32)
        self._flip[partner, np.arange(len(fields))] = sign
        self._pad_dx = fields.index("pad_dx")

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        observations, self._flipped = self._show(observations)
        return observations, info

    def step(self, actions: Array) -> Step:
        actions = np.where(self._flipped, actions.take(SWAPPED_SIDES, axis=1), actions)
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        observations, self._flipped = self._show(observations)
        final, over = observations.copy(), info["_final_obs"].nonzero()[0]
        final[over] = self._show(info["final_obs"][over])[0]
        return observations, rewards, terminated, truncated, {**info, "final_obs": final}

    def _show(self, observations: Array) -> tuple[Array, Array]:
        flipped = observations[:, self._pad_dx, None] < 0
        return np.where(flipped, observations @ self._flip, observations), flipped


class Combinations(VectorWrapper[Any, Any, Any]):
    """Offers the three switches as one choice among their eight combinations."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.single_action_space = spaces.Discrete(len(COMBINATIONS))
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def step(self, actions: Array) -> Step:
        return self.env.step(COMBINATIONS[actions])
