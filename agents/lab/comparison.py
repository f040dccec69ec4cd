"""A comparison on equal budgets: its runs, and what they add up to."""

import math
from dataclasses import MISSING, dataclass, field
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from alight.sim.schema import option
from alight.sim.state import Array

GOOD_RATE = 0.95
LONGEST_NAME = 1000
HEADINGS = ("Algorithm", "Runs", "Lands", "Over the seeds", "Time to 95%", "Decisions to 95%")
Axis = Literal["seconds", "decisions"]
AXES: tuple[Axis, ...] = "seconds", "decisions"


@dataclass(frozen=True)
class Check:
    seconds: float
    decisions: int
    landing_rate: float


@dataclass(frozen=True)
class Run:
    algorithm: str = option(MISSING, "The name of its variant, such as ppo:clip=0.1.", high=LONGEST_NAME)
    seed: int = option(MISSING, "The seed of all that is random in it.")
    checks: tuple[Check, ...] = option(MISSING, "Its curve.")
    landing_rate: float = option(MISSING, "Of its best generation, on fresh flights.", 0, 1)

    def first_good(self, axis: Axis) -> float:
        return next((getattr(check, axis) for check in self.checks if check.landing_rate >= GOOD_RATE), math.inf)


class Band(NamedTuple):
    """The landing rate of one variant over its seeds."""

    x: Array
    low: Array
    median: Array
    high: Array


class Summary(NamedTuple):
    """Medians over the seeds, and the range of their final rates. None where the median run never got there."""

    algorithm: str
    runs: int
    landing_rate: float
    lowest_rate: float
    highest_rate: float
    seconds_to_95: float | None
    decisions_to_95: float | None
    decisions: float

    def to_95(self, axis: Axis) -> float:
        reached = self.seconds_to_95 if axis == "seconds" else self.decisions_to_95
        return math.inf if reached is None else reached

    def cells(self) -> list[str]:
        """Under `HEADINGS`."""
        return [
            self.algorithm,
            str(self.runs),
            f"{self.landing_rate:.1%}",
            f"{self.lowest_rate:.1%} to {self.highest_rate:.1%}",
            "not reached" if self.seconds_to_95 is None else f"{self.seconds_to_95:.1f} s",
            "not reached" if self.decisions_to_95 is None else f"{self.decisions_to_95:,.0f}",
        ]


@dataclass(frozen=True)
class Comparison:
    level: str = option(MISSING, "What was trained on.", high=LONGEST_NAME)
    algorithms: tuple[str, ...] = option(MISSING, "The name of each variant.", high=LONGEST_NAME)
    seeds: tuple[int, ...] = option(MISSING, "Each variant has a run for each of these.")
    runs: tuple[Run, ...] = ()  # those that have ended, in the order of `schedule`
    # Each run's budget is one of these two.
    seconds: float | None = None
    decisions: int | None = None
    settings: dict[str, str] = field(default_factory=dict)  # for all the variants
    textbook: bool = False

    @property
    def axis(self) -> Axis:
        """What the runs had equal amounts of."""
        return "decisions" if self.decisions else "seconds"

    @property
    def conditions(self) -> str:
        """What all the runs share, such as `5 s each, textbook, gamma=0.9`."""
        budget = f"{self.decisions:,} decisions each" if self.decisions else f"{self.seconds:g} s each"
        textbook = ["textbook"] if self.textbook else []
        return ", ".join([budget, *textbook, *(f"{key}={value}" for key, value in self.settings.items())])

    @property
    def schedule(self) -> list[tuple[str, int]]:
        """Seed by seed, so that a comparison that is cut short is still a fair one."""
        return [(algorithm, seed) for seed in self.seeds for algorithm in self.algorithms]

    @property
    def complete(self) -> bool:
        return len(self.runs) == len(self.schedule)

    @property
    def begun(self) -> list[str]:
        """The variants that have a run."""
        return [algorithm for algorithm in self.algorithms if self.runs_of(algorithm)]

    def runs_of(self, algorithm: str) -> list[Run]:
        return [run for run in self.runs if run.algorithm == algorithm]

    def band(self, algorithm: str, axis: Axis) -> Band:
        """At every check of any seed, as far as all of them got. Between its checks a run is read along a line."""
        curves = [
            np.array([(getattr(check, axis), check.landing_rate) for check in run.checks]).T
            for run in self.runs_of(algorithm)
        ]
        x = np.unique(np.concatenate([along for along, _ in curves]))
        x = x[x <= min(along[-1] for along, _ in curves)]
        return Band(x, *np.quantile([np.interp(x, *curve) for curve in curves], [0, 0.5, 1], axis=0))

    def summary(self, algorithm: str) -> Summary:
        runs = self.runs_of(algorithm)
        rates = [run.landing_rate for run in runs]

        def first_good(axis: Axis) -> float | None:
            middle = median(run.first_good(axis) for run in runs)
            return middle if math.isfinite(middle) else None

        reached = first_good("seconds"), first_good("decisions")
        decisions = median(run.checks[-1].decisions for run in runs)
        return Summary(algorithm, len(runs), median(rates), min(rates), max(rates), *reached, decisions)

    def summaries(self) -> list[Summary]:
        return [self.summary(algorithm) for algorithm in self.begun]

    def ranking(self) -> list[Summary]:
        """Best first: by how much of the budget it took to reach 95%, and then by the final landing rate."""
        return sorted(self.summaries(), key=self._rank)

    @property
    def winner(self) -> str | None:
        """None with a tie, or with fewer than two to choose from."""
        ranking = self.ranking()
        return ranking[0].algorithm if len(ranking) > 1 and self._rank(ranking[0]) < self._rank(ranking[1]) else None

    def verdict(self) -> str:
        """Who won, by what, and whether the seeds bear that out."""
        if len(self.begun) < 2:
            return ""
        first, second, *_ = self.ranking()
        if not self.winner:
            tie = f"{first.algorithm} and {second.algorithm} tie" if first.landing_rate else "none of them lands"
            return f"No winner: {tie}."
        ours, theirs = self.runs_of(first.algorithm), self.runs_of(second.algorithm)
        if first.to_95(self.axis) < second.to_95(self.axis):
            amount = "{:.2f} s" if self.axis == "seconds" else "{:,.0f} decisions"
            margin = f"it is first to 95%, after {amount.format(first.to_95(self.axis))}"
            apart = max(run.first_good(self.axis) for run in ours) < min(run.first_good(self.axis) for run in theirs)
        else:
            margin = f"it lands {first.landing_rate:.1%} against {second.landing_rate:.1%}"
            apart = first.lowest_rate > second.highest_rate
        if min(first.runs, second.runs) == 1:
            doubt = "One seed is little to go by."
        else:
            doubt = f"{'All' if apart else 'Not all'} of its seeds beat all those of {second.algorithm}."
        return f"{first.algorithm} {'wins' if self.complete else 'leads so far'}: {margin}. {doubt}"

    def _rank(self, summary: Summary) -> tuple[float, float]:
        return summary.to_95(self.axis), -summary.landing_rate
