"""What holds for all twelve."""

import io
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from probes import corridor, maze, weights_of

from alight.agents.catalogue import ALGORITHMS
from alight.agents.check.probes import Check
from alight.agents.rl.optimiser import DivergedError

IN_ONE_PROCESS = [name for name in ALGORITHMS if name not in ("a3c", "dppo")]
SMALL = {"gamma": 0.5, "drones": 64, "steps": 2, "hidden": 16, "batch": 128, "minibatch": 128, "warm_up": 128}
SMALL |= {"updates": 2, "decay": 4000, "temperature": 1e-3}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_passes_the_check(name):
    check = Check(ALGORITHMS[name], {})
    if name in IN_ONE_PROCESS:
        results, fault = check.run()
        assert fault is None and results["target"] == results["timeout"] == results["sign"] == "ok"
    else:
        assert check.maze() is None  # Each task starts processes of its own, so one must do.


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_steps_report_the_diagnostics_that_apply(build, name):
    algorithm = build(name, maze, **SMALL)
    figures = [algorithm.step() for _ in range(4)][-1]
    assert figures["grad_norm"] > 0 and -100 < figures["explained_variance"] < 1
    assert ("approx_kl" in figures) == ("clip_fraction" in figures) == (name == "ppo")


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_textbook_has_no_aids_and_plain_adam_unless_they_are_asked_for(name):
    entry = ALGORITHMS[name]
    for levels in 1, 3:
        values = entry.values({}, levels, textbook=True)
        extras = ("mirror", "quiet_start", "retry", "close", "muon", "actor_muon", "critic_muon", "decay")
        assert not any(map(values.get, extras))
        assert (values.get("steps") == 1) == (name in ("ddpg", "td3", "sac"))
    assert entry.aids({"Mirror": "yes"}, textbook=True).mirror and not hasattr(entry.configure({}), "mirror")


def test_the_learning_code_loads_nothing_of_the_drone():
    modules = [f"alight.agents.algorithms.{name}" for name in ALGORITHMS]
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    foreign = {name for name in loaded if name.startswith(("alight.sim.", "alight.models", "pymunk", "onnx"))}
    assert foreign == {"alight.sim.errors", "alight.sim.schema"}


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_the_same_seed_gives_the_same_weights(build, name):
    def trained(seed):
        algorithm = build(name, maze, seed, **SMALL)
        for _ in range(5):
            algorithm.step()
        return weights_of(algorithm.actor)

    assert torch.equal(trained(1), trained(1))
    assert not torch.equal(trained(1), trained(2))


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_parts_hold_all_that_was_learned(build, name):
    """With the same experience to come, a restored algorithm goes on exactly as the original does."""
    original, restored, file = build(name, maze, 1, **SMALL), build(name, maze, 2, **SMALL), io.BytesIO()
    for _ in range(5):
        original.step()
    torch.save({key: dict(part.state_dict()) for key, part in original.parts.items()}, file)
    for key, state in torch.load(io.BytesIO(file.getvalue()), weights_only=True).items():
        restored.parts[key].load_state_dict(state)
    for algorithm in original, restored:
        unused = build(name, maze, 3, **SMALL)
        vars(algorithm).update(
            {key: each for key, each in vars(unused).items() if key in ("collector", "counters", "buffer", "flights")}
        )
        for _ in range(3):
            algorithm.step()
    assert torch.equal(weights_of(original.actor), weights_of(restored.actor))
    assert torch.equal(weights_of(original.critic), weights_of(restored.critic))


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_a_loss_that_is_not_finite_stops_training(build, name):
    algorithm = build(name, partial(corridor, rewards=(np.nan,)), **SMALL)
    with pytest.raises(DivergedError):
        for _ in range(5):
            algorithm.step()
    assert weights_of(algorithm.actor).isfinite().all()
