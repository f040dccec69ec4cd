"""The Gymnasium environments. Importing this module registers `Alight-v0`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import load_env_creator
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from alight.sim import schema
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.level_format import Level
from alight.sim.rewards import Reward, load_reward, payments
from alight.sim.sensors import LIMIT, Observer, fields_for
from alight.sim.starts import Starts
from alight.sim.state import LANDED, TIMED_OUT, Array, Outcome, State
from alight.sim.world import World

MOST_DRONES = 65_536
RENDERER = "alight.app.drawing.render:Renderer"
Info = dict[str, Any]
Step = tuple[Array, Array, Array, Array, Info]


class Task:
    """What the two environments share: the options, the spaces, and one decision in the world."""

    world: World

    def __init__(
        self,
        level: str | Path | Level = "classic",
        *,
        continuous: bool = False,
        fields: Sequence[str] | None = None,
        frames_per_decision: int = 4,
        reward: str | Path | Reward | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.level = load_level(level)
        self.observe = Observer(fields_for([self.level]) if fields is None else fields)
        self.frames = schema.convert(frames_per_decision, int, schema.Rule(low=1, high=60), "frames_per_decision")
        self.reward = load_reward(reward)
        self.continuous = continuous
        self.observation_space = spaces.Box(-LIMIT, LIMIT, (len(self.observe.fields),), np.float32)
        self.action_space: spaces.Space[Any] = (
            spaces.Box(0, 1, (3,), np.float32) if continuous else spaces.MultiBinary(3)
        )
        if render_mode not in (None, "human", "rgb_array"):
            raise AlightError("render_mode must be None, 'human' or 'rgb_array'.")
        self.render_mode = render_mode
        self._renderer: Any = None

    def decide(self, actions: Any, drones: int) -> Array:
        """Fly one decision and return its rewards."""
        throttles = np.asarray(actions)
        if throttles.size != 3 * drones or throttles.shape[-1] != 3 or np.isnan(throttles.sum()):
            raise AlightError("an action must be three numbers for each drone: main, left and right.")
        throttles = throttles.reshape(drones, 3)
        before = self.world.state
        self.world.advance(throttles.clip(0, 1) if self.continuous else throttles > 0.5, self.frames)
        return sum(payments(self.reward, self.level, before, self.world.state).values(), np.zeros(drones))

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


class AlightEnv(gymnasium.Env[Array, Array], EzPickle):
    """One drone. `reset(seed=s, options={"flight": k})` starts as drone k of the batched environment does."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["human", "rgb_array"], "render_fps": 15}  # type: ignore[misc]

    def __init__(self, level: str | Path | Level = "classic", render_mode: str | None = None, **options: Any) -> None:
        EzPickle.__init__(self, level, render_mode, **options)
        self.task = task = Task(level, render_mode=render_mode, **options)
        self.fields, self.render_mode = task.observe.fields, render_mode
        self.observation_space, self.action_space = task.observation_space, task.action_space
        self.metadata = {**self.metadata, "render_fps": FRAMES_PER_SECOND / task.frames}  # type: ignore[misc]
        self._starts: Starts | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        task = self.task
        if seed is not None or self._starts is None:
            self._starts = Starts(task.level, self.np_random_seed if seed is None else seed)
        flight = schema.convert((options or {}).get("flight", 0), int, schema.Rule(low=0, high=MOST_DRONES), "flight")
        task.world = World(task.level, self._starts.take(flight + 1)[-1])
        task.show()
        return task.observe(task.level, task.world.state)[0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        task = self.task
        if self._starts is None or task.world.state.outcome[0]:
            raise gymnasium.error.ResetNeeded("Call reset before the first step, and after a flight has ended.")
        reward = float(task.decide(action, 1)[0])
        outcome = Outcome(int(task.world.state.outcome[0]))
        task.show()
        info = {"landed": outcome == LANDED, "outcome": outcome.value}
        return task.observe(task.level, task.world.state)[0], reward, outcome >= LANDED, outcome == TIMED_OUT, info

    def render(self) -> Any:
        return self.task.render()

    def close(self) -> None:
        self.task.close()


class AlightVectorEnv(VectorEnv[Array, Array, Array], EzPickle):
    """Many drones in one world. A flight that ends is replaced in the same step.

    `again`, if set, is asked which of the flights that have just ended should fly their start again. It is given
    which of them failed. `close_starts` is the share of flights that start close to the pad. Training aids set both.
    """

    metadata: ClassVar[dict[str, Any]] = {**AlightEnv.metadata, "autoreset_mode": AutoresetMode.SAME_STEP}  # type: ignore[misc]

    def __init__(self, num_envs: int = 1, level: str | Path | Level = "classic", **options: Any) -> None:
        EzPickle.__init__(self, num_envs, level, **options)
        self.num_envs = schema.convert(num_envs, int, schema.Rule(low=1, high=MOST_DRONES), "num_envs")
        self.task = task = Task(level, **options)
        self.fields, self.render_mode = task.observe.fields, task.render_mode
        self.single_observation_space, self.single_action_space = task.observation_space, task.action_space
        self.observation_space = batch_space(task.observation_space, self.num_envs)
        self.action_space = batch_space(task.action_space, self.num_envs)
        self.close_starts = 0.0
        self.again: Callable[[Array], Array] | None = None
        self._starts: Starts | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        task = self.task
        if seed is not None or self._starts is None:
            self._starts = Starts(
                task.level, int(self.np_random.integers(2**63)) if seed is None else seed, self.close_starts
            )
        self._begun = self._starts.take(self.num_envs)
        task.world = World(task.level, self._begun)
        task.show()
        return task.observe(task.level, self._begun), {}

    def step(self, actions: Array) -> Step:
        task, drones = self.task, self.num_envs
        if self._starts is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        rewards = task.decide(actions, drones)
        state = task.world.state
        outcome = state.outcome.astype(np.int8)
        landed, over = outcome == LANDED, outcome > 0
        ended = over.nonzero()[0]
        observations = final = task.observe(task.level, state)
        if len(ended):
            fresh = ended[~self.again(~landed[ended])] if self.again else ended
            self._begun.table[:, fresh] = self._starts.take_table(len(fresh))
            starts = State(self._begun.table[:, ended])
            observations = final.copy()
            observations[ended] = task.observe(task.level, starts)
            task.world.place(ended, starts)
        task.show()
        info = {"landed": landed, "outcome": outcome, "final_obs": final, "_final_obs": over}
        return observations, rewards, outcome >= LANDED, outcome == TIMED_OUT, info

    def render(self) -> Any:
        picture = self.task.render()
        return None if picture is None else (picture,)

    def close_extras(self, **kwargs: Any) -> None:
        self.task.close()


gymnasium.register("Alight-v0", entry_point=f"{__name__}:AlightEnv", vector_entry_point=f"{__name__}:AlightVectorEnv")
