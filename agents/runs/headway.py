"""Whether a run is still getting anywhere on one level."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from alight.models.evaluation import Flights
from alight.models.record import mean_seconds
from alight.sim.state import Outcome

# A gain smaller than each of these does not count as improving.
WORTHWHILE_RATE, WORTHWHILE_SCORE, WORTHWHILE_TIME, WORTHWHILE_WAY = 0.005, 1.0, 0.01, 0.1
# Decisions of practice without a gain, after which a level that is hardly ever won is stuck, and then hopeless.
STUCK_AFTER, HOPELESS_AFTER = 1_500_000, 4_000_000
HARDLY_EVER = 0.2
# How much longer a level is given if it is sometimes won.
BENEFIT_OF_DOUBT = 4
ENDS_LOGGED = 40


@dataclass
class Headway:
    """The best figures that any generation of the run has had there."""

    is_mission: bool
    rate: float = -math.inf
    score: float = -math.inf
    seconds: float = math.inf
    way_left_m: float = math.inf
    practice: float = 0.0  # the decisions that were spent there
    practice_at_gain: float = 0.0

    def note(self, flights: Flights) -> bool:
        """Whether these flights are a gain: more landings, nearer misses, or quicker or better landings."""
        before = self.rate, self.score, self.seconds, self.way_left_m
        score, seconds, way_left_m = float(flights.score.mean()), mean_seconds(flights), float(flights.path.mean())
        if flights.landing_rate >= self.rate + WORTHWHILE_RATE:
            self.rate = flights.landing_rate
        if self.rate < HARDLY_EVER:
            if way_left_m < self.way_left_m * (1 - WORTHWHILE_WAY):
                self.way_left_m = way_left_m
        elif not self.is_mission:
            if score >= self.score + WORTHWHILE_SCORE:
                self.score = score
        elif seconds and flights.landing_rate > self.rate - 0.1 and seconds < self.seconds * (1 - WORTHWHILE_TIME):
            self.seconds = seconds
        gained = before != (self.rate, self.score, self.seconds, self.way_left_m)
        if gained:
            self.practice_at_gain = self.practice
        return gained

    @property
    def fruitless(self) -> float:
        return self.practice - self.practice_at_gain

    @property
    def is_stuck(self) -> bool:
        return self._has_waited(STUCK_AFTER)

    @property
    def is_hopeless(self) -> bool:
        """It also gets as long again as its last gain took."""
        return self._has_waited(max(HOPELESS_AFTER, self.practice_at_gain))

    def _has_waited(self, decisions: float) -> bool:
        return self.fruitless > decisions * (1 if self.rate < HARDLY_EVER else BENEFIT_OF_DOUBT)


def where_flights_end(flights: Flights, in_one_place: bool) -> tuple[str, list[list[float]]]:
    """A sentence on how most failures end, and the places of some. Generated levels have no places in common."""
    failed = ~flights.landed
    if not failed.any():
        return "", []
    outcome = Counter(flights.outcome[failed].tolist()).most_common(1)[0][0]
    said = f'Most of its failures end as "{Outcome(int(outcome)).name.lower().replace("_", " ")}"'
    if not in_one_place:
        return f"{said}.", []
    x, y = (np.median(each[flights.outcome == outcome]) for each in (flights.x, flights.y))
    ends = np.column_stack([flights.x, flights.y])[failed][:ENDS_LOGGED]
    return f"{said}, around x = {x:.1f}, y = {y:.1f}.", ends.round(2).tolist()
