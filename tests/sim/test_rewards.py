import numpy as np
import pytest

from alight.sim.level import level_from
from alight.sim.rewards import TERMS, payments
from alight.sim.route import path_length
from alight.sim.score import score
from alight.sim.starts import Starts
from alight.sim.state import Outcome, State

LEVEL = level_from({"pad": {"width": 2}}, "test")


def state_with(**values):
    state = State.zeros(max(map(np.size, values.values())))
    for name, value in values.items():
        getattr(state, name)[...] = value
    return state


def test_each_term_pays_for_what_it_says():
    before = state_with(path=[2, 1, 2], load_vx=3, load_vy=4, angle=-0.5, frame=8, fuel=900, switches=3)
    outcomes = [Outcome.LANDED, Outcome.HIT_PAD, Outcome.TIMED_OUT]
    after = state_with(path=1.5, angle=0.1, frame=12, fuel=894, switches=5, load_x=-0.5, load_y=0.2, outcome=outcomes)
    paid = payments(dict.fromkeys(TERMS, 2), LEVEL, before, after)
    expected = {"progress": [0.5, -0.5, 0.5], "approach": [0.5, 0, 0.5], "slowing": 5, "levelling": 0.4, "time": 4}
    expected |= {"landing": [1, 0, 0], "off_centre": [0.25, 0, 0], "crash": [0, 1, 0], "points": score(LEVEL, after)}
    expected |= {"fuel": 6, "switching": 2, "nearness": 4 / 1.5}
    expected |= {"scraping": 4, "rushing": 0, "speeding": 0}
    assert paid.keys() == expected.keys()
    for name, measure in expected.items():
        assert paid[name] / 2 == pytest.approx(measure), name


def test_caution_charges_for_speed_near_the_pad_or_anywhere_and_for_heading_into_the_ground():
    speeds = [0.9, 5, 5, 3]
    after = state_with(frame=4, path=[0, 1, 9, 9], load_vx=speeds, y=[3, 3, 3, 0.9], vy=[0, 0, 0, -3])
    paid = payments(dict.fromkeys(["rushing", "speeding", "scraping"], 1), LEVEL, State.zeros(4), after)
    assert paid["rushing"] == pytest.approx([0, 4, 0, 0]) and paid["speeding"] == pytest.approx([0, 1, 1, 0])
    assert paid["scraping"] == pytest.approx([0, 0, 0, 1])


def test_the_way_is_straight_from_above_and_round_the_edge_from_below():
    state = state_with(pad_x=4, pad_y=3, load_x=[4, 1, 4, 4.9], load_y=[3.2, 7.2, 2.2, 2.2])
    resting, above, below, near_the_edge = path_length(LEVEL, state)
    assert (resting, above) == pytest.approx((0, 5))
    assert below > near_the_edge > np.hypot(0.9, 1)


def test_rock_in_the_way_makes_it_longer():
    table = {"drone": {"x": 2, "y": 1}, "pad": {"x": 6, "y": 0.8}}
    walled = table | {"terrain": [{"points": [[3.8, -1], [4.2, -1], [4.2, 4], [3.8, 4]]}]}
    plain, over = (Starts(level_from(each, "test"), 0).take(1).path[0] for each in (table, walled))
    assert plain == pytest.approx(4)
    assert 2 * np.hypot(2, 3) < over < 10
