"""A pilot's results by the names of their levels, for a listing."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from alight.assets import ASSETS
from alight.models.learned import tagged
from alight.models.record import Record, Result
from alight.sim.errors import AlightError
from alight.sim.level import load_level


class Standing(NamedTuple):
    result: Result
    outdated: bool  # the level has been changed since


def identity_now(reference: str) -> str | None:
    """That of a level by its name or its file, if it can still be read."""
    with suppress(AlightError, OSError):
        return load_level(reference).identity
    return None


def standings(record: Record, identity_of: Callable[[str], str | None] = identity_now) -> dict[str, Standing]:
    """Of several levels with one name, the latest has the plain name. For many pilots, cache `identity_now`."""
    latest = {result.level: identity for identity, result in record.results.items()}
    found = {}
    for identity, result in record.results.items():
        name = result.level if latest[result.level] == identity else tagged(result.level, identity)
        is_own = result.path and Path(result.path).parent != ASSETS / "levels"
        found[name] = Standing(result, identity_of(result.path if is_own else result.level) not in (identity, None))
    return found
