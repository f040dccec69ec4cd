"""What the store knows about a pilot: its generations, its results and how it trains."""

from collections.abc import Collection, Mapping
from dataclasses import MISSING, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from alight.models.endless import AnyLevel
from alight.models.learned import Learned, tagged
from alight.sim.errors import AlightError, unknown
from alight.sim.schema import option

if TYPE_CHECKING:
    from alight.models.evaluation import Flights

FORMAT = 2
TIME_LAPSE = 12
MOST_GENERATIONS = 30
MOST_GENERATION_BYTES = 10_000_000


@dataclass(frozen=True)
class Generation:
    number: int = option(MISSING, "Counts up from 0, the untrained pilot.", 0, 1e9)
    decisions: int = option(0, "Lifetime decisions when it was made.", 0, 1e15)
    seconds: float = option(0.0, "Lifetime seconds of training when it was made.", 0, 1e10)
    size: int = option(0, "Bytes in its file.", 0)
    landing_rate: float | None = option(None, "From a quick check on the levels of its run.", 0, 1)
    score: float | None = option(None, "The mean score in that check.", 0, 100)
    checksum: int | None = option(None, "The CRC-32 of its file, in which a flipped bit would go unseen.", 0, 2**32)
    flights: int = option(0, "Lifetime flights when it was made.", 0, 1e15)


@dataclass(frozen=True)
class Result:
    """How a generation did on one level, on starts that had no part in choosing it."""

    generation: int = option(MISSING, "The generation that flew.", 0, 1e9)
    flights: int = option(MISSING, "How many flights.", 1)
    landing_rate: float = option(MISSING, "The share of them that landed.", 0, 1)
    score: float = option(MISSING, "Their mean score.", 0, 100)
    seconds: float | None = option(None, "The mean time of those that landed.", 0)
    fixed_seconds: float | None = option(None, "On a mission, its time from the fixed start, if it landed.", 0)
    level: str = option("", "The level's name.")
    path: str = option("", "The level's file, if it had one.", high=4096)

    @classmethod
    def of(cls, level: AnyLevel, generation: int, flights: Flights, fixed_seconds: float | None = None) -> Result:
        figures = len(flights.score), flights.landing_rate, float(flights.score.mean()), mean_seconds(flights)
        return cls(generation, *figures, fixed_seconds, level.name, str(level.path.absolute()) if level.path else "")


def mean_seconds(flights: Flights) -> float | None:
    return float(flights.seconds[flights.landed].mean()) if flights.landed.any() else None


@dataclass(frozen=True, kw_only=True)
class Results:
    results: dict[str, Result] = field(default_factory=dict)  # by the level's identity, oldest first

    def result_on(self, level: AnyLevel) -> Result | None:
        """The result on this level as it is now, under whatever name."""
        return self.results.get(level.identity)

    def outdated_on(self, level: AnyLevel) -> Result | None:
        """The latest result on a level of this name that has since been changed, if there is no current one."""
        namesakes = [result for result in self.results.values() if result.level == level.name]
        return namesakes[-1] if namesakes and not self.result_on(level) else None


@dataclass(frozen=True, kw_only=True)
class Record(Results):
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
    learned: dict[str, Learned] = field(default_factory=dict)  # by the level's identity
    hidden: int | None = option(None, "Units in each hidden layer of its checkpoint.", 1)

    @property
    def latest(self) -> int:
        return self.generations[-1].number

    def generation(self, number: int) -> Generation:
        for generation in self.generations:
            if generation.number == number:
                return generation
        kept = ", ".join(str(generation.number) for generation in self.generations)
        raise AlightError(f"{self.name} has no generation {number}. It has: {kept}.")

    def has_learned(self, level: AnyLevel) -> bool:
        return level.identity in self.learned

    def learned_levels(self) -> list[AnyLevel]:
        """The levels that further training rehearses, each as it was when it was learned, the latest first."""
        return [level for each in reversed(self.learned.values()) if (level := each.level())]

    def without(self, level: str) -> Record:
        """No longer rehearsing the level with this identity, or every level with this name."""
        typed = level.strip().lower()
        kept = {
            identity: each
            for identity, each in self.learned.items()
            if typed not in (identity, each.name, tagged(each.name, identity))
        }
        if len(kept) == len(self.learned):
            if not kept:
                raise AlightError(f"{self.name} rehearses no level, so there is none to forget.")
            raise unknown("learned level", level, [each.name for each in kept.values()])
        return replace(self, learned=kept)

    def with_results(self, results: Mapping[str, Result]) -> Record:
        others = {identity: result for identity, result in self.results.items() if identity not in results}
        return replace(self, results={**others, **results})

    def pruned(self, pinned: Collection[int | None] = ()) -> Record:
        """Within the limits on disk use. The time-lapse, the best and the latest stay; the rest thin out evenly."""
        kept = list(self.generations)
        safe = {self.best, self.former_best, self.restart_from, self.latest, *pinned, *range(TIME_LAPSE)}
        while len(kept) > MOST_GENERATIONS or sum(generation.size for generation in kept) > MOST_GENERATION_BYTES:
            spare = [at for at in range(1, len(kept) - 1) if kept[at].number not in safe]
            if not spare:
                break
            del kept[min(spare, key=lambda at: kept[at + 1].number - kept[at - 1].number)]
        return replace(self, generations=tuple(kept))


@dataclass(frozen=True, kw_only=True)
class Baseline(Results):
    """A pilot as the player last saw it, before the background trainer took it on."""

    format: int = option(FORMAT, "The version of the baseline format.", 1, FORMAT)
    generation: int = option(0, "Its best generation then.", 0, 1e9)


@dataclass(frozen=True)
class Selection:
    format: int = option(1, "The version of the selection format.", 1, 1)
    pilot: str = option("", "The name of the selected pilot.")
