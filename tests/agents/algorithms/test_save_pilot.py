"""Networks that were trained elsewhere answer from their pilot file as they do themselves."""

import gymnasium
import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from torch import nn

from alight.agents.export import save_pilot
from alight.models.pilot import Pilot
from alight.sim.errors import AlightError
from alight.sim.sb3 import make_sb3
from alight.sim.task import COMBINATIONS

ID, FIELDS = "alight.sim.env:Alight-v0", 13
SEEN = np.random.default_rng(0).normal(size=(32, FIELDS)).astype(np.float32)
CONTINUOUS, DISCRETE = {"continuous": True}, {"discrete": True}


def saved(folder, actor, env, critic=None):
    save_pilot(actor, folder / "pilot.onnx", env, critic)
    return Pilot.load(folder / "pilot.onnx")


def thrusters():
    return nn.Sequential(
        nn.Linear(FIELDS, 8), nn.BatchNorm1d(8), nn.SiLU(), nn.Dropout(), nn.Linear(8, 3), nn.Sigmoid()
    )


def test_a_module_and_its_critic(tmp_path):
    actor, critic = thrusters(), nn.Linear(FIELDS, 1)
    pilot = saved(tmp_path, actor, gymnasium.make(ID, frames_per_decision=2, **CONTINUOUS), critic)
    assert actor.training and (pilot.card.frames_per_decision, pilot.card.actuator) == (2, "throttle")
    with torch.no_grad():
        np.testing.assert_allclose(pilot.run(SEEN)["thrusters"], actor.eval()(torch.tensor(SEEN)), atol=1e-5)
        np.testing.assert_allclose(pilot.run(SEEN)["value"], critic(torch.tensor(SEEN))[:, 0], atol=1e-5)


def test_the_mirror_of_the_aids_is_baked_in(tmp_path):
    actor, envs = thrusters().eval(), gymnasium.make_vec(ID, 32, aids=True, **CONTINUOUS)
    pilot, task = saved(tmp_path, actor, envs), envs.unwrapped.task
    shown, plain = envs.reset(seed=0)[0], task.observations()
    flipped = (shown != plain).any(1)
    action = actor(torch.tensor(shown)).detach().numpy()
    assert flipped.any() and not flipped.all()
    expected = np.where(flipped[:, None], action[:, [0, 2, 1]], action)
    np.testing.assert_allclose(pilot.run(plain)["thrusters"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "options"),
    [("PPO", {}), ("PPO", DISCRETE), ("A2C", CONTINUOUS), ("DQN", DISCRETE)]
    + [(name, CONTINUOUS) for name in ("SAC", "TD3", "DDPG")],
)
def test_a_model_of_stable_baselines(tmp_path, name, options):
    env, small = gymnasium.make(ID, **options), {} if name in ("PPO", "A2C") else {"buffer_size": 8}
    model = getattr(sb3, name)("MlpPolicy", env, gamma=0.9, policy_kwargs={"net_arch": [8]}, seed=0, **small)
    pilot, action = saved(tmp_path, model, env), model.predict(SEEN, deterministic=True)[0]
    answer = pilot.run(SEEN)["thrusters"]
    expected = COMBINATIONS[action] if options is DISCRETE else action
    np.testing.assert_allclose(answer if options else answer > 0.5, expected, atol=1e-5)
    assert pilot.has_critic and (pilot.card.algorithm, pilot.card.gamma) == (f"sb3-{name.lower()}", 0.9)


def test_vec_normalize_is_baked_in(tmp_path):
    envs = VecNormalize(make_sb3(8, **CONTINUOUS), clip_obs=2)
    model = sb3.A2C("MlpPolicy", envs, seed=0).learn(80)
    expected = model.predict(envs.normalize_obs(SEEN), deterministic=True)[0]
    assert expected.any()
    np.testing.assert_allclose(saved(tmp_path, model, envs).run(SEEN)["thrusters"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("actor", "env", "said"),
    [
        (nn.Linear(FIELDS, 8), None, r"give \[2, 8\]"),
        (nn.Linear(5, 3), None, r"\[batch, 13\]"),
        (nn.Sequential(nn.Linear(FIELDS, 3), nn.Threshold(9, 2)), None, "ONNX|between 0 and 1"),
        (nn.Sequential(nn.Linear(FIELDS, 3), nn.Hardtanh(2, 3)), None, "between 0 and 1"),
        (print, None, "a torch module or"),
        (thrusters(), lambda: gymnasium.make("CartPole-v1"), "an Alight environment"),
        (
            thrusters(),
            lambda: DummyVecEnv([lambda: gymnasium.wrappers.NormalizeObservation(gymnasium.make(ID))]),
            "NormalizeObservation",
        ),
    ],
)
def test_what_would_not_fly_is_refused_and_the_old_file_stands(tmp_path, actor, env, said):
    (tmp_path / "pilot.onnx").write_text("old")
    with pytest.raises(AlightError, match=said):
        saved(tmp_path, actor, env() if env else gymnasium.make(ID))
    assert (tmp_path / "pilot.onnx").read_text() == "old"
