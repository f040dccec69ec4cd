"""What the experiments that train pilots share: their runs, and swarms that fly side by side."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from alight.app.jobs.following import FollowedRun
from alight.app.jobs.job import Job
from alight.app.lab.scratch import ScratchJobs
from alight.app.train.swarm import TimeLapse
from alight.models.evaluation import evaluate
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.level_format import Level
from alight.sim.state import Array

PILOT = "experiment"
JUDGED_FLIGHTS = 256


class Verdict(NamedTuple):
    """How a generation does on starts that it has not seen."""

    pilot: Pilot
    landing_rate: float
    score: float
    seconds: float | None  # the mean over its landings


class Experiment:
    """A swarm for each of `pilots`. All set off together from the same starts, round the same pad."""

    def __init__(self, level: Level, pilots: Sequence[str]) -> None:
        self.jobs, self.pilots = ScratchJobs(), pilots
        self.runs: dict[str, FollowedRun] = {}
        self.reset(level)

    def reset(self, level: Level) -> None:
        self.level = level
        self.lapses = [TimeLapse(partial(self.load, pilot), [level]) for pilot in self.pilots]

    def begin(self) -> tuple[Job, Store]:
        """Follow a new job, which the caller starts."""
        job, store = self.jobs.renew()
        self.runs = {pilot: FollowedRun(store, pilot, job) for pilot in self.pilots}
        self.reset(self.level)
        return job, store

    def follow(self, seconds: float) -> None:
        for run in self.runs.values():
            run.update(seconds)

    @property
    def newest(self) -> int | None:
        """The latest generation that every run has got to."""
        checks = [run.log.checks if run.log else [] for run in self.runs.values()]
        return min(each[-1]["generation"] for each in checks) if checks and all(checks) else None

    def show(self, generations: Sequence[int], at_once: bool = False) -> None:
        """Fly these generations, one for each swarm, as soon as all the swarms are done."""
        if at_once or all(lapse.wave_is_over for lapse in self.lapses):
            for lapse, generation in zip(self.lapses, generations, strict=True):
                lapse.final = generation
                lapse.next()

    def curve(self, pilot: str, figure: str) -> tuple[Array | list[float], Array | list[float]]:
        """Decisions, and a figure of the log."""
        return self.runs[pilot].curve(figure, "decisions") if self.runs else ([], [])

    def load(self, pilot: str, generation: int) -> Pilot:
        return self.runs[pilot].store.load(f"{pilot}@{generation}")

    def judge(self, generation: int) -> Verdict:
        pilot = self.load(PILOT, generation)
        flights = evaluate(pilot, self.level, JUDGED_FLIGHTS, 0)
        seconds = float(flights.seconds[flights.landed].mean()) if flights.landed.any() else None
        return Verdict(pilot, flights.landing_rate, float(flights.score.mean()), seconds)
