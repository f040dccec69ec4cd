"""The choices on the Train screen, the request that they add up to, and what `plan` makes of that."""

from statistics import fmean
from typing import Any, NamedTuple

from alight.agents import catalogue
from alight.agents.plan import Plan, Request, breadth_of, plan
from alight.models.endless import CAVES, AnyLevel
from alight.models.names import ACE, check_name
from alight.models.record import Record
from alight.models.store import Store
from alight.sim import route
from alight.sim.errors import AlightError, explain
from alight.sim.level import campaign, own_levels, school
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


class LevelChoice(NamedTuple):
    """One level or several."""

    asked: str | Level  # as a request names it
    title: str
    about: str
    levels: list[AnyLevel]

    @classmethod
    def of(cls, level: Level) -> LevelChoice:
        return cls(level, level.title, level.about, [level])


def level_choices(own: list[Level]) -> list[LevelChoice]:
    shipped = campaign()
    choices = [
        *map(LevelChoice.of, shipped + own),
        LevelChoice("school", "Flight school", "Every one-screen level at once.", [*school()]),
        LevelChoice("caves", "Endless caves", "Ever new missions, so that it learns to find its way.", [CAVES]),
        LevelChoice("campaign", "The campaign", "Every shipped level at once. This takes minutes.", [*shipped]),
        LevelChoice("variety", "Campaign and more", "Every shipped level, and random ones as well.", [*shipped]),
    ]
    if own:
        choices.append(LevelChoice("all", "All levels", "The shipped levels and your own.", [*shipped, *own]))
    return choices


class Form:
    """Call `review` after a change. `plan` is then that of the last choices that could run, and `problem` says why
    the present ones cannot."""

    def __init__(self, store: Store, pilot: str | None = None, level: str | Level = "classic") -> None:
        own, self._unreadable = own_levels()
        self.store, self.choices = store, level_choices(own)
        self.records = {record.name: record for record in store.records()[0]}
        self.pilots = [NEW, FROM_ACE, *self.records]
        self.name = self._free_name = store.free_name()
        self.choice = self._choice_of(level)
        self.limit, self.textbook = next(iter(LIMITS)), False
        self.plan: Plan | None = None
        self.problem = ""
        self.warnings: list[str] = []
        self.obstacle: route.Problem | None = None  # why the chosen level cannot be won
        self._reviewed: Request | None = None
        wanted = FROM_ACE if pilot == ACE else pilot or store.selected()
        self.choose_pilot(wanted if wanted in self.pilots else NEW)
        self.review()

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
        self.entry, self.plan, self._reviewed = catalogue.find(name), None, None
        self.changed: dict[str, Any] = {}  # as typed

    def settings(self) -> list[dict[str, Any]]:
        """The catalogue's description of each setting, with the `value` that the run would have, or as typed."""
        if not self.plan:
            return []
        values = self.plan.values | self.changed
        return [each | {"value": values[each["name"]]} for each in self._described]

    def standing(self) -> tuple[float | None, str]:
        """The pilot's landing rate on the chosen levels, if it has one on each, and that in a word."""
        assert self.record
        levels = self.choice.levels
        rates = [result.landing_rate for result in map(self.record.result_on, levels) if result]
        if len(rates) == len(levels):
            return fmean(rates), f"{fmean(rates):.1%}"
        return None, "Outdated" if any(map(self.record.outdated_on, levels)) else "Untried"

    def restore_defaults(self) -> None:
        # A pilot remembers its settings, so it has to be told each default that it has left.
        kept = self.record.settings if self.record and self.entry is self._own else {}
        self.changed = {each["name"]: each["default"] for each in self.settings() if each["name"] in kept}

    def review(self) -> None:
        # A new pilot's name changes nothing in the plan, and is only half typed most of the time.
        request = self._request(self.record.name if self.record else self._free_name)
        if request == self._reviewed:
            return
        self._reviewed, self.problem, self.warnings, self.obstacle = request, "", [], None
        try:
            self.plan = plan(request, self.store)
        except (AlightError, OSError) as error:
            self.problem = explain(error)
            return
        self._described = self.plan.entry.describe(breadth_of(self.plan.all_levels), self.textbook)
        unlisted = [] if self.choice.asked == "all" else [f"Not in the list: {each}" for each in self._unreadable]
        self.obstacle = route.problem(self.choice.asked) if isinstance(self.choice.asked, Level) else None
        self.warnings = [*([self.obstacle.text] if self.obstacle else []), *self.plan.warnings(), *unlisted]

    def request(self) -> Request:
        """Raises an AlightError if the pilot's name will not do."""
        name = self.record.name if self.record else check_name(self.name)
        if (name in self.store) != bool(self.record):
            taken = f"there is already a pilot named {name}. Choose it under Pilot, or type another name."
            raise AlightError(f"{name} has been renamed or deleted. Choose another pilot." if self.record else taken)
        return self._request(name)

    def _request(self, name: str) -> Request:
        return Request(
            name,
            self.entry.name,
            self.choice.asked,
            settings={key: value for key, value in self.changed.items() if str(value).strip()},
            origin=ACE if self.pilot == FROM_ACE else None,
            textbook=self.textbook,
            **LIMITS[self.limit],
        )

    def _choice_of(self, level: str | Level) -> LevelChoice:
        """A level that is in no list, such as one in the editor, joins the choices."""
        if isinstance(level, Level):
            if all(choice.asked != level for choice in self.choices):
                self.choices.insert(0, LevelChoice.of(level))
            return next(choice for choice in self.choices if choice.asked == level)
        named = {each.asked if isinstance(each.asked, str) else each.asked.name: each for each in self.choices}
        return named.get(level, named["classic"])
