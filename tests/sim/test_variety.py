import numpy as np

from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.variety import random_level


def test_random_levels_mix_every_element_and_are_seldom_walled_in():
    random, ace = np.random.default_rng(0), Store().load("ace")
    levels = [random_level(random) for _ in range(16)]
    for has in zip(
        *((each.terrain, each.wind, each.cargo, each.fault, each.pad.moves, each.is_mission) for each in levels),
        strict=True,
    ):
        assert any(has) and not all(has)
    assert sum(evaluate(ace, level, 8, 0, patience_s=3).landed.any() for level in levels) >= 14
