"""Runs as the window knows them. A run belongs to the window, so it goes on while the player is on another screen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from alight.agents.plan import Request, plan
from alight.app.jobs.following import FollowedRun
from alight.app.jobs.job import TRAIN, Spare
from alight.app.shell.clock import Chore
from alight.app.shell.window import Window
from alight.app.train.words import outcome_of
from alight.models import background
from alight.models.endless import AnyLevel
from alight.models.store import Store
from alight.sim.errors import AlightError

KEEP_WARM_S = 30
LOOK_ROUND_EVERY_S = 1


def training_of(window: Window) -> Training:
    if Training not in window.services:
        window.services[Training] = Training(Store(), window.toast)
    training = window.services[Training]
    assert isinstance(training, Training)
    return training


class Training:
    """The window's own run, and a warm trainer for the next."""

    def __init__(self, store: Store, announce: Callable[[str, bool], object]) -> None:
        """`announce` is told how a run ended, and whether that is a problem, unless the run is `watched`."""
        self.store, self._announce = store, announce
        self.run: FollowedRun | None = None
        self.levels: list[AnyLevel] = []  # those that the run was asked for
        self.spare = Spare()
        self.watched = False
        self.unseen = False  # whether the run ended while the player was elsewhere
        self._unwanted_s = 0.0
        self._elsewhere: str | None = None
        self._look_round = Chore(LOOK_ROUND_EVERY_S)

    @property
    def activity(self) -> str:
        """A line on the run that is going on, if there is one. It may be asked in every frame."""
        if (run := self.run) and self.busy:
            if run.state == "paused":
                return f"Training {run.pilot} is paused"
            checks = run.log.checks if run.log else []
            return f"Training {run.pilot}" + (f": lands {checks[-1]['landing_rate']:.0%}" if checks else "")
        if self._elsewhere is None:
            now = background.status(self.store)
            self._elsewhere = f"Training {now['pilot'] or 'a pilot'} in the background" if now["running"] else ""
        return self._elsewhere

    @property
    def busy(self) -> bool:
        return self.run is not None and not self.run.over

    def keep_warm(self) -> None:
        """Call it in every frame in which the player might start a run."""
        self._unwanted_s = 0.0
        if not self.busy:
            self.spare.warm()

    def start(self, request: Request) -> FollowedRun:
        if self.run and self.busy:
            raise AlightError(f"{self.run.pilot} is still in training. Stop that run first.")
        planned, job = plan(request, self.store), self.spare.take()
        self.levels, self.run = planned.levels, FollowedRun(self.store, planned.name, job)
        job.start(TRAIN, replace(request, pilot=request.pilot or planned.name), self.store)
        return self.run

    def update(self, seconds: float) -> None:
        if self._look_round.due(seconds):
            self._elsewhere = None
        self._unwanted_s += seconds
        if self._unwanted_s > KEEP_WARM_S:
            self.spare.close()
        if (run := self.run) and not run.over:
            had_begun = run.log is not None
            run.update(seconds)
            if run.log and not had_begun:
                with suppress(OSError):  # If the disk refuses, the run is about to say so.
                    self.store.select(run.pilot)
            if run.over and not self.watched:
                self.unseen = True
                failed = f"Training {run.pilot} failed. " if run.error else ""
                self._announce(failed + outcome_of(run)[0], bool(run.error))

    def close(self) -> None:
        self.spare.close()
        if self.run:
            self.run.tell("stop")
