"""What a run practises: its levels and their shares of the drones, joined into one environment with the aids."""

from dataclasses import dataclass, field

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from alight.agents.algorithms.settings import Settings
from alight.agents.catalogue import Actions
from alight.agents.runs.wrappers import Combinations, Env, Mirror, Practice
from alight.sim.env import AlightVectorEnv, Info, Step
from alight.sim.level_format import Level
from alight.sim.rewards import Reward
from alight.sim.state import Array
from alight.sim.variety import random_level

DRONES_PER_WORLD = 64
FRAMES_PER_WORLD = 900


@dataclass
class Curriculum:
    """A run may change `shares`, `variety` and `reward` as it goes. They take effect as worlds are replaced."""

    levels: list[Level]
    fields: tuple[str, ...]
    reward: Reward
    settings: Settings
    actions: Actions
    shares: list[float] = field(default_factory=list)  # one for each level; equal if empty
    variety: float = 0.0  # the share of worlds that get a random level
    changes: bool = False  # whether even a single level's worlds are to be replaced

    def make_env(self, drones: int) -> Env:
        joined = len(self.levels) > 1 or self.changes
        env: Env = Joined(self, drones) if joined else self.world(self.levels[0], drones)
        env = Mirror(env) if self.settings.mirror else env
        return Combinations(env) if self.actions == "choice" else env

    def world(self, level: Level, drones: int) -> Env:
        options = {"fields": self.fields, "frames_per_decision": self.settings.frames_per_decision}
        env = AlightVectorEnv(drones, level, continuous=self.actions == "throttles", reward=self.reward, **options)
        return Practice(env, self.settings.retry, self.settings.close)


class Joined(VectorEnv[Array, Array, Array]):
    """Several worlds as one environment. They take turns to be replaced, by the level that is most owed a turn."""

    def __init__(self, curriculum: Curriculum, drones: int) -> None:
        self.curriculum, self.fields, self.num_envs = curriculum, curriculum.fields, drones
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        worlds = min(drones, max(min(4, 2 * len(curriculum.levels) - 1), drones // DRONES_PER_WORLD))
        self._parts = [slice(at * drones // worlds, (at + 1) * drones // worlds) for at in range(worlds)]
        self._turn = max(1, FRAMES_PER_WORLD // curriculum.settings.frames_per_decision // worlds)
        sample = curriculum.world(curriculum.levels[0], 1)
        self.single_observation_space, self.single_action_space = (
            sample.single_observation_space,
            sample.single_action_space,
        )
        self.observation_space = batch_space(self.single_observation_space, drones)
        self.action_space = batch_space(self.single_action_space, drones)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._steps, self._owed = 0, self.np_random.random(len(self.curriculum.levels) + 1) * 1e-3
        worlds, observations = zip(*map(self._new_world, self._parts), strict=True)
        self._worlds = list(worlds)
        return np.concatenate(observations), {}

    def step(self, actions: Array) -> Step:
        *columns, infos = zip(
            *(w.step(actions[part]) for w, part in zip(self._worlds, self._parts, strict=True)), strict=True
        )
        observations, rewards, terminated, truncated = map(np.concatenate, columns)
        info = {key: np.concatenate([each[key] for each in infos]) for key in infos[0]}
        self._steps += 1
        if self._steps % self._turn == 0:
            at = self._steps // self._turn % len(self._worlds)
            part = self._parts[at]
            self._worlds[at], observations[part] = self._new_world(part)
            # The flights that are cut off count as timeouts, so the learner bootstraps from where they were.
            truncated[part], info["_final_obs"][part] = ~terminated[part], True
        return observations, rewards, terminated, truncated, info

    def _new_world(self, part: slice) -> tuple[Env, Array]:
        curriculum = self.curriculum
        shares = np.array(curriculum.shares or [1.0] * len(curriculum.levels))
        self._owed += [*(shares / shares.sum() * (1 - curriculum.variety)), curriculum.variety]
        chosen = int(self._owed.argmax())
        self._owed[chosen] -= 1
        level = curriculum.levels[chosen] if chosen < len(shares) else random_level(self.np_random)
        world = curriculum.world(level, part.stop - part.start)
        return world, world.reset(seed=int(self.np_random.integers(2**62)))[0]
