"""The hangar's state: the pilots, the one that is picked, its career, and the measuring of its results."""

from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from alight.app.hangar.career import career_of
from alight.app.hangar.measuring import MEASURE, Measuring
from alight.app.jobs.job import Job
from alight.app.play.logbook import Logbook
from alight.app.play.tally import Tally, tally_of
from alight.models.endless import CAVES, AnyLevel
from alight.models.names import ACE
from alight.models.record import Generation, Record, Result
from alight.models.store import Store
from alight.sim.errors import AlightError, explain
from alight.sim.level import levels_named, load_level
from alight.sim.level_format import Level

FLIGHTS_PER_LEVEL = 300
# Unasked, it measures this many levels at a time, so that the table fills as the player watches.
LEVELS_AT_A_TIME = 6
MOST_UNLISTED = 8


class Hangar:
    """`ace` is shown as a pilot with one generation. A pilot whose record cannot be read has none."""

    # ace has no record in the store, so its results are remembered only until the game ends.
    _results_of_ace: ClassVar[dict[str, Result]] = {}

    def __init__(self, store: Store, pilot: str | None = None) -> None:
        self.store, self._listed, self._logbook = store, levels_named("all"), Logbook()
        card = store.load(ACE).card
        only = Generation(card.generation, card.decisions)
        self._ace = Record(name=ACE, algorithm=card.algorithm, best=only.number, generations=(only,))
        self._read: dict[str, tuple[int, Record]] = {}  # by folder, with the time at which its record was written
        self._unlisted: dict[str, AnyLevel | None] = {}  # by identity
        self.problems: dict[str, str] = {}
        self.measuring: tuple[Measuring, Job] | None = None
        self._tried: set[tuple[str, str]] = set()  # pilots and levels, so that what fails is not tried for ever
        self._picked = pilot or store.selected() or ACE
        self.generation = -1
        self.row = next(at for at, level in enumerate(self._listed) if level.name == "classic")
        self.reread()

    @property
    def record(self) -> Record:
        return next((record for record in self.pilots if record.name == self._picked), self.pilots[0])

    @property
    def is_own(self) -> bool:
        return self.record.name != ACE

    @property
    def level(self) -> AnyLevel:
        return self.levels[self.row]

    @property
    def reference(self) -> str:
        """The picked generation, as `Store.load` takes it."""
        record = self.record
        return record.name if self.generation == record.best else f"{record.name}@{self.generation}"

    @property
    def is_measuring(self) -> bool:
        return self.measuring is not None and self.measuring[0].pilot == self.record.name

    def pick(self, name: str) -> None:
        self.stop_measuring()
        self._picked, self.generation = name, -1
        self._tried.clear()
        self.refresh()

    def reread(self) -> None:
        """With the player's flights and races, which change only while another screen is on top."""
        self._logbook.entries()
        self._tried.clear()
        self._shown: Record | None = None
        self.refresh()

    def refresh(self) -> None:
        """Read again the records that have changed, as those in training do."""
        self._read = {name: self._record_of(name) for name in self.store.names()}
        self.pilots = [*(record for _, record in self._read.values()), replace(self._ace, results=self._results_of_ace)]
        self.selected, record = self.store.selected(), self.record
        if all(generation.number != self.generation for generation in record.generations):
            self.generation = record.best
        self.in_training = self.is_own and bool(record.generations) and self.store.in_training(record.name)
        if record is not self._shown:
            self._show(record)

    def measure(self, levels: list[Level] | None = None) -> None:
        """Have a job fly the picked pilot's best generation, by default on every level."""
        self.stop_measuring()
        request = Measuring(self.record.name, levels or self._real_levels(), FLIGHTS_PER_LEVEL)
        self.measuring = request, Job().start(MEASURE, request, self.store)

    def keep_measuring(self) -> None:
        """Keep what has been measured, and go on to the levels on which the picked pilot's best has no result."""
        if self.measuring and self.measuring[1].done:
            (request, job), self.measuring = self.measuring, None
            self._tried |= {(request.pilot, level.identity) for level in request.levels}
            self._keep(request.pilot, job)
        record = self.record
        if self.measuring or self.in_training or not record.generations:
            return
        results = [
            (level, record.result_on(level))
            for level in self._real_levels()
            if (record.name, level.identity) not in self._tried
        ]
        if missing := [level for level, result in results if not result or result.generation != record.best]:
            self.measure(missing[:LEVELS_AT_A_TIME])

    def stop_measuring(self) -> None:
        if self.measuring:
            self.measuring[1].stop()
        self.measuring = None

    def _keep(self, name: str, job: Job) -> None:
        if job.error:
            raise AlightError(job.error)
        if name == ACE:
            self._results_of_ace.update(job.result)
        elif name in self.store and not self.store.in_training(name):
            self.store.add_results(name, job.result)
        self.refresh()

    def _real_levels(self) -> list[Level]:
        return [level for level in self.levels if isinstance(level, Level)]

    def _show(self, record: Record) -> None:
        self._shown, self.tally = record, Tally()
        self.levels: list[AnyLevel] = [*self._listed, *self._unlisted_levels(record)]
        self.row = min(self.row, len(self.levels) - 1)
        self.career = career_of(record, self.levels, self._logbook)
        self.trouble = ""
        try:
            self.tally = tally_of(record.name) if record.generations else Tally()
        except (AlightError, OSError) as error:
            self.trouble = explain(error)

    def _unlisted_levels(self, record: Record) -> list[AnyLevel]:
        """Those that it rehearses, and the last few others that it has trained on and that can still be found."""
        listed = {level.identity for level in self._listed}
        tried = [identity for identity in record.results if identity not in listed][-MOST_UNLISTED:]
        identities = [identity for identity in dict.fromkeys([*record.learned, *tried]) if identity not in listed]
        for identity in set(identities) - self._unlisted.keys():
            with suppress(AlightError, OSError):
                self._unlisted[identity] = _level_of(record, identity)
        found = [(identity, self._unlisted.get(identity)) for identity in identities]
        return [level for identity, level in found if level and level.identity == identity]

    def _record_of(self, name: str) -> tuple[int, Record]:
        try:
            written = (self.store.folder(name) / "pilot.json").stat().st_mtime_ns
            known = self._read.get(name)
            return known if known and known[0] == written else (written, self.store.record(name))
        except (AlightError, OSError) as error:
            self.problems[name] = explain(error)
            return 0, Record(name=name, algorithm="")


def _level_of(record: Record, identity: str) -> AnyLevel | None:
    if identity in record.learned:
        return record.learned[identity].level()
    result = record.results[identity]
    return CAVES if identity == CAVES.identity else load_level(result.path or result.level)
