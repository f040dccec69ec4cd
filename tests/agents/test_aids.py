import numpy as np
import pytest

from alight.agents.aids import Aids
from alight.agents.runs.curriculum import Curriculum
from alight.sim.aids import Mirrored, Practice
from alight.sim.env import AlightVectorEnv
from alight.sim.level import load_level
from alight.sim.rewards import load_reward
from alight.sim.sensors import fields_for

DRONES = 400
FULL_THRUST = np.tile([1, 0, 0], (DRONES, 1))


@pytest.mark.parametrize("chance", [0, 0.75])
def test_a_failed_start_comes_again_with_the_given_chance(chance):
    env = Practice(AlightVectorEnv(DRONES), retry=chance, close=0)
    starts, repeated = env.reset(seed=0)[0], []
    while len(repeated) < 2 * DRONES:
        seen, _, terminated, _, _ = env.step(FULL_THRUST)
        repeated.extend((seen == starts)[terminated].all(axis=1))
        starts[terminated] = seen[terminated]
    assert np.mean(repeated) == pytest.approx(chance, abs=0.06)


@pytest.mark.parametrize("level", ["classic", "parcel"])
def test_a_share_of_the_starts_is_close_to_the_pad_and_none_is_lower_than_it_need_be(level):
    def starts(env):
        env.reset(seed=0)
        state = env.unwrapped.task.world.state
        return state, (np.abs(state.offset) < 0.85) & (np.abs(state.load_y - state.pad_y) < 0.65)

    state, close = starts(Practice(AlightVectorEnv(DRONES, level), close=0.5))
    assert close.mean() - starts(AlightVectorEnv(DRONES, level))[1].mean() == pytest.approx(0.45, abs=0.12)
    assert ((state.y >= load_level(level).drone.y.low) | (state.load_y >= state.pad_y + 0.2)).all()


def test_in_the_mirror_the_pad_is_never_to_the_left_and_left_still_tilts_left():
    env = Mirrored(AlightVectorEnv(DRONES))
    assert (AlightVectorEnv(DRONES).reset(seed=0)[0][:, 0] < 0).any()
    assert (env.reset(seed=0)[0][:, 0] >= 0).all()
    spin = env.step(np.tile([0, 1, 0], (DRONES, 1)))[0][:, env.unwrapped.fields.index("spin")]
    assert (spin > 0).mean() > 0.97  # a few meet the pad, or cross its middle


def test_worlds_are_replaced_by_the_level_with_the_larger_share_and_cut_flights_are_timeouts():
    levels = [load_level("classic"), load_level("narrow")]
    fields = fields_for(levels)
    curriculum = Curriculum(levels, fields, load_reward(), Aids(frames_per_decision=16), "switches")
    env, width = curriculum(12), fields.index("pad_width")
    assert len(set(env.reset(seed=0)[0][:, width])) == 2
    curriculum.shares, cut = [0, 1], 0
    for _ in range(160):
        seen, _, terminated, truncated, info = env.step(np.zeros((12, 3)))
        assert not (terminated & truncated).any()
        assert np.array_equal(info["_final_obs"], terminated | truncated)
        cut += truncated.sum()
    assert cut and (seen[:, width] < 0).all()
