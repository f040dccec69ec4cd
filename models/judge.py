"""Judges the generations of a run, from their ONNX files."""

import math
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from alight.models.endless import AnyLevel
from alight.models.evaluation import Flights
from alight.models.learned import LEARNED_RATE
from alight.models.measuring import CHECK_PATIENCE_S, flights_on, measure, result_of
from alight.models.pilot import Pilot
from alight.models.promotion import Trial, beats, clearly_worse, landing_rate
from alight.models.record import Result
from alight.models.target import proof_of_target
from alight.sim.level_format import Level
from alight.sim.route import problem

LOOK_FLIGHTS = 128
TRIAL_FLIGHTS = 1024
REPORT_FLIGHTS = 1000
FEWEST_PER_LEVEL = 256
# Above this rate a quick look cannot tell two generations apart, and a full trial decides.
CLOSE_RATE = 0.9
CHECKS_PER_SEED = 12
# On the way to a target, only one check in so many may go to a full trial.
CHECKS_PER_TRIAL = 6
# The work that is still allowed once the run has been told to end.
GRACE_S = 1.1


@dataclass(frozen=True)
class Brief:
    """What holds for a whole run. Levels go by their names, which differ within a run."""

    best: bytes
    asked: list[AnyLevel]
    rehearsed: list[AnyLevel]
    learned: Collection[str]
    seed: int
    target: float | None = None
    reports_each_best: bool = False


@dataclass(frozen=True)
class Order:
    candidate: bytes | None  # None to look at the best alone
    set_aside: Collection[str] = ()  # these count for no target
    closing: bool = False  # the run is over, and needs the best's results


@dataclass
class Verdict:
    """As much as was found out, which is not all if the run had to end."""

    trial: Trial | None = None  # the candidate's flights
    won: bool = False
    standing: Trial | None = None  # the flights of whichever is now the best
    results: dict[str, Result] = field(default_factory=dict)  # the best's
    target_met: bool = False
    problems: dict[str, str] = field(default_factory=dict)  # by level: why it cannot be won
    steps: int = 0  # of a world: the cost of the verdict, the same on any machine
    seconds: float = 0.0


class OutOfTimeError(Exception):
    pass


class Judge:
    """Choosing and reporting draw their seeds apart, so no reported rate comes from starts that chose a generation."""

    def __init__(self, brief: Brief, ending: Callable[[], bool] = lambda: False) -> None:
        """`ending` is asked at every step whether the run has been told to end."""
        self.best, self._brief, self._ending = Pilot(brief.best), brief, ending
        # Rehearsed missions take many seconds to fly, so they are flown only as the last guard of a promotion.
        self._levels = [*brief.asked, *(level for level in brief.rehearsed if not level.is_mission)]
        self._last_guard = [level for level in brief.rehearsed if level.is_mission]
        self._missions = {level.name for level in (*self._levels, *self._last_guard) if level.is_mission}
        self._learned = set(brief.learned)
        self._random = np.random.default_rng(brief.seed)
        self._seed, self._checks = self._new_seed(), 0
        self._flown: dict[Pilot, dict[tuple[str, int], Flights]] = {}
        self._reported: set[str] = set()  # the levels on which the best has a result
        self._missed: tuple[Pilot, int] | None = None  # the last to miss the target, and on how many levels
        self._deadline = math.inf
        self._verdict = Verdict()

    def judge(self, order: Order) -> Verdict:
        began, last_seconds = time.thread_time(), self._verdict.seconds
        self._verdict = verdict = Verdict()
        with suppress(OutOfTimeError):
            if not self._checks:
                self._find_problems()
            # A new best would have no results if a run that must end had time only to choose it.
            if not (order.closing and self._ending() and 2 * last_seconds > GRACE_S):
                self._check(order, {*order.set_aside, *verdict.problems})
            if order.closing or verdict.target_met or self._brief.reports_each_best:
                self._report()
        verdict.seconds = time.thread_time() - began
        return verdict

    def _find_problems(self) -> None:
        for level in self._levels:
            self._pulse()
            if isinstance(level, Level) and (found := problem(level)):
                self._verdict.problems[level.name] = found.text

    def _check(self, order: Order, set_aside: set[str]) -> None:
        verdict = self._verdict
        self._checks += 1
        self._flown = {self.best: self._flown.get(self.best, {})}
        if self._checks % CHECKS_PER_SEED == 0:
            # A best generation that was lucky on one set of starts would otherwise hold its place for ever.
            self._seed, self._flown = self._new_seed(), {}
        winnable = [level.name for level in self._levels if level.name not in set_aside]
        wanted = [] if order.closing else [level for level in self._brief.asked if level.name in winnable]
        verdict.standing = self._fly(self.best)
        self._learned |= {name for name, flown in verdict.standing.items() if flown.landing_rate >= LEARNED_RATE}
        if order.candidate:
            candidate = Pilot(order.candidate)
            verdict.trial = self._fly(candidate)
            # With nothing else to guard, a candidate that proves to meet the target needs no other trial.
            if len(self._levels) == 1 and not self._last_guard and (results := self._confirm(candidate, wanted)):
                self._promote(candidate, verdict.trial)
                self._meet_target(results)
                return
            self._challenge(candidate, winnable, order.closing)
        if results := self._confirm(self.best, wanted):
            self._meet_target(results)

    def _challenge(self, candidate: Pilot, winnable: list[str], closing: bool) -> None:
        trial, standing = self._fly(candidate), self._fly(self.best)
        close = bool(winnable) and landing_rate({name: standing[name] for name in winnable}) > CLOSE_RATE
        hasty = self._brief.target is not None and not closing and self._checks % CHECKS_PER_TRIAL != 0
        puts_at_risk = len(self._levels) > 1 and self._learned and beats(trial, standing, self._learned, self._missions)
        if puts_at_risk or (close and not hasty and not clearly_worse(trial, standing)):
            flights = max(FEWEST_PER_LEVEL, TRIAL_FLIGHTS // len(self._levels))
            trial, standing = self._fly(candidate, flights), self._fly(self.best, flights)
        self._verdict.trial = trial
        if not beats(trial, standing, self._learned, self._missions):
            return
        if self._last_guard:
            goal = self._brief.target or CLOSE_RATE
            is_good = all(
                trial[level.name].landing_rate >= goal for level in self._brief.asked if level.name in winnable
            )
            if not (is_good or closing or self._checks % CHECKS_PER_TRIAL == 0):
                return
            self._verdict.trial = trial = {**trial, **self._fly(candidate, levels=self._last_guard)}
            standing = {**standing, **self._fly(self.best, levels=self._last_guard)}
        if not self._last_guard or beats(trial, standing, self._learned, self._missions):
            self._promote(candidate, trial)

    def _promote(self, candidate: Pilot, trial: Trial) -> None:
        self.best, self._reported = candidate, set()
        self._verdict.won, self._verdict.standing = True, trial

    def _confirm(self, pilot: Pilot, levels: list[AnyLevel]) -> dict[str, Result] | None:
        """Its results on fresh starts, if they clear the target on every level with a margin for luck."""
        target, looks = self._brief.target, self._fly(pilot)
        if target is None or not levels or self._missed == (pilot, len(levels)):
            return None
        levels = sorted(levels, key=lambda level: looks[level.name].landing_rate)
        if looks[levels[0].name].landing_rate < target:
            return None
        self._missed, cleared = (pilot, len(levels)), []
        for level in levels:
            if not (flown := proof_of_target(pilot, level, target, self._new_seed(), self._pulse)):
                return None
            cleared.append(flown)
        return {level.name: result_of(pilot, level, flown) for level, flown in zip(levels, cleared, strict=True)}

    def _meet_target(self, results: dict[str, Result]) -> None:
        self._verdict.results, self._verdict.target_met = results, True
        self._reported |= results.keys()

    def _report(self) -> None:
        flights = max(FEWEST_PER_LEVEL, REPORT_FLIGHTS // len(self._levels))
        for level in self._levels:
            if level.name not in self._reported:
                count = LOOK_FLIGHTS if level.is_mission else flights
                self._verdict.results[level.name] = measure(self.best, level, count, self._new_seed(), self._pulse)
                self._reported.add(level.name)

    def _fly(self, pilot: Pilot, flights: int = LOOK_FLIGHTS, levels: list[AnyLevel] | None = None) -> Trial:
        """On every level, from the starts that all generations share. A mission's long flights get one look only."""
        known, trial = self._flown.setdefault(pilot, {}), {}
        for level in levels or self._levels:
            key = level.name, LOOK_FLIGHTS if level.is_mission else flights
            if key not in known:
                known[key] = flights_on(pilot, level, key[1], self._seed, self._pulse, CHECK_PATIENCE_S)
            trial[level.name] = known[key]
        return trial

    def _pulse(self, *_: int) -> None:
        """The grace counts work done and not time gone by, so that a busy machine gets the same results."""
        self._verdict.steps += 1
        if self._ending():
            self._deadline = min(self._deadline, time.thread_time() + GRACE_S)
            if time.thread_time() > self._deadline:
                raise OutOfTimeError

    def _new_seed(self) -> int:
        return int(self._random.integers(2**40, 2**62))
