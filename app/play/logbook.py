"""The player's kept flights. A personal best is the kept flight with the highest score, so no two records can differ.

Every flight has a file of its own that never changes, so windows that are open at once need no lock.
"""

import json
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from alight.sim import schema
from alight.sim.errors import AlightError, explain
from alight.sim.files import data_folder, naming
from alight.sim.level import shipped_names
from alight.sim.level_format import Level
from alight.sim.replay import SUFFIX, Header, Replay, read_header
from alight.sim.state import Outcome

MOST_RECENT, MOST_OWN_LEVELS = 50, 100
STAR_SCORES = (0, 55, 75)
KEPT_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{8}")


@dataclass(frozen=True, eq=False)
class Entry:
    path: Path
    header: Header
    level: Level

    @property
    def landed(self) -> bool:
        return self.header.outcome == Outcome.LANDED


class Logbook:
    # The last listing, by path and time of change, so that each file is read once and a deleted one is forgotten.
    _known: ClassVar[dict[tuple[Path, int], Entry]] = {}

    def __init__(self) -> None:
        self.folder = data_folder() / "replays"
        self.problems: list[str] = []  # what is wrong with each file that `entries` passed over

    def entries(self) -> list[Entry]:
        """Newest first."""
        found, self.problems = {}, []
        for path in self.folder.glob(f"*{SUFFIX}"):
            try:
                key = path, path.stat().st_mtime_ns
                found[key] = self._known.get(key) or _entry(path)
            except (AlightError, OSError) as error:
                if path.exists():  # or another window has just cleared it away
                    self.problems.append(explain(error))
        Logbook._known = found
        return sorted(found.values(), key=lambda entry: entry.header.flown_at, reverse=True)

    def keep(self, replay: Replay) -> Path:
        """Store a flight, and delete those that are neither recent nor a best. Other files are left alone."""
        path = self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}{SUFFIX}"
        replace(replay, flown_at=time.time()).save(path)
        entries = [entry for entry in self.entries() if KEPT_NAME.fullmatch(entry.path.stem)]
        wanted = bests(entries)
        for entry in entries[MOST_RECENT:]:
            if entry not in wanted and entry.path != path:
                entry.path.unlink(missing_ok=True)
        return path


def best(entries: Iterable[Entry], level: Level, seed: int | None = None) -> Entry | None:
    """The player's best landing on the level as it is now, from any start or from that of one seed."""
    task = _task(level)
    landings = [
        entry
        for entry in entries
        if entry.header.level_name == level.name
        and entry.landed
        and not entry.header.flier
        and seed in (None, entry.header.seed)
        and _task(entry.level) == task
    ]
    return max(landings, key=lambda entry: (entry.header.score, -entry.header.flown_at), default=None)


def bests(entries: list[Entry]) -> set[Entry]:
    """The best on each level as it was last landed on, and the best of today's challenge."""
    latest: dict[str, Level] = {}
    for entry in entries:
        if entry.landed:
            latest.setdefault(entry.level.name, entry.level)
    own = sorted(latest.keys() - shipped_names(), key=list(latest).index)
    levels = [level for name, level in latest.items() if name not in own[MOST_OWN_LEVELS:]]
    found = (best(entries, level, seed) for level in levels for seed in (None, daily_seed(date.today())))
    return {entry for entry in found if entry}


def stars(score: float | None) -> str:
    """One for a landing, and more for its score as it is shown. None is no landing."""
    earned = 0 if score is None else sum(round(score) >= least for least in STAR_SCORES)
    return "★" * earned + "☆" * (len(STAR_SCORES) - earned)


def conditions(speed: float, assist: bool) -> str:
    return f"{speed:.0%} speed, {'with' if assist else 'no'} assist"


def daily_seed(day: date) -> int:
    return int(f"{day:%Y%m%d}")


def daily_level(day: date, campaign: list[Level]) -> Level:
    levels = [level for level in campaign if not level.tutorial]
    return levels[day.toordinal() % len(levels)]


def _task(level: Level) -> tuple[object, ...]:
    """What a flight depends on. A new title or description leaves the bests standing."""
    return level.fuel, level.drone, level.pad, level.wind, level.cargo, level.fault, level.terrain


def _entry(path: Path) -> Entry:
    header = read_header(path)
    with naming(path):
        return Entry(path, header, _level(json.dumps(header.level), header.level_name))


@lru_cache(maxsize=128)
def _level(table: str, name: str) -> Level:
    return replace(schema.read(Level, json.loads(table)), name=name)
