"""Flies a pilot on a level or on an endless supply of them, for a check or for a result."""

from functools import lru_cache

from alight.models.endless import AnyLevel, Endless
from alight.models.evaluation import Flier, Flights, Watch, evaluate, fly, starts_of
from alight.models.record import Result, mean_seconds
from alight.sim.level_format import Level
from alight.sim.starts import fixed_start
from alight.sim.state import State

FLIGHTS_PER_CAVE, MOST_CAVES = 16, 32
# How long a flight may make no headway. For a result, that is as long as a whole one-screen flight may last.
CHECK_PATIENCE_S, RESULT_PATIENCE_S = 6.0, 15.0


def flights_on(
    pilot: Flier, level: AnyLevel, flights: int, seed: int, watch: Watch | None = None, patience_s: float | None = None
) -> Flights:
    """As `evaluate`, but an endless supply has its flights spread over several of its levels."""
    if not isinstance(level, Endless):
        return evaluate(pilot, level, flights, seed, watch, patience_s)
    caves = _sample(level, min(MOST_CAVES, max(1, flights // FLIGHTS_PER_CAVE)), seed)
    flown: list[Flights] = []

    def watch_all(ended: int, failed: int) -> object:
        earlier = sum(len(each.score) for each in flown)
        return watch and watch(earlier + ended, earlier - sum(int(each.landed.sum()) for each in flown) + failed)

    for cave in caves:
        flown.append(evaluate(pilot, cave, -(-flights // len(caves)), seed, watch_all, patience_s))
    return Flights.join(flown)


def measure(pilot: Flier, level: AnyLevel, flights: int, seed: int = 0, watch: Watch | None = None) -> Result:
    if not (isinstance(level, Level) and level.is_mission):
        return result_of(pilot, level, flights_on(pilot, level, flights, seed, watch, RESULT_PATIENCE_S))
    # Flown alone, the fixed start would take nearly as long as all the others.
    starts = State.join([fixed_start(level), starts_of(level, seed).take(flights)])
    flown = fly(pilot, level, starts, RESULT_PATIENCE_S, watch)
    return Result.of(level, pilot.card.generation, flown[1:], mean_seconds(flown[:1]))


def result_of(pilot: Flier, level: AnyLevel, flown: Flights) -> Result:
    """The result of these flights. On a mission, one more is flown from the fixed start."""
    fixed_seconds = None
    if isinstance(level, Level) and level.is_mission:
        fixed_seconds = mean_seconds(fly(pilot, level, fixed_start(level), RESULT_PATIENCE_S))
    return Result.of(level, pilot.card.generation, flown, fixed_seconds)


@lru_cache(2)
def _sample(supply: Endless, count: int, seed: int) -> list[Level]:
    """One check after another flies the same levels, and making them takes as long as flying them."""
    return supply.sample(count, seed)
