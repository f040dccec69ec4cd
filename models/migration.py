"""Reads records and baselines of format 1, which knew a level by its name alone."""

from contextlib import suppress
from typing import Any

from alight.models.record import FORMAT
from alight.sim.errors import AlightError
from alight.sim.level import RESERVED, level_from, load_level, school, shipped_names


def upgraded(table: Any) -> Any:
    """The table in the present format. One that is malformed is left for the schema to describe."""
    with suppress(AttributeError, TypeError):
        if table.get("format", 1) == 1:
            return _keyed_by_identity(table)
    return table


def _keyed_by_identity(table: dict[str, Any]) -> dict[str, Any]:
    learned, results = table.get("learned", {}), table.get("results", {})
    names = {name: _name_now(name) for name in {**learned, **results}}
    identities = {name: _identity(names[name], learned.get(name)) for name in names}
    changed = {identities[name]: {**result, "level": names[name]} for name, result in results.items()}
    new = {**table, "format": FORMAT, "results": changed}
    if "learned" in table:
        new["learned"] = {identities[name]: {"name": names[name], "table": whole} for name, whole in learned.items()}
    return new


def _name_now(name: str) -> str:
    """Format 1 shipped the school alone. A player's level gives way to any name that has been taken since."""
    taken = name in RESERVED or (name in shipped_names() and name not in {level.name for level in school()})
    return f"my-{name}" if taken else name


def _identity(name: str, whole: Any) -> str:
    """A result on a level that was not kept is taken to be of the level that has its name now."""
    with suppress(AlightError, OSError):
        return (load_level(name) if whole is None else level_from(whole, name)).identity
    return name
