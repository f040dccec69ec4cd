"""Steers a run from its checks: where the practice goes, and when there is nothing more to gain."""

import math

from alight.agents.plan import Plan
from alight.agents.runs.curriculum import Curriculum
from alight.models.judge import landing_rate, mean_score
from alight.models.promotion import Trial
from alight.sim.rewards import load_reward

MASTERED_RATE = 0.95
VARIETY_SHARE = 0.7
REHEARSAL_SHARE = 0.4
DEFAULT_BUDGET_S = 600.0
# A gain smaller than both of these does not count as improving.
WORTHWHILE_RATE, WORTHWHILE_SCORE = 0.005, 1.0


class Coach:
    def __init__(self, plan: Plan, curriculum: Curriculum) -> None:
        self._plan, self._curriculum = plan, curriculum
        request = plan.request
        self._ends_itself = request.background or (request.target, request.seconds, request.decisions) == (None,) * 3
        self._rate = self._score = -math.inf
        self._improved_at = self._reviewed_at = 0.0
        self._polishing = False
        if request.wants_variety:
            curriculum.variety = VARIETY_SHARE

    def review(self, trial: Trial, is_best: bool, seconds: float) -> None:
        curriculum, self._reviewed_at = self._curriculum, seconds
        rates = [trial[level.name].landing_rate for level in curriculum.levels]
        asked = len(self._plan.levels)
        curriculum.shares = [(1.1 - rate) * (1 if at < asked else REHEARSAL_SHARE) for at, rate in enumerate(rates)]
        if asked == 1:
            # However much there is to rehearse, the level that was asked for keeps half of the drones.
            curriculum.shares[0] = max(curriculum.shares[0], sum(curriculum.shares[1:]))
        if self._plan.request.background and is_best and not self._polishing and min(rates) >= MASTERED_RATE:
            self._polish()
        rate, score = landing_rate(trial), mean_score(trial)
        if is_best and (rate >= self._rate + WORTHWHILE_RATE or score >= self._score + WORTHWHILE_SCORE):
            self._rate, self._score, self._improved_at = max(rate, self._rate), max(score, self._score), seconds

    def reason_to_end(self, seconds: float) -> str | None:
        if not self._ends_itself:
            return None
        if self._plan.request.seconds is None and seconds >= DEFAULT_BUDGET_S:
            return "seconds"
        levels = len(self._curriculum.levels)
        patience = max(self._improved_at / 2, 5 * levels if self._rate > 0.9 else 60) * (
            1 + 2 * self._plan.request.background
        )
        return "plateau" if self._reviewed_at - self._improved_at > patience else None

    def _polish(self) -> None:
        """The pilot lands everywhere: turn to its score, and to random levels."""
        self._polishing = True
        if not self._plan.record.reward:
            self._curriculum.reward = load_reward("polish")
        if self._plan.request.meets_random_levels(len(self._plan.levels)):
            self._curriculum.variety = VARIETY_SHARE
