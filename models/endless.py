"""An endless supply of generated levels, which a run treats as one level."""

from dataclasses import dataclass

import numpy as np

from alight.sim.level import ENDLESS
from alight.sim.level_format import Level

# Training draws from other streams, so it never meets these levels.
SAMPLE_STREAM = 7919


@dataclass(frozen=True)
class Endless:
    name: str
    title: str
    is_mission: bool
    path: None = None

    @property
    def identity(self) -> str:
        return self.name

    def draw(self, random: np.random.Generator) -> Level:
        return ENDLESS[self.name](random)

    def sample(self, count: int, seed: int = 0) -> list[Level]:
        """Levels to judge or to show a pilot on. The first are the same whatever the count."""
        random = np.random.default_rng([seed, SAMPLE_STREAM])
        return [self.draw(random) for _ in range(count)]


CAVES = Endless("caves", "Caves", is_mission=True)
AnyLevel = Level | Endless
