"""The moments of a run that are worth a name, found in its checks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from alight.app.train.versus import RELIABLE
from alight.models.events import Check
from alight.sim.level_format import Level
from alight.sim.medals import medals_of

HOVER = "First hover"


class Milestone(NamedTuple):
    name: str
    generation: int
    seconds: float  # of the run


Goal = Callable[[Check], bool]


def goals_for(levels: Sequence[Level], your_best: float | None) -> dict[str, Goal]:
    """`your_best` is the player's time on a single mission, or their score on any other single level."""
    goals: dict[str, Goal] = {
        # Logs of release 1.0 say nothing of hovering.
        HOVER: lambda check: check.get("hovering", 0) > 0,
        "First landing": lambda check: check["landing_rate"] > 0,
        "Half of them land": lambda check: check["landing_rate"] >= 0.5,
        "Nine in ten land": lambda check: check["landing_rate"] >= 0.9,
    }
    if len(levels) != 1:
        return goals
    if medals := medals_of(levels[0]):
        goals |= {f"{name.capitalize()} pace": _quicker_than(time) for name, time in medals._asdict().items()}
    if your_best is not None and levels[0].is_mission:
        goals["Beat your time"] = _quicker_than(your_best)
    elif your_best is not None:
        goals["Beat your score"] = lambda check: check["score"] > your_best
    return goals


def milestones_in(checks: Sequence[Check], goals: dict[str, Goal]) -> list[Milestone]:
    """In the order in which they were reached. What the pilot could do at the first check is not this run's doing."""
    firsts = {name: next(filter(goal, checks), None) for name, goal in goals.items()}
    found = [
        Milestone(name, check["generation"], check["seconds"])
        for name, check in firsts.items()
        if check and check is not checks[0]
    ]
    return sorted(found, key=lambda milestone: milestone.seconds)


def _quicker_than(seconds: float) -> Goal:
    return lambda check: check["landing_rate"] >= RELIABLE and (check.get("mean_seconds") or seconds) < seconds
