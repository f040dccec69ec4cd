"""The worlds of a curriculum that one process flies."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from alight.agents.aids import Aids
from alight.sim.aids import Env, Practice
from alight.sim.env import AlightVectorEnv
from alight.sim.level_format import Level
from alight.sim.rewards import Reward
from alight.sim.state import Array
from alight.sim.task import Step

JOINED_INFO = ("landed", "outcome", "final_obs", "_final_obs")
Supply = Callable[[np.random.Generator], Level]


@dataclass(frozen=True)
class Recipe:
    """All that a world is made from. A level from a supply is drawn where the world is to fly."""

    level: Level | Supply
    drones: int
    fields: tuple[str, ...]
    reward: Reward
    aids: Aids
    continuous: bool

    def world(self, seed: int = 0) -> Env:
        env = AlightVectorEnv(
            self.drones,
            self.level if isinstance(self.level, Level) else self.level(np.random.default_rng(seed)),
            continuous=self.continuous,
            reward=self.reward,
            fields=self.fields,
            frames_per_decision=self.aids.frames_per_decision,
        )
        return Practice(env, self.aids.retry, self.aids.close)


class Worlds:
    def __init__(self) -> None:
        self._worlds: dict[int, Env] = {}

    def replace(self, recipes: dict[int, tuple[Recipe, int]]) -> list[Array]:
        """Make the worlds with these numbers anew, each from its seed. Returns their first observations."""
        self._worlds |= {at: recipe.world(seed) for at, (recipe, seed) in recipes.items()}
        return [self._worlds[at].reset(seed=seed)[0] for at, (_, seed) in recipes.items()]

    def step(self, actions: list[Array]) -> Step:
        return joined([world.step(each) for world, each in zip(self._worlds.values(), actions, strict=True)])


def joined(steps: list[Step]) -> Step:
    *columns, infos = zip(*steps, strict=True)
    observations, rewards, terminated, truncated = map(np.concatenate, columns)
    info = {key: np.concatenate([each[key] for each in infos]) for key in JOINED_INFO}
    return observations, rewards, terminated, truncated, info
