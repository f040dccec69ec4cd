"""The hangar's state: the pilots, the one that is picked, and the measuring of its results."""

from typing import ClassVar

from alight.app.hangar.measuring import MEASURE, Measuring
from alight.app.jobs.job import Job
from alight.models.names import ACE
from alight.models.record import Generation, Record, Result
from alight.models.store import Store
from alight.sim.errors import AlightError, explain
from alight.sim.level import levels_named

FLIGHTS_PER_LEVEL = 300


class Hangar:
    """`ace` is shown as a pilot with one generation. A pilot whose record cannot be read has none."""

    # ace has no record in the store, so it is measured when it is first picked, and remembered until the game ends.
    _results_of_ace: ClassVar[dict[str, Result]] = {}

    def __init__(self, store: Store) -> None:
        self.store, self.levels = store, levels_named("all")
        card = store.load(ACE).card
        only = Generation(card.generation, card.decisions)
        self._ace = Record(
            name=ACE, algorithm=card.algorithm, best=only.number, generations=(only,), results=self._results_of_ace
        )
        self._read: dict[str, tuple[int, Record]] = {}  # by folder, with the time at which its record was written
        self.problems: dict[str, str] = {}
        self.measuring: tuple[str, Job] | None = None
        self._picked = ""
        self.generation = 0
        self.level = next(at for at, level in enumerate(self.levels) if level.name == "classic")
        self.refresh()
        self.pick(self.selected or ACE)

    @property
    def record(self) -> Record:
        return next((record for record in self.pilots if record.name == self._picked), self.pilots[0])

    @property
    def is_own(self) -> bool:
        return self.record.name != ACE

    @property
    def reference(self) -> str:
        """The picked generation, as `Store.load` takes it."""
        record = self.record
        return record.name if self.generation == record.best else f"{record.name}@{self.generation}"

    def pick(self, name: str) -> None:
        self._picked = name
        self.generation = self.record.best
        self._look_at_picked()
        if not (self.is_own or self._ace.results or self.measuring):
            self.measure()

    def refresh(self) -> None:
        """Read again the records that have changed, as those in training do."""
        self._read = {name: self._reread(name) for name in self.store.names()}
        self.pilots = [*(record for _, record in self._read.values()), self._ace]
        self.selected = self.store.selected()
        self._look_at_picked()

    def measure(self) -> None:
        """Have a worker fly the picked pilot's best generation on every level, in place of any other's."""
        self.close()
        request = Measuring(self.record.name, self.levels, FLIGHTS_PER_LEVEL)
        self.measuring = request.pilot, Job().start(MEASURE, request, self.store)

    def collect(self) -> None:
        """Keep what has been measured, once it is there."""
        if not self.measuring or not self.measuring[1].done:
            return
        (name, worker), self.measuring = self.measuring, None
        if worker.error:
            raise AlightError(worker.error)
        results = worker.result or {}
        if name == ACE:
            self._results_of_ace.update(results)
        else:
            self.store.add_results(name, results)
        self.refresh()

    def close(self) -> None:
        if self.measuring:
            self.measuring[1].stop()

    def _look_at_picked(self) -> None:
        record = self.record
        if all(generation.number != self.generation for generation in record.generations):
            self.generation = record.best
        self.in_training = self.is_own and bool(record.generations) and self.store.in_training(record.name)

    def _reread(self, name: str) -> tuple[int, Record]:
        try:
            written = (self.store.folder(name) / "pilot.json").stat().st_mtime_ns
            known = self._read.get(name)
            return known if known and known[0] == written else (written, self.store.record(name))
        except (AlightError, OSError) as error:
            self.problems[name] = explain(error)
            return 0, Record(name=name, algorithm="")
