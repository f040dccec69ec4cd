"""What will really run for a request. Nothing here writes or loads torch, so mistakes cost no time."""

import os
import secrets
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from typing import Any, NamedTuple

from alight.agents import catalogue
from alight.agents.aids import Aids
from alight.agents.algorithms.settings import Settings
from alight.agents.catalogue import Entry
from alight.agents.memory import check_memory
from alight.agents.request import Request
from alight.models import heritage
from alight.models.card import Card
from alight.models.endless import AnyLevel
from alight.models.learned import named_apart
from alight.models.names import check_name, name_from, split_generation
from alight.models.record import Record
from alight.models.store import Store
from alight.sim import schema
from alight.sim.behaviours import warning
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.mirror import pivot_for
from alight.sim.rewards import TERMS, Term, load_reward
from alight.sim.sensors import ROUTE_PIVOT, SENSORS, Observer, all_fields, fields_for, on_route, pilot_fields

__all__ = ["Plan", "Request", "plan"]

# With so many to rehearse, a pilot that learns at the usual pace has forgotten one before its turn comes round.
MANY_MISSIONS = 4
ACTIONS_IN_WORDS = {"switches": "three switches", "choice": "one choice of eight", "throttles": "three throttles"}


@dataclass(frozen=True)
class Plan:
    request: Request
    record: Record  # with no generations for a new pilot
    stored: Record | None  # the record as it was found
    entry: Entry
    settings: Settings
    aids: Aids
    reward: dict[str, float]
    levels: list[AnyLevel]  # those asked for
    rehearsed: list[AnyLevel]  # others that the pilot has learned, and must not forget
    fields: tuple[str, ...]
    pivot: str | None  # the field that the pilot mirrors on
    seed: int
    origin: bytes | None  # the file to start from, if that is not where the last run left off
    unreadable: list[str]  # what is wrong with each own level that is left out
    card: Card | None  # of the generation that it starts from

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def all_levels(self) -> list[AnyLevel]:
        return [*self.levels, *self.rehearsed]

    @property
    def values(self) -> dict[str, Any]:
        """Every setting and aid, by the names that `--set` takes."""
        return asdict(self.settings) | asdict(self.aids)

    @property
    def meets_random_levels(self) -> bool:
        """From the start, or in the background once it lands on several levels."""
        return self.request.wants_variety or (self.request.background and len(self.levels) > 1)

    @property
    def polishes(self) -> bool:
        """Whether it turns to score and time once it lands on every level. That would only delay a target."""
        on_missions = any(level.is_mission for level in self.levels)
        return self.request.background or (on_missions and self.request.target is None)

    @property
    def has_workers(self) -> bool:
        return not self.entry.reference and bool({"workers", "ranks"} & self.values.keys())

    @property
    def declared(self) -> list[str]:
        """The user's own fields and reward terms that it carries. A new process would not know them."""
        theirs = [name for each in SENSORS if each.read.__module__ != Observer.__module__ for name in each.mirrors]
        terms = [name for name, each in TERMS.items() if each.measure.__module__ != Term.__module__]
        return [*(name for name in theirs if name in self.fields), *terms]

    def warnings(self) -> list[str]:
        """What is worth saying before training starts."""
        said = self.record.reward and warning(self.reward, self.settings.gamma, self.aids.frames_per_decision)
        return [*(f"Left out: {problem}" for problem in self.unreadable), *([said] if said else [])]

    def reading(self, card: Card) -> Plan:
        """For networks that already read this card's fields. Those that they lack come after them.

        Ours give up the straight line to the pad once they read the route, and mirror on the route from then on.
        """
        fields, pivot = tuple(dict.fromkeys([*card.fields, *self.fields])), card.pivot
        if ROUTE_PIVOT in fields and not self.entry.reference:
            fields, pivot = on_route(fields), pivot and ROUTE_PIVOT
        return replace(self, fields=fields, pivot=pivot)

    def growing_from(self, hidden: int | None, layers: int | None) -> Plan:
        """For networks that already have this shape, where it is known. They can grow wider, and that is all."""
        if layers:
            self.keeps("layers", layers)
        wider = max(self.settings.hidden, hidden or 0)
        return replace(self, settings=replace(self.settings, hidden=wider, layers=layers or self.settings.layers))

    def keeps(self, key: str, value: object) -> None:
        """Refuse a request to change what a pilot was born with."""
        if key in schema.match_keys(self.request.settings, self.entry.keys) and self.values[key] != value:
            raise AlightError(
                f"{self.name} has {key}={str(value).lower()}, and only a pilot that starts from nothing can choose "
                "that. Leave the setting out, or give a new --pilot name."
            )


class Source(NamedTuple):
    """The pilot that a request starts from."""

    record: Record
    stored: Record | None
    card: Card | None
    origin: bytes | None


def plan(request: Request, store: Store) -> Plan:
    # A user's algorithm comes first, since its file may declare sensors and reward terms.
    named = catalogue.find(request.algorithm) if request.algorithm else None
    record, stored, card, origin = _source(request, named, store)
    entry = _algorithm(request, named, record, card)
    for level in [request.forget] if isinstance(request.forget, str) else request.forget:
        record = record.without(level)
    unreadable: list[str] = []
    asked = named_apart(request.levels(unreadable.append))
    identities = {level.identity for level in asked}
    levels = named_apart([*asked, *(each for each in record.learned_levels() if each.identity not in identities)])

    chosen = dict(record.settings) if entry.name == record.algorithm else {}
    chosen = {key: value for key, value in chosen.items() if key in entry.keys}
    chosen |= schema.match_keys(request.settings, entry.keys, kind=f"{entry.name} setting")
    if card:
        chosen = {"frames_per_decision": card.frames_per_decision, **chosen}
    breadth = breadth_of(levels)
    if request.background or sum(level.is_mission for level in levels[len(asked) :]) >= MANY_MISSIONS:
        entry = entry.careful()
    reward = load_reward(record.reward if request.reward is None else request.reward)
    planned = Plan(
        request=request,
        record=replace(record, algorithm=entry.name, reward={} if reward == load_reward() else reward),
        stored=stored,
        entry=entry,
        settings=entry.configure(chosen, breadth, request.textbook),
        aids=entry.aids(chosen, breadth, request.textbook),
        reward=reward,
        levels=levels[: len(asked)],
        rehearsed=levels[len(asked) :],
        fields=(),
        pivot=None,
        seed=secrets.randbits(32) if request.seed is None else request.seed,
        origin=origin,
        unreadable=unreadable,
        card=card,
    )
    planned = _with_networks(planned)
    check_memory(planned.values, len(planned.fields))
    if planned.declared and planned.has_workers and "TORCHELASTIC_RUN_ID" not in os.environ:
        raise AlightError(f"{entry.name} trains in several processes, which lack your own {planned.declared[0]!r}.")
    if request.tensorboard and not find_spec("tensorboard"):
        raise AlightError("--tensorboard needs the tensorboard package. Install it with: pip install tensorboard")
    return replace(planned, record=replace(planned.record, settings={key: planned.values[key] for key in chosen}))


def breadth_of(levels: list[AnyLevel]) -> int:
    """The number of levels by which defaults go. A mission has as much to learn as several."""
    return len(levels) + sum(level.is_mission for level in levels)


def _with_networks(planned: Plan) -> Plan:
    """With the fields, the mirror and the shape that the pilot's networks will have."""
    fixed = [level for level in planned.all_levels if isinstance(level, Level)]
    if planned.meets_random_levels or len(fixed) < len(planned.all_levels):
        fields = all_fields()
    else:
        # New fields cost a pilot its optimiser's state, so a level that it has learned adds only what it cannot lack.
        new = [level for level in fixed if not planned.record.has_learned(level)]
        new += [replay.level for replay in planned.request.imitate]
        needed = {*fields_for(fixed), *pilot_fields(new)}
        fields = tuple(name for name in pilot_fields([*fixed, *new]) if name in needed)
    if not (card := planned.card):
        return replace(planned, fields=fields, pivot=pivot_for(fields) if planned.aids.mirror else None)
    planned.keeps("mirror", bool(card.pivot))
    planned = replace(planned, fields=fields, aids=replace(planned.aids, mirror=bool(card.pivot)))
    hidden = card.hidden if planned.origin else planned.record.hidden or card.hidden
    planned = planned.reading(card)
    return planned if planned.entry.reference else planned.growing_from(hidden, card.layers)


def _source(request: Request, named: Entry | None, store: Store) -> Source:
    name, number = split_generation(_default_name(request, named, store) if request.pilot is None else request.pilot)
    name = check_name(name)
    if request.origin and request.imitate:
        raise AlightError("a new pilot starts either --from another or by --imitate. Give only one.")
    if name in store or number is not None:
        if request.origin or request.imitate:
            raise AlightError(f"--from and --imitate start a new pilot, and {name} exists. Choose another --pilot.")
        record = store.record(name)
        number = record.restart_from if number is None else number
        pilot = store.load(name if number is None else f"{name}@{number}")
        return Source(record, record, pilot.card, None if number is None else pilot.content)
    if request.origin:
        card, content = store.portable(store.load(request.origin))
        return Source(heritage.record_from(name, card), None, card, content)
    return Source(Record(name=name, algorithm=catalogue.DEFAULT), None, None, None)


def _algorithm(request: Request, named: Entry | None, record: Record, card: Card | None) -> Entry:
    before = catalogue.ALGORITHMS.get(record.algorithm)
    if not named and ":" in record.algorithm:
        raise AlightError(
            f"{record.name} comes from an algorithm of your own ({record.algorithm}), and a file runs only when the "
            "command names it. Give --algorithm FILE.py:CLASS."
        )
    entry = named or before or catalogue.find(catalogue.DEFAULT)
    if "TORCHELASTIC_RUN_ID" in os.environ and (entry.name != "dppo" or request.background):
        raise AlightError("under torchrun, give --algorithm dppo and leave out --background.")
    if entry.reference and request.imitate:
        raise AlightError("--imitate fits Alight's own networks, so it cannot start an algorithm of your own.")
    if card and before and before.actions != entry.actions:
        able = ", ".join(each.name for each in catalogue.ALGORITHMS.values() if each.actions == before.actions)
        raise AlightError(
            f"{record.name} acts through {ACTIONS_IN_WORDS[before.actions]} and {entry.name} needs "
            f"{ACTIONS_IN_WORDS[entry.actions]}. Continue it with one of {able}, or give a new --pilot name."
        )
    return entry


def _default_name(request: Request, named: Entry | None, store: Store) -> str:
    """The selected pilot, unless the request is plainly for a new one."""
    selected = store.selected()
    if not selected or request.origin or request.imitate:
        return store.free_name()
    trained_by = store.record(selected).algorithm
    if named and named.name == trained_by:
        return selected
    if trained_by not in catalogue.ALGORITHMS:  # an imported pilot that can only fly
        return store.free_name()
    return name_from(named.name) if named else selected
