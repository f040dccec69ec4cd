"""How flights are judged: a mission by its time and its medal, any other level by its score and its stars."""

from typing import NamedTuple

import numpy as np

from alight.sim.level_format import Level
from alight.sim.medals import medals_of
from alight.sim.replay import Notes, Replay, Summary
from alight.sim.state import Outcome

STAR_SCORES = (0, 55, 75)
MEDALS = ("No medal", "Bronze", "Silver", "Gold")
YOU, YOUR_BEST = "You", "Your best"


class Verdict(NamedTuple):
    lead: int  # 1 if the first flight won, -1 if its rival did, and otherwise 0
    text: str


def merit(level: Level, flight: Summary) -> float:
    """Of two landings, the one with more is the better."""
    return -flight.seconds if level.is_mission else flight.score


def reading(level: Level, flight: Summary) -> str:
    """The figure that a landing is judged by."""
    return clock(flight.seconds) if level.is_mission else f"{flight.score:.0f}"


def award(level: Level, flight: Summary | None) -> str:
    """The medal or the stars of a landing. None is no landing."""
    if level.is_mission:
        return MEDALS[medal_for(level, flight.seconds)] if flight else ""
    earned = stars_for(flight.score) if flight else 0
    return "★" * earned + "☆" * (len(STAR_SCORES) - earned)


def stars_for(score: float) -> int:
    """One for a landing, and more for its score as it is shown."""
    return sum(round(score) >= least for least in STAR_SCORES)


def medal_for(level: Level, seconds: float) -> int:
    """An index into MEDALS, for a time as it is shown."""
    return sum(round(seconds, 2) <= time for time in medals_of(level) or ())


def clock(seconds: float) -> str:
    return f"{seconds:.2f} s"


def conditions(speed: float, assist: bool) -> str:
    return f"{speed:.0%} speed, {'with' if assist else 'no'} assist"


def flier_of(flight: Notes, unnamed: str = YOU) -> str:
    return flight.flier or flight.owner or unnamed


def splits_of(flight: Summary) -> list[float]:
    """The seconds at which each stop was served, and at which the flight landed if it did."""
    return [*flight.splits, flight.seconds] if flight.outcome == Outcome.LANDED else list(flight.splits)


def verdict(race: Replay) -> Verdict | None:
    """Who won and by how much, if the flight had a rival."""
    if race.rival is None:
        return None
    names = flier_of(race), flier_of(race.rival, YOUR_BEST)
    landed = [flight.outcome == Outcome.LANDED for flight in (race, race.rival)]
    if not any(landed):
        return Verdict(0, "Neither landed")
    if all(landed):
        digits = 2 if race.level.is_mission else 0
        first, second = (round(merit(race.level, flight.summary), digits) for flight in (race, race.rival))
        lead, gap = int(np.sign(first - second)), abs(first - second)
        margin = clock(gap) if race.level.is_mission else "1 point" if gap == 1 else f"{gap:.0f} points"
        how = f" by {margin}"
    else:
        lead = 1 if landed[0] else -1
        how = f": {names[1]} did not land" if landed[0] else ""
    return Verdict(lead, f"{names[lead < 0]} won{how}" if lead else "A dead heat")
