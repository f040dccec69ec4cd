"""What there is to say about a flight that has ended."""

import math
from dataclasses import dataclass

import numpy as np

from alight.app.play.records import STAR_SCORES, Verdict, stars_for, verdict
from alight.sim.constants import FRAME_S, SAFE_SPEED, SAFE_TILT
from alight.sim.level_format import Level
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
        notes = [why(end), *notes]
    elif not level.is_mission and (stars := stars_for(summary.score)) < len(STAR_SCORES):
        notes = [f"Score {STAR_SCORES[stars]} for the next star.", *notes]
    return Result(level, end, summary, verdict(flown) if decided else None, notes)


def why(state: State) -> str:
    """The reason for a crash, with the figure that was past its limit."""
    outcome = Outcome(int(state.outcome[0]))
    speed, tilt = max(state.impact[0], SAFE_SPEED + 0.01), math.ceil(math.degrees(state.impact_tilt[0]))
    figures = {
        Outcome.TOO_FAST: f": {speed:.2f} m/s, and the limit is {SAFE_SPEED:g} m/s",
        Outcome.TILTED: f": {tilt}°, and the limit is {math.degrees(SAFE_TILT):.0f}°",
    }
    reason = "Set the parcel down too fast" if outcome == Outcome.TOO_FAST and state.carrying[0] else outcome.reason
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
