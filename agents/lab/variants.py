"""One row of a comparison: an algorithm with settings of its own, typed as `ppo:clip=0.1,epochs=2`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from alight.agents import catalogue
from alight.agents.lab.comparison import LONGEST_NAME
from alight.sim import schema
from alight.sim.errors import AlightError, quoted

# A file's path may have colons and equals signs of its own.
SHAPE = re.compile(r"(?P<algorithm>.*?\.py:\w+|[^:]*)(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Variant:
    name: str
    algorithm: str
    settings: Mapping[str, str]  # its own, laid over those for all


def read_variant(typed: str, shared: Mapping[str, str]) -> Variant:
    if len(typed) > LONGEST_NAME:
        raise AlightError(f"{quoted(typed)} is longer than {LONGEST_NAME} characters.")
    parts = SHAPE.fullmatch(typed.strip())
    assert parts
    entry = catalogue.find(parts["algorithm"])
    # Two students' files may have the same name and class, so a file keeps the path that was typed.
    name, kind = parts["algorithm"] if entry.reference else entry.name, f"{entry.name} setting"
    own = schema.match_keys(read_settings(parts["settings"] or ""), entry.keys, kind=kind)
    if own:
        name += ":" + ",".join(f"{key}={value}" for key, value in own.items())
    return Variant(name, entry.reference or entry.name, schema.match_keys(shared, entry.keys, kind=kind) | own)


def read_settings(text: str) -> dict[str, str]:
    """From `KEY=VALUE,KEY=VALUE`."""
    settings = {}
    for typed in filter(str.strip, re.split("[,:]", text)):
        key, equals, value = (part.strip() for part in typed.partition("="))
        if not equals:
            raise AlightError(f"a setting is KEY=VALUE, such as gamma=0.99, not {quoted(typed)}.")
        if key in settings:
            raise AlightError(f"{key} is given twice. To compare two values, give each a variant of its own.")
        settings[key] = value
    return settings
