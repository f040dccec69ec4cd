"""A run as the player is told it: one generation in view at a time, and only what is known by that generation."""

from collections.abc import Callable, Sequence

from alight.app.jobs.following import FollowedRun
from alight.app.train.milestones import HOVER, Milestone, goals_for, milestones_in
from alight.app.train.swarm import TimeLapse, story_of
from alight.app.train.versus import RELIABLE
from alight.models.endless import AnyLevel, Endless
from alight.models.events import Check, Notice
from alight.models.runs import CAVES_SHOWN
from alight.sim.level_format import Level

HOVER_SEEN_AFTER = 75  # frames, by which a drone that only falls has hit the ground
ANNOUNCED_FOR_S = 3.0


def flyable(levels: Sequence[AnyLevel]) -> list[Level]:
    return [each for level in levels for each in (level.sample(CAVES_SHOWN) if isinstance(level, Endless) else [level])]


class Story:
    def __init__(
        self, run: FollowedRun, levels: Sequence[AnyLevel], your_best: Callable[[Level], float | None]
    ) -> None:
        self.run, self.levels = run, flyable(levels)
        self.title = levels[0].title if len(levels) == 1 else f"{len(levels)} levels"
        self.lapse = TimeLapse(lambda number: run.store.load(f"{run.pilot}@{number}"), self.levels)
        self.told: list[Milestone] = []  # those that the swarm has got to
        self.announced: Milestone | None = None
        self._goals = goals_for(self.levels, your_best(self.levels[0]))
        self._milestones: list[Milestone] = []
        self._checks = 0
        self._visited: set[str] = set()  # the stuck levels that the swarm has been sent to
        self._announced_s = 0.0

    @property
    def level(self) -> Level:
        return self.lapse.swarm.level if self.lapse.swarm else self.levels[0]

    @property
    def check(self) -> Check | None:
        """That of the generation in view."""
        checks = self.run.log.checks if self.run.log else []
        return next((check for check in reversed(checks) if check["generation"] == self.lapse.generation), None)

    @property
    def notices(self) -> list[str]:
        """All but those that `stuck` tells."""
        log = self.run.log
        stuck = [notice["text"] for notice in log.stuck.values() if notice.get("ends")] if log else []
        return [text for text in log.notices if text not in stuck] if log else []

    @property
    def stuck(self) -> Notice | None:
        """The latest word on where the flights end on the level in view, unless the pilot has since learned it."""
        name = self.level.name
        notice = self.run.log.stuck.get(name) if self.run.log else None
        rate = self.check["levels"].get(name, 0) if self.check else 0
        return notice if notice and notice.get("ends") and self.lapse.caught_up and rate < RELIABLE else None

    def update(self, seconds: float) -> bool:
        """Returns whether a milestone has just been announced."""
        self._follow()
        self._announced_s += seconds
        moved_on = self.announced is not None and self.announced.generation != self.lapse.generation
        if self._announced_s > ANNOUNCED_FOR_S or moved_on:
            self.announced = None
        known, self.told = self.told, [milestone for milestone in self._milestones if self._is_seen(milestone)]
        # Those that were skipped over are only listed.
        new = [each for each in self.told if each not in known and each.generation == self.lapse.generation]
        if new:
            self.announced, self._announced_s = new[-1], 0.0
        return bool(new)

    def _follow(self) -> None:
        if not (log := self.run.log) or not log.checks:
            return
        self.lapse.final = log.checks[-1]["best" if log.end else "generation"]
        if len(log.checks) != self._checks:
            self._checks, self._milestones = len(log.checks), milestones_in(log.checks, self._goals)
            self.lapse.story = self._worth_watching(log.checks)
        for level in self.levels:
            if level.name in log.stuck.keys() - self._visited:
                self._visited.add(level.name)
                self.lapse.wanted = level

    def _worth_watching(self, checks: Sequence[Check]) -> list[int]:
        """A mission takes long to fly, so its story is only the first generation and the early milestones."""
        if not self.levels[0].is_mission:
            return story_of((check["generation"], check["landing_rate"]) for check in checks)
        return list(dict.fromkeys([checks[0]["generation"], *(each.generation for each in self._milestones[:4])]))

    def _is_seen(self, milestone: Milestone) -> bool:
        lapse, swarm = self.lapse, self.lapse.swarm
        if milestone in self.told and lapse.caught_up:
            return True
        if swarm is None or lapse.generation is None:
            return False
        if lapse.generation != milestone.generation:
            return lapse.generation > milestone.generation
        hovering = milestone.name == HOVER and swarm.frames > HOVER_SEEN_AFTER and swarm.flying > 0
        enough = swarm.landed >= max(1, milestone.landed * len(swarm.state))
        return hovering or enough or lapse.wave_is_over
