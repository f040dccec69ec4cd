"""The card: what a pilot file says about itself."""

import json
from dataclasses import MISSING, dataclass, field
from dataclasses import fields as dataclass_fields

from alight.sim import schema
from alight.sim.constants import THRUSTERS
from alight.sim.errors import AlightError
from alight.sim.files import naming, parse_json
from alight.sim.schema import option
from alight.sim.sensors import MIRRORS, check_fields

FORMAT = 1
METADATA_KEY = "alight"


@dataclass(frozen=True, kw_only=True)
class Card:
    format: int = option(FORMAT, "The version of the pilot format.", 1, FORMAT)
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

    def __post_init__(self) -> None:
        check_fields(self.fields)
        if self.mirror and not {"pad_dx", *(MIRRORS[name].lstrip("-") for name in self.fields)} <= set(self.fields):
            raise AlightError("with mirror, the fields must include pad_dx and the mirror image of each field.")
        if self.thrusters != THRUSTERS:
            raise AlightError(f"thrusters must be in the order {', '.join(THRUSTERS)}.")

    def to_json(self) -> str:
        return json.dumps(schema.table_of(self))

    @classmethod
    def from_json(cls, text: str) -> "Card":
        """Other tools may add keys of their own, which are passed over."""
        with naming("its card"):
            table = parse_json(text)
            schema.check_format(table, FORMAT)
            if isinstance(table, dict):
                table = {spec.name: table[spec.name] for spec in dataclass_fields(cls) if spec.name in table}
            return schema.read(cls, table)
