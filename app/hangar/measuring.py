"""The hangar's job: flying a pilot's best generation on many levels."""

from collections.abc import Sequence
from threading import Event as Flag
from typing import NamedTuple

from alight.models.measuring import measure
from alight.models.record import Result
from alight.models.store import Store
from alight.sim.level_format import Level

MEASURE = f"{__name__}:measure_all"


class Measuring(NamedTuple):
    pilot: str
    levels: Sequence[Level]
    flights: int


def measure_all(request: Measuring, store: Store, stop: Flag) -> dict[str, Result]:
    """By each level's identity. Once stopped, it has nothing to give."""
    pilot = store.load(request.pilot)
    results = {
        level.identity: measure(pilot, level, request.flights, watch=lambda ended, failed: stop.is_set())
        for level in request.levels
        if not stop.is_set()
    }
    return {} if stop.is_set() else results
