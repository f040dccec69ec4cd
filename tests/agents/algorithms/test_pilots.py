"""On the drone, through the real run: every algorithm's pilot is exported faithfully and can be continued."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from alight.agents.catalogue import ALGORITHMS, find
from alight.agents.plan import Request, plan
from alight.agents.runs import checkpoint
from alight.agents.runs.learner import Learner
from alight.agents.training import train
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.task import COMBINATIONS


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name not in ("a3c", "dppo")])
def test_a_pilot_resumes_and_its_file_answers_as_its_networks_do(name):
    store = Store()
    train(Request("wren", name, seed=1, decisions=12_000, settings={"mirror": False, "average": 1}), store)
    learner = Learner(plan(Request("wren"), store), store)
    assert learner.resumed
    actor, critic, seen = learner.algorithm.actor, learner.algorithm.critic, torch.randn(64, len(learner.plan.fields))
    with torch.no_grad():
        outputs = actor(seen)
        match ALGORITHMS[name].actions:
            case "switches":
                thrusters, value = outputs.sigmoid(), critic.value(seen)
            case "choice":
                thrusters = COMBINATIONS[outputs.argmax(1)]
                value = critic(seen).gather(1, outputs.argmax(1, keepdim=True) * (critic.kind == "q_each"))[:, 0]
            case "throttles":
                action = actor.head.action(outputs)
                thrusters = (action + 1) / 2
                value = critic.q(seen, action) if critic.kind == "q" else critic.value(seen)
    exported = Pilot(store.load(f"wren@{store.record('wren').latest}").content).run(seen.numpy())
    np.testing.assert_allclose(exported["thrusters"], thrusters, atol=1e-5)
    np.testing.assert_allclose(exported["value"], value, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize(
    ("first", "second"), [("a2c", "reinforce"), ("acer", "acktr"), ("dpg", "td3"), ("sac", "td3"), ("ddpg", "sac")]
)
def test_another_algorithm_with_the_same_actions_takes_over_the_policy(first, second):
    store = Store()
    train(Request("wren", first, seed=1, decisions=4000), store)
    own, heir = (Learner(plan(Request("wren", name), store), store) for name in (first, second))
    seen = torch.randn(8, len(own.plan.fields))
    assert torch.allclose(*(each.algorithm.actor(seen)[:, :3] for each in (own, heir)), atol=1e-6)
    heir.algorithm.step()
    with pytest.raises(AlightError, match=f"Continue it with one of .*{second}"):
        plan(Request("wren", "acer" if first == "a2c" else "a2c"), store)


@pytest.mark.parametrize("name", ["swift", "lark"])
def test_a_checkpoint_of_the_first_release_resumes_with_its_optimisers(name, home):
    shutil.copytree(Path(__file__).parents[2] / "samples/1.0-whole", home, dirs_exist_ok=True)
    store = Store()
    saved = checkpoint.load(store.folder(name))[0]["parts"]
    learner = Learner(plan(Request(name), store), store)
    parts = learner.algorithm.parts
    optimisers = [key for key in parts if key.endswith("optimiser")]
    assert learner.resumed and optimisers
    for key in optimisers:
        assert parts[key].steps > 0
        torch.testing.assert_close(parts[key].state_dict(), saved[key], rtol=0, atol=0)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_wrong_setting_is_refused_with_the_right_ones(name):
    for wrong in {"colour": 1}, {"gamma": 2}:
        with pytest.raises(AlightError) as refusal:
            find(name).configure(wrong)
        assert all(each["name"] in str(refusal.value) for each in find(name).describe())
    assert find(name).configure({}, levels=3).hidden >= find(name).configure({}).hidden
