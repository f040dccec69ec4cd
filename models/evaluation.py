"""Fly a pilot from seeded starts, and sum up how it did."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, Protocol

import numpy as np

from alight.models.card import Card
from alight.models.controller import Controller
from alight.sim.constants import FRAME_S
from alight.sim.level_format import Level
from alight.sim.route import length_m
from alight.sim.score import score
from alight.sim.starts import Starts
from alight.sim.state import TIMED_OUT, Array, Outcome, State
from alight.sim.world import World

# Sets these starts apart from those that an environment draws from the same seed.
EVALUATION_STREAM = 1
# What a flight must gain on its way to count as getting on.
HEADWAY_M = 0.1
Watch = Callable[[int, int], object]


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
    x: Array
    y: Array
    path: Array  # the metres that were left to fly
    route_m: Array  # the length of a mission's whole route, and 0 on other levels

    @classmethod
    def join(cls, several: Iterable[Flights]) -> Flights:
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in several), strict=True)))

    def __getitem__(self, part: slice) -> Flights:
        return Flights(*(column[part] for column in vars(self).values()))

    @property
    def landed(self) -> Array:
        return np.equal(self.outcome, Outcome.LANDED.value)

    @property
    def landing_rate(self) -> float:
        return float(self.landed.mean())

    def summary(self) -> dict[str, Any]:
        """Offsets, time and speed are means over the landings, and None without any. The rest cover every flight."""
        landed, missions = self.landed, self.route_m > 0

        def mean(values: Array) -> float | None:
            return float(values.mean()) if len(values) else None

        endings, counts = np.unique(self.outcome, return_counts=True)
        summary = {
            "flights": len(landed),
            "landing_rate": self.landing_rate,
            "landing_rate_interval": wilson_interval(int(landed.sum()), len(landed)),
            "mean_offset_m": mean(np.abs(self.offset[landed])),
            "mean_signed_offset_m": mean(self.offset[landed]),
            "mean_seconds": mean(self.seconds[landed]),
            "mean_score": float(self.score.mean()),
            "switches_per_second": float(self.switches.sum() / self.seconds.sum()),
            "outcomes": {Outcome(int(each)).name.lower(): int(n) for each, n in zip(endings, counts, strict=True)},
        }
        if missions.any():
            summary["mean_speed_m_s"] = mean(self.route_m[landed & missions] / self.seconds[landed & missions])
        return summary


def evaluate(
    pilot: Flier,
    level: Level,
    flights: int,
    seed: int,
    watch: Watch | None = None,
    patience_s: float | None = None,
) -> Flights:
    """Fly the first `flights` starts of `seed`.

    After each decision `watch` is told how many flights have ended and how many of them failed. If it returns True,
    flying stops, and the flights that are left count as failures. With `patience_s`, a flight that makes no headway
    for so long is timed out at once.
    """
    # A step costs nearly the same for few drones as for many, so a mission's long flights go all at once.
    drones = min(flights, max(512 if level.is_mission else 128, min(flights // 3, 1024)))
    return _fly(pilot, level, starts_of(level, seed).take, drones, flights, watch, patience_s)


def starts_of(level: Level, seed: int) -> Starts:
    return Starts(level, (seed, EVALUATION_STREAM))


def fly(
    pilot: Flier, level: Level, starts: State, patience_s: float | None = None, watch: Watch | None = None
) -> Flights:
    """Fly these very starts."""
    return _fly(pilot, level, lambda count: starts[:count], len(starts), len(starts), watch, patience_s)


def _fly(
    pilot: Flier,
    level: Level,
    take: Callable[[int], State],
    drones: int,
    flights: int,
    watch: Watch | None,
    patience_s: float | None,
) -> Flights:
    world, flown = World(level, take(drones)), np.arange(drones)  # -1 where a drone has no flight left
    controller = pilot.begin() if isinstance(pilot, Controller) else None
    headway = Headway(flights, patience_s) if patience_s else None
    results = np.zeros((len(fields(Flights)), flights))
    results[-1] = length_m(level) if level.is_mission else 0
    begun, ended, failed = drones, 0, 0
    while ended < flights and not (watch and watch(ended, failed) is True):
        sensed = world.sensed
        throttles = controller.throttles(level, sensed, flown) if controller else pilot.throttles(level, sensed)
        world.advance(throttles, pilot.card.frames_per_decision)
        if headway:
            headway.time_out_stalled(world.state, flown)
        over = world.state.outcome.nonzero()[0]
        if not len(over):
            continue
        counted = over[flown[over] >= 0]
        last = world.state[counted]
        ending = last.outcome, last.frame * FRAME_S, last.switches, last.offset, score(level, last)
        results[:-1, flown[counted]] = *ending, last.x, last.y, last.path
        ended, failed = ended + len(last), failed + int((~last.landed).sum())
        following = np.arange(begun, begun + len(over))
        flown[over], begun = np.where(following < flights, following, -1), begun + len(over)
        world.place(over, take(len(over)))
        if 0 < (flights - ended) * 8 <= len(flown) and len(flown) > 16 and not level.sensors.delay:
            # The last few flights can last long, and need not drag the idle drones along. A new world
            # would not know the earlier states that late senses show.
            world, flown = World(level, world.state[flown >= 0]), flown[flown >= 0]
    if watch and ended == flights:
        watch(ended, failed)
    return Flights(*results)


class Headway:
    """When each flight last came nearer to the end of its way."""

    def __init__(self, flights: int, patience_s: float) -> None:
        # Idle drones, whose number is -1, share a spare place at the end.
        self._nearest, self._frame = np.full(flights + 1, np.inf), np.zeros(flights + 1)
        self._patience_frames = patience_s / FRAME_S

    def time_out_stalled(self, state: State, flown: Array) -> None:
        nearer = state.path < self._nearest[flown] - HEADWAY_M
        self._nearest[flown[nearer]], self._frame[flown[nearer]] = state.path[nearer], state.frame[nearer]
        stalled = state.frame - self._frame[flown] >= self._patience_frames
        state.outcome[stalled & (state.outcome == 0)] = TIMED_OUT


def wilson_interval(landings: int, flights: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval for a landing rate (Wilson, 1927)."""
    rate, spread = landings / flights, z * z / flights
    middle = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread * spread / 4) / (1 + spread)
    return max(0.0, min(rate, middle - half)), min(1.0, max(rate, middle + half))
