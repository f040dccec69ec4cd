"""What a run is asked to do, and the checks on that. Nothing here writes or loads torch, so mistakes cost no time."""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from alight.agents import catalogue
from alight.agents.algorithms.settings import Settings
from alight.agents.catalogue import Entry
from alight.models.card import Card
from alight.models.pilot import Pilot
from alight.models.record import Record
from alight.models.store import Store, check_name, split_generation
from alight.sim import schema
from alight.sim.behaviours import warning
from alight.sim.errors import AlightError
from alight.sim.level import level_from, levels_named, load_level, shipped_names
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.rewards import Reward, load_reward
from alight.sim.sensors import MIRRORS, fields_for

ACTIONS_IN_WORDS = {"switches": "three switches", "choice": "one choice of eight", "throttles": "three throttles"}


@dataclass(frozen=True)
class Request:
    """The options of `alight train`. What is left out comes from the pilot, or else from the defaults."""

    pilot: str | None = None
    algorithm: str | None = None
    level: str = "classic"
    seed: int | None = None
    target: float | None = None
    seconds: float | None = None
    decisions: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    reward: str | Reward | None = None
    origin: str | None = None  # a pilot that a new one starts as a copy of
    imitate: tuple[Replay, ...] = ()
    background: bool = False

    @property
    def wants_variety(self) -> bool:
        return self.level.strip().lower() == "variety"

    def meets_random_levels(self, levels: int) -> bool:
        """From the start, or in the background once several `levels` have been mastered."""
        return self.wants_variety or (self.background and levels > 1)


@dataclass(frozen=True)
class Plan:
    request: Request
    record: Record  # with no generations for a new pilot
    entry: Entry
    settings: Settings
    reward: dict[str, float]
    levels: list[Level]  # those asked for
    rehearsed: list[Level]  # others that the pilot has learned, and must not forget
    fields: tuple[str, ...]
    seed: int
    origin: Pilot | None  # the generation to start from, if that is not where the last run left off

    @property
    def name(self) -> str:
        return self.record.name

    def warnings(self) -> list[str]:
        """What is worth saying before training starts: that a reward of the player's own does not favour landing."""
        said = self.record.reward and warning(self.reward, self.settings.gamma, self.settings.frames_per_decision)
        return [said] if said else []


def plan(request: Request, store: Store) -> Plan:
    name, number = split_generation(_default_name(request, store) if request.pilot is None else request.pilot)
    name = check_name(name)
    levels = levels_named(request.level)
    if request.origin and request.imitate:
        raise AlightError("a new pilot starts either --from another or by --imitate. Give only one.")
    origin: Pilot | None = None
    card: Card | None
    if name in store or number is not None:
        if request.origin or request.imitate:
            raise AlightError(f"--from and --imitate start a new pilot, and {name} exists. Choose another --pilot.")
        record = store.record(name)
        number = record.restart_from if number is None else number
        origin = None if number is None else store.load(f"{name}@{number}")
        card = (origin or store.load(name)).card
    else:
        origin = store.load(request.origin) if request.origin else None
        card = origin.card if origin else None
        learned = dict.fromkeys(card.learned if card else ())
        record = Record(name=name, algorithm=card.algorithm if card else catalogue.DEFAULT, learned=learned)

    before = catalogue.ALGORITHMS.get(record.algorithm)
    entry = catalogue.find(request.algorithm) if request.algorithm else before or catalogue.find(catalogue.DEFAULT)
    if "TORCHELASTIC_RUN_ID" in os.environ and (entry.name != "dppo" or request.background):
        raise AlightError("under torchrun, give --algorithm dppo and leave out --background.")
    if card and before and before.actions != entry.actions:
        able = ", ".join(each.name for each in catalogue.ALGORITHMS.values() if each.actions == before.actions)
        raise AlightError(
            f"{name} acts through {ACTIONS_IN_WORDS[before.actions]} and {entry.name} needs "
            f"{ACTIONS_IN_WORDS[entry.actions]}. Continue it with one of {able}, or give a new --pilot name."
        )

    rehearsed = [level for level in _learned_levels(record) if level.name not in {each.name for each in levels}]
    known = [spec.name for spec in fields(entry.settings)]
    chosen = dict(record.settings) if entry is before else {}
    chosen |= schema.match_keys(request.settings, known, kind=f"{entry.name} setting")
    if card:
        chosen = {"frames_per_decision": card.frames_per_decision, **chosen}
    settings = entry.configure(chosen, len(levels) + len(rehearsed))
    chosen = {key: getattr(settings, key) for key in chosen}
    if card:
        settings = replace(settings, mirror=card.mirror)
    reward = load_reward(record.reward if request.reward is None else request.reward)
    needed = fields_for([*levels, *rehearsed, *(replay.level for replay in request.imitate)])
    if request.meets_random_levels(len(levels)):
        needed = tuple(MIRRORS)
    return Plan(
        request,
        replace(record, algorithm=entry.name, settings=chosen, reward={} if reward == load_reward() else reward),
        entry,
        settings,
        reward,
        levels,
        rehearsed,
        tuple(dict.fromkeys([*(card.fields if card else ()), *needed])),
        secrets.randbits(32) if request.seed is None else request.seed,
        origin,
    )


def _default_name(request: Request, store: Store) -> str:
    """The selected pilot, unless the request is plainly for a new one."""
    selected = store.selected()
    if not selected or request.origin or request.imitate:
        return store.free_name()
    trained_by = store.record(selected).algorithm
    if trained_by not in catalogue.ALGORITHMS:  # an imported pilot that can only fly
        return store.free_name()
    if request.algorithm and (wanted := catalogue.find(request.algorithm).name) != trained_by:
        return wanted
    return selected


def _learned_levels(record: Record) -> list[Level]:
    shipped = shipped_names()
    return [
        load_level(name) if table is None else level_from(table, name)
        for name, table in record.learned.items()
        if table is not None or name in shipped
    ]
