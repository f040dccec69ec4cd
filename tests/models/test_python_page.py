"""Runs the examples of docs/python.md as they stand, and holds its tables to the product."""

import re
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from alight.app.commands.cli import main
from alight.models.card import Card
from alight.models.store import Store
from alight.sim.rewards import TERMS
from alight.sim.sensors import MIRRORS

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
SINGLE, BATCHED, EVALUATING, TRAINING, ONNX_ALONE, RECIPE = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(example):
    exec(example, names := {"__name__": "__main__"})
    return names


def test_the_environments():
    assert run(SINGLE)["info"]["outcome"] > 0
    assert run(BATCHED)["last_observations"].shape[1] == 14


def test_evaluating_and_training():
    assert run(EVALUATING)["flights"].landing_rate > 0.95
    assert run(TRAINING)["result"]["decisions"] == Store().record("wren").decisions >= 50_000


def test_an_exported_pilot_lands_with_onnxruntime_alone():
    assert main(["export", "ace", "ace.onnx"]) == 0
    assert run(ONNX_ALONE)["info"]["landed"]


@pytest.mark.filterwarnings("ignore")
def test_a_policy_from_stable_baselines_is_imported_and_acts_as_it_did_there(monkeypatch):
    sb3 = pytest.importorskip("stable_baselines3")
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    learn = sb3.PPO.learn
    monkeypatch.setattr(sb3.PPO, "learn", lambda model, steps: learn(model, 1))
    recipe = run(RECIPE)
    models = {"sb3": recipe["model"]}
    throttles = recipe["make_vec_env"]("Alight-v0", env_kwargs={"continuous": True, "level": "storm"})
    for kind in sb3.A2C, sb3.SAC, sb3.TD3:
        models[kind.__name__] = model = kind("MlpPolicy", throttles, seed=0, policy_kwargs={"net_arch": [8]})
        recipe["save_pilot"](model, f"{kind.__name__}.onnx")

    for name, model in models.items():
        assert main(["import", f"{name}.onnx"]) == main(["evaluate", name, "--flights=2"]) == 0
        pilot = Store().load(name)
        assert pilot.card.actuator == ("switch" if name == "sb3" else "throttle")
        observations = np.random.default_rng(0).normal(size=(100, len(pilot.card.fields))).astype(np.float32)
        actions = model.predict(observations, deterministic=True)[0]
        assert actions.std(axis=0).all()
        assert pilot.run(observations)["thrusters"] == pytest.approx(actions, abs=1e-5)


def test_the_tables_have_every_field_reward_term_and_key_of_the_card():
    names = {name for name in MIRRORS if not re.search(r"_[1-9]", name)} | {spec.name for spec in fields(Card)}
    assert names <= set(re.findall(r"`(\w+)`", PAGE))
    assert all(f"| `{name}` | {term.default:g} |" in PAGE for name, term in TERMS.items())
