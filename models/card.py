"""The card: what a pilot file says about itself."""

import json
from dataclasses import MISSING, dataclass, field, replace
from dataclasses import fields as dataclass_fields
from typing import Any

from alight.models.learned import Learned
from alight.sim import schema
from alight.sim.constants import THRUSTERS
from alight.sim.errors import AlightError
from alight.sim.files import naming, parse_json
from alight.sim.mirror import PAD_PIVOT, Mirror
from alight.sim.schema import option
from alight.sim.sensors import ROUTE_PIVOT, check_fields

FORMAT = 2
METADATA_KEY = "alight"
# A card that leaves all of these at their defaults is written without them, as format 1.
SINCE_FORMAT_2 = ("route_mirror", "own_levels", "own_reward", "hidden", "layers", "flights", "seconds")


@dataclass(frozen=True, kw_only=True)
class Card:
    fields: tuple[str, ...] = option(MISSING, "The fields of the observation, in order.")
    frames_per_decision: int = option(MISSING, "For how many frames a decision holds.", 1, 60)
    actuator: str = option(MISSING, "How to read the outputs.", choices=("switch", "throttle"))
    thrusters: tuple[str, ...] = option(THRUSTERS, "The order of the outputs.")
    algorithm: str = option(MISSING, "What trained it.", high=40)
    gamma: float = option(0.98, "The discount that it was trained on.", 0, 1)
    reward: dict[str, float] = field(default_factory=dict)
    mirror: bool = option(False, "Whether the graph flips the world when the pad is to the left.")
    generation: int = option(0, "Its number among its pilot's generations.", 0, 1e9)
    decisions: int = option(0, "How many decisions it had trained on.", 0, 1e15)
    learned: tuple[str, ...] = option((), "The shipped levels that it had learned.")
    route_mirror: bool = option(False, "Whether the graph flips the world when the route leads left.")
    own_levels: tuple[Learned, ...] | None = option(None, "The other levels that it had learned.")
    own_reward: dict[str, float] | None = option(None, "The reward to train on with; empty for the default.")
    hidden: int | None = option(None, "Units in each hidden layer.", 1, 1e6)
    layers: int | None = option(None, "Hidden layers in each network.", 1, 1e3)
    flights: int = option(0, "How many flights it had trained on.", 0, 1e15)
    seconds: float = option(0.0, "For how long it had trained.", 0, 1e10)

    def __post_init__(self) -> None:
        check_fields(self.fields)
        if self.mirror and self.route_mirror:
            raise AlightError("only one of mirror and route_mirror may be true.")
        if self.pivot:
            Mirror(self.fields, self.pivot)
        if self.thrusters != THRUSTERS:
            raise AlightError(f"thrusters must be in the order {', '.join(THRUSTERS)}.")

    @property
    def pivot(self) -> str | None:
        """The field on whose sign the graph flips the world, if it does."""
        if self.route_mirror:
            return ROUTE_PIVOT
        return PAD_PIVOT if self.mirror else None

    @property
    def learned_levels(self) -> list[Learned]:
        return [*map(Learned, self.learned), *(self.own_levels or ())]

    def having_learned(self, levels: list[Learned]) -> Card:
        shipped = [each for each in levels if each.table is None and not each.is_endless]
        own = tuple(each for each in levels if each not in shipped)
        return replace(self, learned=tuple(each.name for each in shipped), own_levels=own)

    def to_json(self) -> str:
        defaults = {spec.name: spec.default for spec in dataclass_fields(self) if spec.name in SINCE_FORMAT_2}
        unused = [key for key, default in defaults.items() if getattr(self, key) == default]
        table = {key: value for key, value in schema.table_of(self).items() if key not in unused}
        return json.dumps({"format": 1 if len(unused) == len(defaults) else FORMAT, **table})

    @classmethod
    def from_json(cls, text: str) -> Card:
        """Other tools may add keys of their own, which are passed over."""
        with naming("its card"):
            table = parse_json(text)
            schema.check_format(table, FORMAT)
            if isinstance(table, dict):
                schema.convert(table.get("format", 1), int, schema.Rule(low=1, high=FORMAT), "format")
                table = {spec.name: table[spec.name] for spec in dataclass_fields(cls) if spec.name in table}
            return schema.read(cls, table)


def mirror_keys(pivot: str | None) -> dict[str, Any]:
    """The keys of a card whose graph flips the world on this field."""
    return {"mirror": pivot == PAD_PIVOT, "route_mirror": pivot == ROUTE_PIVOT}
