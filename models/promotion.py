"""Whether a new generation has beaten the best one, from flights of both on the same starts."""

from collections.abc import Collection, Mapping
from statistics import NormalDist

import numpy as np

from alight.models.evaluation import Flights
from alight.sim.state import Array

# In standard errors of the paired differences.
BEYOND_CHANCE = 2.0
Trial = Mapping[str, Flights]


def beats(candidate: Trial, best: Trial, learned: Collection[str]) -> bool:
    """More landings beyond chance, or no fewer and a higher score beyond chance; and no learned level made worse."""
    guarded = [level for level in learned if level in candidate]
    # Among many levels one looks worse by luck alone, so the chance of a false alarm is shared between them.
    alarm = NormalDist().inv_cdf(NormalDist().cdf(-BEYOND_CHANCE) / max(1, len(guarded)))
    if any(_more_landings(candidate, best, [level]) < alarm for level in guarded):
        return False
    more_landings = _more_landings(candidate, best, candidate)
    more_points = _evidence(np.concatenate([candidate[level].score - best[level].score for level in candidate]))
    return more_landings > BEYOND_CHANCE or (more_landings >= 0 and more_points > BEYOND_CHANCE)


def clearly_worse(candidate: Trial, best: Trial) -> bool:
    """Whether it lands so much less often that more flights are not worth their time."""
    return _more_landings(candidate, best, candidate) < -BEYOND_CHANCE / 2


def _more_landings(candidate: Trial, best: Trial, levels: Collection[str]) -> float:
    return _evidence(np.concatenate([candidate[level].landed.astype(float) - best[level].landed for level in levels]))


def _evidence(differences: Array) -> float:
    """The sum in units of its spread if each difference were as likely to go either way. For landings, McNemar's z."""
    return float(differences.sum() / max(np.sqrt(np.square(differences).sum()), 1e-9))
