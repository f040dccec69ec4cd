import gymnasium
import numpy as np
import pytest

from alight.agents.export import save_pilot
from alight.models.evaluation import evaluate
from alight.models.pilot import Pilot
from alight.sim.level import load_level
from alight.sim.task import task_of

sb3 = pytest.importorskip("stable_baselines3")
make_sb3 = pytest.importorskip("alight.sim.sb3").make_sb3


def test_the_adapter_reports_endings_as_stable_baselines_own_vector_does():
    options = {"frames_per_decision": 20, "max_episode_steps": 3}
    theirs = sb3.common.vec_env.DummyVecEnv([lambda: gymnasium.make("Alight-v0", **options)])
    ours, endings = make_sb3(1, **options), set()
    ours.seed(3), theirs.seed(3)
    assert np.array_equal(ours.reset(), theirs.reset())
    for action in np.random.default_rng(0).integers(0, 2, (40, 1, 3)):
        (*mine, (info,)), (*expected, (their_info,)) = ours.step(action), theirs.step(action)
        for got, wanted in zip(mine, expected, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4)
        if mine[2][0]:
            endings.add(info["TimeLimit.truncated"])
            for key, value in their_info.items():
                assert info[key] == pytest.approx(value, abs=1e-4)
    assert endings == {True, False}


def test_dqn_learns_on_the_batch_and_logs_its_success_rate(tmp_path):
    envs = make_sb3(128, discrete=True, aids=True)
    options = {"learning_rate": 3e-3, "batch_size": 256, "train_freq": 1, "target_update_interval": 1280}
    model = sb3.DQN("MlpPolicy", envs, gamma=0.95, seed=0, **options)
    model.learn(128 * 700)
    save_pilot(model, tmp_path / "dqn.onnx", envs)
    assert evaluate(Pilot.load(tmp_path / "dqn.onnx"), load_level("classic"), 200, seed=0).landing_rate > 0.15
    assert any(model.ep_success_buffer)
    assert task_of(model.get_env()).discrete
