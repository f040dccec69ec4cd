"""A pilot against the player, by the figure that a level is judged by: a mission's time, or any other level's score."""

from alight.app.play.logbook import Logbook
from alight.models.endless import AnyLevel
from alight.models.record import Result
from alight.sim.level_format import Level

# A mean time or score says little while most flights crash.
RELIABLE = 0.5


def your_figure(logbook: Logbook, level: AnyLevel) -> float | None:
    if not isinstance(level, Level) or not (best := logbook.best(level)):
        return None
    return best.header.seconds if level.is_mission else best.header.score


def its_figure(level: AnyLevel, result: Result | None) -> float | None:
    """Its time from the start that the player races from, or its mean score."""
    if result is None:
        return None
    if level.is_mission:
        return result.fixed_seconds
    return result.score if result.landing_rate >= RELIABLE else None


def beats(level: AnyLevel, figure: float | None, other: float | None) -> bool:
    """As the figures are shown. Any landing beats none."""
    if figure is None or other is None:
        return figure is not None
    return round(figure, 2) < round(other, 2) if level.is_mission else round(figure) > round(other)
