"""Runs as the window knows them. A run belongs to the window, so it goes on while the player is on another screen."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from alight.app.jobs.trainer import Trainer
from alight.app.shell.clock import Chore
from alight.app.train.form import Order
from alight.models import runs
from alight.models.runs import RunLog
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.state import Array

POLL_EVERY_S = 0.1
KEEP_WARM_S = 30


def curve_of(log: RunLog | None, figure: str, against: str) -> tuple[Array, Array]:
    events = log.checks + log.progress if log else []
    x, y = np.reshape([(event[against], event[figure]) for event in events if figure in event], (-1, 2)).T
    return x, y


class FollowedRun:
    """A run of this window's `trainer`, or without one, a run of another process, which may be long over."""

    def __init__(self, store: Store, pilot: str, log: RunLog | None, trainer: Trainer | None = None) -> None:
        self.store, self.pilot, self.log, self.trainer = store, pilot, log, trainer
        self.order: Order | None = None
        self.over, self.error = False, ""
        self.command: runs.Command = "run"  # the last that was given here
        self._earlier = set(runs.run_files(store.folder(pilot)))
        self._poll = Chore(POLL_EVERY_S)

    @classmethod
    def in_progress(cls, store: Store, pilot: str) -> "FollowedRun":
        """The run that holds this pilot now. It may not have begun its log."""
        logs = [RunLog(path) for path in runs.run_files(store.folder(pilot))[-1:]]
        return cls(store, pilot, logs[0] if logs and not logs[0].end else None)

    @property
    def state(self) -> str:
        """Starting, training, paused, resting, saving, finished or failed."""
        if self.over:
            return "failed" if self.error else "finished"
        return "saving" if self.command == "stop" else self.log.state if self.log else "starting"

    @property
    def outcome(self) -> str:
        """A sentence on how it ended."""
        end = self.log.end if self.log else None
        if self.error or not end:
            return self.error[:1].upper() + self.error[1:] or "Stopped before it began."
        return (
            f"{runs.REASONS[end['reason']]}. {self.pilot}, generation {end['generation']}, "
            f"lands {end['landing_rate']:.1%} with a mean score of {end['mean_score']:.0f}."
        )

    def tell(self, command: runs.Command) -> None:
        if command == "stop" and self.trainer:
            self.trainer.stop()
        else:
            runs.command(self.store.folder(self.pilot), command)
        self.command = command

    def update(self, seconds: float) -> None:
        if self.over or (self.log and not self._poll.due(seconds)):
            return
        # Asked first, so that the log is then read to its very end.
        gone = self.trainer.done if self.trainer else not self.store.in_training(self.pilot)
        files = runs.run_files(self.store.folder(self.pilot))
        if self.log and not self.trainer:
            gone |= files[-1:] != [self.log.path]
        if not self.log and (new := set(files) - self._earlier):
            self.log = RunLog(min(new))
        if self.log:
            self.log.poll()
        end = self.log.end if self.log else None
        if gone or (end and not self.trainer):
            unexplained = self.trainer.error if self.trainer else runs.CUT_OFF
            self.over, self.error = True, (end["error"] if end else unexplained) or ""


class Training:
    """The window's own run, and a warm trainer for the next."""

    def __init__(self, store: Store, announce: Callable[[str, bool], object]) -> None:
        """`announce` is told how a run ended, and whether that is a problem, unless the run is `watched`."""
        self.store, self._announce = store, announce
        self.run: FollowedRun | None = None
        self.spare: Trainer | None = None
        self.watched = False
        self.unseen = False  # whether the run ended while the player was elsewhere
        self._unwanted_s = 0.0

    @property
    def busy(self) -> bool:
        return self.run is not None and not self.run.over

    def keep_warm(self) -> None:
        """Call it in every frame in which the player might start a run."""
        self._unwanted_s = 0.0
        if not self.spare and not self.busy:
            self.spare = Trainer()

    def start(self, order: Order) -> FollowedRun:
        if self.run and self.busy:
            raise AlightError(f"{self.run.pilot} is still in training. Stop that run first.")
        trainer, self.spare = self.spare if self.spare and not self.spare.done else Trainer(), None
        self.run = FollowedRun(self.store, order.pilot, None, trainer)
        self.run.order = order
        trainer.run(["train", f"--pilot={order.pilot}", f"--level={order.level}", "--threads=1", *order.options])
        return self.run

    def update(self, seconds: float) -> None:
        self._unwanted_s += seconds
        if self._unwanted_s > KEEP_WARM_S:
            self._cool()
        if (run := self.run) and not run.over:
            had_begun = run.log is not None
            run.update(seconds)
            if run.log and not had_begun:
                with suppress(OSError):  # If the disk refuses, the run is about to say so.
                    self.store.select(run.pilot)
            if run.over and not self.watched:
                self.unseen = True
                self._announce(f"Training {run.pilot} failed. " * bool(run.error) + run.outcome, bool(run.error))

    def close(self) -> None:
        self._cool()
        if self.run:
            self.run.tell("stop")

    def _cool(self) -> None:
        if self.spare:
            self.spare.stop()
        self.spare = None
