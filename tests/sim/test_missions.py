"""Stops, parcels, fans, other drones and late senses."""

import copy
import pickle

import numpy as np
import pytest

from alight.sim.level import level_from
from alight.sim.medals import medals_of
from alight.sim.rewards import load_reward, payments
from alight.sim.route import time_limit_frames
from alight.sim.sensors import Observer, fields_for
from alight.sim.starts import Starts, fixed_start, resumed_at_stop
from alight.sim.state import Outcome
from alight.sim.world import World

OFF, HOVER, MAIN = (0, 0, 0), (0.5, 0, 0), (1, 0, 0)


def mission(*stops, **table):
    """The drone starts just above (4, 2), and the last pad is at (20, 2)."""
    table = {"size": [24, 12], "drone": {"x": 4, "y": 2.25}, "pad": {"x": 20, "y": 2}, "stop": list(stops)} | table
    return level_from(table, "test")


def fly(world, throttles, frames, each=4):
    for _ in range(frames // each):
        world.advance(np.tile(throttles, (len(world.state), 1)), each)
    return world.state


def moved(level, state, x, y):
    state = state.copy()
    state.x[...] = state.load_x[...] = x
    state.load_y[...] = y
    state.y[...] = y + state.carrying * (level.cargo.rope if level.cargo else 0)
    state.vy[...] = state.load_vy[...] = 0
    return World(level, state)


def test_a_mission_is_landed_only_on_its_last_pad_after_every_stop():
    level = mission({"x": 4, "y": 2}, {"x": 10, "y": 5, "width": 2})
    start = fixed_start(level)
    early = fly(moved(level, start, 20, 2.25), OFF, 80)
    assert (early.leg, early.outcome, early.contact) == (0, 0, 0) and early.y == pytest.approx(2.2, abs=0.01)
    first = fly(World(level, start), OFF, 80)
    assert (first.leg, first.outcome, first.pad_x, first.pad_y) == (1, 0, 10, 5)
    second = fly(moved(level, first, 10.9, 5.25), OFF, 80)
    assert (second.leg, second.outcome, second.pad_x) == (2, 0, 20)
    assert fly(moved(level, second, 20, 2.25), OFF, 80, 80).outcome == Outcome.LANDED


def test_a_stop_pays_as_a_landing_does_and_the_way_does_not_jump_there():
    level = mission({"x": 4.2, "y": 2, "refuel": True})
    start = fixed_start(level)
    start.fuel[...] = 10
    world = World(level, start)
    while not world.state.leg:
        before = world.state
        fly(world, OFF, 4)
    paid = payments(load_reward({"fuel": -1}), level, before, world.state)
    assert (paid["landing"], paid["fuel"], world.state.fuel) == (6, 0, 1000)
    assert paid["off_centre"] == pytest.approx(-0.8, abs=1e-4) and abs(paid["progress"]) < 0.6


def test_a_parcel_is_collected_weighs_on_the_drone_and_is_left_where_it_is_dropped():
    stops = {"x": 4, "y": 2, "parcel": "collect"}, {"x": 10, "y": 2, "parcel": "drop"}
    level = mission(*stops, cargo={"mass": 0.5})
    assert level.carries == (False, True, False)
    assert fly(World(level, fixed_start(level)), MAIN, 12).vy == pytest.approx(2.045, abs=0.01)
    world = World(level, fixed_start(level))
    assert fly(world, OFF, 40).carrying == 1
    lifted = fly(world, MAIN, 60)
    assert lifted.y - lifted.load_y == pytest.approx(0.6, abs=0.01) and lifted.load_y > 3 and lifted.vy < 4
    world = moved(level, lifted, 10, 2.21)
    dropped = fly(world, HOVER, 40)
    assert (dropped.leg, dropped.carrying, dropped.load_y) == (2, 0, dropped.y)
    before = float(dropped.vy[0])
    assert fly(world, MAIN, 12).vy == pytest.approx(before * 0.99**12 + 2.045, abs=0.01)


@pytest.mark.parametrize("frames", [2, 3, 4, 12, 60])
def test_stops_are_served_at_the_same_frame_whatever_the_length_of_a_decision(frames):
    level = mission({"x": 4, "y": 2, "parcel": "collect", "refuel": True}, drone={"x": 4, "y": [2.3, 2.32]})
    starts = Starts(level, 0).take(32)
    starts = starts[starts.y < 2.3]
    one, other = (fly(World(level, starts), (0.1, 0, 0), 60, each) for each in (1, frames))
    assert one.leg.sum() >= 5 and len(set(one.fuel)) > 1
    assert other.table == pytest.approx(one.table, abs=1e-6)


def test_a_crashed_flight_goes_on_from_its_last_stop_with_the_clock_and_the_fuel_that_it_had_there():
    level = mission({"x": 4, "y": 2})
    world = World(level, fixed_start(level))
    fly(world, OFF, 40)
    while not world.state.outcome:
        fly(world, (1, 1, 0), 4)
    resumed = resumed_at_stop(level, world.state)
    assert (resumed.leg, resumed.fuel, resumed.frame, resumed.outcome) == (1, 1000, world.state.frame, 0)
    assert fly(World(level, resumed), OFF, 40).y == pytest.approx(2.2, abs=0.01)


def test_a_fan_pushes_only_inside_its_box():
    level = mission(fan=[{"x": [9, 11], "y": [0, 12], "push": [2, 10.8]}])
    inside, outside = (fly(moved(level, fixed_start(level), x, 8), OFF, 12) for x in (10, 12))
    assert (inside.vx, inside.vy) == (pytest.approx(2 * 0.18936, abs=1e-3), pytest.approx(0, abs=1e-6))
    assert (outside.vx, outside.vy) == (0, pytest.approx(-10.8 * 0.18936, abs=1e-3))


def test_a_mission_has_one_fixed_start_that_training_varies_and_a_time_limit_that_follows_its_length():
    level = mission(drone={"x": 4, "y": 5})
    assert (fixed_start(level).x, fixed_start(level).y) == (4, 5)
    starts = Starts(level, 0).take(200)
    assert 0.3 < np.ptp(starts.x) <= 0.4
    far = mission(size=[100, 12], pad={"x": 95, "y": 2})
    assert time_limit_frames(level_from({}, "")) == 900 < time_limit_frames(level) < time_limit_frames(far) / 2
    assert medals_of(level_from({}, "")) is None
    assert medals_of(far).bronze > medals_of(far).silver > medals_of(far).gold > medals_of(level).gold
    assert medals_of(mission(medals=[30, 20, 10])) == (30, 20, 10)


def test_mass_thrust_and_lag_change_what_a_thruster_does():
    def after(frames, **drone):
        level = level_from({"drone": {"x": 1, "y": 3, **drone}, "pad": {"x": 7}}, "test")
        return fly(World(level, Starts(level, 0).take(1)), (1, 1, 0), frames, 1)

    assert after(1, mass=2).vy == pytest.approx(0)
    assert after(1, thrust=1.5).vy == pytest.approx((1.5 * 21.6 - 10.8) / 60)
    assert after(1, mass=2).spin == pytest.approx(after(1).spin / 2)
    assert after(12, lag=0.2).main_output == pytest.approx(1 - np.exp(-1))
    assert after(12, lag=0.2).vy < 0 < after(12).vy


@pytest.mark.parametrize(("delay", "frames"), [(4, 4), (1, 4), (6, 4), (5, 1), (3, 8)])
def test_a_pilot_senses_the_world_whole_frames_late_but_knows_its_last_decision(delay, frames):
    level = level_from({"sensors": {"delay": delay}}, "test")
    starts = Starts(level, 0).take(2)
    world, prompt = World(level, starts), World(level_from({}, ""), starts)
    fly(world, (0.5, 0.25, 0), 16, frames)
    assert world.sensed.y == pytest.approx(fly(prompt, (0.5, 0.25, 0), 16 - delay, 1).y)
    assert (list(world.state.frame), list(world.sensed.left_asked)) == ([16, 16], [0.25, 0.25])
    world.place([1], starts[1])
    assert list(world.sensed.frame) == [16 - delay, 0]


def test_noise_has_its_deviation_and_is_fresh_for_each_flight_frame_and_field():
    level, clean = level_from({"sensors": {"noise": 0.1}}, "test"), level_from({}, "")
    observe, world = Observer(fields_for([level])), World(level, Starts(level, 0).take(2000))
    noises = [observe(level, state) - observe(clean, state) for state in (world.state, fly(world, OFF, 4))]
    assert np.std(noises, axis=(0, 1)) == pytest.approx(0.1, abs=0.01)
    assert np.abs(np.corrcoef(np.hstack(noises).T) - np.eye(26)).max() < 0.1


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_flies_on_exactly_as_the_original_from_any_moment(duplicate):
    level = mission({"x": 4, "y": 2, "parcel": "collect"}, sensors={"delay": 3}, wind={"gust": 1})
    world = World(level, fixed_start(level))
    for throttles in [OFF] * 5 + [(1, 0.1, 0)] * 5:
        twin = duplicate(world)
        assert np.array_equal(fly(twin, throttles, 8).table, fly(world, throttles, 8).table)
        assert np.array_equal(twin.sensed.table, world.sensed.table)
    assert world.state.load_y > 2.5
