"""The curriculum and the coach, fed with made-up verdicts."""

from collections import Counter
from dataclasses import fields, replace

import numpy as np
import pytest

from alight.agents.plan import Request, plan
from alight.agents.runs import headway
from alight.agents.runs.coach import Coach
from alight.agents.runs.curriculum import Curriculum
from alight.models.endless import CAVES
from alight.models.evaluation import Flights
from alight.models.judge import Verdict
from alight.models.store import Store
from alight.sim.env import AlightVectorEnv
from alight.sim.level import load_level
from alight.sim.rewards import load_reward
from alight.sim.state import Outcome

LONG, CRASH = headway.HOPELESS_AFTER, Outcome.HIT_TERRAIN


def curriculum_of(planned):
    return Curriculum(planned.all_levels, planned.fields, planned.reward, planned.aids, "switches", planned.pivot)


class Coached:
    def __init__(self, rehearsed=(), **request):
        self.plan = replace(plan(Request("wren", **request), Store()), rehearsed=list(map(load_level, rehearsed)))
        self.curriculum = curriculum_of(self.plan)
        self.coach = Coach(self.plan, self.curriculum)
        self.decisions = self.seconds = 0

    def check(self, *landings, decisions=1000, seconds=1, way_left=3.0, time=5.0, problems=None, failure=CRASH):
        blank, trial = Flights(*np.ones((len(fields(Flights)), 100))), {}
        for level, count in zip(self.plan.all_levels, landings, strict=True):
            outcome = np.where(np.arange(100) < count, Outcome.LANDED, failure)
            trial[level.name] = replace(
                blank, outcome=outcome, path=blank.path * way_left, seconds=blank.seconds * time
            )
        self.decisions, self.seconds = self.decisions + decisions, self.seconds + seconds
        verdict = Verdict(trial, True, trial, problems=problems or {})
        return [notice["text"] for notice in self.coach.review(verdict, self.decisions, self.seconds)]

    @property
    def reason(self):
        return self.coach.reason_to_end(self.seconds)


def test_the_weakest_level_gets_the_most_practice_and_none_is_left_out():
    run = Coached(level=["classic", "wind", "narrow"])
    run.check(100, 0, 50)
    mastered, weakest, middling = run.curriculum.level_shares()
    assert weakest > middling > mastered > 0


def test_learned_levels_are_rehearsed_and_the_one_asked_for_keeps_half():
    run = Coached(level="classic", rehearsed=["wind", "narrow", "storm", "parcel"])
    run.check(100, 50, 50, 50, 100)
    asked, *others = run.curriculum.level_shares()
    assert asked == pytest.approx(0.5) and min(others) == others[-1] > 0


def test_the_background_trainer_sets_aside_what_cannot_be_won_and_then_works_on_time():
    run = Coached(level=["classic", "wind", "cave:1"], background=True, seconds=10**6)
    assert run.check(100, 0, 80, problems={"wind": "No way."}) == ["wind is set aside: No way."]
    assert run.curriculum.level_shares()[1] == 0 and run.curriculum.reward["points"] == 0
    assert run.check(100, 0, 80, seconds=1000) == [] and run.reason is None
    assert "still learning cave:1" in run.coach.why("seconds")
    run.check(100, 0, 100)
    assert run.curriculum.reward["points"] > 0
    run.check(100, 0, 100, seconds=2000, time=4.0)
    assert run.reason is None
    run.check(100, 0, 100, seconds=10_000, time=4.0)
    assert run.reason == "plateau" and "No level has gained" in run.coach.why("plateau")


def test_caution_falls_while_the_pilot_only_hovers_and_rises_once_it_lands():
    run = Coached(level="cave:1")

    def crash_price(landings, failure):
        run.check(landings, failure=failure)
        return -run.curriculum.reward["crash"]

    usual, hovering = crash_price(0, Outcome.HIT_TERRAIN), crash_price(0, Outcome.TIMED_OUT)
    assert -load_reward()["crash"] < hovering < usual < crash_price(60, Outcome.HIT_TERRAIN)


def test_speed_gets_cheaper_while_every_mission_is_completed_and_dearer_when_not():
    run, prices = Coached(level="cave:1"), []
    for landings in 90, 100, 100, 99, 80:
        run.check(landings)
        prices.append(-run.curriculum.reward["speeding"])
    assert prices[0] > prices[1] > prices[2] == prices[3] < prices[4]


def test_a_reward_that_the_user_chose_is_paid_as_it_stands():
    run = Coached(level="cave:1", reward={"crash": -1})
    run.check(100)
    assert run.curriculum.reward == load_reward({"crash": -1})


def test_a_stuck_run_says_so_once_and_a_target_gives_up_in_the_end():
    run = Coached(target=0.9)
    run.check(0)
    (said,) = run.check(0, decisions=LONG // 2)
    assert said.startswith("Stuck on classic") and '"hit terrain", around x = 1.0, y = 1.0' in said
    assert run.check(0) == [] and run.reason is None
    assert run.check(0, decisions=LONG)[0].startswith("classic is set aside")
    assert run.reason == "unwinnable" and "no gain in" in run.coach.why("unwinnable")


def test_getting_nearer_is_a_gain_and_a_limit_of_the_players_is_kept_to():
    run = Coached(target=0.9)
    assert not any(run.check(0, decisions=LONG, way_left=metres) for metres in (9, 6, 3))
    timed = Coached(seconds=60)
    timed.check(0, problems={"classic": "No way."})
    assert timed.reason is None and timed.curriculum.level_shares() == [1]


def test_worlds_follow_the_shares_and_caves_are_ever_new_and_never_those_that_judge(monkeypatch):
    planned = plan(Request("wren", level=["classic", "caves"], settings={"frames_per_decision": 16}), Store())
    curriculum, made = curriculum_of(planned), []

    def world(drones, level, **options):
        made.append(level)
        return AlightVectorEnv(drones, level, **options)

    monkeypatch.setattr("alight.agents.runs.worlds.AlightVectorEnv", world)
    env = curriculum(4)
    env.reset(seed=0)
    for _ in range(80):
        env.step(np.zeros((4, 3)))
    caves = [level.identity for level in made if level.is_mission]
    assert len(set(caves)) == len(caves) >= 3
    assert not set(caves) & {level.identity for level in CAVES.sample(3)}
    assert Counter(level.name for level in made)["classic"] == pytest.approx(len(caves), abs=2)
    assert Curriculum.from_table(curriculum.table()).table() == curriculum.table()


def test_a_background_run_on_several_levels_has_its_own_defaults_and_they_are_not_stored():
    def planned(**asked):
        return plan(Request("wren", **asked), Store())

    calm = planned(level="school", background=True, settings={"drones": 64})
    assert calm.values["learning_rate"] < planned(level="school").values["learning_rate"]
    assert calm.values["drones"] == 64 and calm.record.settings == {"drones": 64}
    assert planned(background=True).values == planned().values


def test_a_pilot_with_many_missions_to_keep_learns_a_new_level_with_care():
    veteran, new = (plan(Request("wren", level="cave:7", origin=origin), Store()) for origin in ("ace", None))
    assert veteran.values["muon"] < new.values["muon"] and veteran.values["drones"] > new.values["drones"]
