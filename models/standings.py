"""A pilot's results by the names of their levels, for a listing."""

from contextlib import suppress
from typing import NamedTuple

from alight.models.learned import tagged
from alight.models.record import Record, Result
from alight.sim.errors import AlightError
from alight.sim.level import load_level


class Standing(NamedTuple):
    result: Result
    outdated: bool  # the level has been changed since


def standings(record: Record) -> dict[str, Standing]:
    """Of several levels with one name, the latest has the plain name."""
    latest = {result.level: identity for identity, result in record.results.items()}
    found = {}
    for identity, result in record.results.items():
        name = result.level if latest[result.level] == identity else tagged(result.level, identity)
        found[name] = Standing(result, _has_changed(identity, result))
    return found


def _has_changed(identity: str, result: Result) -> bool:
    with suppress(AlightError, OSError):
        return load_level(result.path or result.level).identity != identity
    return False
