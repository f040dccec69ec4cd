"""Fly a pilot from seeded starts, and sum up how it did."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from alight.models.card import Card
from alight.sim.constants import FRAME_S
from alight.sim.level_format import Level
from alight.sim.score import score
from alight.sim.starts import Starts
from alight.sim.state import Array, Outcome, State
from alight.sim.world import World

# Sets these starts apart from those that an environment draws from the same seed.
EVALUATION_STREAM = 1


class Flier(Protocol):
    card: Card

    def throttles(self, level: Level, state: State) -> Array: ...


@dataclass(frozen=True)
class Flights:
    """How each flight ended, in the order of their starts."""

    outcome: Array
    seconds: Array
    switches: Array
    offset: Array
    score: Array

    @classmethod
    def join(cls, several: Iterable["Flights"]) -> "Flights":
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in several), strict=True)))

    @property
    def landed(self) -> Array:
        return np.equal(self.outcome, Outcome.LANDED.value)

    @property
    def landing_rate(self) -> float:
        return float(self.landed.mean())

    def summary(self) -> dict[str, Any]:
        """Offsets and time are means over the landings, and None without any. The rest cover every flight."""
        landed = self.landed

        def mean(values: Array) -> float | None:
            return float(values[landed].mean()) if landed.any() else None

        endings, counts = np.unique(self.outcome, return_counts=True)
        return {
            "flights": len(landed),
            "landing_rate": self.landing_rate,
            "landing_rate_interval": wilson_interval(int(landed.sum()), len(landed)),
            "mean_offset_m": mean(np.abs(self.offset)),
            "mean_signed_offset_m": mean(self.offset),
            "mean_seconds": mean(self.seconds),
            "mean_score": float(self.score.mean()),
            "switches_per_second": float(self.switches.sum() / self.seconds.sum()),
            "outcomes": {Outcome(int(each)).name.lower(): int(n) for each, n in zip(endings, counts, strict=True)},
        }


def evaluate(
    pilot: Flier, level: Level, flights: int, seed: int, watch: Callable[[int, int], object] | None = None
) -> Flights:
    """Fly the first `flights` starts of `seed`.

    `watch` is told how many flights have ended and how many of them failed. If it returns True, flying stops, and
    the flights that are left count as failures.
    """
    starts = Starts(level, (seed, EVALUATION_STREAM))
    drones = min(flights, max(128, min(flights // 4, 1024)))
    world, flown = World(level, starts.take(drones)), np.arange(drones)  # -1 where a drone has no flight left
    results = np.zeros((5, flights))
    begun, ended, failed = drones, 0, 0
    while ended < flights:
        world.advance(pilot.throttles(level, world.state), pilot.card.frames_per_decision)
        over = world.state.outcome.nonzero()[0]
        if not len(over):
            continue
        counted = over[flown[over] >= 0]
        last = world.state[counted]
        results[:, flown[counted]] = last.outcome, last.frame * FRAME_S, last.switches, last.offset, score(level, last)
        ended, failed = ended + len(last), failed + int((~last.landed).sum())
        if watch and watch(ended, failed) is True:
            break
        following = np.arange(begun, begun + len(over))
        flown[over], begun = np.where(following < flights, following, -1), begun + len(over)
        world.place(over, starts.take(len(over)))
        if 0 < (flights - ended) * 8 <= len(flown) and len(flown) > 16:
            # The last few flights can last long, and need not drag the idle drones along.
            world, flown = World(level, world.state[flown >= 0]), flown[flown >= 0]
    return Flights(*results)


def wilson_interval(landings: int, flights: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval for a landing rate (Wilson, 1927)."""
    rate, spread = landings / flights, z * z / flights
    middle = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread * spread / 4) / (1 + spread)
    return max(0.0, min(rate, middle - half)), min(1.0, max(rate, middle + half))
