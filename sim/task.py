"""What the single and the batched environment share: the options, the spaces, and one decision in the world."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import load_env_creator

from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.level_format import Level
from alight.sim.mirror import Mirror
from alight.sim.rewards import Reward, load_reward, payments
from alight.sim.route import time_limit_frames
from alight.sim.sensors import LIMIT, Observer, fields_for
from alight.sim.starts import Starts
from alight.sim.state import TIMED_OUT, Array, State
from alight.sim.world import World

RENDERER = "alight.app.film.render:Renderer"
# Row k is what choice k fires: main, left, right.
COMBINATIONS = ((np.arange(8)[:, None] >> np.arange(3)) & 1).astype(np.float32)
# Gymnasium's `max_episode_steps` for flights that never time out.
NO_LIMIT = -1
Info = dict[str, Any]
Step = tuple[Array, Array, Array, Array, Info]


class Task:
    world: World

    def __init__(
        self,
        level: str | Path | Level = "classic",
        *,
        continuous: bool = False,
        discrete: bool = False,
        fields: Sequence[str] | None = None,
        frames_per_decision: int = 4,
        reward: str | Path | Reward | None = None,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if continuous and discrete:
            raise AlightError("actions can be continuous or discrete, but not both.")
        if render_mode not in (None, "human", "rgb_array"):
            raise AlightError("render_mode must be None, 'human' or 'rgb_array'.")
        self.level = load_level(level)
        self.observe = Observer(fields_for([self.level]) if fields is None else fields)
        self.frames: int = schema.convert(frames_per_decision, int, schema.Rule(low=1, high=60), "frames_per_decision")
        self.reward = load_reward(reward)
        self.continuous, self.discrete, self.render_mode = continuous, discrete, render_mode
        self.mirror: Mirror | None = None
        self.limit_steps(max_episode_steps)
        self.starts: Starts | None = None
        self._renderer: Any = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy opens a picture of its own."""
        return vars(self) | {"_renderer": None}

    def spaces(self) -> tuple[spaces.Box, spaces.Space[Any]]:
        """One drone's observations and actions."""
        observations = spaces.Box(-LIMIT, LIMIT, (len(self.observe.fields),), np.float32)
        if self.discrete:
            return observations, spaces.Discrete(len(COMBINATIONS))
        return observations, spaces.Box(0, 1, (3,), np.float32) if self.continuous else spaces.MultiBinary(3)

    def limit_steps(self, steps: int | None) -> None:
        """Time flights out after so many decisions. With None, the level's own limit holds."""
        if steps not in (None, NO_LIMIT):
            steps = schema.convert(steps, int, schema.Rule(low=1), "max_episode_steps")
        self._steps = steps

    @property
    def most_steps(self) -> int | None:
        if self._steps is None:
            return math.ceil(time_limit_frames(self.level) / self.frames)
        return None if self._steps == NO_LIMIT else self._steps

    def begin(self, starts: State) -> None:
        self.world = World(self.level, starts, time_limit=self._steps is None)

    def observations(self) -> Array:
        return self.observe(self.level, self.world.sensed)

    def decide(self, actions: Any, drones: int) -> Array:
        """Fly one decision and return its rewards."""
        before = self.world.state
        self.world.advance(self._throttles(np.asarray(actions), drones), self.frames)
        after = self.world.state
        if self._steps not in (None, NO_LIMIT):
            after.outcome[(after.outcome == 0) & (after.frame / self.frames >= self._steps)] = TIMED_OUT
        return sum(payments(self.reward, self.level, before, after).values(), np.zeros(drones))

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        self._renderer = self._renderer or load_env_creator(RENDERER)(level=self.level, mode=self.render_mode)
        return self._renderer.render(self.world.state)

    def show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
            self._renderer = None

    def _throttles(self, actions: Array, drones: int) -> Array:
        # Behind a mirror, choices have already been turned into switches.
        if self.discrete and not self.mirror:
            return fired_by(actions, drones)
        if actions.size != 3 * drones or actions.shape[-1] != 3 or np.isnan(actions.sum()):
            raise AlightError("an action must be three numbers for each drone: main, left and right.")
        throttles = actions.reshape(drones, 3)
        return throttles.clip(0, 1) if self.continuous else throttles > 0.5


def fired_by(choices: Array, drones: int) -> Array:
    """[drones, 3]: the thrusters that discrete actions fire."""
    if choices.size != drones or choices.dtype.kind not in "iu" or choices.min() < 0 or choices.max() > 7:
        raise AlightError("a discrete action must be one whole number from 0 to 7 for each drone.")
    return np.asarray(COMBINATIONS[choices.reshape(drones)])


def task_of(env: Any) -> Task:
    """The task of an Alight environment, through any wrappers and vectors of Gymnasium or Stable-Baselines3."""
    inner = getattr(env, "unwrapped", env)
    try:
        task = inner.get_attr("task")[0] if hasattr(inner, "get_attr") else inner.task
    except AttributeError:
        task = None
    if not isinstance(task, Task):
        raise AlightError(f"env must be an Alight environment, not {type(inner).__name__}.")
    return task
