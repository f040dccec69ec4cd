"""The campaign as the player stands in it. All of it follows from the level files and the logbook."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from alight.app.play.logbook import Logbook
from alight.app.play.records import medal_for, stars_for
from alight.sim.level import campaign, load_level
from alight.sim.level_format import Level

ORDERS_PER_CHAPTER = 100


@dataclass(frozen=True)
class Chapter:
    number: int  # 0 is flight school
    levels: tuple[Level, ...]

    @property
    def title(self) -> str:
        return f"The {self.levels[0].look}" if self.number else "Flight school"


class Campaign:
    def __init__(self, logbook: Logbook) -> None:
        self.levels = campaign()
        groups = groupby(self.levels, lambda level: level.order // ORDERS_PER_CHAPTER)
        self.chapters = [Chapter(number, tuple(levels)) for number, levels in groups]
        self._flown = [entry.level.identity for entry in logbook.entries() if entry.mine]
        self.bests = {level.name: entry for level in self.levels if (entry := logbook.best(level))}

    @property
    def missions(self) -> list[Level]:
        return [level for level in self.levels if level.is_mission]

    @property
    def begun(self) -> bool:
        return any(level.identity in self._flown for level in self.levels)

    @property
    def complete(self) -> bool:
        """Whether the player has landed on every mission. Flight school may be skipped."""
        return all(level.name in self.bests for level in self.missions)

    @property
    def stars(self) -> int:
        return sum(stars_for(entry.header.score) for entry in self.bests.values() if not entry.level.is_mission)

    def medal(self, level: Level) -> int:
        best = self.bests.get(level.name)
        return medal_for(level, best.header.seconds) if best else 0

    def chapter_of(self, level: Level) -> Chapter:
        return next(chapter for chapter in self.chapters if level in chapter.levels)

    def lock(self, level: Level) -> str:
        """What it takes to open a level's chapter, or nothing if it is open.

        A chapter asks for a medal on all but one of the missions before it, so no single mission bars the way. One
        in which the player has landed stays open.
        """
        chapter = self.chapter_of(level)
        earlier = self.chapters[max(0, self.chapters.index(chapter) - 1)]
        if not earlier.number or any(each.name in self.bests for each in chapter.levels):
            return ""
        missing = max(1, len(earlier.levels) - 1) - sum(self.medal(each) > 0 for each in earlier.levels)
        medals = "1 more medal" if missing == 1 else f"{missing} more medals"
        return f"Win {medals} in {earlier.title.lower()} to open {chapter.title.lower()}." if missing > 0 else ""

    def place_of(self, level: Level) -> int | None:
        """Where a level with these physics is in the campaign."""
        return next((at for at, each in enumerate(self.levels) if each.identity == level.identity), None)

    def after(self, level: Level) -> Level | None:
        """The next level, or if that is locked, another mission whose medal would help to open it."""
        place = self.place_of(level)
        if place is None or place == len(self.levels) - 1:
            return None
        following, current = self.levels[place + 1], self.levels[place]
        if not self.lock(following):
            return following
        return next((each for each in self.chapter_of(current).levels if not self.medal(each)), None)

    def upcoming(self) -> Level:
        """Where the player left off: the level last flown until it is landed on, and then the next that is not."""
        places = {level.identity: at for at, level in enumerate(self.levels)}
        last = next((places[identity] for identity in self._flown if identity in places), 0)
        onward = self.levels[last:] + self.levels[:last]
        unlanded = [level for level in self.levels[last:] if level.name not in self.bests]
        if unlanded and not self.lock(unlanded[0]):
            return unlanded[0]
        wanting = [level for level in onward if level.is_mission and not self.medal(level) and not self.lock(level)]
        return next(iter(wanting + [level for level in onward if level.name not in self.bests]), onward[0])


def daily_challenge(day: date) -> Level:
    """A generated mission, the same for everyone on that date."""
    about = "A new cave each day, and the same one for everyone."
    return replace(load_level(f"cave:{day:%Y%m%d}"), title=f"Daily challenge, {day.day} {day:%b}", about=about)
