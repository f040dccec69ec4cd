"""The choices on the Train screen, and the order for a run that they add up to."""

from typing import Any, NamedTuple

from alight.agents import catalogue
from alight.agents.plan import Request
from alight.models.names import ACE, check_name
from alight.models.record import Record
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import campaign, own_levels
from alight.sim.level_format import Level

NEW, FROM_ACE = "(new pilot)", "(new, a copy of ace)"
LIMITS: dict[str, dict[str, Any]] = {
    "It stops improving": {},
    "It lands 95%": {"target": 0.95},
    "It lands 99%": {"target": 0.99},
    "10 seconds are up": {"seconds": 10},
    "1 minute is up": {"seconds": 60},
    "10 minutes are up": {"seconds": 600},
}


class Ground(NamedTuple):
    """What `--level` can name: one level or several."""

    name: str
    title: str
    about: str
    levels: list[Level]


def grounds() -> list[Ground]:
    shipped, own = campaign(), own_levels()[0]
    found = [Ground(level.name, level.title, level.about, [level]) for level in shipped + own]
    found.append(Ground("campaign", "The campaign", "Every shipped level at once. This takes minutes.", shipped))
    found.append(Ground("variety", "Campaign and more", "Every shipped level, and random ones as well.", shipped))
    return found + [Ground("all", "All levels", "The shipped levels and your own.", shipped + own)] * bool(own)


class Course:
    def __init__(self, store: Store, pilot: str | None = None, level: str = "classic") -> None:
        self.store, self.grounds = store, grounds()
        self.records = {record.name: record for record in store.records()[0]}
        self.pilots = [NEW, FROM_ACE, *self.records]
        self.name = store.free_name()
        self.ground = next(each for name in (level, "classic") for each in self.grounds if each.name == name)
        self.limit = next(iter(LIMITS))
        wanted = FROM_ACE if pilot == ACE else pilot or store.selected()
        self.choose_pilot(wanted if wanted in self.pilots else NEW)

    @property
    def record(self) -> Record | None:
        """None for a new pilot."""
        return self.records.get(self.pilot)

    @property
    def starts_from(self) -> str | None:
        """The pilot that training goes on from."""
        return {NEW: None, FROM_ACE: ACE}.get(self.pilot, self.pilot)

    @property
    def algorithms(self) -> list[str]:
        """Those that can take over the pilot's networks."""
        entries = catalogue.ALGORITHMS.values()
        return [each.name for each in entries if self.pilot == NEW or each.actions == self._own.actions]

    def choose_pilot(self, pilot: str) -> None:
        self.pilot = pilot
        known = self.record and catalogue.ALGORITHMS.get(self.record.algorithm)
        self._own = known or catalogue.find(catalogue.DEFAULT)
        self.choose_algorithm(self._own.name)

    def choose_algorithm(self, name: str) -> None:
        self.entry = catalogue.find(name)
        self._kept = self.record.settings if self.record and self.entry is self._own else {}
        self.changed: dict[str, Any] = {}  # as typed

    def settings(self) -> list[dict[str, Any]]:
        """The catalogue's description of each setting, with the `value` that a run would have."""
        levels = {level.name for level in self.ground.levels} | set(self.record.learned if self.record else ())
        chosen = self._kept | self.changed
        described = self.entry.describe(len(levels))
        return [each | {"value": chosen.get(each["name"], each["default"])} for each in described]

    def restore_defaults(self) -> None:
        # A pilot remembers its settings, so it has to be told each default that it has left.
        self.changed = {each["name"]: each["default"] for each in self.settings() if each["name"] in self._kept}

    def request(self) -> Request:
        """Raises an AlightError that names whatever is wrong with the choices."""
        name = self.record.name if self.record else check_name(self.name)
        if (name in self.store) != bool(self.record):
            taken = f"there is already a pilot named {name}. Choose it under Pilot, or type another name."
            raise AlightError(f"{name} has been renamed or deleted. Choose another pilot." if self.record else taken)
        changed = {key: value for key, value in self.changed.items() if str(value).strip()}
        self.entry.configure(changed)
        origin = ACE if self.pilot == FROM_ACE else None
        return Request(name, self.entry.name, self.ground.name, settings=changed, origin=origin, **LIMITS[self.limit])
