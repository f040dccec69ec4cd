import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from alight.sim.errors import AlightError
from alight.sim.level import shipped_names
from alight.sim.state import Outcome

ID = "alight.sim.env:Alight-v0"
# Between them, these have every element.
LEVELS = ["classic", "wind", "moving-pad", "parcel", "storm"]


def steer(observations, fields, level):
    """Throttles that land often enough, and crash in most of the other ways."""
    seen = dict(zip(fields, np.atleast_2d(observations).T, strict=True))
    height = -3 * seen["pad_dy"] - 0.6 * (level == "parcel")
    drift = seen["vx"] - seen.get("pad_vx", 0)
    lean = np.clip(drift - 1.2 * seen["pad_dx"] + 0.45 * seen.get("wind", 0), -0.4, 0.4)
    turn = 6 * (lean - seen["tilt_sin"] / 2) - 3 * seen["spin"]
    climb = -np.clip(0.4 + 1.2 * height - 3 * np.abs(seen["pad_dx"]), 0.4, 2.5)
    main = (0.6 + climb - 3 * seen["vy"]) * (1 - 0.5 * seen["contact"])
    return np.stack([main, turn, -turn], axis=1).clip(0, 1).astype(np.float32)


def flight(env, actions, **reset):
    """Observations and rewards, side by side, and the last step's flags."""
    rows = [[*env.reset(**reset)[0], 0]]
    for action in actions:
        observation, reward, terminated, truncated, info = env.step(action)
        rows.append([*observation, reward])
        if terminated or truncated:
            break
    return np.array(rows), (terminated, truncated, info["landed"], info["outcome"])


@pytest.mark.parametrize(("level", "continuous"), [*((name, False) for name in shipped_names()), ("storm", True)])
@pytest.mark.filterwarnings("error")
def test_every_level_passes_check_env(level, continuous):
    env = gymnasium.make(ID, level=level, continuous=continuous).unwrapped
    check_env(env, skip_render_check=True)
    assert env.observation_space.shape == (len(env.fields),)


def test_the_spaces_and_defaults_are_those_of_the_interface():
    env, envs = gymnasium.make(ID), gymnasium.make_vec(ID, num_envs=5, continuous=True, fields=["fuel", "vy"])
    assert env.action_space == gymnasium.spaces.MultiBinary(3)
    assert envs.single_action_space == gymnasium.spaces.Box(0, 1, (3,))
    assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    assert envs.unwrapped.fields == ("fuel", "vy")
    envs.reset(seed=0)
    observations = envs.step(np.tile([1, 0, 0], (5, 1)))[0]
    assert observations in envs.observation_space
    assert observations[0] == pytest.approx([0.992, sum(10.8 / 60 * 0.99**frame for frame in range(4)) / 3])


@pytest.mark.parametrize("level", LEVELS)
def test_a_flight_in_the_batch_is_the_same_flight_alone(level):
    """Flights are numbered in the order in which they start."""
    drones, options = 6, {"level": level, "continuous": True, "frames_per_decision": 6}
    envs, alone = gymnasium.make_vec(ID, num_envs=drones, **options), gymnasium.make(ID, **options)
    observations, _ = envs.reset(seed=3)
    flights = [{"rows": [[*seen, 0]], "actions": []} for seen in observations]
    flying = list(flights)
    while sum("end" in each for each in flights) < 2 * drones:
        actions = steer(observations, envs.unwrapped.fields, level)
        actions[0] = 0
        observations, rewards, terminated, truncated, info = envs.step(actions)
        for drone, each in enumerate(list(flying)):
            over = terminated[drone] or truncated[drone]
            each["actions"].append(actions[drone])
            each["rows"].append([*(info["final_obs"] if over else observations)[drone], rewards[drone]])
            if over:
                each["end"] = terminated[drone], truncated[drone], info["landed"][drone], info["outcome"][drone]
                flying[drone] = {"rows": [[*observations[drone], 0]], "actions": []}
                flights.append(flying[drone])
    ended = {number: each for number, each in enumerate(flights) if "end" in each}
    assert {each["end"][2] for each in ended.values()} == {True, False}
    for number, each in ended.items():
        rows, end = flight(alone, each["actions"], seed=3, options={"flight": number})
        assert end == each["end"]
        np.testing.assert_allclose(rows, each["rows"], atol=2e-3)


@pytest.mark.parametrize("level", ["classic", "parcel", "storm"])
def test_a_reused_environment_equals_a_fresh_one(level):
    actions = np.random.default_rng(0).random((40, 8, 3))

    def run(envs, seed):
        return np.array([envs.reset(seed=seed)[0], *(envs.step(action)[0] for action in actions)])

    reused, fresh = (gymnasium.make_vec(ID, num_envs=8, level=level, continuous=True) for _ in range(2))
    assert not np.array_equal(run(reused, 1), expected := run(fresh, 2))
    assert np.array_equal(run(reused, 2), expected)

    reused, fresh = (gymnasium.make(ID, level=level, continuous=True) for _ in range(2))
    flight(reused, actions[:, 1], seed=1)
    assert np.array_equal(flight(reused, actions[:, 0], seed=2)[0], flight(fresh, actions[:, 0], seed=2)[0])


def test_resets_without_a_seed_go_on_through_the_seed_s_flights():
    env = gymnasium.make(ID)
    starts = [env.reset(seed=9)[0], env.reset()[0], env.reset()[0]]
    assert np.array_equal(starts, gymnasium.make_vec(ID, num_envs=3).reset(seed=9)[0])
    assert not np.array_equal(gymnasium.make(ID).reset()[0], gymnasium.make(ID).reset()[0])


def test_what_a_step_returned_is_not_changed_by_later_steps():
    envs = gymnasium.make_vec(ID, num_envs=4)
    envs.reset(seed=0)
    kept = []
    for _ in range(30):
        *arrays, info = envs.step(np.zeros((4, 3), np.int8))
        kept += [(array, array.copy()) for array in (*arrays, *info.values())]
    assert all(np.array_equal(*both) for both in kept)


def test_a_timeout_is_a_truncation_and_landing_pays_more_than_hovering_or_crashing(tmp_path):
    (tmp_path / "still.toml").write_text("drone = {x = 4, y = 3}\npad = {x = 4, y = 2}")
    env = gymnasium.make(ID, level=tmp_path / "still.toml", continuous=True)

    def flown(policy):
        observation, total, over = env.reset(seed=0)[0], 0, False
        while not over:
            observation, reward, terminated, truncated, info = env.step(policy(observation))
            total, over = total + reward, terminated or truncated
        return total, (terminated, truncated, info["outcome"])

    landing = flown(lambda seen: steer(seen, env.unwrapped.fields, "still")[0])
    hovering, crashing = flown(lambda seen: [0.5, 0, 0]), flown(lambda seen: [0, 0, 0])
    assert landing[1] == (True, False, Outcome.LANDED)
    assert hovering[1] == (False, True, Outcome.TIMED_OUT)
    assert crashing[1] == (True, False, Outcome.TOO_FAST)
    assert landing[0] > 0 > max(hovering[0], crashing[0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": "clasic"}, "Did you mean 'classic'"),
        ({"fields": ["vx", "vz"]}, "unknown field 'vz'"),
        ({"fields": []}, "list of field names"),
        ({"fields": "vx"}, "list of field names"),
        ({"fields": ["vx", "vx"]}, "each given once"),
        ({"frames_per_decision": 0}, "from 1 to 60"),
        ({"reward": {"landng": 1}}, "Did you mean 'landing'"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(AlightError, match=cause):
        gymnasium.make(ID, **options)


@pytest.mark.parametrize("action", [[1, 0], [[1], [0], [0]], [np.nan, 0, 0]])
def test_a_bad_action_is_refused(action):
    env = gymnasium.make(ID, continuous=True).unwrapped
    env.reset(seed=0)
    with pytest.raises(AlightError, match="three numbers"):
        env.step(action)


@pytest.mark.parametrize("number", [-1, 1.5])
def test_a_bad_flight_number_is_refused(number):
    with pytest.raises(AlightError, match="flight must be a whole number"):
        gymnasium.make(ID).reset(seed=0, options={"flight": number})


def test_there_is_no_step_before_a_flight_or_after_its_end():
    env = gymnasium.make(ID).unwrapped
    for _ in "before", "after":
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step([0, 0, 0])
        flight(env, np.zeros((100, 3)), seed=0)


def test_a_pickled_environment_keeps_its_options():
    env = gymnasium.make(ID, level="storm", fields=["wind", "x"]).unwrapped
    start = env.reset(seed=1)[0]
    assert np.array_equal(pickle.loads(pickle.dumps(env)).reset(seed=1)[0], start)
