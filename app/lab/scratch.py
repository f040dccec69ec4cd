"""Where the Lab's experiments run: a trainer process and a scratch store, apart from the player's own pilots."""

import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread
from typing import Any

from alight.app.jobs.trainer import Trainer
from alight.app.train.swarm import TimeLapse
from alight.app.train.training import curve_of
from alight.models.pilot import Pilot
from alight.models.runs import RunLog, run_files
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.state import Array


class Bench:
    """Runs one command at a time, and keeps a trainer warm for the next."""

    def __init__(self) -> None:
        self.running = False
        self._spare: Trainer | None = Trainer()
        self._used: tuple[Trainer, Path] | None = None

    def start(self, arguments: Callable[[Path], Sequence[str]]) -> Store:
        """Discard the last experiment, and run `alight` with a new scratch folder as its data folder."""
        self._discard()
        trainer, folder = self._spare or Trainer(), Path(mkdtemp(prefix="alight-"))
        self._spare, self._used = None, (trainer, folder)
        trainer.run(arguments(folder), folder)
        self.running = True
        return Store(folder)

    def poll(self) -> Any:
        """The command's result, once, when it has ended. Its failure is raised, once."""
        if not (self.running and self._used and self._used[0].done):
            return None
        trainer = self._used[0]
        self.running, self._spare = False, Trainer()
        if trainer.error:
            raise AlightError(trainer.error)
        return trainer.result

    def stop(self) -> None:
        if self._used:
            self._used[0].stop()

    def close(self) -> None:
        self._discard()
        if self._spare:
            self._spare.stop()

    def _discard(self) -> None:
        self.stop()
        if self._used:
            # Not a daemon, so the folder goes even if the window is closing.
            Thread(target=_clear_away, args=self._used).start()
        self.running, self._used = False, None


class Subject:
    """A pilot in a scratch store. Its swarm flies the newest weights, unless `show` picks a generation."""

    def __init__(self, name: str, level: Level, store: Store | None = None) -> None:
        self.name, self.level, self._store = name, level, store
        self.log: RunLog | None = None
        self.lapse = TimeLapse(self.pilot, [level])
        self._picked = False

    def pilot(self, generation: int) -> Pilot:
        assert self._store
        return self._store.load(f"{self.name}@{generation}")

    def poll(self) -> None:
        if self._store and not self.log and (files := run_files(self._store.folder(self.name))):
            self.log = RunLog(files[-1])
        if self.log:
            self.log.poll()
            if self.log.checks and not self._picked:
                self.lapse.final = self.log.checks[-1]["generation"]

    def show(self, generation: int) -> None:
        self._picked, self.lapse.final = True, generation
        if self.lapse.generation != generation:
            self.lapse.skip()

    def curve(self, figure: str) -> tuple[Array, Array]:
        """Decisions, and a figure of the log."""
        return curve_of(self.log, figure, "decisions")


def _clear_away(trainer: Trainer, folder: Path) -> None:
    while trainer.running:
        time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)
