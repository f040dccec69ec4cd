"""What a run practises: its levels and their shares of the drones, joined into one environment with the aids."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from alight.agents.aids import Aids
from alight.agents.catalogue import Actions
from alight.agents.runs.hosts import Beside, Host, InProcess
from alight.agents.runs.worlds import Recipe, Worlds, joined
from alight.models.endless import CAVES, AnyLevel, Endless
from alight.sim import schema
from alight.sim.aids import Combinations, Env, Mirrored
from alight.sim.level import ENDLESS, level_from
from alight.sim.level_format import Level
from alight.sim.rewards import Reward
from alight.sim.state import Array
from alight.sim.task import Info, Step

# A step of a world costs as much as about 150 of its drones do, and making one as much as 30 steps.
DRONES_PER_WORLD = 256
# Among many levels a world is soon replaced, so that each level's turn comes round before the pilot has drifted.
FRAMES_PER_WORLD, FRAMES_AMONG_MANY, MANY_LEVELS = 480, 288, 5


@dataclass
class Curriculum:
    """A run may change `shares`, `variety` and `reward` as it goes. They take effect as worlds are replaced."""

    levels: list[AnyLevel]
    fields: tuple[str, ...]
    reward: Reward
    aids: Aids
    actions: Actions
    pivot: str | None = None  # the field to mirror on
    shares: list[float] = field(default_factory=list)  # one for each level; equal if empty
    variety: float = 0.0  # the share of worlds that get a random level
    changes: bool = False  # whether even a single level's worlds are to be replaced
    helper: Beside | None = None  # flies half of the worlds of its one environment

    def __call__(self, drones: int) -> Env:
        first = self.levels[0]
        alone = isinstance(first, Level) and len(self.levels) == 1 and not self.changes
        env: Env = self.recipe(first, drones).world() if alone else Joined(self, drones)
        env = Mirrored(env, self.pivot) if self.pivot else env
        return Combinations(env) if self.actions == "choice" else env

    def recipe(self, level: AnyLevel | None, drones: int) -> Recipe:
        """For a world of this level. None is for a random one."""
        source = level if isinstance(level, Level) else ENDLESS[level.name if level else "variety"]
        return Recipe(source, drones, self.fields, self.reward, self.aids, self.actions == "throttles")

    def level_shares(self) -> Array:
        """The share of all practice that each level gets. Random levels get the rest."""
        shares = np.array(self.shares or [1.0] * len(self.levels))
        return np.asarray(shares / shares.sum() * (1 - self.variety))

    def table(self) -> dict[str, Any]:
        levels = [[level.name, None if isinstance(level, Endless) else level.table()] for level in self.levels]
        return {**vars(self), "levels": levels, "aids": asdict(self.aids), "helper": None}

    @classmethod
    def from_table(cls, table: Any) -> Self:
        levels = [CAVES if whole is None else level_from(whole, name) for name, whole in table["levels"]]
        read = {"levels": levels, "fields": tuple(table["fields"]), "aids": schema.read(Aids, table["aids"])}
        return cls(**table | read)


class Joined(VectorEnv[Array, Array, Array]):
    """Several worlds as one environment. They take turns to be replaced, by the level that is most owed a turn."""

    def __init__(self, curriculum: Curriculum, drones: int) -> None:
        self.curriculum, self.fields, self.num_envs = curriculum, curriculum.fields, drones
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        is_endless = any(isinstance(level, Endless) for level in curriculum.levels)
        fewest = 4 if is_endless else min(4, 2 * len(curriculum.levels) - 1)
        worlds = min(drones, max(fewest, drones // DRONES_PER_WORLD))
        self._parts = [slice(at * drones // worlds, (at + 1) * drones // worlds) for at in range(worlds)]
        frames = FRAMES_PER_WORLD if len(curriculum.levels) < MANY_LEVELS else FRAMES_AMONG_MANY
        self._turn = max(1, frames // curriculum.aids.frames_per_decision // worlds)
        half = worlds // 2 if curriculum.helper else 0
        self._hosts: list[tuple[Host, range]] = [(InProcess(), range(worlds - half))]
        if curriculum.helper and half:
            self._hosts.append((curriculum.helper, range(worlds - half, worlds)))
        for host, _ in self._hosts:
            host.open(Worlds)
        sample = curriculum.recipe(Level(), 1).world()
        self.single_observation_space, self.single_action_space = (
            sample.single_observation_space,
            sample.single_action_space,
        )
        self.observation_space = batch_space(self.single_observation_space, drones)
        self.action_space = batch_space(self.single_action_space, drones)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._steps, self._owed = 0, self.np_random.random(len(self.curriculum.levels) + 1) * 1e-3
        for host, numbers in self._hosts:
            host.ask("replace", {at: self._choose(at) for at in numbers})
        return np.concatenate([first for host, _ in self._hosts for first in host.answer()]), {}

    def step(self, actions: Array) -> Step:
        for host, numbers in self._hosts:
            host.ask("step", [actions[self._parts[at]] for at in numbers])
        observations, rewards, terminated, truncated, info = joined([host.answer() for host, _ in self._hosts])
        self._steps += 1
        if self._steps % self._turn == 0:
            at = self._steps // self._turn % len(self._parts)
            part, host = self._parts[at], next(host for host, numbers in self._hosts if at in numbers)
            host.ask("replace", {at: self._choose(at)})
            (observations[part],) = host.answer()
            # The flights that are cut off count as timeouts, so the learner bootstraps from where they were.
            truncated[part], info["_final_obs"][part] = ~terminated[part], True
        return observations, rewards, terminated, truncated, info

    def _choose(self, at: int) -> tuple[Recipe, int]:
        """The next world in this place, and its seed."""
        curriculum, part = self.curriculum, self._parts[at]
        shares = np.array([*curriculum.level_shares(), curriculum.variety])
        chosen = int(np.where(shares > 0, self._owed + shares, -np.inf).argmax())
        level = [*curriculum.levels, None][chosen]
        self._owed += shares
        self._owed[chosen] -= 1
        return curriculum.recipe(level, part.stop - part.start), int(self.np_random.integers(2**62))
