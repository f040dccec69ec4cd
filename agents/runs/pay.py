"""What the learner is paid as a run goes on. A reward that the user chose is paid as it stands, from first to last."""

from collections.abc import Sequence
from statistics import fmean

from alight.agents.plan import Plan
from alight.models.evaluation import Flights
from alight.sim.aids import CAUTION, cautious
from alight.sim.state import TIMED_OUT

# A pilot that is made too cautious before it can land learns to hover instead.
LANDS_RATE, HOVERS_SHARE, CAUTION_ONCE_IT_LANDS = 0.5, 0.5, 2.0
# Speed gets cheaper at each check on which the missions average the first rate, and dearer below the second.
SURE_RATE, UNSURE_RATE = 0.997, 0.99
SPEED_DISCOUNT, CHEAPEST_SPEED = 0.75, 0.02
# Without a charge for fuel, a pilot escapes that for switching by leaving both side thrusters on.
POLISH = {"points": 0.05, "off_centre": -8, "time": -0.012, "switching": -0.05, "fuel": -0.004, "crash": -35}


class Pay:
    def __init__(self, plan: Plan) -> None:
        self.polishing = False  # whether it pays for score and time too
        self._plan, self._caution = plan, 1.0
        self._usual_speeding = plan.aids.caution * CAUTION["speeding"]
        # The price of speed, as a share of the usual. It goes on from where the pilot's last run left it.
        earlier = plan.card.reward.get("speeding") if plan.card else None
        self._speed = min(1.0, earlier / self._usual_speeding) if earlier and self._usual_speeding else 1.0

    @property
    def lands(self) -> bool:
        return self._caution == CAUTION_ONCE_IT_LANDS

    def reward(self) -> dict[str, float]:
        plan = self._plan
        if plan.record.reward:
            return plan.reward
        reward = cautious(plan.reward | POLISH if self.polishing else plan.reward, plan.aids.caution * self._caution)
        # More caution is for keeping clear of things, and need not make the pilot slow.
        reward["rushing"], reward["speeding"] = plan.aids.caution * CAUTION["rushing"], self._usual_speeding
        if self.polishing:
            reward["speeding"] *= self._speed
        return reward

    def review(self, flown: Sequence[Flights]) -> None:
        """`flown` has the newest generation's flights on each level that was asked for and can be won."""
        if fmean(each.landing_rate for each in flown) >= LANDS_RATE:
            self._caution = CAUTION_ONCE_IT_LANDS
        elif fmean((each.outcome == TIMED_OUT).mean() for each in flown) > HOVERS_SHARE:
            self._caution /= 2
        rates = [each.landing_rate for each in flown if each.route_m.any()]
        # A run on random levels is for a pilot that copes with anything, and must keep its margins.
        if not (rates and self.polishing) or self._plan.request.wants_variety:
            return
        if fmean(rates) < UNSURE_RATE:
            self._speed = min(1.0, self._speed / SPEED_DISCOUNT)
        elif fmean(rates) >= SURE_RATE:
            self._speed = max(CHEAPEST_SPEED, self._speed * SPEED_DISCOUNT)
