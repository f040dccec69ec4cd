"""A level that a pilot has learned, as its record and its card keep it."""

from dataclasses import MISSING, dataclass, replace
from typing import Any

from alight.models.endless import CAVES, AnyLevel, Endless
from alight.sim.level import level_from, load_level, shipped_names
from alight.sim.schema import option

LEARNED_RATE = 0.8


@dataclass(frozen=True)
class Learned:
    name: str = option(MISSING, "The level's name when it was learned.", high=80)
    table: Any = None  # the whole level, unless it comes with the game
    generation: int = option(0, "The first generation that was seen to land there.", 0, 1e9)

    @classmethod
    def of(cls, level: AnyLevel, generation: int) -> Learned:
        if isinstance(level, Endless):
            return cls(level.name, None, generation)
        shipped = level.name in shipped_names() and load_level(level.name).identity == level.identity
        return cls(level.name, None if shipped else level.table(), generation)

    @property
    def is_endless(self) -> bool:
        return self.table is None and self.name == CAVES.name

    def level(self) -> AnyLevel | None:
        """None for a shipped level that this release does not have."""
        if self.table is not None:
            return level_from(self.table, self.name)
        if self.is_endless:
            return CAVES
        return load_level(self.name) if self.name in shipped_names() else None


def by_identity(learned: list[Learned]) -> dict[str, Learned]:
    levels = [(each, each.level()) for each in learned]
    return {level.identity if level else each.name: each for each, level in levels}


def named_apart(levels: list[AnyLevel]) -> list[AnyLevel]:
    """Each level once. One that shares its name with an earlier, different level is told apart by its identity."""
    found: dict[str, AnyLevel] = {}
    for level in levels:
        clashes = level.name in found and found[level.name].identity != level.identity
        name = tagged(level.name, level.identity) if clashes else level.name
        found.setdefault(name, replace(level, name=name) if clashes else level)
    return list(found.values())


def tagged(name: str, identity: str) -> str:
    return f"{name}#{identity[:4]}"
