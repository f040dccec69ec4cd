"""tests/samples/1.0-whole is a whole data folder as release 1.0 wrote it. Its pilots open, fly and train on."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from alight.agents.plan import Request, plan
from alight.agents.runs import checkpoint
from alight.agents.runs.learner import Learner
from alight.agents.training import train
from alight.models import runs
from alight.models.evaluation import evaluate
from alight.models.standings import standings
from alight.models.store import Store
from alight.sim.level import campaign, load_level


@pytest.fixture
def store(home):
    shutil.copytree(Path(__file__).parents[1] / "samples" / "1.0-whole", home)
    return Store()


@pytest.mark.parametrize(("name", "level", "rate"), [("lark", "ridge", 0.996), ("swift", "classic", 0.554)])
def test_each_pilot_opens_with_its_result_and_lands_as_it_did(store, name, level, rate):
    assert store.records()[1] == []
    assert store.record(name).result_on(load_level(level)).landing_rate == rate
    assert evaluate(store.load(name), load_level(level), 300, 1).landing_rate == pytest.approx(rate, abs=0.08)
    log = runs.RunLog(runs.run_files(store.folder(name))[0])
    assert log.checks and log.end["error"] is None
    assert log.levels() == [load_level(level)]


@pytest.mark.parametrize(("name", "level"), [("lark", "ridge"), ("swift", "classic")])
def test_each_pilot_resumes_with_its_optimiser_state(store, name, level):
    before, (state, _) = store.record(name), checkpoint.load(store.folder(name))
    request = Request(name, level=level, seed=1, decisions=2000)
    learner = Learner(plan(request, store), store)
    assert learner.resumed and not learner.notices
    resumed = learner.state(0, 0)["parts"]
    optimisers = [part for part, saved in state["parts"].items() if "steps" in saved]
    assert optimisers and all(resumed[part]["steps"] == state["parts"][part]["steps"] > 0 for part in optimisers)
    for part, saved in state["parts"].items():
        for key, old in saved.items():
            if isinstance(old, torch.Tensor) and old.shape == resumed[part][key].shape:
                assert torch.equal(old, resumed[part][key])
    assert train(request, store)["decisions"] > before.decisions
    after = store.record(name)
    assert (after.settings["hidden"], after.seconds > before.seconds) == (24, True)
    assert before.reward.items() <= after.reward.items()


def test_an_own_level_stays_learned_through_export_and_going_back(store, tmp_path):
    ridge = load_level("ridge")
    assert store.baseline("lark").result_on(ridge).flights == 500
    store.export(store.load("lark"), tmp_path / "lark.onnx")
    store.import_file(tmp_path / "lark.onnx", "guest")
    store.go_back("lark", 0)
    store.go_back("lark", 1)
    for name in "guest", "lark":
        assert [level.identity for level in plan(Request(name), store).rehearsed] == [ridge.identity]
    assert store.record("guest").seconds == store.record("lark").generation(1).seconds


def test_a_result_follows_a_level_whose_name_a_shipped_one_has_taken(store, home):
    taken = next(level.name for level in campaign() if level.is_mission)
    (home / "levels" / "ridge.toml").rename(home / "levels" / f"{taken}.toml")
    path = store.folder("lark") / "pilot.json"
    path.write_text(json.dumps(json.loads(path.read_text())).replace('"ridge"', f'"{taken}"'))
    record = store.record("lark")
    assert record.result_on(load_level(f"my-{taken}")) and record.has_learned(load_level(f"my-{taken}"))
    assert not record.result_on(load_level(taken)) and not record.outdated_on(load_level(taken))
    assert {name: each.outdated for name, each in standings(record).items()} == {f"my-{taken}": False}


def test_a_copy_that_takes_to_the_route_has_to_beat_the_pilot_that_it_is_from(store):
    train(Request("heir", origin="lark", level="adit", seed=1, decisions=1), store)
    source, first, last = (store.load(name) for name in ("lark", "heir@0", "heir@1"))
    assert set(source.card.fields) - set(last.card.fields)
    scores = [evaluate(pilot, load_level("ridge"), 50, 1).score.tolist() for pilot in (source, first)]
    assert scores[0] == scores[1] and first.card.generation == 0
    assert train(Request("heir", level="adit", decisions=1), store)["latest_generation"] == 2
