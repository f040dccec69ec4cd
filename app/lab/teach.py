"""Teaching by flying, without its screen."""

from collections import Counter
from pathlib import Path

from alight.agents.lab.lessons import LEVEL
from alight.agents.plan import Request
from alight.app.jobs.job import TRAIN
from alight.app.lab.experiment import PILOT, Experiment, Verdict
from alight.app.play.logbook import Entry, Logbook
from alight.sim.level import load_level
from alight.sim.level_format import Level
from alight.sim.replay import load_replay

SECONDS = 5
CLONE = 0  # the generation that has only copied


class TeachExperiment(Experiment):
    """Clones the player's flights on one level, then trains the clone. Landings are chosen unless struck out.

    Levels are the ones that the flights carry, so their files may have changed, moved or gone.
    """

    def __init__(self) -> None:
        super().__init__(load_level(LEVEL), [PILOT, PILOT])
        self.picked = self.level  # whose flights are listed
        self.levels: list[Level] = []
        self.verdicts: tuple[Verdict, Verdict] | None = None
        self._flights: dict[str, list[Entry]] = {}
        self._toggled: set[Path] = set()

    def read_logbook(self) -> None:
        self._flights = {}
        for entry in Logbook().entries():
            if entry.mine:
                self._flights.setdefault(entry.level.identity, []).append(entry)
        self.levels = [flights[0].level for flights in self._flights.values()]
        if self.levels:
            self.pick(self.flights[0].level if self.flights else self.levels[0])

    @property
    def titles(self) -> list[str]:
        """Of `levels`, which are the latest flown first. Those that share a title are numbered."""
        titles, seen = [], Counter[str]()
        for level in self.levels:
            seen[level.title] += 1
            titles.append(level.title if seen[level.title] == 1 else f"{level.title} ({seen[level.title]})")
        return titles

    @property
    def flights(self) -> list[Entry]:
        return self._flights.get(self.picked.identity, [])

    @property
    def chosen(self) -> list[Entry]:
        return [entry for entry in self.flights if self.is_chosen(entry)]

    def pick(self, level: Level) -> None:
        self.picked = level
        if not self.runs:
            self.reset(level)

    def is_chosen(self, entry: Entry) -> bool:
        return entry.landed != (entry.path in self._toggled)

    def toggle(self, entry: Entry) -> None:
        self._toggled ^= {entry.path}

    def start(self) -> None:
        flights = tuple(load_replay(entry.path) for entry in self.chosen)
        self.level, self.verdicts = self.picked, None
        job, store = self.begin()
        job.start(TRAIN, Request(PILOT, level=self.level, seconds=SECONDS, imitate=flights), store)

    def update(self, seconds: float) -> None:
        self.follow(seconds)
        if ended := self.jobs.poll():
            self.verdicts = self.judge(CLONE), self.judge(ended["generation"])
        if self.verdicts:
            self.show([verdict.pilot.card.generation for verdict in self.verdicts], at_once=bool(ended))
        elif self.newest is not None:
            self.show([CLONE, self.newest])
