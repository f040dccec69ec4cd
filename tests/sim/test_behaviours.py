import numpy as np
import pytest

from alight.sim import behaviours
from alight.sim.env import AlightEnv
from alight.sim.level_format import Level
from alight.sim.reward_breakdown import measure
from alight.sim.rewards import TERMS, load_reward
from alight.sim.starts import Starts
from alight.sim.state import Outcome


def returns(reward, gamma=0.98, frames=4):
    return {
        name: sum(terms.values())
        for name, terms in behaviours.returns_by_term(load_reward(reward), gamma, frames).items()
    }


def test_each_behaviour_does_what_its_name_says():
    measured, endings = behaviours.flown()
    outcome, frame = (
        dict(zip(behaviours.AIMS, row.reshape(len(behaviours.AIMS), -1), strict=True))
        for row in (endings.outcome, endings.frame)
    )
    assert (outcome.pop("landing") == Outcome.LANDED).all()
    assert not any((each == Outcome.LANDED).any() for each in outcome.values())
    assert (outcome["hovering"] == Outcome.TIMED_OUT).all()
    assert frame["crashing at once"].max() < 70
    assert min(frame["circling"].min(), frame["flying past"].min()) > 600
    metres = dict(zip(behaviours.AIMS, measured[:, list(TERMS).index("approach")].sum(axis=0), strict=True))
    assert metres["flying past"] > metres["circling"] > 1.5 * metres["hovering"]


@pytest.mark.parametrize("reward", [None, "polish"])
@pytest.mark.parametrize("gamma", [0.98, 0.99, 1])
def test_landing_outscores_hovering_circling_flying_past_and_crashing_early(reward, gamma):
    earned = returns(reward, gamma)
    landing = earned.pop("landing")
    assert set(earned) == {"hovering", "circling", "flying past", "crashing at once"}
    assert landing > max(earned.values()) + 1
    assert behaviours.warning(load_reward(reward), gamma, 4) is None


@pytest.mark.parametrize(
    ("reward", "gamma", "winner", "term"),
    [
        ({"progress": 0, "nearness": 0.1}, 0.98, "hovering", "nearness"),
        ({"time": 0.1}, 0.98, "hovering", "time"),
        ({"time": -0.2}, 0.98, "crashing at once", "time"),
        ({"crash": 20}, 0.98, "crashing at once", "crash"),
        ({"approach": 10}, 1, "flying past", "approach"),
    ],
)
def test_the_warning_names_the_behaviour_that_wins_and_the_term_that_pays_it(reward, gamma, winner, term):
    said = behaviours.warning(load_reward(reward), gamma, 4)
    assert f"{winner} beats landing" in said
    assert f"'{term}'" in said


def test_a_reward_of_nothing_is_no_reason_to_land():
    assert "no reason to land" in behaviours.warning(dict.fromkeys(TERMS, 0.0), 0.98, 4)


def test_the_discount_is_per_decision():
    small_pay_for_nearness = load_reward({"progress": 0, "nearness": 0.02})
    assert behaviours.warning(small_pay_for_nearness, 0.98, 4) is None
    assert "hovering" in behaviours.warning(small_pay_for_nearness, 1, 4)
    assert returns(None, 0.99, 1) == pytest.approx(returns(None, 0.99**4, 4))


def test_measured_terms_add_up_to_the_environments_rewards():
    env, total, over = AlightEnv(), 0.0, False
    env.reset(seed=3)
    while not over:
        _, reward, terminated, truncated, _ = env.step(np.array([0, 1, 0]))
        total, over = total + reward, terminated or truncated
    # The second drone flies on after the first has crashed.
    measured, _ = measure(Level(), Starts(Level(), 3).take(2), lambda state: np.array([[0, 1, 0], [0.5, 0, 0]]), 4)
    assert measured[:, :, 0].sum(axis=0) @ list(load_reward().values()) == pytest.approx(total)
