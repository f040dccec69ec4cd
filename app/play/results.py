"""What there is to say about a flight that has ended."""

import math
from dataclasses import dataclass

import numpy as np

from alight.app.drawing.drones import parcel_broke
from alight.app.drawing.looks import is_at_sea
from alight.app.play.records import MEDALS, STAR_SCORES, Verdict, clock, medal_for, stars_for, verdict
from alight.sim.constants import FRAME_S, SAFE_SPEED, SAFE_TILT
from alight.sim.level_format import Level
from alight.sim.medals import medals_of
from alight.sim.replay import Replay, Summary
from alight.sim.score import POINTS, score_parts
from alight.sim.state import Outcome, State


@dataclass(frozen=True)
class Result:
    level: Level
    end: State
    summary: Summary
    verdict: Verdict | None
    notes: list[str]


def result_of(flown: Replay, notes: list[str], decided: bool = True) -> Result:
    """A race is not `decided` while the flight may still go on."""
    level, end, summary = flown.level, flown.states[-1], flown.summary
    if flown.outcome != Outcome.LANDED:
        notes = [why(level, end), *notes]
    elif level.is_mission:
        notes = [*_next_medal(level, summary.seconds), *notes]
    elif (stars := stars_for(summary.score)) < len(STAR_SCORES):
        notes = [f"Score {STAR_SCORES[stars]} for the next star.", *notes]
    return Result(level, end, summary, verdict(flown) if decided else None, notes)


def why(level: Level, state: State) -> str:
    """The reason for a crash, with the figure that was past its limit."""
    outcome = Outcome(int(state.outcome[0]))
    speed, tilt = max(state.impact[0], SAFE_SPEED + 0.01), math.ceil(math.degrees(state.impact_tilt[0]))
    figures = {
        Outcome.TOO_FAST: f": {speed:.2f} m/s, and the limit is {SAFE_SPEED:g} m/s",
        Outcome.TILTED: f": {tilt}°, and the limit is {math.degrees(SAFE_TILT):.0f}°",
    }
    reason = outcome.reason
    if outcome == Outcome.TOO_FAST and parcel_broke(level, state):
        reason = "Set the parcel down too fast"
    elif outcome == Outcome.HIT_GROUND and is_at_sea(level):
        reason = "Hit the sea"
    return f"{reason}{figures.get(outcome, '')}." + (" The tank was empty." if state.fuel[0] <= 0 else "")


def score_rows(level: Level, state: State) -> list[tuple[str, str, str]]:
    """Each part of a landing's score: its name, what was measured, and its points."""
    readings = {
        "softness": f"{state.impact[0]:.1f} m/s",
        "centring": f"{100 * abs(state.offset[0]):.0f} cm off",
        "tilt": f"{math.degrees(state.impact_tilt[0]):.0f}°",
        "time": f"{state.frame[0] * FRAME_S:.1f} s",
        "fuel": f"{state.fuel[0]:.0f} left",
    }
    parts = score_parts(level, state)
    # Rounding the running total makes the parts add up to the score as it is shown.
    rounded = np.diff(np.cumsum([0, *(points[0] for points in parts.values())]).round())
    return [
        (part.capitalize(), readings[part], f"{points:.0f} / {POINTS[part]}")
        for part, points in zip(parts, rounded, strict=True)
    ]


def _next_medal(mission: Level, seconds: float) -> list[str]:
    rank = medal_for(mission, seconds)
    times = (medals_of(mission) or ())[rank:]
    return [f"{clock(seconds - times[0])} short of {MEDALS[rank + 1].lower()}."] if times else []
