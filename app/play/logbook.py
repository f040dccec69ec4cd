"""The kept flights. A personal best is the best of them on its level, so no two records can differ.

Every flight has a file of its own that never changes, so windows that are open at once need no lock.
"""

import json
import re
import secrets
import time
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar

from alight.app.play.records import merit
from alight.sim import schema
from alight.sim.errors import AlightError, explain
from alight.sim.files import data_folder, naming
from alight.sim.level import campaign, own_levels
from alight.sim.level_format import Level
from alight.sim.replay import SUFFIX, Header, Replay, read_header
from alight.sim.state import Outcome

MOST_RECENT = 50
# Bests on levels that are in no list: earlier versions of an edited level, past daily challenges, files elsewhere.
MOST_UNLISTED_BESTS = 200
# The date, the time, the flight's number (which 1.0 left out) and something random.
KEPT_NAME = re.compile(r"\d{8}-\d{6}-(?:(\d{1,9})-)?[0-9a-f]{8}")


@dataclass(frozen=True, eq=False)
class Entry:
    path: Path
    header: Header
    level: Level

    @property
    def landed(self) -> bool:
        return self.header.outcome == Outcome.LANDED

    @property
    def mine(self) -> bool:
        """Flown by the player, and never stamped by an export."""
        return not (self.header.flier or self.header.owner)

    @cached_property
    def number(self) -> int | None:
        """Its place among the flights that the game kept, whatever the clock said. None if someone named the file."""
        match = KEPT_NAME.fullmatch(self.path.stem)
        return int(match[1] or 0) if match else None


class Logbook:
    """Bests are those of the folder as it was last read: by `entries`, by `keep`, or for the first best."""

    # The last listing, by path and time of change, so that each file is read once and a deleted one is forgotten.
    _known: ClassVar[dict[tuple[Path, int], Entry]] = {}

    def __init__(self) -> None:
        self.folder = data_folder() / "replays"
        self.problems: list[str] = []  # what is wrong with each file that `entries` passed over
        self._listed: list[Entry] | None = None

    def entries(self) -> list[Entry]:
        """Newest first, and then the files that people named."""
        found, self.problems = {}, []
        for path in self.folder.glob(f"*{SUFFIX}"):
            try:
                key = path, path.stat().st_mtime_ns
                found[key] = self._known.get(key) or _entry(path)
            except (AlightError, OSError) as error:
                if path.exists():  # or another window has just cleared it away
                    self.problems.append(explain(error))
        Logbook._known = found
        self._listed = sorted(found.values(), key=lambda entry: (entry.number or 0, entry.header.flown_at))[::-1]
        return self._listed

    def keep(self, replay: Replay) -> Path:
        """Store a flight, and delete those that are neither recent nor a best. Other files are left alone."""
        number = 1 + max((entry.number or 0 for entry in self.entries()), default=0)
        path = self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{number}-{secrets.token_hex(4)}{SUFFIX}"
        replace(replay, flown_at=time.time()).save(path)
        kept = [entry for entry in self.entries() if entry.number is not None]
        wanted = _within_bounds(_bests(kept))
        for entry in kept[MOST_RECENT:]:
            if entry not in wanted and entry.mine:
                entry.path.unlink(missing_ok=True)
        self.entries()
        return path

    def bests(self) -> list[Entry]:
        """The player's best on every level, with the assist and without."""
        return _bests(self._flights())

    def best(self, level: Level, *, assist: bool | None = None, seed: int | None = None) -> Entry | None:
        """The player's best landing on a level with these physics. `assist` and `seed` narrow the choice."""
        identity = level.identity
        landings = [
            entry
            for entry in self._flights()
            if entry.level.identity == identity
            and assist in (None, entry.header.assist)
            and seed in (None, entry.header.seed)
        ]
        return max(_bests(landings), key=_rank, default=None)

    def _flights(self) -> list[Entry]:
        return self.entries() if self._listed is None else self._listed


def _bests(entries: list[Entry]) -> list[Entry]:
    """In the order in which their levels first come in `entries`."""
    landings: dict[tuple[str, bool], list[Entry]] = {}
    for entry in entries:
        if entry.landed and entry.mine:
            landings.setdefault((entry.level.identity, entry.header.assist), []).append(entry)
    return [max(group, key=_rank) for group in landings.values()]


def _rank(entry: Entry) -> tuple[float, int, float]:
    """Of two equal landings, the earlier stands."""
    return merit(entry.level, entry.header), -(entry.number or 0), -entry.header.flown_at


def _within_bounds(bests: list[Entry]) -> set[Entry]:
    if len(bests) <= MOST_UNLISTED_BESTS:
        return set(bests)
    listed = {level.identity for level in (*campaign(), *own_levels()[0])}
    unlisted = [entry for entry in bests if entry.level.identity not in listed]
    return set(bests) - set(unlisted[MOST_UNLISTED_BESTS:])


def _entry(path: Path) -> Entry:
    header = read_header(path)
    with naming(path):
        return Entry(path, header, _level(json.dumps(header.level), header.level_name))


@lru_cache(maxsize=128)
def _level(table: str, name: str) -> Level:
    return replace(schema.read(Level, json.loads(table)), name=name)
