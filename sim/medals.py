"""A mission's medal times, in game seconds."""

from typing import NamedTuple

from alight.sim.constants import FRAME_S, LONGEST_FLIGHT_FRAMES
from alight.sim.level_format import Level
from alight.sim.route import length_m


class Medals(NamedTuple):
    bronze: float
    silver: float
    gold: float


# A medal allows a speed along the route, and some seconds for each landing. The shipped missions state the results.
METRES_PER_SECOND = Medals(1.1, 1.7, 2.6)
SECONDS_PER_PAD = Medals(5.0, 3.0, 1.5)


def proposed(level: Level) -> Medals:
    metres, pads = length_m(level), len(level.stop) + 1
    times = (metres / speed + pads * landing for speed, landing in zip(METRES_PER_SECOND, SECONDS_PER_PAD, strict=True))
    return Medals(*(min(round(2 * seconds) / 2, LONGEST_FLIGHT_FRAMES * FRAME_S) for seconds in times))


def medals_of(level: Level) -> Medals | None:
    """Those of its file, or else the proposed ones. A one-screen level has stars in their place."""
    if not level.is_mission:
        return None
    return Medals(*level.medals) if level.medals else proposed(level)
