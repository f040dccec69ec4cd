"""The environments under Gymnasium's own modes, wrappers and copies."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import vector

from alight.sim.errors import AlightError
from alight.sim.level import level_from, load_level
from alight.sim.route import time_limit_frames
from alight.sim.state import Outcome
from alight.sim.task import task_of

ID = "alight.sim.env:Alight-v0"
HOVER = np.array([0.5, 0, 0], np.float32)
STILL = level_from({"fuel": 9000, "drone": {"x": 2, "y": 3}, "pad": {"x": 6, "y": 1}}, "still")
LATE = level_from({"sensors": {"noise": 0.02, "delay": 6}, "drone": {"lag": 0.1}}, "late")


def fall(envs):
    """Step with the thrusters off until some flights, but not all, have ended."""
    envs.reset(seed=0)
    while not (step := envs.step(np.zeros(envs.action_space.shape, np.int8)))[2].any():
        pass
    assert not step[2].all()
    return step


@pytest.mark.parametrize("aids", [False, True])
def test_a_discrete_action_fires_the_thrusters_of_its_bits(aids):
    choices = gymnasium.make_vec(ID, 8, discrete=True, aids=aids)
    switches = gymnasium.make_vec(ID, 8, aids=aids)
    assert choices.single_action_space == gymnasium.spaces.Discrete(8) and task_of(choices).discrete
    choices.reset(seed=1), switches.reset(seed=1)
    bits = [[choice & 1, choice >> 1 & 1, choice >> 2] for choice in range(8)]
    assert np.array_equal(choices.step(np.arange(8))[0], switches.step(np.array(bits))[0])
    with pytest.raises(AlightError, match="from 0 to 7"):
        choices.step(np.full(8, -1))


def test_one_drone_takes_a_discrete_action_as_a_plain_number():
    env = gymnasium.make(ID, discrete=True, fields=["main_on", "left_on", "right_on"]).unwrapped
    env.reset(seed=0)
    assert env.step(5)[0].tolist() == [1, 0, 1]
    for action in 8, 0.5, [1, 0, 0]:
        with pytest.raises(AlightError, match="from 0 to 7"):
            env.step(action)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"discrete": True, "continuous": True}, "not both"),
        ({"discrete": True, "continuous": True, "aids": True}, "not both"),
        ({"autoreset_mode": "next"}, "Choose from: NextStep, SameStep, Disabled"),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
        ({"aids": True, "fields": ["vx"]}, "must include pad_dx"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(AlightError, match=cause):
        gymnasium.make_vec(ID, 2, **options)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_one_batched_drone_steps_as_in_gymnasiums_own_vector(mode):
    ours = gymnasium.make_vec(ID, 1, autoreset_mode=mode)
    theirs = gymnasium.make_vec(ID, 1, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    ours.reset(seed=4), theirs.reset(seed=4)
    endings = 0
    for action in np.random.default_rng(0).integers(0, 2, (80, 1, 3)):
        (*mine, info), (*expected, their_info) = ours.step(action), theirs.step(action)
        for got, wanted in zip(mine, expected, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4)
        if mine[2][0]:
            endings += 1
            assert set(their_info) <= set(info)
            for key, value in their_info.get("final_info", {}).items():
                assert np.array_equal(info["final_info"][key], value)
    assert endings > 1


def test_the_info_of_a_batch_converts_to_one_for_each_drone():
    *_, terminated, _, infos = fall(vector.DictInfoToList(vector.RecordEpisodeStatistics(gymnasium.make_vec(ID, 6))))
    for over, info in zip(terminated, infos, strict=True):
        assert ("final_info" in info) == ("final_obs" in info) == ("episode" in info) == over
        assert (info["outcome"] > 0) == over and info["is_success"] == info["landed"]


@pytest.mark.parametrize("aids", [False, True])
def test_observations_can_be_normalised(aids):
    envs = vector.NormalizeObservation(gymnasium.make_vec(ID, 6, autoreset_mode="NextStep", aids=aids))
    over = fall(envs)[2]
    _, rewards, terminated, *_ = envs.step(np.zeros((6, 3), np.int8))
    assert not rewards[over].any() and not terminated[over].any() and rewards[~over].all()


def test_with_autoreset_disabled_a_mask_restarts_just_the_flights_that_ended():
    envs = gymnasium.make_vec(ID, 6, autoreset_mode=gymnasium.vector.AutoresetMode.DISABLED)
    last, _, over, *_ = fall(envs)
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset_mask"):
        envs.step(np.zeros((6, 3)))
    observations = envs.reset(options={"reset_mask": over})[0]
    assert np.array_equal(observations[~over], last[~over])
    assert np.array_equal(observations[over], gymnasium.make_vec(ID, 6 + over.sum()).reset(seed=0)[0][6:])
    assert not envs.step(np.zeros((6, 3)))[2][over].any()


def test_a_bad_option_of_reset_is_named():
    env, envs = gymnasium.make(ID), gymnasium.make_vec(ID, 2)
    with pytest.raises(AlightError, match="Did you mean 'flight'"):
        env.reset(options={"fligth": 1})
    with pytest.raises(AlightError, match="Did you mean 'reset_mask'"):
        envs.reset(options={"resetmask": [True, False]})
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.reset(options={"reset_mask": [True, False]})
    for mask in [True], [0, 1]:
        with pytest.raises(AlightError, match="for each drone"):
            envs.reset(options={"reset_mask": mask})


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, 225),
        ({"frames_per_decision": 30}, 30),
        ({"frames_per_decision": 30, "max_episode_steps": 50}, 50),
        ({"max_episode_steps": 7}, 7),
        ({"frames_per_decision": 30, "max_episode_steps": -1}, None),
    ],
)
def test_a_flight_times_out_after_the_steps_that_its_spec_shows(make, options, steps):
    env = make(ID, level=STILL, continuous=True, **options)
    for each in env, make(env.spec) if steps else env:
        assert each.spec.max_episode_steps == steps
        each.reset(seed=0)
        flown = [each.step(HOVER.reshape(each.action_space.shape)) for _ in range(steps or 40)]
        assert [at + 1 for at, step in enumerate(flown) if step[2] or step[3]] == ([steps] if steps else [])
        assert flown[-1][4]["outcome"] == (Outcome.TIMED_OUT if steps else Outcome.FLYING)


def test_a_mission_has_its_own_time_limit():
    env = gymnasium.make(ID, level="cave:7")
    assert env.spec.max_episode_steps == -(-time_limit_frames(load_level("cave:7")) // 4) > 225
    assert env.reset(seed=0)[0] in env.observation_space


def test_late_senses_reach_the_observation():
    level = level_from({"sensors": {"delay": 4}}, "late")
    late, prompt = (gymnasium.make(ID, level=each, fields=["vy"]) for each in (level, level_from({}, "prompt")))
    seen = [[env.reset(seed=0)[0], *(env.step([0, 0, 0])[0] for _ in range(3))] for env in (late, prompt)]
    assert np.array_equal(seen[0][1:], seen[1][:-1]) and not np.array_equal(*seen)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("level", ["classic", "storm", "cave:7", LATE])
@pytest.mark.parametrize("batched", [False, True])
def test_a_copy_flies_on_exactly_as_the_original(duplicate, level, batched):
    env = gymnasium.make_vec(ID, 8, level=level, aids=True) if batched else gymnasium.make(ID, level=level)
    actions = np.random.default_rng(0).random((60, *env.action_space.shape)) < 0.3

    def flown(env, actions):
        rows = []
        for action in actions:
            observation, reward, terminated, truncated, _ = env.step(action.astype(np.int8))
            rows.append(np.append(observation, np.asarray(reward)))
            if not batched and (terminated or truncated):
                rows.append(np.append(env.reset()[0], np.zeros(1)))
        return np.array(rows)

    env.reset(seed=2)
    flown(env, actions[:9])
    twin = duplicate(env)
    assert np.array_equal(flown(twin, actions), flown(env, actions))


def test_the_aids_mirror_the_world_and_say_so():
    plain, aided = gymnasium.make_vec(ID, 64), gymnasium.make_vec(ID, 64, aids=True)
    at = aided.unwrapped.fields.index("pad_dx")
    assert plain.reset(seed=0)[0][:, at].min() < 0 <= aided.reset(seed=0)[0][:, at].min()
    assert task_of(plain).mirror is None and task_of(aided).mirror.pivot == "pad_dx"
    with pytest.raises(AlightError, match="an Alight environment, not CartPoleEnv"):
        task_of(gymnasium.make("CartPole-v1"))


def test_a_batch_has_a_picture_for_each_drone_at_the_rate_of_its_decisions(monkeypatch):
    envs = gymnasium.make_vec(ID, 4, frames_per_decision=1, render_mode="rgb_array")
    monkeypatch.setattr(task_of(envs), "render", lambda: np.zeros((600, 800, 3), np.uint8))
    assert np.shape(envs.render()) == (4, 600, 800, 3)
    assert envs.metadata["render_fps"] == 60
