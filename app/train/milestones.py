"""The moments of a run that are worth a name, found in its checks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from alight.app.train.versus import RELIABLE
from alight.models.events import Check
from alight.sim.level_format import Level
from alight.sim.medals import medals_of

HOVER = "First hover"
# An untrained pilot may keep a drone or two in the air by luck.
HOVERING = 0.1


class Goal(NamedTuple):
    name: str
    is_met: Callable[[Check], bool]
    landed: float = RELIABLE  # the share of a swarm that has to have landed for a watcher to have seen it


class Milestone(NamedTuple):
    name: str
    generation: int
    seconds: float  # of the run
    landed: float


def goals_for(levels: Sequence[Level], your_best: float | None) -> list[Goal]:
    """`your_best` is the player's time on a single mission, or their score on any other single level."""
    goals = [
        Goal(HOVER, _stays_up, 0),
        Goal("First landing", lambda check: check["landing_rate"] > 0, 0),
        Goal("Half landed", lambda check: check["landing_rate"] >= 0.5, 0.5),
        Goal("Nine in ten landed", lambda check: check["landing_rate"] >= 0.9, 0.9),
    ]
    if len(levels) != 1:
        return goals
    if medals := medals_of(levels[0]):
        goals += [Goal(f"{name.capitalize()} pace", _quicker_than(time)) for name, time in medals._asdict().items()]
    if your_best is not None and levels[0].is_mission:
        goals.append(Goal("Beat your time", _quicker_than(your_best)))
    elif your_best is not None:
        goals.append(Goal("Beat your score", lambda check: check["score"] > your_best))
    return goals


def milestones_in(checks: Sequence[Check], goals: Sequence[Goal]) -> list[Milestone]:
    """In the order in which they were reached. What the pilot could do at the first check is not this run's doing."""
    firsts = [(goal, next(filter(goal.is_met, checks), None)) for goal in goals]
    found = [
        Milestone(goal.name, check["generation"], check["seconds"], goal.landed)
        for goal, check in firsts
        if check and check is not checks[0]
    ]
    return sorted(found, key=lambda milestone: milestone.seconds)


def _stays_up(check: Check) -> bool:
    """No landing comes without a hover. Logs of format 1 tell only of the landings."""
    return check.get("hovering", 0) >= HOVERING or check["landing_rate"] > 0


def _quicker_than(seconds: float) -> Callable[[Check], bool]:
    return lambda check: check["landing_rate"] >= RELIABLE and (check.get("mean_seconds") or seconds) < seconds
