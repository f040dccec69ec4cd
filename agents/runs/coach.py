"""Steers a run from its checks: where the practice goes, what is set aside, and when there is nothing more to gain."""

import math
from typing import TYPE_CHECKING, Any

from alight.agents.plan import Plan
from alight.agents.runs.curriculum import Curriculum
from alight.agents.runs.headway import Headway, where_flights_end
from alight.agents.runs.pay import Pay
from alight.models.endless import Endless
from alight.models.events import Reason
from alight.models.promotion import Trial

if TYPE_CHECKING:
    from alight.models.judge import Verdict

MASTERED_RATE = 0.95
VARIETY_SHARE, BACKGROUND_VARIETY_SHARE = 0.5, 0.25
REHEARSAL_SHARE = 0.4
UNSEEN_FAILURES = 0.003  # the rate that a level is taken to have when a check shows none
# A mission takes longer to fly than a one-screen level, and has more to learn.
MISSION_SHARE = 1.5
DEFAULT_BUDGET_S = 600.0


class Coach:
    """What it does to the curriculum depends on decisions alone. Only the end of a run may depend on seconds."""

    def __init__(self, plan: Plan, curriculum: Curriculum) -> None:
        self.set_aside: dict[str, str] = {}  # by level: why
        self._plan, self._request, self._curriculum = plan, plan.request, curriculum
        request = plan.request
        self._ends_itself = request.background or (request.target, request.seconds, request.decisions) == (None,) * 3
        self._goal = MASTERED_RATE if request.target is None else request.target
        self._headway = {level.name: Headway(level.is_mission) for level in plan.all_levels}
        # The best generation's rates, and the newest one's. A check may leave out levels that are only rehearsed.
        self._rates = {level.name: 0.0 for level in plan.levels} | {level.name: 1.0 for level in plan.rehearsed}
        self._latest = dict(self._rates)
        self._said_stuck: set[str] = set()
        self._gained_at = self._reviewed_at = 0.0
        self._decisions = 0
        self._pay = Pay(plan)
        if request.wants_variety:
            curriculum.variety = VARIETY_SHARE

    @property
    def gave_up(self) -> bool:
        """Whether a level that was asked for has been set aside."""
        return any(level.name in self.set_aside for level in self._plan.levels)

    def review(self, verdict: Verdict, decisions: int, seconds: float) -> list[dict[str, Any]]:
        """Take a verdict into account. Returns what there is to say, as the contents of notices."""
        notices = [self._put_aside(name, text) for name, text in verdict.problems.items()]
        trial = verdict.trial or verdict.standing
        if not trial or not verdict.standing:
            return notices
        self._rates |= {name: flights.landing_rate for name, flights in verdict.standing.items()}
        self._latest |= {name: flights.landing_rate for name, flights in trial.items()}
        for (name, headway), share in zip(self._headway.items(), self._curriculum.level_shares(), strict=True):
            headway.practice += share * (decisions - self._decisions)
            if name in trial and headway.note(trial[name]) and name not in self.set_aside:
                self._gained_at = seconds
        self._decisions, self._reviewed_at = decisions, seconds
        notices += self._find_stuck(trial)
        self._set_pay(trial)
        self._share_out()
        return notices

    def reason_to_end(self, seconds: float) -> Reason | None:
        nothing_left = all(level.name in self.set_aside for level in self._plan.levels)
        if nothing_left and (self._ends_itself or self._request.target is not None):
            return "unwinnable"
        if not self._ends_itself:
            return None
        if self._request.seconds is None and seconds >= DEFAULT_BUDGET_S:
            return "seconds"
        if len(self._headway) > 1 and any(level.name in self._unlearned() for level in self._plan.levels):
            return None  # Each is either learned or set aside in the end.
        least_s = 60 if self._unlearned() else 5 * len(self._headway)
        patience_s = max(self._gained_at / 2, least_s) * (3 if self._request.background else 1)
        return "plateau" if self._reviewed_at - self._gained_at > patience_s else None

    def why(self, reason: Reason) -> str:
        """A sentence on why the run ended, where the reason does not say enough."""
        if reason == "unwinnable":
            asked = [level.name for level in self._plan.levels if level.name in self.set_aside]
            more = f" {len(asked) - 3} more are set aside." if len(asked) > 3 else ""
            return " ".join(f"{name}: {self.set_aside[name]}" for name in asked[:3]) + more
        if reason == "plateau":
            waited_s = self._reviewed_at - self._gained_at
            return f"No level has gained in landings, score or time for {waited_s:.0f} s."
        if reason == "seconds" and self._request.background:
            unlearned = self._unlearned()
            if unlearned:
                return f"It was still learning {', '.join(unlearned[:3])}{' and more' if unlearned[3:] else ''}."
            return "It lands on every level that can be won, and was working on its times and scores."
        return ""

    def _unlearned(self) -> list[str]:
        return [name for name, rate in self._rates.items() if rate < self._goal and name not in self.set_aside]

    def _find_stuck(self, trial: Trial) -> list[dict[str, Any]]:
        notices, unlearned = [], self._unlearned()
        for level in self._plan.all_levels:
            name, headway = level.name, self._headway[level.name]
            if name not in unlearned or name not in trial or not headway.is_stuck:
                continue
            how, ends = where_flights_end(trial[name], not isinstance(level, Endless))
            said = (
                f"it lands {self._rates[name]:.1%}, with no gain in {headway.fruitless:,.0f} decisions. {how}".strip()
            )
            # What the pilot has learned stays in rehearsal, however its rate stands.
            if headway.is_hopeless and level in self._plan.levels:
                notices.append({**self._put_aside(name, said), "ends": ends})
            elif name not in self._said_stuck:
                self._said_stuck.add(name)
                notices.append({"text": f"Stuck on {name}: {said}", "level": name, "ends": ends})
        return notices

    def _put_aside(self, name: str, why: str) -> dict[str, Any]:
        self.set_aside[name] = why
        return {"text": f"{name} is set aside: {why}", "level": name}

    def _set_pay(self, trial: Trial) -> None:
        """Once the pilot lands wherever it can, turn to its score and to its time on missions."""
        plan, curriculum = self._plan, self._curriculum
        self._pay.polishing |= plan.polishes and not self._unlearned()
        if flown := [trial[level.name] for level in plan.levels if level.name not in self.set_aside]:
            self._pay.review(flown)
        curriculum.reward = self._pay.reward()
        if plan.meets_random_levels and not curriculum.variety and self._pay.lands:
            curriculum.variety = BACKGROUND_VARIETY_SHARE

    def _share_out(self) -> None:
        """The weakest levels get the most drones. One that is set aside keeps only enough to hold what it has."""
        shares: list[float] = []
        for level in self._plan.all_levels:
            rate = self._latest[level.name]
            share = 0.05 * rate if level.name in self.set_aside else math.sqrt(1 - rate + UNSEEN_FAILURES)
            if len(shares) >= len(self._plan.levels):
                share *= REHEARSAL_SHARE
            shares.append(share * MISSION_SHARE if level.is_mission else share)
        if len(self._plan.levels) == 1 and not self.gave_up:
            # However much there is to rehearse, the level that was asked for keeps half of the drones.
            shares[0] = max(shares[0], sum(shares[1:]))
        self._curriculum.shares = shares if any(shares) else []
