"""Runs the examples of docs/python.md and of the released manual as they stand, and checks the page's tables."""

import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from alight.app.commands.cli import main
from alight.app.commands.evaluate import COLUMNS
from alight.models.card import Card
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.rewards import TERMS
from alight.sim.sensors import MIRRORS

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
FROZEN = Path(__file__).with_name("released_examples.md").read_text(encoding="utf-8")
CURRENT, RELEASED = (re.findall(r"```python\n(.*?)```", text, re.DOTALL) for text in (PAGE, FROZEN))
SINGLE, PLANNER, BATCHED, OWN_SENSOR, STABLE, TORCH, CONTROLLER, EVALUATING, TRAINING, ONNX_ALONE = CURRENT
OLD_SINGLE, OLD_BATCHED, OLD_EVALUATING, OLD_TRAINING, OLD_ONNX_ALONE, RECIPE = RELEASED


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(example):
    exec(example, names := {"__name__": "__main__"})
    return names


def both(example, released):
    """Runs the test on the released example too, where that differs."""
    return pytest.mark.parametrize("example", dict.fromkeys([example, released]), ids=lambda _: "")


@both(SINGLE, OLD_SINGLE)
def test_one_drone(example):
    assert run(example)["info"]["outcome"] > 0


@both(BATCHED, OLD_BATCHED)
def test_many_drones(example):
    assert run(example)["last_observations"].shape[1] == 14


@both(EVALUATING, OLD_EVALUATING)
def test_evaluating(example):
    assert run(example)["flights"].landing_rate > 0.95


@both(TRAINING, OLD_TRAINING)
def test_training(example):
    assert run(example)["result"]["decisions"] == Store().record("wren").decisions >= 50_000


@both(ONNX_ALONE, OLD_ONNX_ALONE)
def test_an_exported_pilot_lands_with_onnxruntime_alone(example):
    assert main(["export", "ace", "ace.onnx"]) == 0
    assert run(example)["info"]["landed"]


def test_a_planner_gets_the_reward_that_it_foresaw():
    names = run(PLANNER)
    assert names["reward"] == max(names["rewards"]) > min(names["rewards"])


def test_a_sensor_and_a_term_of_ones_own():
    script = f"{OWN_SENSOR}env.reset(seed=0); print(env.step([0, 1, 0])[0].shape, env.unwrapped.task.reward['turning'])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["air_vx", "(15,)", "-0.1"]


def test_a_controller():
    assert run(CONTROLLER)["flights"].summary()["outcomes"] == {"timed_out": 10}


def test_a_torch_module_is_saved_with_the_mirror():
    run(TORCH)
    assert Store().load("mine.onnx").card.mirror


def test_stable_baselines_goes_from_nothing_to_the_hangar_in_ten_lines():
    pytest.importorskip("stable_baselines3")
    assert len([line for line in STABLE.splitlines() if line]) <= 10
    pytest.importorskip("torch").set_num_threads(1)  # On a busy machine its threads spin, waiting for each other.
    run(STABLE.replace("400_000", "120_000").replace("gamma=", "seed=0, gamma="))
    assert evaluate(Store().load("stable"), load_level("classic"), 200, seed=0).landing_rate > 0.3


@pytest.mark.filterwarnings("ignore")
def test_the_released_recipe_gives_a_pilot_that_acts_as_its_policy_did(monkeypatch):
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


def test_the_tables_have_every_key_of_the_card_and_column_of_the_grades():
    assert {*(spec.name for spec in fields(Card)), *COLUMNS} <= set(re.findall(r"`(\w+)`", PAGE))


def test_the_tables_have_every_field_and_reward_term():
    assert {name for name in MIRRORS if not re.search(r"_[1-9]", name)} <= set(re.findall(r"`(\w+)`", PAGE))
    assert all(f"| `{name}` | {term.default:g} |" in PAGE for name, term in TERMS.items())
