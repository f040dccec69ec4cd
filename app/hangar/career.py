"""What a pilot has won, level by level, beside what the player has."""

from collections.abc import Sequence
from typing import NamedTuple

from alight.app.play.logbook import Logbook
from alight.app.play.records import MEDALS, clock, medal_for, stars_for
from alight.app.train.versus import beats, its_figure, your_figure
from alight.models.endless import AnyLevel
from alight.models.record import Record
from alight.sim.level_format import Level


class Showing(NamedTuple):
    """How a pilot or the player stands on one level."""

    figure: float | None = None
    medal: int = 0  # an index into MEDALS
    text: str = "-"

    @classmethod
    def on(cls, level: Level, figure: float | None) -> Showing:
        if figure is None:
            return cls()
        if not level.is_mission:
            return cls(figure, 0, f"{'★' * stars_for(figure)}  {figure:.0f}")
        medal = medal_for(level, figure)
        return cls(figure, medal, f"{MEDALS[medal]}  {clock(figure)}" if medal else clock(figure))


class Line(NamedTuple):
    level: AnyLevel
    its: Showing
    yours: Showing

    @property
    def lead(self) -> int:
        """1 if the pilot is ahead, -1 if the player is, and otherwise 0."""
        its, yours = self.its.figure, self.yours.figure
        return beats(self.level, its, yours) - beats(self.level, yours, its)


def career_of(record: Record, levels: Sequence[AnyLevel], logbook: Logbook) -> list[Line]:
    return [_line(record, level, logbook) for level in levels]


def _line(record: Record, level: AnyLevel, logbook: Logbook) -> Line:
    result, its, yours = record.result_on(level), Showing(), Showing()
    if isinstance(level, Level):
        its, yours = Showing.on(level, its_figure(level, result)), Showing.on(level, your_figure(logbook, level))
    if result and its.figure is None:
        its = Showing(text=f"Lands {result.landing_rate:.0%}" if result.landing_rate else "No landing")
    return Line(level, its, yours)
