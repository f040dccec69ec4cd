"""Levels in format 1 give the observations that 1.0 gave. The sample holds every fourth of 24 random decisions."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

from alight.sim.level import load_level
from alight.sim.sensors import fields_for

SAMPLES = Path(__file__).parents[1] / "samples"
RECORDED = np.load(SAMPLES / "1.0-observations.npz")


def level_named(name):
    path = SAMPLES / "1.0-whole" / "levels" / f"{name}.toml"
    return load_level(path if path.exists() else name)


@pytest.mark.parametrize("name", ["classic", "storm", "overhang", "parcel", "ridge", "everything"])
def test_the_same_seed_and_actions_give_the_same_observations(name):
    env = gymnasium.make_vec("alight.sim.env:Alight-v0", 4, level=level_named(name), fields=RECORDED["fields"].tolist())
    seen = [env.reset(seed=1)[0]]
    seen += [env.step(actions)[0] for actions in np.random.default_rng(0).random((24, 4, 3)) < [0.5, 0.2, 0.2]]
    assert np.array(seen)[::4] == pytest.approx(RECORDED[name], abs=1e-4)


def test_the_default_fields_are_the_same():
    every = [name for name in RECORDED["fields"] if not name.startswith(("blocked", "closing"))]
    assert list(fields_for([level_named("everything")])) == every
