"""One run: learn and check, until a limit is met or someone says stop."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from threading import Event as Flag

from alight.agents.runs.coach import Coach
from alight.agents.runs.control import Clock, Control
from alight.agents.runs.hosts import Host
from alight.agents.runs.journal import Journal
from alight.agents.runs.keeper import Candidate, Keeper
from alight.agents.runs.learner import Learner
from alight.agents.runs.schedule import Schedule
from alight.models.events import Activity, Event, Reason, Summary
from alight.models.judge import GRACE_S, Brief, Judge, Order, Verdict
from alight.models.runs import Reporter
from alight.models.store import Store
from alight.sim.errors import AlightError, explain

# The end of a run costs about this many checks: the last one, and the best's results. One more may be under way.
CHECKS_TO_CLOSE = 2.0
LARGEST_CLOSING_SHARE = 0.25


class Run:
    """A check begins, and its verdict takes effect, at numbers of decisions that no clock has a say in. So a seed gives
    the same pilot whether the judge works beside the learner or takes turns with it.
    """

    def __init__(
        self,
        learner: Learner,
        store: Store,
        judging: Host,
        listeners: Sequence[Callable[[Event], object]],
        stop: Flag,
        resting: Callable[[], bool],
    ) -> None:
        self._learner, self._plan, self._store, self._judging = learner, learner.plan, store, judging
        self._request = self._plan.request
        self._clock = Clock()
        self._keeper = Keeper(learner, store, self._clock.read)
        reporter = Reporter(store.folder(self._plan.name))
        self._journal = Journal(learner, self._clock.read, [reporter.write, *listeners])
        self._control = Control(self._clock, self._request.seconds, stop, reporter.command, resting, self._change_state)
        self._coach = Coach(self._plan, learner.curriculum)
        self._schedule = Schedule(self._plan, learner.counters.decisions)
        self._candidate: Candidate | None = None
        self._awaited = False  # whether the judge owes a verdict
        self._verdict: Verdict | None = None  # one that has yet to take effect
        self._target_met = False
        self._closing_s = 0.0
        self._needs_baseline = self._request.background and not store.baseline(self._plan.name)

    def train(self) -> Summary:
        journal, keeper = self._journal, self._keeper
        journal.start(keeper.record.best)
        try:
            for text in self._learner.notices:
                journal.emit("notice", text=text)
            if self._needs_baseline:
                self._store.set_baseline(self._plan.name)
            self._judging.open(partial(Judge, self._brief()), self._control.ending)
            with self._clock.ticking():
                reason = self._close(self._learn())
        except Exception as error:
            with suppress(OSError):
                said = explain(error) if isinstance(error, AlightError | OSError) else repr(error)
                journal.emit("end", reason="error", error=said)
            raise
        return journal.end(keeper.record, reason, self._coach.why(reason), self._coach.set_aside)

    def _brief(self) -> Brief:
        plan, record = self._plan, self._keeper.record
        best = self._store.generation_content(record, record.best)
        learned = [level.name for level in plan.all_levels if record.has_learned(level)]
        seed, request = self._learner.context.seed, self._request
        return Brief(best, plan.levels, plan.rehearsed, learned, seed, request.target, request.background)

    def _learn(self) -> Reason:
        counters, schedule = self._learner.counters, self._schedule
        self._submit(None)
        while True:
            began_s = self._clock.read()
            self._journal.progress(self._learner.step())
            step_s = self._clock.read() - began_s
            self._keeper.save_if_due()
            if schedule.verdict_is_due(counters.decisions) and not self._control.ending():
                self._heed_verdict()
            if reason := self._reason_to_end(step_s):
                return reason
            if schedule.check_is_due(counters.decisions):
                self._submit(self._keeper.candidate())

    def _reason_to_end(self, step_s: float) -> Reason | None:
        request, seconds = self._request, self._clock.read()
        if self._target_met:
            return "target"
        if self._control.ending():
            return self._control.reason
        if request.seconds is not None and seconds + step_s / 2 >= request.seconds - self._closing_s:
            return "seconds"
        if request.decisions is not None and self._journal.decisions >= request.decisions:
            return "decisions"
        return self._coach.reason_to_end(seconds)

    def _close(self, reason: Reason) -> Reason:
        """Save, and judge the last weights. This counts only towards what is left of a limit on time."""
        has_time_left = reason == "seconds" and self._request.seconds is not None and not self._control.ending()
        self._clock.set_running(has_time_left)
        self._keeper.save()
        self._heed_verdict()
        if self._target_met:
            return "unwinnable" if self._coach.gave_up else "target"
        is_new = self._learner.counters.decisions > self._schedule.checked_at
        self._submit(self._keeper.candidate() if is_new else None, closing=True)
        self._collect()
        return reason

    def _submit(self, candidate: Candidate | None, closing: bool = False) -> None:
        self._candidate, self._awaited = candidate, True
        self._schedule.note_check(self._learner.counters.decisions)
        order = Order(candidate.content if candidate else None, tuple(self._coach.set_aside), closing)
        self._judging.ask("judge", order)
        if not self._judging.is_beside:
            self._collect()

    def _collect(self) -> None:
        if not self._awaited:
            return
        verdict, candidate, keeper = self._judging.answer(), self._candidate, self._keeper
        self._verdict, self._awaited = verdict, False
        keeper.note(verdict, candidate)
        if self._needs_baseline and not candidate:
            self._store.set_baseline(self._plan.name)
        self._needs_baseline = False
        best = keeper.record.best
        generation, trial = (candidate.card.generation, verdict.trial) if candidate else (best, verdict.standing)
        self._journal.verdict(verdict, generation, best, trial)

    def _heed_verdict(self) -> None:
        self._collect()
        if not (verdict := self._verdict):
            return
        self._verdict, self._target_met = None, verdict.target_met
        self._schedule.note_verdict(verdict.steps)
        for notice in self._coach.review(verdict, self._journal.decisions, self._clock.read()):
            self._journal.emit("notice", **notice)
        if limit_s := self._request.seconds:
            needed_s = max(0, (CHECKS_TO_CLOSE + self._judging.is_beside) * verdict.seconds - GRACE_S)
            self._closing_s = min(needed_s, LARGEST_CLOSING_SHARE * limit_s)

    def _change_state(self, activity: Activity) -> None:
        self._keeper.save()
        self._journal.emit("state", state=activity)
