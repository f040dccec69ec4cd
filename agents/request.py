"""What a run is asked to do. A request pickles, and is all that a job needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from alight.models.endless import CAVES, AnyLevel
from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.level import levels_named
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.rewards import Reward

LIMITS = {
    "seed": (int, 0, 2**63 - 1),
    "target": (float, 0, 1),
    "seconds": (float, 0.001, 1e7),
    "decisions": (int, 1, 1e15),
    "threads": (int, 1, 64),
}


@dataclass(frozen=True)
class Request:
    """The options of `alight train`. What is left out comes from the pilot, or else from the defaults."""

    pilot: str | None = None
    algorithm: str | None = None
    level: str | Path | Level | Sequence[str | Path | Level] = "classic"
    seed: int | None = None
    target: float | None = None
    seconds: float | None = None
    decisions: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    reward: str | Reward | None = None
    origin: str | None = None  # a pilot that a new one starts as a copy of
    imitate: tuple[Replay, ...] = ()
    background: bool = False
    threads: int = 1  # the cores that it may use
    textbook: bool = False
    tensorboard: str | Path | None = None  # a folder for event files
    forget: Sequence[str] = ()  # learned levels to stop rehearsing

    def __post_init__(self) -> None:
        for key, (kind, low, high) in LIMITS.items():
            if (value := getattr(self, key)) is not None:
                object.__setattr__(self, key, schema.convert(value, kind, schema.Rule(low=low, high=high), key))

    @property
    def wants_variety(self) -> bool:
        return "variety" in map(_word, self._named)

    def levels(self, warn: Callable[[str], object] = lambda problem: None) -> list[AnyLevel]:
        """`warn` hears of each own level that cannot be read."""
        levels: list[AnyLevel] = []
        for each in self._named:
            if isinstance(each, Level):
                levels.append(each)
            else:
                levels += [CAVES] if _word(each) == CAVES.name else levels_named(str(each), warn)
        if not levels:
            raise AlightError("name at least one level to train on.")
        return levels

    @property
    def _named(self) -> Sequence[str | Path | Level]:
        return [self.level] if isinstance(self.level, str | Path | Level) else self.level


def _word(level: str | Path | Level) -> str:
    return level.strip().lower() if isinstance(level, str) else ""
