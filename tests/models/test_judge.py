"""Promotion on worked figures, and the judge on real pilots."""

from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from alight.models import judge
from alight.models.endless import CAVES
from alight.models.evaluation import Flights
from alight.models.judge import Brief, Judge, Order
from alight.models.promotion import beats
from alight.models.store import ACE_FILE
from alight.sim.level import load_level
from alight.sim.state import Outcome

SAMPLES = Path(__file__).parents[1] / "samples"
GENERATIONS = SAMPLES / "1.0-whole" / "pilots" / "pilot-lark" / "generations"
# The first lands nowhere, and the second has learned the ridge.
UNTRAINED, LARK = ((GENERATIONS / f"{number}.onnx").read_bytes() for number in (0, 1))
WREN = (SAMPLES / "1.0" / "pilots" / "pilot-wren" / "generations" / "5.onnx").read_bytes()
CLASSIC, RIDGE = load_level("classic"), load_level(SAMPLES / "cases" / "ridge.toml")


def flown(landings, score=50.0, seconds=10.0):
    landed = np.arange(100) < landings
    blank = Flights(*np.zeros((len(fields(Flights)), 100)))
    outcome = np.where(landed, Outcome.LANDED, Outcome.HIT_GROUND)
    return replace(blank, outcome=outcome, score=score * landed, seconds=np.where(landed, seconds, 1.0))


@pytest.mark.parametrize(
    ("candidate", "on_a_mission", "elsewhere"),
    [
        (flown(90), False, False),
        (flown(99, seconds=12), True, True),
        (flown(90, seconds=9), True, False),
        (flown(90, score=60), False, True),
        (flown(89, score=90, seconds=5), False, False),
    ],
)
def test_time_counts_on_a_mission_and_score_elsewhere_but_never_against_landings(candidate, on_a_mission, elsewhere):
    assert beats({"a": candidate}, {"a": flown(90)}, (), missions=["a"]) == on_a_mission
    assert beats({"a": candidate}, {"a": flown(90)}, ()) == elsewhere


@pytest.mark.parametrize(("before", "after"), [(100, 90), (81, 79)])
def test_no_gain_elsewhere_makes_up_for_a_learned_level(before, after):
    candidate, best = {"old": flown(after), "new": flown(100)}, {"old": flown(before), "new": flown(0)}
    assert beats(candidate, best, learned=())
    assert not beats(candidate, best, learned=["old"])


def test_a_better_generation_takes_over_and_is_reported_from_other_starts():
    judging = Judge(Brief(UNTRAINED, [CLASSIC], [], (), seed=0))
    assert judging.judge(Order(WREN)).won
    verdict = judging.judge(Order(UNTRAINED, closing=True))
    assert not verdict.won and verdict.trial["classic"].landing_rate < 0.1
    result = verdict.results["classic"]
    assert (result.generation, result.flights) == (5, 1000) and result.landing_rate > 0.97
    assert 1 < result.seconds < 5 and result.fixed_seconds is None


def test_a_generation_that_has_lost_a_rehearsed_level_is_refused():
    verdict = Judge(Brief(LARK, [CLASSIC], [RIDGE], ["ridge"], seed=0)).judge(Order(WREN))
    assert verdict.trial["classic"].landing_rate > verdict.standing["classic"].landing_rate
    assert verdict.trial["ridge"].landing_rate < 0.8 < verdict.standing["ridge"].landing_rate
    assert not verdict.won


@pytest.mark.parametrize(("level", "met"), [(CLASSIC, True), (RIDGE, False)])
def test_a_target_is_met_only_on_fresh_starts(level, met):
    verdict = Judge(Brief(UNTRAINED, [level], [], (), seed=0, target=0.95)).judge(Order(WREN))
    assert verdict.target_met == met == bool(verdict.results)
    assert all(result.flights >= 250 and result.landing_rate > 0.95 for result in verdict.results.values())


def test_the_first_verdict_names_the_levels_that_cannot_be_won():
    levels = [CLASSIC, *(load_level(SAMPLES / "cases" / f"{name}.toml") for name in ("walled", "no-thrust"))]
    assert Judge(Brief(WREN, levels, [], (), seed=0)).judge(Order(None)).problems.keys() == {"walled", "no-thrust"}


def test_a_run_that_must_end_cuts_the_judge_short_however_many_levels_it_has(monkeypatch):
    monkeypatch.setattr(judge, "GRACE_S", 0.02)
    levels = [replace(CLASSIC, name=f"level {number}") for number in range(100)]
    verdict = Judge(Brief(UNTRAINED, levels, [], (), seed=0), lambda: True).judge(Order(WREN, closing=True))
    assert not verdict.won and not verdict.results and verdict.steps < 2000


def test_caves_are_judged_on_several_and_reported_as_one():
    verdict = Judge(Brief(ACE_FILE.read_bytes(), [CAVES], [], (), seed=0)).judge(Order(None))
    flights = verdict.standing["caves"]
    assert len(flights.score) == 128 and np.ptp(flights.path.reshape(8, 16).mean(axis=1)) > 0


def test_a_rehearsed_mission_is_flown_only_to_guard_a_promotion():
    adit, ace = load_level("adit"), ACE_FILE.read_bytes()
    judging = Judge(Brief(UNTRAINED, [CLASSIC], [adit], ["adit"], seed=0))
    assert [*judging.judge(Order(UNTRAINED)).trial] == ["classic"]
    verdict = judging.judge(Order(ace))
    assert verdict.won and verdict.trial["adit"].landing_rate > 0.9


def test_a_rehearsed_mission_that_would_be_lost_stops_a_promotion(monkeypatch):
    def flights_on(pilot, level, *_):
        is_new = pilot.content == WREN
        return flown(100 if is_new == (level is CLASSIC) else 0)

    monkeypatch.setattr(judge, "flights_on", flights_on)
    verdict = Judge(Brief(UNTRAINED, [CLASSIC], [load_level("adit")], ["adit"], seed=0)).judge(Order(WREN))
    assert not verdict.won and verdict.trial["adit"].landing_rate == 0
