"""Judges the generations of a run, from their ONNX files."""

import math
from collections.abc import Callable, Collection

import numpy as np

from alight.models.evaluation import Flights, evaluate
from alight.models.pilot import Pilot
from alight.models.promotion import Trial, beats, clearly_worse
from alight.models.record import Result
from alight.sim.level_format import Level

LOOK_FLIGHTS = 128
TRIAL_FLIGHTS = 1024
REPORT_FLIGHTS = 1000
FEWEST_PER_LEVEL = 256
# Above this rate a quick look cannot tell two generations apart, and a full trial decides.
CLOSE_RATE = 0.9
CHECKS_PER_SEED = 12


def landing_rate(trial: Trial) -> float:
    return float(np.mean([flights.landing_rate for flights in trial.values()]))


def mean_score(trial: Trial) -> float:
    return float(np.mean([flights.score.mean() for flights in trial.values()]))


class Judge:
    """Choosing and reporting draw their seeds apart, so no reported rate comes from starts that chose a generation."""

    def __init__(self, best: Pilot, levels: list[Level], seed: int, pulse: Callable[[], object]) -> None:
        """`pulse` is called between levels, so that a run with many of them stays answerable."""
        self.best, self.levels, self._pulse = best, levels, pulse
        self._random = np.random.default_rng(seed)
        self._checks = 0
        self._seed = self._new_seed()
        self._best_flown: dict[int, Trial] = {}

    def look(self, pilot: Pilot) -> Trial:
        """A quick look at a generation on every level."""
        return self._fly(pilot, LOOK_FLIGHTS)

    def challenge(self, candidate: Pilot, learned: Collection[str]) -> tuple[Trial, bool]:
        """The candidate's flights, and whether they have made it the best."""
        self._checks += 1
        if self._checks % CHECKS_PER_SEED == 0:
            # A best generation that was lucky on one set of starts would otherwise hold its place for ever.
            self._seed, self._best_flown = self._new_seed(), {}
        flown, flights = {LOOK_FLIGHTS: self.look(candidate)}, LOOK_FLIGHTS
        standing = self._standing(flights)
        if landing_rate(standing) > CLOSE_RATE and not clearly_worse(flown[flights], standing):
            flights = max(FEWEST_PER_LEVEL, TRIAL_FLIGHTS // len(self.levels))
            flown[flights] = self._fly(candidate, flights)
        won = beats(flown[flights], self._standing(flights), learned)
        if won:
            self.best, self._best_flown = candidate, flown
        return flown[flights], won

    def report(self, levels: list[Level]) -> dict[str, Result]:
        flights = max(FEWEST_PER_LEVEL, REPORT_FLIGHTS // len(levels))
        return {level.name: self._result(self._fresh(level, flights)) for level in levels}

    def confirm(self, levels: list[Level], target: float) -> dict[str, Result] | None:
        """The best's results on fresh starts, if they clear the target on every level with a margin for luck."""
        flights = min(20_000, max(500, round(20 / max(1 - target, 1e-9))))
        expected = flights * (1 - target)
        allowed = max(0, expected - 1.3 * math.sqrt(expected * target))
        results = {}
        for level in levels:
            flown = self._fresh(level, flights, lambda ended, failed: failed > allowed)
            if (~flown.landed).sum() > allowed:
                return None
            results[level.name] = self._result(flown)
        return results

    def _new_seed(self) -> int:
        return int(self._random.integers(2**40, 2**62))

    def _standing(self, flights: int) -> Trial:
        if flights not in self._best_flown:
            self._best_flown[flights] = self._fly(self.best, flights)
        return self._best_flown[flights]

    def _fly(self, pilot: Pilot, flights: int) -> Trial:
        trial = {}
        for level in self.levels:
            self._pulse()
            trial[level.name] = evaluate(pilot, level, flights, self._seed)
        return trial

    def _fresh(self, level: Level, flights: int, watch: Callable[[int, int], bool] | None = None) -> Flights:
        self._pulse()
        return evaluate(self.best, level, flights, self._new_seed(), watch)

    def _result(self, flown: Flights) -> Result:
        return Result(self.best.card.generation, len(flown.score), flown.landing_rate, float(flown.score.mean()))
