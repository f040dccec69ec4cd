"""The pilot that learns the level in the editor: a new one at first, and then the same one as the level changes."""

from alight.agents.request import Request
from alight.app.jobs.following import FollowedRun
from alight.app.train.training import Training
from alight.sim import route
from alight.sim.errors import AlightError
from alight.sim.level_format import Level


class Trainee:
    def __init__(self, training: Training) -> None:
        self._training = training
        self._run: FollowedRun | None = None
        self._identity = ""
        self._wanted: tuple[Level, bool] | None = None

    @property
    def name(self) -> str | None:
        return self._run.pilot if self._run and self._run.pilot in self._training.store else None

    @property
    def waiting(self) -> bool:
        return self._wanted is not None

    def train(self, level: Level, afresh: bool = False) -> None:
        """Its run on an earlier version of the level is stopped first. `poll` gives the run to show."""
        training = self._training
        if problem := route.problem(level):
            raise AlightError(problem.text)
        if training.run and training.busy:
            if training.run is not self._run:
                raise AlightError(f"{training.run.pilot} is still in training. Stop that run first.")
            if afresh or level.identity != self._identity:
                training.run.tell("stop")
                training.spare.warm()
        self._wanted = level, afresh

    def forget(self) -> None:
        """Another level is opened, and gets a pilot of its own."""
        self._wanted, self._identity = None, ""

    def poll(self) -> FollowedRun | None:
        training = self._training
        if self._wanted is None or (training.run and training.run.state == "saving"):
            return None
        (level, afresh), self._wanted = self._wanted, None
        if not training.busy:
            pilot = self.name if self._identity and not afresh else None
            # Earlier drafts of the level are not worth rehearsing.
            learned = training.store.record(pilot).learned if pilot else {}
            stale = [self._identity] if self._identity in learned and self._identity != level.identity else []
            self._run = training.start(Request(pilot or training.store.free_name(), level=level, forget=stale))
            self._identity = level.identity
        return self._run
