"""An algorithm from a user's file, through the real run."""

import inspect
import json
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import torch
from planted_bugs import ALGORITHMS

from alight.agents import catalogue
from alight.agents.algorithms import td3
from alight.agents.plan import Request, plan
from alight.agents.rl.policy import Policy, evaluating
from alight.agents.runs.learner import Learner
from alight.agents.training import train
from alight.app.commands.cli import main
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.task import COMBINATIONS

EXAMPLE, SECOND = (f"{path}:{name}" for path, name in ALGORITHMS.values())
VARIANTS = Path(__file__).with_name("variants.py")


def learner(algorithm, pilot="wren", **request):
    return Learner(plan(Request(pilot, algorithm, **request), Store()), Store())


def changed_example(folder, old, new):
    source = ALGORITHMS["example"][0].read_text()
    assert old in source
    (folder / "actor_critic.py").write_text(source.replace(old, new))
    return f"{folder}/actor_critic.py:ActorCritic"


@pytest.mark.parametrize(
    "algorithm",
    [EXAMPLE, SECOND, f"{VARIANTS}:QLearning", f"{VARIANTS}:SharedPPO"],
    ids=lambda each: each.rpartition(":")[2],
)
def test_its_file_answers_as_its_networks_do_and_gives_them_back(algorithm):
    result = train(Request("wren", algorithm, seed=1, decisions=2500, settings={"mirror": False}))
    latest = f"wren@{result['latest_generation']}"
    resumed, gone_back = learner(algorithm), learner(algorithm, latest)
    assert resumed.resumed and not gone_back.resumed
    seen, actions = torch.randn(7, len(resumed.plan.fields)), resumed.plan.entry.actions
    exported = Store().load(latest).run(seen.numpy())
    for each in resumed, gone_back:
        policy = Policy(each.algorithm.actor, each.algorithm.critic, actions)
        with evaluating(policy):
            action, value = policy(seen)
        thrusters = {"switches": action, "choice": COMBINATIONS[action.argmax(1)], "throttles": (action + 1) / 2}
        np.testing.assert_allclose(exported["thrusters"], thrusters[actions], atol=1e-5)
        np.testing.assert_allclose(exported["value"], value, atol=1e-5)
    assert resumed.algorithm.actor.training


def test_it_gets_the_aids_unless_it_is_a_textbook_run():
    aided, plain = learner(EXAMPLE), learner(EXAMPLE, textbook=True)
    fuel = aided.plan.fields.index("fuel")
    assert not aided.algorithm.actor[0].weight[:, fuel].any() and plain.algorithm.actor[0].weight[:, fuel].all()
    assert Pilot(aided.export(aided.card(0))).card.mirror and not plain.card(0).mirror


def test_it_resumes_with_its_optimiser_and_new_settings_and_takes_new_senses():
    events = []
    train(Request("wren", EXAMPLE, seed=1, decisions=4096), listen=events.append)
    assert any("explained_variance" in event and "grad_norm" in event for event in events)
    resumed = learner(EXAMPLE, settings={"learning_rate": "1e-4"})
    optimiser = resumed.algorithm.parts["optimiser"]._optimiser
    assert optimiser.param_groups[0]["lr"] == 1e-4 and {int(each["step"]) for each in optimiser.state.values()} == {2}
    wider, before = learner(EXAMPLE, level="wind"), len(resumed.plan.fields)
    seen = torch.randn(4, len(wider.plan.fields))
    assert seen.shape[1] > before
    torch.testing.assert_close(wider.algorithm.actor(seen), resumed.algorithm.actor(seen[:, :before]))
    with pytest.raises(AlightError, match="not those that this pilot was trained with"):
        learner(EXAMPLE, settings={"hidden": 16})


def test_only_a_command_that_names_the_file_runs_it(tmp_path, monkeypatch):
    train(Request("wren", changed_example(tmp_path, "plain", "simple"), decisions=1))
    (tmp_path / "actor_critic.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AlightError, match=r"--algorithm FILE\.py:CLASS"):
        train(Request("wren", decisions=1))
    with pytest.raises(AlightError, match="unknown algorithm"):
        catalogue.find(Store().load("wren").card.algorithm)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", ["train --decisions=1", "compare --decisions=1 --seeds=1", "check --seconds=0.1"])
def test_each_command_takes_it_as_an_option_and_keeps_its_prints_out_of_the_answer(
    command, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    chatty = changed_example(tmp_path, "self.settings = settings", "self.settings = print(7) or settings")
    with suppress(SystemExit):  # So short a check may find a fault.
        main([*command.split(), "--algorithm", chatty, "--json"])
    out, err = capsys.readouterr()
    assert "ActorCritic" in str(json.loads(out)) and "7\n" in err


def test_a_copy_of_one_of_ours_runs_as_it_stands(tmp_path):
    (tmp_path / "mine.py").write_text(inspect.getsource(td3))
    options = {"seed": 1, "decisions": 5000}
    names = {"ours": "td3", "copy": f"{tmp_path}/mine.py:TD3"}
    for pilot, algorithm in names.items():
        train(Request(pilot, algorithm, **options))
    ours, copy = (learner(algorithm, pilot).algorithm.actor for pilot, algorithm in names.items())
    torch.testing.assert_close(ours.state_dict(), copy.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("self.returns(rollout)", "self.retruns(rollout)", r"(?s)actor_critic.py\", line \d+, in step.*retruns"),
        ("inputs, 3, settings", "inputs, 2, settings", r"\[batch, 3\], a logit for each thruster"),
        ("inputs, 3, settings", "inputs + 1, 3, settings", "the networks do not run"),
        ("inputs, 1, settings", "inputs, 5, settings", "one value for each"),
        ("self.actor", "self.policy", "must set self.actor"),
        ("context: Context, ", "", r"ActorCritic\(context, settings\)"),
        ("def step", "def train", r"a step\(\) method"),
        ('"switches"', '"levers"', "actions must be one of"),
        ("@dataclass(frozen=True)\n", "", "put @dataclass"),
        ("loss = actor_loss + ", "loss = torch.nan * actor_loss + ", "training diverged"),
        ("return figures | ", "return {'a': 'b'} | ", "a dict of numbers"),
        ("        rollout = self.collector", "        return {}\n        rollout = self.collector", "never flies"),
    ],
)
def test_a_mistake_is_explained_in_their_terms(tmp_path, old, new, said):
    with pytest.raises(AlightError, match=said) as refusal:
        train(Request("wren", changed_example(tmp_path, old, new), decisions=1))
    assert "agents" not in str(refusal.value).replace(str(tmp_path), "")
