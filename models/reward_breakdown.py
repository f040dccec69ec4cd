"""Which terms of its reward a pilot lives on."""

from alight.models.evaluation import EVALUATION_STREAM, Flier
from alight.sim.level_format import Level
from alight.sim.reward_breakdown import measure
from alight.sim.rewards import TERMS
from alight.sim.starts import Starts

FLIGHTS = 64


def return_by_term(pilot: Flier, level: Level, seed: int) -> dict[str, float]:
    """What each term of the reward on its card pays for a mean flight, with no discount."""
    starts = Starts(level, (seed, EVALUATION_STREAM)).take(FLIGHTS)
    measured, _ = measure(level, starts, lambda state: pilot.throttles(level, state), pilot.card.frames_per_decision)
    totals = dict(zip(TERMS, measured.sum(axis=0).mean(axis=-1), strict=True))
    return {term: weight * float(totals[term]) for term, weight in pilot.card.reward.items() if weight}
