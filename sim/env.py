"""The Gymnasium environments. Importing this module registers `Alight-v0`."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec, make
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from alight.sim import schema
from alight.sim.aids import Combinations, Env, Mirrored, Practice, cautious
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.errors import AlightError, unknown
from alight.sim.level_format import Level
from alight.sim.starts import Starts
from alight.sim.state import LANDED, TIMED_OUT, Array, Outcome, State
from alight.sim.task import Info, Step, Task

MOST_DRONES = 65_536
AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}


class TimeLimited:
    """Keeps `spec.max_episode_steps` and the task's time limit the same."""

    task: Task
    _spec: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        # The time limit depends on the level and on frames_per_decision, so it cannot be registered. `make` keeps
        # a caller's limit for its wrapper, which can only shorten a flight, and offers no other way to learn of it.
        caller = sys._getframe(1)
        if spec and caller.f_code is make.__code__:
            self.task.limit_steps(caller.f_locals["max_episode_steps"] or caller.f_locals["env_spec"].max_episode_steps)
        self._spec = spec and replace(spec, max_episode_steps=self.task.most_steps)


class AlightEnv(TimeLimited, gymnasium.Env[Array, Array]):
    """One drone. `reset(seed=s, options={"flight": k})` starts as drone k of the batched environment does."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["human", "rgb_array"], "render_fps": 15}  # type: ignore[misc]

    def __init__(self, level: str | Path | Level = "classic", render_mode: str | None = None, **options: Any) -> None:
        self.task = task = Task(level, render_mode=render_mode, **options)
        self.fields, self.render_mode = task.observe.fields, render_mode
        self.observation_space, self.action_space = task.spaces()
        self.metadata = {**self.metadata, "render_fps": FRAMES_PER_SECOND / task.frames}  # type: ignore[misc]

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        flight = schema.convert(_option(options, "flight", 0), int, schema.Rule(low=0, high=MOST_DRONES), "flight")
        super().reset(seed=seed)
        task = self.task
        if seed is not None or task.starts is None:
            task.starts = Starts(task.level, self.np_random_seed if seed is None else seed)
        task.begin(task.starts.take(flight + 1)[-1])
        task.show()
        return task.observations()[0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        task = self.task
        if task.starts is None or task.world.state.outcome[0]:
            raise ResetNeeded("Call reset before the first step, and after a flight has ended.")
        reward = float(task.decide(action, 1)[0])
        outcome = Outcome(int(task.world.state.outcome[0]))
        task.show()
        info = {"landed": outcome == LANDED, "is_success": outcome == LANDED, "outcome": outcome.value}
        return task.observations()[0], reward, outcome >= LANDED, outcome == TIMED_OUT, info

    def render(self) -> Any:
        return self.task.render()

    def close(self) -> None:
        self.task.close()


class AlightVectorEnv(TimeLimited, VectorEnv[Array, Array, Array]):
    """Many drones in one world. By default a flight that ends is replaced in the same step.

    `again`, if set, is asked which of the flights that have just ended should fly their start again, which is
    their column of `begun`. It is given which of them failed.
    `close_starts` is the share of flights that start close to the pad. Training aids set both.
    """

    metadata: ClassVar[dict[str, Any]] = {**AlightEnv.metadata, "autoreset_mode": AutoresetMode.SAME_STEP}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        level: str | Path | Level = "classic",
        *,
        autoreset_mode: str | AutoresetMode = AutoresetMode.SAME_STEP,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            if autoreset_mode not in AUTORESET_MODES:
                raise unknown("autoreset_mode", str(autoreset_mode), AUTORESET_MODES)
            autoreset_mode = AUTORESET_MODES[autoreset_mode]
        self.num_envs = schema.convert(num_envs, int, schema.Rule(low=1, high=MOST_DRONES), "num_envs")
        self.task = task = Task(level, **options)
        self.fields, self.render_mode, self.autoreset_mode = task.observe.fields, task.render_mode, autoreset_mode
        self.single_observation_space, self.single_action_space = task.spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        own = {"render_fps": FRAMES_PER_SECOND / task.frames, "autoreset_mode": autoreset_mode}
        self.metadata = self.metadata | own  # type: ignore[misc]
        self.close_starts = 0.0
        self.again: Callable[[Array], Array] | None = None
        self._everyone = np.broadcast_to(True, self.num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """`options={"reset_mask": mask}` restarts only the drones where the mask is true."""
        task, mask = self.task, _option(options, "reset_mask", None)
        if mask is not None:
            mask = np.asarray(mask)
            if mask.shape != (self.num_envs,) or mask.dtype != bool:
                raise AlightError("reset_mask must hold true or false for each drone.")
            if task.starts is None:
                raise ResetNeeded("The first reset starts every drone, so it takes no reset_mask.")
        super().reset(seed=seed)
        if seed is not None or task.starts is None:
            stream = int(self.np_random.integers(2**63)) if seed is None else seed
            task.starts = Starts(task.level, stream, self.close_starts)
        if mask is None:
            self.begun = task.starts.take(self.num_envs)
            task.begin(self.begun)
        elif mask.any():
            self._restart(task.starts, mask.nonzero()[0], task.world.state.outcome)
        task.show()
        return task.observations(), {}

    def step(self, actions: Array) -> Step:
        task = self.task
        if task.starts is None:
            raise ResetNeeded("Call reset before step.")
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            rewards = task.decide(actions, self.num_envs)
        else:
            rewards = self._decide_after_endings(task.starts, actions)
        outcome = task.world.state.outcome.astype(np.int8)
        landed, everyone = outcome == LANDED, self._everyone
        info = _info(landed, outcome, everyone)
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            over = outcome > 0
            observations, info["final_obs"] = self._observe_and_restart(task.starts, outcome)
            info["final_info"] = _info(landed, outcome, over)
            info["_final_obs"] = info["_final_info"] = over
        else:
            observations = task.observations()
        task.show()
        return observations, rewards, outcome >= LANDED, outcome == TIMED_OUT, info

    def render(self) -> Any:
        """Gymnasium wants a picture for each drone. They share one world, so it is the same for all."""
        picture = self.task.render()
        return None if picture is None else (picture,) * self.num_envs

    def close_extras(self, **kwargs: Any) -> None:
        self.task.close()

    def _decide_after_endings(self, stream: Starts, actions: Array) -> Array:
        """A drone whose flight ended in the last step spends this one on its new start."""
        outcome = self.task.world.state.outcome
        ended = outcome.nonzero()[0]
        if len(ended) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded("A flight has ended. Restart it with reset(options={'reset_mask': ...}).")
        rewards = self.task.decide(actions, self.num_envs)
        if len(ended):
            rewards[ended] = 0
            self._restart(stream, ended, outcome)
        return rewards

    def _observe_and_restart(self, stream: Starts, outcome: Array) -> tuple[Array, Array]:
        """The observations after the flights that have ended are replaced, and before. The sensors run only once."""
        task, ended = self.task, outcome.nonzero()[0]
        if not len(ended):
            return (observations := task.observations()), observations
        final = task.world.sensed.table[:, ended]
        self._restart(stream, ended, outcome)
        both = task.observe(task.level, State(np.concatenate([task.world.sensed.table, final], axis=1)))
        observations, before = both[: self.num_envs], both[: self.num_envs].copy()
        before[ended] = both[self.num_envs :]
        return observations, before

    def _restart(self, stream: Starts, drones: Array, outcome: Array) -> None:
        fresh = drones[~self.again(outcome[drones] != LANDED)] if self.again else drones
        self.begun.table[:, fresh] = stream.take_table(len(fresh))
        self.task.world.place(drones, State(self.begun.table[:, drones]))


def make_batch(num_envs: int = 1, level: str | Path | Level = "classic", *, aids: bool = False, **options: Any) -> Env:
    """What `make_vec` makes. With `aids`, it has the trainer's wrappers, and its caution on missions."""
    env = AlightVectorEnv(num_envs, level, **options)
    if not aids:
        return env
    if options.get("reward") is None and env.task.level.is_mission:
        env.task.reward = cautious(env.task.reward)
    mirrored = Mirrored(Practice(env))
    env.task.mirror = mirrored.mirror
    return Combinations(mirrored) if env.task.discrete else mirrored


def _info(landed: Array, outcome: Array, mask: Array) -> Info:
    return {
        "landed": landed,
        "_landed": mask,
        "is_success": landed,
        "_is_success": mask,
        "outcome": outcome,
        "_outcome": mask,
    }


def _option(options: Info | None, name: str, default: Any) -> Any:
    """The one option that a reset takes."""
    for given in options or ():
        if given != name:
            raise unknown("option of reset", str(given), [name])
    return (options or {}).get(name, default)


gymnasium.register("Alight-v0", entry_point=f"{__name__}:AlightEnv", vector_entry_point=f"{__name__}:make_batch")
