"""Whether a pilot lands often enough, found out with as few flights as luck allows."""

import math
from collections.abc import Callable

from alight.models.endless import AnyLevel
from alight.models.evaluation import Flier, Flights
from alight.models.measuring import CHECK_PATIENCE_S, flights_on

# By how many standard deviations the failures must lie below those of a pilot that is just at the target: after the
# first half of the flights, to be spared the second, and after both.
EARLY_MARGIN, MARGIN = 1.8, 1.3


def proof_of_target(
    pilot: Flier, level: AnyLevel, target: float, seed: int, pulse: Callable[[], object]
) -> Flights | None:
    """Flights from fresh starts that clear the target with a margin for luck, or None. `pulse` hears every step."""
    half = min(10_000, max(250, round(10 / max(1 - target, 1e-9))))
    allowed = _allowed(2 * half, target, MARGIN)

    def fly_half(seed: int, most_failures: float) -> Flights | None:
        def is_hopeless(ended: int, failed: int) -> bool:
            pulse()
            # Crashes end before the landings that began with them, so those in the air count too.
            return failed > min(most_failures, 1 + (1 - target) * (ended + half / 3))

        flown = flights_on(pilot, level, half, seed, is_hopeless, CHECK_PATIENCE_S)
        return flown if _failures(flown) <= most_failures else None

    first = fly_half(seed, min(allowed, half * (1 - target)))
    if not first or _failures(first) <= _allowed(half, target, EARLY_MARGIN):
        return first
    second = fly_half(seed + 1, allowed - _failures(first))
    return second and Flights.join([first, second])


def _failures(flown: Flights) -> int:
    return int((~flown.landed).sum())


def _allowed(flights: int, target: float, margin: float) -> float:
    expected = flights * (1 - target)
    return max(0, expected - margin * math.sqrt(expected * target))
