import numpy as np
import pytest

from alight.models.evaluation import Flights, evaluate, wilson_interval
from alight.models.promotion import beats
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.state import Outcome


def test_ace_lands_classic():
    summary = evaluate(Store().load("ace"), load_level("classic"), 500, seed=0).summary()
    assert summary["landing_rate"] >= 0.99
    assert summary["mean_offset_m"] < 0.1


@pytest.mark.parametrize("name", ["classic", "storm"])
def test_flight_k_is_the_same_however_many_are_flown(name):
    ace, level = Store().load("ace"), load_level(name)
    many = evaluate(ace, level, 300, seed=4)
    assert many.outcome.all()
    for count in 1, 150:
        few = evaluate(ace, level, count, seed=4)
        # Rounding differs with a drone's place in the world, and now and then it tips a switch.
        assert np.isclose(few.offset, many.offset[:count], atol=1e-3).mean() > 0.9
    assert np.isclose(evaluate(ace, level, 20, seed=5).offset, many.offset[:20], atol=1e-3).mean() < 0.3


def test_a_summary_takes_offsets_and_time_from_the_landings_and_the_rest_from_every_flight():
    outcomes = [Outcome.LANDED, Outcome.LANDED, Outcome.LOST]
    summary = Flights(
        *np.array([outcomes, [1, 2, 7], [4, 6, 10], [0.1, -0.3, 5], [90, 60, 0]]), *np.zeros((4, 3))
    ).summary()
    assert summary.pop("outcomes") == {"landed": 2, "lost": 1}
    assert summary.pop("landing_rate_interval") == wilson_interval(2, 3)
    means = {"mean_offset_m": 0.2, "mean_signed_offset_m": -0.1, "mean_seconds": 1.5, "mean_score": 50}
    assert summary == pytest.approx({"flights": 3, "landing_rate": 2 / 3, "switches_per_second": 2, **means})


@pytest.mark.parametrize(("landings", "flights"), [(0, 10), (1, 1), (81, 263), (1999, 2000), (10_000, 10_000)])
def test_the_interval_ends_where_the_rate_is_1_96_standard_errors_away(landings, flights):
    rate, spread = landings / flights, 1.96**2 / flights
    low, high = wilson_interval(landings, flights)
    assert (low, high) == pytest.approx(sorted(np.roots([1 + spread, -2 * rate - spread, rate**2])))
    assert 0 <= low <= rate <= high <= 1


def flights(failed=(), points=70):
    """200 flights, of which those with these numbers crashed."""
    landed = ~np.isin(np.arange(200), failed)
    return Flights(
        np.where(landed, Outcome.LANDED, Outcome.LOST), *np.ones((3, 200)), points * landed * 1.0, *np.zeros((4, 200))
    )


@pytest.mark.parametrize(
    ("candidate", "best", "promoted"),
    [
        (flights(), flights(), False),
        (flights(range(200)), flights(range(200)), False),
        (flights(), flights(range(3)), False),
        (flights(), flights(range(5)), True),
        (flights(range(50, 70)), flights(range(25)), False),
        (flights(points=30), flights(range(20)), True),
        (flights(points=71), flights(), True),
        (flights(points=70 + np.resize([9, -8], 200)), flights(), False),
        (flights([0], points=99), flights(), False),
    ],
)
def test_promotion_needs_more_than_chance_and_puts_landings_before_score(candidate, best, promoted):
    assert beats({"classic": candidate}, {"classic": best}, ["classic"]) == promoted


def test_a_gain_on_one_level_does_not_excuse_a_clear_loss_on_one_that_was_learned():
    best = {"classic": flights(), "storm": flights(range(150))}
    assert beats({"classic": flights(range(2)), "storm": flights()}, best, ["classic", "wind"])
    assert beats({"classic": flights(range(10)), "storm": flights()}, best, [])
    assert not beats({"classic": flights(range(10)), "storm": flights()}, best, ["classic"])


def test_among_many_learned_levels_a_slip_that_luck_explains_does_not_hold_back_a_large_gain():
    learned = list("abcdefghij")
    level_pegging = dict.fromkeys(learned, flights())
    best, gain = level_pegging | {"storm": flights(range(150))}, {"storm": flights()}
    assert not beats(level_pegging | gain | {"a": flights(range(5))}, best, ["a"])
    assert beats(level_pegging | gain | {"a": flights(range(5))}, best, learned)
    assert not beats(level_pegging | gain | {"a": flights(range(10))}, best, learned)
