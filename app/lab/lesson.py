"""A lesson's screen, without the screen."""

import secrets
from statistics import fmean

from alight.agents.lab.lessons import SEEDS, SIDES, Figures, Lesson, LessonRequest
from alight.app.lab.experiment import Experiment

RUN_LESSON = "alight.agents.lab.run_lesson:run_lesson"


class LessonExperiment(Experiment):
    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson.level.load(), SIDES)
        self.lesson = lesson
        self.result: Figures | None = None  # what `alight lab --json` prints

    @property
    def progress(self) -> float:
        decisions = [run.log.latest["decisions"] if run.log else 0 for run in self.runs.values()]
        return fmean(decisions or [0]) / self.lesson.decisions

    def start(self) -> None:
        job, store = self.begin()
        job.start(RUN_LESSON, LessonRequest(self.lesson, secrets.randbelow(SEEDS), store.root))
        self.result = None

    def update(self, seconds: float) -> None:
        self.follow(seconds)
        ended = self.jobs.poll()
        self.result = ended or self.result
        if self.result:
            self.show([self.result[side]["generation"] for side in SIDES], at_once=bool(ended))
        elif self.newest is not None:
            self.show([self.newest] * len(SIDES))
