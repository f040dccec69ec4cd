"""When a run checks a generation, and when the verdict takes effect. Both go by decisions alone."""

import math

from alight.agents.plan import Plan

GROWTH = 0.2  # of the run so far
LONGEST_GAP = 4  # in `check_every`, for each level
# One step of a judge's world takes about as long as learning from this many decisions.
DECISIONS_PER_STEP = 64
# On missions and on several levels decisions take longer, and this share of them fits into that time.
DEAR_DECISIONS = 0.5
# On the way to a target the gaps are this share of the usual, since half a gap is spent for nothing at the end.
TARGET_HASTE = 0.3


class Schedule:
    def __init__(self, plan: Plan, decisions: int) -> None:
        """Decisions count over the pilot's life."""
        levels = len(plan.all_levels)
        self._usual = plan.aids.check_every * math.sqrt(levels)
        self._longest = plan.aids.check_every * levels * LONGEST_GAP
        self._has_target = plan.request.target is not None
        self._checks_are_dear = levels > 1 or plan.levels[0].is_mission
        self._began_at = self.checked_at = decisions
        self._verdict_at = math.inf
        self._cost = self._usual / 8  # of the last check, in decisions

    def check_is_due(self, decisions: int) -> bool:
        return self._verdict_at == math.inf and decisions >= self.checked_at + self._gap()

    def verdict_is_due(self, decisions: int) -> bool:
        return decisions >= self._verdict_at

    def note_check(self, decisions: int) -> None:
        """The learner goes on for about as long as the judge should need."""
        self.checked_at = decisions
        self._verdict_at = decisions + min(self._gap(), 2 * self._cost)

    def note_verdict(self, steps: int) -> None:
        self._verdict_at, self._cost = math.inf, steps * DECISIONS_PER_STEP

    def _gap(self) -> float:
        gap = min(max(self._usual, GROWTH * (self.checked_at - self._began_at)), self._longest)
        if self._has_target:
            gap = max(TARGET_HASTE * gap, self._cost * (DEAR_DECISIONS if self._checks_are_dear else 1))
        # A new pilot changes fastest, so its checks start close together and double. They make its time-lapse.
        gap = min(gap, max(self._usual / 4, self.checked_at))
        # With no target to watch for, checks then take at most a third of a run that has one core.
        return max(gap, 2 * self._cost) if self._checks_are_dear and not self._has_target else gap
