"""The hangar's job: flying a pilot's best generation on many levels."""

from collections.abc import Sequence
from threading import Event as Flag
from typing import NamedTuple

from alight.models.evaluation import evaluate
from alight.models.record import Result
from alight.models.store import Store
from alight.sim.level_format import Level

MEASURE = f"{__name__}:measure"


class Measuring(NamedTuple):
    pilot: str
    levels: Sequence[Level]
    flights: int


def measure(request: Measuring, store: Store, stop: Flag) -> dict[str, Result]:
    pilot, results = store.load(request.pilot), {}
    for level in request.levels:
        flown = evaluate(pilot, level, request.flights, 0, lambda ended, failed: stop.is_set())
        if stop.is_set():
            break
        results[level.name] = Result(pilot.card.generation, request.flights, flown.landing_rate, flown.score.mean())
    return results
