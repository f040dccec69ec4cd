"""Following a run through its log, whoever started it: this window, another, a terminal or the background trainer."""

import numpy as np

from alight.app.jobs.job import Job
from alight.app.shell.clock import Chore
from alight.models import runs
from alight.models.runs import RunLog
from alight.models.store import Store
from alight.sim.state import Array

POLL_EVERY_S = 0.1


class FollowedRun:
    """The next run of a pilot, which `job` carries out, or the one of a `log`, which may be long over.

    Make it before the job is started, so that it knows which logs are old.
    """

    def __init__(self, store: Store, pilot: str, job: Job | None = None, log: RunLog | None = None) -> None:
        self.store, self.pilot, self.job, self.log = store, pilot, job, log
        self.over, self.error = False, ""
        self._stopping = False
        self._earlier = set(runs.run_files(store.folder(pilot)))
        self._poll = Chore(POLL_EVERY_S)
        self._curves: dict[tuple[str, str], tuple[Array, Array]] = {}

    @classmethod
    def in_progress(cls, store: Store, pilot: str) -> FollowedRun:
        """The run that holds this pilot now. It may not have begun its log."""
        logs = [RunLog(path) for path in runs.run_files(store.folder(pilot))[-1:]]
        return cls(store, pilot, log=logs[0] if logs and not logs[0].end else None)

    @property
    def state(self) -> str:
        """Starting, training, paused, resting, saving, finished or failed."""
        if self.over:
            return "failed" if self.error else "finished"
        return "saving" if self._stopping else self.log.state if self.log else "starting"

    def curve(self, figure: str, against: str = "seconds") -> tuple[Array, Array]:
        """A counter of the log, and one of its figures."""
        if (figure, against) not in self._curves:
            events = [dict(event) for event in (*self.log.checks, *self.log.progress)] if self.log else []
            points = [(event[against], event[figure]) for event in events if event.get(figure) is not None]
            x, y = np.array(points, float).reshape(-1, 2).T
            self._curves[figure, against] = x, y
        return self._curves[figure, against]

    def tell(self, command: runs.Command) -> None:
        if command == "stop" and self.job:
            self.job.stop()
        else:
            runs.command(self.store.folder(self.pilot), command)
        self._stopping |= command == "stop"

    def update(self, seconds: float) -> None:
        if self.over or (self.log and not self._poll.due(seconds)):
            return
        # Asked first, so that the log is then read to its very end.
        gone = self.job.done if self.job else not self.store.in_training(self.pilot)
        files = runs.run_files(self.store.folder(self.pilot))
        if self.log and not self.job:
            gone |= files[-1:] != [self.log.path]
        if not self.log and (new := set(files) - self._earlier):
            self.log, self._curves = RunLog(min(new)), {}
        if self.log and self.log.poll():
            self._curves = {}
        end = self.log.end if self.log else None
        if gone or (end and not self.job):
            unexplained = self.job.error if self.job else runs.CUT_OFF
            self.over, self.error = True, (end["error"] if end else unexplained) or ""
