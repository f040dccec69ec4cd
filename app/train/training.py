"""Runs as the window knows them. A run belongs to the window, so it goes on while the player is on another screen."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from alight.agents.plan import Request
from alight.app.jobs.following import FollowedRun
from alight.app.jobs.job import TRAIN, Spare
from alight.models import runs
from alight.models.runs import RunLog
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.state import Array

KEEP_WARM_S = 30


def outcome_of(run: FollowedRun) -> str:
    """A sentence on how it ended."""
    end = run.log.end if run.log else None
    if run.error or not end:
        return run.error[:1].upper() + run.error[1:] or "Stopped before it began."
    return (
        f"{runs.REASONS[end['reason']]}. {run.pilot}, generation {end['generation']}, "
        f"lands {end['landing_rate']:.1%} with a mean score of {end['mean_score']:.0f}."
    )


class Training:
    """The window's own run, and a warm trainer for the next."""

    def __init__(self, store: Store, announce: Callable[[str, bool], object]) -> None:
        """`announce` is told how a run ended, and whether that is a problem, unless the run is `watched`."""
        self.store, self._announce = store, announce
        self.run: FollowedRun | None = None
        self.request: Request | None = None
        self.spare = Spare()
        self.watched = False
        self.unseen = False  # whether the run ended while the player was elsewhere
        self._unwanted_s = 0.0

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
        assert request.pilot
        job = self.spare.take()
        self.request, self.run = request, FollowedRun(self.store, request.pilot, job)
        job.start(TRAIN, request, self.store)
        return self.run

    def update(self, seconds: float) -> None:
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
                self._announce(f"Training {run.pilot} failed. " * bool(run.error) + outcome_of(run), bool(run.error))

    def close(self) -> None:
        self.spare.close()
        if self.run:
            self.run.tell("stop")


def curve_of(log: RunLog | None, figure: str, against: str) -> tuple[Array, Array]:
    events = log.checks + log.progress if log else []
    x, y = np.reshape([(event[against], event[figure]) for event in events if figure in event], (-1, 2)).T
    return x, y
