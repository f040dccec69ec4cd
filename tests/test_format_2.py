"""tests/samples/format-2 is a data folder in the second formats. Later releases must read it: never regenerate it."""

import shutil
from pathlib import Path

import pytest

from alight.agents.lab.comparison_files import load_comparison
from alight.agents.plan import Request, plan
from alight.agents.runs.learner import Learner
from alight.agents.training import train
from alight.app.play.logbook import Logbook
from alight.app.play.records import award, flier_of
from alight.app.play.sharing import last_name
from alight.app.play.tally import tally_of
from alight.app.shell.preferences import load_preferences
from alight.models import runs
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.replay import load_replay

SAMPLE = Path(__file__).with_name("samples") / "format-2"


@pytest.fixture(autouse=True)
def store(home):
    shutil.copytree(SAMPLE, home)
    return Store()


def test_the_mission_means_the_same():
    level = load_level("errand")
    assert (level.size, level.look, level.medals, level.fuel) == ((12, 7), "mine", (20, 14, 9), 2000)
    assert (level.drone.mass, level.drone.thrust, level.drone.lag) == ((0.95, 1.05), (1, 1.1), (0, 0.02))
    assert (level.sensors.noise, level.sensors.delay) == (0.01, 1)
    assert (level.stop[0].refuel, level.fan[0].push, level.tunnel[0].width) == (True, (0.3, 0.5), 5)


def test_the_pilot_has_its_result_and_its_log_and_still_lands(store):
    level, record = load_level("errand"), store.record(store.selected())
    assert record.name == "Finch" and record.has_learned(level)
    assert store.baseline("finch").result_on(level) == record.result_on(level)
    rate = evaluate(store.load("finch"), level, 100, seed=1).landing_rate
    assert rate == pytest.approx(record.result_on(level).landing_rate, abs=0.08) and rate > 0.85
    log = runs.RunLog(runs.run_files(store.folder("finch"))[0])
    assert log.levels() == [level] and log.end["reason"] == "target"


def test_the_pilot_resumes_with_its_optimiser_state(store):
    request, before = Request("finch", level="errand", seed=1, decisions=1), store.record("finch").decisions
    learner = Learner(plan(request, store), store)
    assert learner.resumed and learner.counters.decisions == before
    assert train(request, store)["decisions"] > before


def test_the_exported_file_carries_its_level_its_reward_and_its_history(store, home):
    guest = store.import_file(home / "finch.onnx", "guest")
    assert guest.learned_levels() == [load_level("errand")] and store.load("guest").card.route_mirror
    assert guest.reward["landing"] == 7.5 and guest.seconds > 0 and guest.flights > 0


def test_a_stamped_race_keeps_both_flights_and_is_not_the_players_best(home):
    race, level = load_replay(home / "replays" / "race.replay"), load_level("errand")
    assert (flier_of(race), flier_of(race.rival), race.level) == ("Robin", "Finch", level)
    assert race.states.landed[-1] and race.rival.states.landed[-1] and len(race.summary.splits) == 1
    best = Logbook().best(level)
    assert best.mine and best.path.name != "race.replay" and award(level, best.header) == "Gold"


def test_the_small_records_mean_the_same(home):
    assert (tally_of("finch").won, tally_of("ace").lost, last_name()) == (1, 1, "Robin")
    assert (load_preferences().speed, load_preferences().keys.main) == (0.8, ("UP", "I"))
    comparison = load_comparison(home / "comparisons" / "variants")
    assert comparison.algorithms == ("ppo:gae_lambda=0", "a2c") and comparison.complete
    assert comparison.conditions == "3,000 decisions each, textbook"
