"""Training aids, as wrappers round the batched environment, and as a reward. They serve any learner."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from alight.sim.mirror import Mirror, pivot_for
from alight.sim.rewards import Reward
from alight.sim.state import Array, State
from alight.sim.task import COMBINATIONS, Info, Step, fired_by

Env = VectorEnv[Any, Any, Any]
REWIND_FRAMES = 64
CAUTION = {"scraping": -0.125, "rushing": -0.15, "speeding": -0.15, "crash": -5}


def cautious(reward: Reward, caution: float = 1.0) -> dict[str, float]:
    """With charges for what leads up to a crash, since crashes alone are too rare to teach a margin of safety."""
    return {**reward, **{term: reward.get(term, 0) + caution * weight for term, weight in CAUTION.items()}}


class Practice(VectorWrapper[Any, Any, Any]):
    """Spends flights where they teach most.

    A failed start is flown again with the chance `retry`. A share `close` of the flights start close to the pad,
    where landing is first found and where most crashes are, or along the route. On a mission, a flight that is
    flown again starts a second or two before it failed.
    """

    def __init__(self, env: Env, retry: float = 0.9, close: float = 0.5) -> None:
        super().__init__(env)
        self._retry = retry
        batch: Any = env.unwrapped
        batch.again, batch.close_starts, self._batch = self._again, close, batch
        self._marked, self._frames = State.zeros(self.num_envs), 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        first = self.env.reset(seed=seed, options=options)
        self._marked, self._frames = self._batch.begun.copy(), 0
        return first

    def step(self, actions: Array) -> Step:
        step, task = self.env.step(actions), self._batch.task
        if task.level.is_mission:
            ended = step[2] | step[3]
            self._marked.table[:, ended] = task.world.state.table[:, ended]
            self._frames += task.frames
            if self._frames >= REWIND_FRAMES:
                self._batch.begun, self._marked, self._frames = self._marked, task.world.state.copy(), 0
        return step

    def _again(self, failed: Array) -> Array:
        return failed & (self.unwrapped.np_random.random(len(failed)) < self._retry)


class Mirrored(VectorWrapper[Any, Any, Any]):
    """Shows a drone the world flipped whenever its way leads left, and swaps its side thrusters to match."""

    def __init__(self, env: Env, pivot: str | None = None) -> None:
        super().__init__(env)
        world: Any = env.unwrapped
        self.mirror = Mirror(world.fields, pivot or pivot_for(world.fields))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        observations, self._flipped = self.mirror.show(observations)
        return observations, info

    def step(self, actions: Array) -> Step:
        observations, rewards, terminated, truncated, info = self.env.step(self.mirror.swap(actions, self._flipped))
        observations, self._flipped = self.mirror.show(observations)
        if "final_obs" in info:
            final, over = observations.copy(), info["_final_obs"].nonzero()[0]
            final[over] = self.mirror.show(info["final_obs"][over])[0]
            info = {**info, "final_obs": final}
        return observations, rewards, terminated, truncated, info


class Combinations(VectorWrapper[Any, Any, Any]):
    """Offers the three switches as one choice among their eight combinations."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.single_action_space = spaces.Discrete(len(COMBINATIONS))
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def step(self, actions: Array) -> Step:
        return self.env.step(fired_by(np.asarray(actions), self.num_envs))
