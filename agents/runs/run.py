"""One run: train, check, save and report until a limit is met or someone says stop."""

import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event as Flag
from typing import Any

from alight.agents.runs import checkpoint
from alight.agents.runs.coach import Coach
from alight.agents.runs.learner import Learner
from alight.models import runs
from alight.models.judge import Judge, landing_rate, mean_score
from alight.models.pilot import Pilot
from alight.models.promotion import Trial
from alight.models.record import LEARNED_RATE, Generation, Result
from alight.models.runs import Event
from alight.models.store import Store
from alight.sim.errors import AlightError, explain
from alight.sim.level import shipped_names

SAVE_EVERY_S = 2.0
LOOK_UP_EVERY_S = 0.05
CHECK_GROWTH = 0.2
LONGEST_CHECK_GAP = 4  # in `check_every`, for each level


class Run:
    def __init__(
        self, learner: Learner, store: Store, listen: Callable[[Event], object], stop: Flag, resting: Callable[[], bool]
    ) -> None:
        self.learner, self.plan, self.store = learner, learner.plan, store
        self.request, self.record, self.tally = self.plan.request, self.plan.record, learner.context.tally
        self._listen, self._stop, self._resting = listen, stop, resting
        self._before = replace(self.tally)
        self._started: float | None = None
        self._stopped: float | None = None
        self._saved_at = self._looked_up_at = 0.0
        self._unsaved, self._target_met = False, False
        self._checked_at = self.tally.decisions

        if not self.record.generations:
            self._keep(self._snapshot(), None, best=True)
        elif self.plan.origin:
            self.record = replace(self.record, lineage=self.record.lineage + 1, restart_from=None)
            self._save()
        self.judge = Judge(store.load(self.plan.name), learner.curriculum.levels, learner.context.seed, self._look_up)
        self.coach = Coach(self.plan, learner.curriculum)
        self.reporter = runs.Reporter(store.folder(self.plan.name))

    @property
    def seconds(self) -> float:
        """Since the first step, with checks and without pauses."""
        return 0.0 if self._started is None else (self._stopped or time.perf_counter()) - self._started

    @property
    def decisions(self) -> int:
        return self.tally.decisions - self._before.decisions

    def train(self) -> Event:
        levels = [level.name for level in self.plan.levels]
        about = {"pilot": self.plan.name, "algorithm": self.plan.entry.name, "levels": levels}
        process = {"background": self.request.background, "pid": os.getpid(), "started_at": time.time()}
        self._emit("start", format=runs.FORMAT, generation=self.record.best, **about, **process)
        try:
            for text in self.learner.notices:
                self._emit("notice", text=text)
            if self.request.background and not self.store.baseline(self.plan.name):
                self._report(self.judge.report(self.judge.levels))
                self.store.set_baseline(self.plan.name)
            first = self.judge.look(self.judge.best)
            self.coach.review(first, True, 0)
            self._emit_check(self.record.best, first)
            reason = self._loop()
            self._stopped = time.perf_counter()
            self._save()
            if not self._target_met:
                if self.tally.decisions > self._checked_at:
                    self._check()
                self._report(self.judge.report(self.judge.levels))
        except Exception as error:
            with suppress(OSError):
                known = isinstance(error, AlightError | OSError)
                self._emit("end", reason="error", error=explain(error) if known else repr(error))  # type: ignore[arg-type]
            raise
        result = {**about, **self._result(), "reason": reason}
        self._emit("end", error=None, **{key: value for key, value in result.items() if key != "decisions"})
        return result

    def _loop(self) -> str:
        self._started = time.perf_counter()
        reported, reported_at = replace(self.tally), -1.0
        while not (reason := self._reason_to_end()):
            figures = self.learner.algorithm.step()
            self._unsaved = True
            if self.seconds - reported_at > max(0.04, self.seconds / 100):
                if flights := self.tally.flights - reported.flights:
                    figures["return"] = (self.tally.reward - reported.reward) / flights
                self._emit("progress", **{name: value for name, value in figures.items() if math.isfinite(value)})
                reported, reported_at = replace(self.tally), self.seconds
            if self._check_is_due() and not self._reason_to_end():
                self._check()
            self._look_up()
        return reason

    def _check_is_due(self) -> bool:
        """By decisions and never by the clock, so that the same seed gives the same pilot."""
        every, levels = self.learner.settings.check_every, len(self.judge.levels)
        usual = every * math.sqrt(levels)
        grown = min(max(usual, CHECK_GROWTH * self.decisions), every * levels * LONGEST_CHECK_GAP)
        # A new pilot changes fastest, so its checks start close together and double. They make its time-lapse.
        return self.tally.decisions - self._checked_at >= min(grown, max(usual / 4, self._checked_at))

    def _reason_to_end(self) -> str | None:
        request = self.request
        if self._target_met:
            return "target"
        if self._stop.is_set():
            return "stopped"
        if request.seconds is not None and self.seconds >= request.seconds:
            return "seconds"
        if request.decisions is not None and self.decisions >= request.decisions:
            return "decisions"
        return self.coach.reason_to_end(self.seconds)

    def _look_up(self) -> None:
        """Save if it is time, and heed the control file."""
        if self._started is None or self._stopped or self.seconds - self._looked_up_at < LOOK_UP_EVERY_S:
            return
        self._looked_up_at = self.seconds
        if self._unsaved and self.seconds - self._saved_at > SAVE_EVERY_S:
            self._save()
        state = "training"
        while (command := self.reporter.command()) != "stop" and not self._stop.is_set():
            wanted = "paused" if command == "pause" else "resting" if self._resting() else "training"
            if wanted != state:
                self._emit("state", state=(state := wanted))
                self._save()
            if state == "training":
                return
            began = time.perf_counter()
            self._stop.wait(LOOK_UP_EVERY_S if state == "paused" else 1)
            self._started += time.perf_counter() - began
        self._stop.set()

    def _check(self) -> None:
        self._checked_at = self.tally.decisions
        candidate = self._snapshot()
        trial, won = self.judge.challenge(candidate, self.record.learned)
        self._keep(candidate, trial, won)
        self._emit_check(candidate.card.generation, trial)
        self.coach.review(trial, won, self.seconds)
        if won and self.request.background and not self._stopped:
            self._report(self.judge.report(self.judge.levels))
        target = self.request.target
        if target is not None and not self._stopped:
            levels = sorted(self.plan.levels, key=lambda level: trial[level.name].landing_rate)
            if trial[levels[0].name].landing_rate >= target and (results := self.judge.confirm(levels, target)):
                self._target_met = True
                self._report(results | (self.judge.report(self.plan.rehearsed) if self.plan.rehearsed else {}))

    def _snapshot(self) -> Pilot:
        number = self.record.latest + 1 if self.record.generations else 0
        return Pilot(self.learner.export(number, list(self.record.learned)), self.plan.name)

    def _keep(self, pilot: Pilot, trial: Trial | None, best: bool) -> None:
        number, seconds = pilot.card.generation, self.learner.seconds + self.seconds
        generation = Generation(number, self.tally.decisions, seconds, len(pilot.content))
        record = self.record
        if trial:
            generation = replace(generation, landing_rate=landing_rate(trial), score=mean_score(trial))
        if best and trial:
            learned = [level for level in self.judge.levels if trial[level.name].landing_rate >= LEARNED_RATE]
            tables = {level.name: None if level.name in shipped_names() else level.table() for level in learned}
            record = replace(record, learned=record.learned | tables)
        self.record = replace(
            record, generations=(*record.generations, generation), best=number if best else record.best
        )
        self._save_record(pilot.content)

    def _report(self, results: dict[str, Result]) -> None:
        self.record = replace(self.record, results=self.record.results | results)
        self._save_record()

    def _save(self) -> None:
        self._saved_at, self._unsaved = self.seconds, False
        state = self.learner.state(self.learner.seconds + self.seconds, self.record.lineage)
        checkpoint.save(self.store.folder(self.plan.name), state)
        self._save_record()

    def _save_record(self, newest: bytes | None = None) -> None:
        seconds, tally = self.learner.seconds + self.seconds, self.tally
        record = replace(self.record, seconds=seconds, decisions=tally.decisions, flights=tally.flights)
        self.record = self.store.save(record, newest)

    def _result(self) -> Event:
        results = {level.name: self.record.results[level.name] for level in self.plan.levels}
        return {
            "generation": self.record.best,
            "latest_generation": self.record.latest,
            "decisions": self.tally.decisions,
            "train_seconds": self.seconds,
            "landing_rate": sum(result.landing_rate for result in results.values()) / len(results),
            "mean_score": sum(result.score for result in results.values()) / len(results),
            "landing_rates": {name: result.landing_rate for name, result in results.items()},
            "seed": self.plan.seed,
        }

    def _emit_check(self, generation: int, trial: Trial) -> None:
        asked = {level.name: trial[level.name] for level in self.plan.levels}
        figures = {"landing_rate": landing_rate(asked), "score": mean_score(asked), "best": self.record.best}
        self._emit(
            "check", generation=generation, levels={name: each.landing_rate for name, each in trial.items()}, **figures
        )

    def _emit(self, kind: str, **content: Any) -> None:
        counters = {"decisions": self.decisions, "flights": self.tally.flights - self._before.flights}
        event = {"event": kind, "seconds": self.seconds, **counters, **content}
        self.reporter.write(event)
        self._listen(event)
