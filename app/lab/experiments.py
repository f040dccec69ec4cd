"""The Lab's experiments, without their screens: a lesson, a reward of the player's own, and teaching by flying."""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from alight.agents import catalogue
from alight.agents.lab.lessons import LEVEL, SIDES, Lesson
from alight.app.lab.scratch import Bench, Subject
from alight.app.play.logbook import Entry, Logbook
from alight.models.evaluation import evaluate
from alight.models.pilot import Pilot
from alight.models.reward_breakdown import takings
from alight.sim import behaviours, rewards
from alight.sim.files import write_bytes
from alight.sim.level import load_level

PILOT = "experiment"
JUDGED_FLIGHTS = 256
REWARD_DECISIONS = 600_000
TEACHING_SECONDS = 5


class Verdict(NamedTuple):
    """How a generation does on starts that it has not seen."""

    pilot: Pilot
    landing_rate: float
    score: float

    @classmethod
    def on(cls, subject: Subject, generation: int) -> "Verdict":
        pilot = subject.pilot(generation)
        flights = evaluate(pilot, subject.level, JUDGED_FLIGHTS, 0)
        return cls(pilot, flights.landing_rate, float(flights.score.mean()))


class LessonExperiment:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.bench, self._level = lesson, Bench(), load_level(LEVEL)
        self.subjects = {side: Subject(side, self._level) for side in SIDES}
        self.result: dict[str, Any] | None = None  # what `alight lab --json` prints

    @property
    def progress(self) -> float:
        logs = [subject.log for subject in self.subjects.values()]
        return fmean(log.latest["decisions"] if log else 0 for log in logs) / self.lesson.decisions

    def start(self) -> None:
        command = ["lab", self.lesson.name, f"--decisions={self.lesson.decisions}"]
        store = self.bench.start(lambda folder: [*command, f"--folder={folder}"])
        self.subjects, self.result = {side: Subject(side, self._level, store) for side in SIDES}, None

    def update(self) -> None:
        self.result = (result := self.bench.poll()) or self.result
        for side, subject in self.subjects.items():
            subject.poll()
            if result:
                subject.show(result[side]["generation"])


class RewardExperiment:
    """Trains a new pilot on the classic level, and shows its last weights: what the reward has taught it."""

    def __init__(self) -> None:
        self.weights, self.bench = rewards.load_reward(), Bench()
        self.subject = Subject(PILOT, load_level(LEVEL))
        self.verdict: Verdict | None = None
        self.takings: dict[str, float] = {}
        self._settings = catalogue.find(catalogue.DEFAULT).configure({})

    @property
    def returns(self) -> dict[str, float]:
        """Of each stock behaviour."""
        earned = behaviours.earnings(self.weights, self._settings.gamma, self._settings.frames_per_decision)
        return {name: sum(terms.values()) for name, terms in earned.items()}

    @property
    def warning(self) -> str | None:
        return behaviours.warning(self.weights, self._settings.gamma, self._settings.frames_per_decision)

    def save(self, path: Path) -> None:
        lines = [f"{name} = {weight!r}  # {rewards.TERMS[name].about}\n" for name, weight in self.weights.items()]
        write_bytes(path, "".join([f"format = {rewards.FORMAT}\n", *lines]).encode())

    def start(self) -> None:
        def arguments(folder: Path) -> list[str]:
            self.save(file := folder / "reward.toml")
            return _training(f"--reward={file}", f"--decisions={REWARD_DECISIONS}")

        self.subject = Subject(PILOT, self.subject.level, self.bench.start(arguments))
        self.verdict, self.takings = None, {}

    def update(self) -> None:
        result = self.bench.poll()
        self.subject.poll()
        if result:
            self.subject.show(result["latest_generation"])
            self.verdict = Verdict.on(self.subject, result["latest_generation"])
            self.takings = takings(self.verdict.pilot, self.subject.level, 0)


class TeachingExperiment:
    """Clones the player's flights on one level, then trains the clone. Landings are chosen unless struck out."""

    def __init__(self) -> None:
        self.bench, self.level_name = Bench(), LEVEL
        self.clone, self.trained = (Subject(PILOT, load_level(LEVEL)) for _ in range(2))
        self.verdicts: tuple[Verdict, Verdict] | None = None
        self._entries: list[Entry] = []
        self._toggled: set[Path] = set()

    def read_logbook(self) -> None:
        self._entries = [entry for entry in Logbook().entries() if not entry.header.flier]
        if self._entries and not self.flights:
            self.level_name = self._entries[0].level.name

    @property
    def levels(self) -> dict[str, str]:
        """The title of each level that the player has flown, by name."""
        return dict(sorted({entry.level.name: entry.level.title for entry in reversed(self._entries)}.items()))

    @property
    def flights(self) -> list[Entry]:
        return [entry for entry in self._entries if entry.level.name == self.level_name]

    @property
    def chosen(self) -> list[Entry]:
        return [entry for entry in self.flights if self.is_chosen(entry)]

    def is_chosen(self, entry: Entry) -> bool:
        return entry.landed != (entry.path in self._toggled)

    def toggle(self, entry: Entry) -> None:
        self._toggled ^= {entry.path}

    def start(self) -> None:
        level = load_level(self.level_name)
        flights = [f"--imitate={entry.path}" for entry in self.chosen]
        arguments = _training(f"--level={level.path}", f"--seconds={TEACHING_SECONDS}", *flights)
        store = self.bench.start(lambda folder: arguments)
        self.clone, self.trained, self.verdicts = Subject(PILOT, level, store), Subject(PILOT, level, store), None

    def update(self) -> None:
        result = self.bench.poll()
        self.trained.poll()
        if self.trained.log and self.trained.log.checks:
            self.clone.show(0)
        if result:
            self.trained.show(result["generation"])
            self.verdicts = Verdict.on(self.clone, 0), Verdict.on(self.trained, result["generation"])


def _training(*options: str) -> list[str]:
    return ["train", f"--pilot={PILOT}", "--threads=1", *options]
