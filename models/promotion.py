"""Whether a new generation has beaten the best one, from flights of both on the same starts."""

from collections.abc import Collection, Mapping
from statistics import NormalDist, fmean

import numpy as np

from alight.models.evaluation import Flights
from alight.models.learned import LEARNED_RATE
from alight.sim.state import Array

# In standard errors of the paired differences.
BEYOND_CHANCE = 2.0
Trial = Mapping[str, Flights]


def landing_rate(trial: Trial) -> float:
    return fmean(flights.landing_rate for flights in trial.values())


def mean_score(trial: Trial) -> float:
    return fmean(float(flights.score.mean()) for flights in trial.values())


def beats(candidate: Trial, best: Trial, learned: Collection[str], missions: Collection[str] = ()) -> bool:
    """More landings beyond chance, or no fewer and better ones beyond chance; and no learned level made worse.

    A better landing is a quicker one on `missions`, and one with a higher score elsewhere.
    """
    guarded = [level for level in learned if level in candidate]
    # Among many levels one looks worse by luck alone, so the chance of a false alarm is shared between them.
    alarm = NormalDist().inv_cdf(NormalDist().cdf(-BEYOND_CHANCE) / max(1, len(guarded)))
    for level in guarded:
        lost = candidate[level].landing_rate < LEARNED_RATE <= best[level].landing_rate
        if lost or _more_landings(candidate, best, [level]) < alarm:
            return False
    more_landings = _more_landings(candidate, best, candidate)
    gains = [(_time_saved if level in missions else _points_won)(candidate[level], best[level]) for level in candidate]
    return more_landings > BEYOND_CHANCE or (more_landings >= 0 and _evidence(np.concatenate(gains)) > BEYOND_CHANCE)


def clearly_worse(candidate: Trial, best: Trial) -> bool:
    """Whether it lands so much less often that more flights are not worth their time."""
    return _more_landings(candidate, best, candidate) < -BEYOND_CHANCE / 2


def _more_landings(candidate: Trial, best: Trial, levels: Collection[str]) -> float:
    return _evidence(np.concatenate([candidate[level].landed.astype(float) - best[level].landed for level in levels]))


def _points_won(candidate: Flights, best: Flights) -> Array:
    return np.subtract(candidate.score, best.score)


def _time_saved(candidate: Flights, best: Flights) -> Array:
    """In per cent, so that it weighs like points of the score. A quick crash saves nothing."""
    return np.where(candidate.landed & best.landed, 100 * (1 - candidate.seconds / best.seconds), 0)


def _evidence(differences: Array) -> float:
    """The sum in units of its spread if each difference were as likely to go either way. For landings, McNemar's z."""
    return float(differences.sum() / max(np.sqrt(np.square(differences).sum()), 1e-9))
