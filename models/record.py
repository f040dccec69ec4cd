"""What the store knows about a pilot: its generations, its results and how it trains."""

from collections.abc import Collection
from dataclasses import MISSING, dataclass, field, replace
from typing import Any

from alight.sim.errors import AlightError
from alight.sim.schema import option

FORMAT = 1
TIME_LAPSE = 12
MOST_GENERATIONS = 30
MOST_GENERATION_BYTES = 10_000_000
LEARNED_RATE = 0.8


@dataclass(frozen=True)
class Generation:
    number: int = option(MISSING, "Counts up from 0, the untrained pilot.", 0, 1e9)
    decisions: int = option(0, "Lifetime decisions when it was made.", 0, 1e15)
    seconds: float = option(0.0, "Lifetime seconds of training when it was made.", 0, 1e10)
    size: int = option(0, "Bytes in its file.", 0)
    landing_rate: float | None = option(None, "From a quick check on the levels of its run.", 0, 1)
    score: float | None = option(None, "The mean score in that check.", 0, 100)
    checksum: int | None = option(None, "The CRC-32 of its file, in which a flipped bit would go unseen.", 0, 2**32)


@dataclass(frozen=True)
class Result:
    """How a generation did on one level, on starts that had no part in choosing it."""

    generation: int = option(MISSING, "The generation that flew.", 0, 1e9)
    flights: int = option(MISSING, "How many flights.", 1)
    landing_rate: float = option(MISSING, "The share of them that landed.", 0, 1)
    score: float = option(MISSING, "Their mean score.", 0, 100)


@dataclass(frozen=True, kw_only=True)
class Record:
    format: int = option(FORMAT, "The version of the record format.", 1, FORMAT)
    name: str = option("", "The name as it was typed.")
    algorithm: str = option(MISSING, "What trained it last.")
    settings: dict[str, Any] = field(default_factory=dict)  # those chosen in place of the algorithm's defaults
    reward: dict[str, float] = field(default_factory=dict)  # empty for the default
    best: int = option(0, "The generation that flies.", 0, 1e9)
    former_best: int | None = option(None, "The best before the player last went back.", 0, 1e9)
    lineage: int = option(0, "Counts the times that the player went back. A checkpoint belongs to one.", 0)
    restart_from: int | None = option(None, "The generation to train on from, after going back.", 0, 1e9)
    decisions: int = option(0, "Lifetime decisions.", 0, 1e15)
    flights: int = option(0, "Lifetime flights in training.", 0, 1e15)
    seconds: float = option(0.0, "Lifetime seconds of training.", 0, 1e10)
    generations: tuple[Generation, ...] = ()
    results: dict[str, Result] = field(default_factory=dict)  # by level
    learned: dict[str, Any] = field(default_factory=dict)  # by level: its table, or None for a shipped one

    @property
    def latest(self) -> int:
        return self.generations[-1].number

    def generation(self, number: int) -> Generation:
        for generation in self.generations:
            if generation.number == number:
                return generation
        kept = ", ".join(str(generation.number) for generation in self.generations)
        raise AlightError(f"{self.name} has no generation {number}. It has: {kept}.")

    def pruned(self, pinned: Collection[int | None] = ()) -> "Record":
        """Within the limits on disk use. The time-lapse, the best and the latest stay; the rest thin out evenly."""
        kept = list(self.generations)
        safe = {self.best, self.former_best, self.restart_from, self.latest, *pinned, *range(TIME_LAPSE)}
        while len(kept) > MOST_GENERATIONS or sum(generation.size for generation in kept) > MOST_GENERATION_BYTES:
            spare = [at for at in range(1, len(kept) - 1) if kept[at].number not in safe]
            if not spare:
                break
            del kept[min(spare, key=lambda at: kept[at + 1].number - kept[at - 1].number)]
        return replace(self, generations=tuple(kept))


@dataclass(frozen=True)
class Baseline:
    """A pilot as the player last saw it, before the background trainer took it on."""

    format: int = option(FORMAT, "The version of the baseline format.", 1, FORMAT)
    generation: int = option(0, "Its best generation then.", 0, 1e9)
    results: dict[str, Result] = field(default_factory=dict)


@dataclass(frozen=True)
class Selection:
    format: int = option(FORMAT, "The version of the selection format.", 1, FORMAT)
    pilot: str = option("", "The name of the selected pilot.")
