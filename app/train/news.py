"""What the background trainer has done to a pilot since the player last looked."""

from typing import NamedTuple

from alight.app.jobs import background as background_trainer
from alight.models import background
from alight.models.record import Baseline, Result
from alight.models.store import Store
from alight.sim.level import levels_named
from alight.sim.level_format import Level


class Change(NamedTuple):
    level: Level
    before: Result
    after: Result

    @property
    def gain(self) -> float:
        return self.after.landing_rate - self.before.landing_rate + (self.after.score - self.before.score) / 100

    def __str__(self) -> str:
        before, after = self.before, self.after
        rates = f"{before.landing_rate:.0%} to {after.landing_rate:.0%}"
        return f"{self.level.title}: {rates}, score {before.score:.0f} to {after.score:.0f}"


class News:
    """`pilot` is empty if the trainer failed, or is still starting, before it had one."""

    def __init__(self, store: Store, pilot: str) -> None:
        self.store, self.pilot, self._levels = store, pilot, levels_named("all")
        self.refresh()

    def refresh(self) -> None:
        store, status = self.store, background_trainer.status(self.store)
        baseline = store.baseline(self.pilot) if self.pilot else None
        ours = not baseline or store.folder(status["pilot"] or self.pilot) == store.folder(self.pilot)
        self.running: bool = ours and status["running"]
        self.resting: bool = self.running and status["state"] == "resting"
        self.error: str | None = status["error"] if ours else None
        self.before = self.after = 0
        self.changes: list[Change] = []  # the greatest gain first
        if baseline:
            self._compare(baseline)

    def stop(self) -> None:
        background.ask_to_stop(self.store)

    def dismiss(self) -> None:
        """It has been read. What a trainer that is still running has done is told again, in full, next time."""
        self.refresh()
        if not self.running:
            if self.pilot:
                self.store.clear_baseline(self.pilot)
            background_trainer.forget(self.store)

    def _compare(self, baseline: Baseline) -> None:
        record = self.store.record(self.pilot)
        self.before, self.after = baseline.generation, record.best
        pairs = [(level, baseline.results.get(level.name), record.results.get(level.name)) for level in self._levels]
        # Two measurements of one generation differ only by chance.
        changes = [Change(level, old, new) for level, old, new in pairs if old and new and new.generation > self.before]
        self.changes = sorted(changes, key=lambda change: -change.gain)


def gather(store: Store) -> list[News]:
    found = [News(store, store.record(name).name) for name in store.names() if store.baseline(name)]
    if background_trainer.has_run(store) and not any(news.running or news.error for news in found):
        status = background_trainer.status(store)
        if status["running"] or status["error"]:
            found.append(News(store, (status["pilot"] or "") if status["running"] else ""))
    return found
