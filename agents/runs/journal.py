"""Turns what happens in a run into events, for its log and for whoever listens."""

import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any, cast

from alight.agents.runs.learner import Learner
from alight.models import runs
from alight.models.events import Event, Reason, Summary
from alight.models.learned import Learned
from alight.models.promotion import Trial, landing_rate, mean_score
from alight.models.record import Record, Result, mean_seconds
from alight.sim.state import LANDED

if TYPE_CHECKING:
    from alight.models.judge import Verdict

FEWEST_DECISIONS_PER_ROW = 4096
# How many of a run's levels its log holds whole, for a screen to show.
LEVELS_LOGGED = 16


class Journal:
    def __init__(
        self, learner: Learner, seconds: Callable[[], float], listeners: Sequence[Callable[[Event], object]]
    ) -> None:
        self._plan, self._counters = learner.plan, learner.counters
        self._seconds, self._listeners = seconds, listeners
        self._before, self._reported = replace(self._counters), replace(self._counters)
        self._results: dict[str, Result] = {}  # the best's, on the levels that were asked for

    @property
    def decisions(self) -> int:
        return self._counters.decisions - self._before.decisions

    def start(self, best: int) -> None:
        plan = self._plan
        tables = {level.name: Learned.of(level, 0).table for level in plan.levels[:LEVELS_LOGGED]}
        self.emit(
            "start",
            format=runs.FORMAT,
            **self._about(),
            tables={name: table for name, table in tables.items() if table is not None},
            rehearsed=[level.name for level in plan.rehearsed],
            settings=plan.values,
            generation=best,
            background=plan.request.background,
            pid=os.getpid(),
            started_at=time.time(),
        )

    def progress(self, figures: dict[str, float]) -> None:
        """Rows are spaced by decisions and never by the clock, so that the same seed gives the same rows."""
        now, then = self._counters, self._reported
        if then != self._before and now.decisions - then.decisions < max(
            FEWEST_DECISIONS_PER_ROW, self.decisions / 100
        ):
            return
        if now.flights > then.flights:
            figures = {**figures, "return": (now.reward - then.reward) / (now.flights - then.flights)}
        self._reported = replace(now)
        self.emit("progress", **{name: value for name, value in figures.items() if math.isfinite(value)})

    def verdict(self, verdict: Verdict, generation: int, best: int, trial: Trial | None) -> None:
        """`trial` holds the flights of `generation`."""
        if verdict.standing and (verdict.won or not self._results):
            # These stand in only if the run must end before the best can be flown from fresh starts.
            self._results = {
                each.name: Result.of(each, best, verdict.standing[each.name]) for each in self._plan.levels
            }
        self._results |= {
            each.name: verdict.results[each.name] for each in self._plan.levels if each.name in verdict.results
        }
        if not trial:
            return
        asked = {level.name: trial[level.name] for level in self._plan.levels}
        times = {name: mean_seconds(flights) for name, flights in trial.items()}
        self.emit(
            "check",
            generation=generation,
            best=best,
            landing_rate=landing_rate(asked),
            hovering=fmean(float((flights.outcome <= LANDED).mean()) for flights in asked.values()),
            score=mean_score(asked),
            mean_seconds=_mean([times[name] for name in asked]),
            levels={name: flights.landing_rate for name, flights in trial.items()},
            times=times,
        )

    def end(self, record: Record, reason: Reason, why: str, set_aside: dict[str, str]) -> Summary:
        results = self._results.values()
        outcome = {
            **self._about(),
            "generation": record.best,
            "latest_generation": record.latest,
            "train_seconds": self._seconds(),
            "landing_rate": _mean([result.landing_rate for result in results]),
            "mean_score": _mean([result.score for result in results]),
            "mean_seconds": _mean([result.seconds for result in results]),
            "landing_rates": {name: result.landing_rate for name, result in self._results.items()},
            "set_aside": set_aside,
            "reason": reason,
            "why": why,
        }
        self.emit("end", error=None, **outcome)
        return cast(Summary, {**outcome, "decisions": self._counters.decisions})

    def emit(self, kind: str, /, **content: Any) -> None:
        counters = {"decisions": self.decisions, "flights": self._counters.flights - self._before.flights}
        event = cast(Event, {"event": kind, "seconds": self._seconds(), **counters, **content})
        for listener in self._listeners:
            listener(event)

    def _about(self) -> dict[str, Any]:
        plan = self._plan
        levels = [level.name for level in plan.levels]
        return {"pilot": plan.name, "algorithm": plan.entry.name, "levels": levels, "seed": plan.seed}


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
