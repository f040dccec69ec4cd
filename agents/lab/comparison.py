"""A comparison of algorithms on equal budgets: its runs, what they add up to, and its files."""

import csv
import io
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from alight.sim import schema
from alight.sim.files import naming, parse_json, read_text, write_bytes, write_json
from alight.sim.state import Array

FORMAT = 1
DATA_FILE, CSV_FILE, PICTURE_FILE = "comparison.json", "comparison.csv", "comparison.png"
LARGEST_FILE = 64 * 1024 * 1024
GOOD_RATE = 0.95
Axis = Literal["seconds", "decisions"]


@dataclass(frozen=True)
class Check:
    seconds: float
    decisions: int
    landing_rate: float


@dataclass(frozen=True)
class Run:
    algorithm: str
    seed: int
    checks: tuple[Check, ...]
    landing_rate: float  # of its best generation, on fresh flights

    def first_good(self, axis: Axis) -> float:
        return next((getattr(check, axis) for check in self.checks if check.landing_rate >= GOOD_RATE), math.inf)


class Band(NamedTuple):
    """The landing rate of one algorithm over its seeds."""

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


HEADINGS = ("Algorithm", "Runs", "Lands", "Over the seeds", "Time to 95%", "Decisions to 95%")


@dataclass(frozen=True)
class Comparison:
    level: str
    seconds: float  # for each run
    algorithms: tuple[str, ...]
    seeds: tuple[int, ...]
    runs: tuple[Run, ...] = ()  # those that have ended, in the order of `schedule`
    format: int = FORMAT

    @property
    def schedule(self) -> list[tuple[str, int]]:
        """Seed by seed, so that a comparison that is cut short is still a fair one."""
        return [(algorithm, seed) for seed in self.seeds for algorithm in self.algorithms]

    @property
    def complete(self) -> bool:
        return len(self.runs) == len(self.schedule)

    @property
    def begun(self) -> list[str]:
        """The algorithms that have a run."""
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

    def save(self, folder: Path) -> None:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(["algorithm", "seed", "seconds", "decisions", "landing_rate"])
        for run in self.runs:
            writer.writerows([run.algorithm, run.seed, *vars(check).values()] for check in run.checks)
        write_bytes(folder / CSV_FILE, text.getvalue().encode())
        write_json(folder / DATA_FILE, schema.table_of(self))


def load_comparison(folder: Path) -> Comparison:
    path = folder / DATA_FILE
    with naming(path):
        table = parse_json(read_text(path, LARGEST_FILE))
        schema.check_format(table, FORMAT)
        return schema.read(Comparison, table)
