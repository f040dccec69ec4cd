"""What the background trainer has done to a pilot since the player last looked."""

from dataclasses import dataclass

from alight.app.jobs import background as background_trainer
from alight.app.play.logbook import Logbook
from alight.app.train.versus import RELIABLE, beats, its_figure, your_figure
from alight.models import background
from alight.models.record import Baseline, Result
from alight.models.store import Store
from alight.sim.level import levels_named
from alight.sim.level_format import Level

# Smaller changes are no news: two measurements of one generation differ by about as much.
NOTABLE_RATE, NOTABLE_SCORE, NOTABLE_S = 0.05, 2, 0.1


@dataclass(frozen=True)
class Change:
    level: Level
    before: Result
    after: Result
    yours: float | None

    @property
    def overtook_you(self) -> bool:
        was_ahead, is_ahead = (beats(self.level, figure, self.yours) for figure in self._figures)
        return self.yours is not None and is_ahead and not was_ahead

    @property
    def gain(self) -> float:
        """As a share: of the flights, of the former time, or of a full score."""
        (old, new), landings = self._figures, self.after.landing_rate - self.before.landing_rate
        if old is None or new is None:
            return landings
        return landings + ((old - new) / old if self.level.is_mission else (new - old) / 100)

    @property
    def words(self) -> str:
        """Empty if nothing has changed that is worth telling."""
        (old, new), rates, parts = self._figures, (self.before.landing_rate, self.after.landing_rate), []
        if abs(rates[1] - rates[0]) >= NOTABLE_RATE:
            parts.append("lands {:.0%} to {:.0%}".format(*rates))
        if self.level.is_mission and new is not None:
            if old is None:
                parts.append(f"now finishes in {new:.1f} s")
            elif abs(new - old) >= NOTABLE_S:
                parts.append(f"{old:.1f} s to {new:.1f} s")
        elif old is not None and new is not None and abs(new - old) >= NOTABLE_SCORE and min(rates) >= RELIABLE:
            parts.append(f"score {old:.0f} to {new:.0f}")
        if self.overtook_you:
            parts.append("now ahead of you")
        return ", ".join(parts)

    @property
    def _figures(self) -> tuple[float | None, float | None]:
        return its_figure(self.level, self.before), its_figure(self.level, self.after)

    def __str__(self) -> str:
        return f"{self.level.title}: {self.words}"


class News:
    """`pilot` is empty if the trainer failed, or is still starting, before it had one."""

    def __init__(self, store: Store, pilot: str) -> None:
        self.store, self.pilot, self._levels, self._logbook = store, pilot, levels_named("all"), Logbook()
        self.refresh()

    def refresh(self) -> None:
        store, status = self.store, background_trainer.status(self.store)
        baseline = store.baseline(self.pilot) if self.pilot else None
        ours = not baseline or store.folder(status["pilot"] or self.pilot) == store.folder(self.pilot)
        self.running: bool = ours and status["running"]
        self.resting: bool = self.running and status["state"] == "resting"
        self.error: str | None = status["error"] if ours else None
        self.before = self.after = 0
        self.changes: list[Change] = []  # where it overtook the player, and then the greatest gain first
        self.remarks: list[str] = status["notices"] if ours else []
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
        pairs = [(level, baseline.result_on(level), record.result_on(level)) for level in self._levels]
        changes = [
            Change(level, old, new, your_figure(self._logbook, level))
            for level, old, new in pairs
            if old and new and new.generation > self.before
        ]
        notable = [change for change in changes if change.words]
        self.changes = sorted(notable, key=lambda change: (change.overtook_you, change.gain), reverse=True)


def gather(store: Store) -> list[News]:
    found = [News(store, store.record(name).name) for name in store.names() if store.baseline(name)]
    if background_trainer.has_run(store) and not any(news.running or news.error for news in found):
        status = background_trainer.status(store)
        if status["running"] or status["error"]:
            found.append(News(store, (status["pilot"] or "") if status["running"] else ""))
    return found
