"""The races between the player and each pilot. A pilot's tally is in its folder, and so follows a new name."""

from dataclasses import dataclass, replace
from pathlib import Path

from alight.models.locks import holding
from alight.models.names import NAME, folded
from alight.models.store import ACE, Store
from alight.sim import schema
from alight.sim.files import naming, parse_json, read_text, write_json
from alight.sim.schema import option

FORMAT = 1
LARGEST_FILE = 4096
LOCK_WAIT_S = 2


@dataclass(frozen=True)
class Tally:
    format: int = option(FORMAT, "The version of the tally's format.", 1, FORMAT)
    won: int = option(0, "Races that the player won.", 0)
    lost: int = option(0, "Races that the pilot won.", 0)
    drawn: int = option(0, "Races that neither won.", 0)

    def text(self, name: str) -> str:
        return f"You {self.won}, {name} {self.lost}"

    def after(self, lead: int) -> Tally:
        """With one more race, as `Verdict.lead` tells it."""
        return replace(self, won=self.won + (lead > 0), lost=self.lost + (lead < 0), drawn=self.drawn + (lead == 0))


def tally_of(pilot: str) -> Tally:
    path = _file(pilot)
    if path is None or not path.exists():
        return Tally()
    with naming(path):
        table = parse_json(read_text(path, LARGEST_FILE))
        schema.check_format(table, FORMAT)
        return schema.read(Tally, table)


def count_race(pilot: str, lead: int) -> Tally | None:
    """The tally with this race in it. Only ace and the pilots in the hangar have one."""
    if (path := _file(pilot)) is None:
        return None
    with holding(Store().root / "locks" / "races.lock", "another window is counting a race.", LOCK_WAIT_S):
        tally = tally_of(pilot).after(lead)
        write_json(path, schema.table_of(tally))
    return tally


def _file(pilot: str) -> Path | None:
    """Every generation of a pilot races under its name."""
    name, store = pilot.partition("@")[0], Store()
    if folded(name) == ACE:
        return store.root / "races.json"
    return store.folder(name) / "races.json" if NAME.fullmatch(name) and name in store else None
