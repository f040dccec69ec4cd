"""The rules of flight, against figures that are written out here and not taken from the product."""

import math

import numpy as np
import pytest

from alight.sim.level import level_from, load_level
from alight.sim.score import score, score_parts
from alight.sim.starts import Starts
from alight.sim.state import Outcome, State
from alight.sim.world import World

CLASSIC = load_level("classic")
OFF, MAIN, LEFT, RIGHT, ALL = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
# The pad's centre is at (4, 2), so a drone rests on it at y = 2.2.
RESTING = 2.2


def level_with(**table):
    return level_from(table, "test")


def world_with(level=CLASSIC, time_limit=True, **values):
    """One drone for each entry of the longest value."""
    values = {"x": 1, "y": 5, "pad_x": 4, "pad_y": 2} | values
    values = {"home_x": values["pad_x"], "home_y": values["pad_y"]} | values
    state = Starts(level, 0).take(max(map(np.size, values.values())))
    for name, value in values.items():
        getattr(state, name)[...] = value
    state.load_x[...], state.load_y[...] = state.x, state.y - (level.cargo.rope if level.cargo else 0)
    state.load_vx[...], state.load_vy[...] = state.vx, state.vy
    return World(level, state, time_limit=time_limit)


def fly(world, throttles, frames):
    world.advance(np.tile(throttles, (len(world.state), 1)), frames)
    return world.state


def endings(state):
    return {Outcome(int(each)) for each in state.outcome}


def test_flight_follows_the_classic_figures():
    x, y, angle, vx, vy, spin, fuel = 1.5, 4.0, 0.0, 0.0, 0.0, 0.0, 1000
    world = world_with(x=x, y=y, pad_x=7, pad_y=0.5)
    for main, left, right in (np.random.default_rng(1).random((60, 3)) < 0.5).tolist():
        ax, ay = -21.6 * main * math.sin(angle), 21.6 * main * math.cos(angle) - 10.8
        x, y, angle = x + vx / 60, y + vy / 60, angle + spin / 60
        vx, vy, spin = 0.99 * vx + ax / 60, 0.99 * vy + ay / 60, 0.95 * spin + 18.85 * (left - right) / 60
        fuel -= 2 * main + left + right
        state = fly(world, (main, left, right), 1)
        flown = np.concatenate([state.x, state.y, state.angle, state.vx, state.vy, state.spin, state.fuel])
        assert flown == pytest.approx([x, y, angle, vx, vy, spin, fuel], abs=1e-5)
    assert abs(vx) > 0.05 and abs(angle) > 0.05


@pytest.mark.parametrize(("side", "sign"), [(LEFT, 1), (RIGHT, -1)])
def test_a_side_thruster_only_turns_and_the_main_one_then_pushes_that_way(side, sign):
    world = world_with()
    turned = fly(world, side, 10)
    assert (np.sign(turned.angle), turned.vx) == (sign, 0)
    assert np.sign(fly(world, MAIN, 5).vx) == -sign


def test_an_empty_tank_cuts_every_thruster():
    world = world_with(fuel=8)
    state = fly(world, ALL, 2)
    assert (state.fuel, state.main) == (0, 1)
    after = fly(world, (1, 1, 0), 1)
    assert (after.fuel, after.thrusters.sum(), after.spin) == (0, 0, 0)
    assert after.vy == pytest.approx(0.99 * state.vy - 10.8 / 60)


@pytest.mark.parametrize("throttle", [0, 0.1, 0.25, 0.5, 0.9, 1])
def test_a_throttle_becomes_evenly_spread_pulses(throttle):
    world = world_with()
    pulses = np.concatenate([fly(world, (0, throttle, throttle), 1).left for _ in range(40)])
    assert set(pulses) <= {0, 1}
    assert np.abs(pulses.cumsum() - throttle * np.arange(1, 41)).max() <= 0.5 + 1e-9
    assert world.state.fuel == 1000 - 2 * pulses.sum()
    assert world.state.switches == 2 * np.abs(np.diff(pulses, prepend=0)).sum()


@pytest.mark.parametrize(
    ("start", "outcome"),
    [
        ({"x": [3.6, 4, 4.4], "y": RESTING + 0.05}, Outcome.LANDED),
        ({"x": 4, "y": RESTING + 0.02, "vy": -1.55}, Outcome.LANDED),
        ({"x": 4, "y": RESTING + 0.02, "vy": -1.85}, Outcome.TOO_FAST),
        ({"x": 4, "y": RESTING + 0.01, "vx": 1.9}, Outcome.TOO_FAST),
        ({"x": 4, "y": RESTING + 0.08, "angle": np.radians([-19, 19, 360 + 19])}, Outcome.LANDED),
        ({"x": 4, "y": RESTING + 0.08, "angle": np.radians([-21, 21, 180])}, Outcome.TILTED),
        ({"x": [3.29, 4.71], "y": 2, "vx": [1, -1]}, Outcome.HIT_PAD),
        ({"x": 4, "y": 1.79, "vy": 1}, Outcome.HIT_PAD),
        ({"x": 1, "y": 0.11}, Outcome.HIT_GROUND),
        ({"x": [-0.4, 8.4, 1], "y": [5, 5, 6.4], "vx": [-1, 1, 0], "vy": [0, 0, 3]}, Outcome.LOST),
        ({"x": [-0.49, 8.49, 1], "y": [5, 5, 6.49]}, Outcome.HIT_GROUND),
    ],
)
def test_each_ending(start, outcome):
    assert endings(fly(world_with(**start), OFF, 120)) == {outcome}


def test_a_drone_whose_centre_is_past_the_edge_does_not_land():
    assert not fly(world_with(x=[3.48, 4.52], y=RESTING + 0.01), OFF, 200).landed.any()


def test_a_landing_takes_a_quarter_of_a_second_at_rest():
    world, still = world_with(x=4, y=RESTING + 0.05), 0
    while not world.state.outcome:
        state = fly(world, OFF, 1)
        still = still + 1 if state.contact and state.speed < 0.2 else 0
    assert (state.outcome, still) == (Outcome.LANDED, 15)


def test_taking_off_again_starts_the_wait_afresh():
    world = world_with(x=4, y=RESTING)
    assert 5 < fly(world, OFF, 12).rest < 15
    assert (fly(world, MAIN, 6).rest, world.state.contact, world.state.outcome) == (0, 0, Outcome.FLYING)


@pytest.mark.parametrize(("time_limit", "outcome", "frame"), [(True, Outcome.TIMED_OUT, 900), (False, 0, 910)])
def test_only_pilots_run_out_of_time(time_limit, outcome, frame):
    state = fly(world_with(frame=890, time_limit=time_limit), OFF, 20)
    assert (state.outcome, state.frame) == (outcome, frame)


def test_the_score_is_the_sum_of_its_parts_and_nothing_without_a_landing():
    state = State.zeros(4)
    state.outcome[...] = Outcome.LANDED, Outcome.LANDED, Outcome.LANDED, Outcome.TOO_FAST
    state.impact[...], state.impact_tilt[...] = (0, 0.9, 1.8, 0), np.radians([0, 5, 20, 0])
    state.load_x[...], state.frame[...], state.fuel[...] = (0, -0.1, 0.5, 0), (30, 240, 899, 30), (1000, 600, 0, 1000)
    parts = {name: points[1] for name, points in score_parts(CLASSIC, state).items()}
    assert parts == pytest.approx({"softness": 15, "centring": 24, "tilt": 7.5, "time": 10, "fuel": 9})
    assert score(CLASSIC, state) == pytest.approx([100, 65.5, 0, 0])


def test_the_score_is_given_the_speed_and_tilt_of_the_touch():
    state = fly(world_with(x=4, y=RESTING + 0.03, vy=-1.5, angle=0.1), OFF, 60)
    assert (state.impact, state.impact_tilt) == (pytest.approx(0.99 * 1.5 + 0.18, abs=0.19), pytest.approx(0.1))


def test_classic_starts_fill_their_ranges_at_rest_and_never_overlap():
    starts = Starts(CLASSIC, 0).take(5000)
    ranges = [bound(values) for values in (starts.x, starts.y, starts.pad_x, starts.pad_y) for bound in (min, max)]
    assert ranges == pytest.approx([1, 7, 3.5, 5.5, 1, 7, 0.5, 5], abs=0.02)
    assert not np.any([starts.vx, starts.vy, starts.angle, starts.spin])
    assert set(starts.fuel) == {1000}
    assert ((np.abs(starts.x - starts.pad_x) > 0.7) | (np.abs(starts.y - starts.pad_y) > 0.2)).all()
    assert 0.08 < (starts.y < starts.pad_y).mean() < 0.14


def test_starts_do_not_depend_on_the_portions_in_which_they_are_taken():
    storm = load_level("storm")
    starts = Starts(storm, 5)
    portions = State.join([starts.take(count) for count in (1, 0, 1500, 7, 992)])
    assert np.array_equal(portions.table, Starts(storm, 5).take(2500).table)
    assert not np.array_equal(portions.x, Starts(storm, 6).take(2500).x)


@pytest.mark.parametrize("name", ["classic", "storm", "parcel", "low-fuel"])
def test_a_flight_does_not_depend_on_the_frames_in_a_decision(name):
    level, random = load_level(name), np.random.default_rng(2)
    starts = Starts(level, 0).take(48)
    # Half begin just above the pad with little to do, so that some of them land.
    lift = starts.pad_y[:24] + 0.25 - starts.load_y[:24]
    starts.y[:24] += lift
    starts.load_y[:24] += lift
    starts.x[:24] = starts.load_x[:24] = starts.pad_x[:24]
    throttles = random.integers(0, 5, (12, 48, 3)) / 4 * (np.arange(48) >= 20)[:, None]

    def finals(frames):
        world, final = World(level, starts), starts.copy()
        for held in throttles.repeat(12 // frames, axis=0):
            world.advance(held, frames)
            flying = final.outcome == 0
            final.table[:, flying] = world.state.table[:, flying]
        return final

    one = finals(1)
    assert Outcome.LANDED in endings(one) and len(endings(one)) > 2
    for other in finals(4), finals(12):
        for quantity in "outcome", "frame", "fuel", "switches", "x", "y", "angle", "impact", "pad_x", "wind":
            assert getattr(other, quantity) == pytest.approx(getattr(one, quantity), abs=1e-6), quantity


# Full thrust, gravity and the strongest wind, over the whole width of the world, make less than 30 m/s.
SPEEDS, GAPS = (each.ravel() for each in np.meshgrid(np.linspace(5, 30, 11), np.linspace(0.5, 1, 23)))
WIRE = {"points": [[3, 2], [5, 2], [5, 2.001]]}
WALL = {"points": [[4, 1], [4, 5], [4.001, 5]]}


@pytest.mark.parametrize("frames", [1, 4])
@pytest.mark.parametrize(
    ("table", "start", "outcome"),
    [
        ({}, {"x": 4, "y": 2 + GAPS, "vy": -SPEEDS}, Outcome.TOO_FAST),
        ({}, {"x": 4, "y": 2 - GAPS, "vy": SPEEDS + 1}, Outcome.HIT_PAD),
        ({"cargo": {}}, {"x": 4, "y": 2.6 + GAPS, "vy": -SPEEDS}, Outcome.TOO_FAST),
        ({"terrain": [WIRE]}, {"x": 4, "y": 2 + GAPS, "vy": -SPEEDS, "pad_x": 7}, Outcome.HIT_TERRAIN),
        ({"terrain": [WIRE]}, {"x": 5.1, "y": 2 + GAPS, "vy": -SPEEDS, "pad_x": 7}, Outcome.HIT_TERRAIN),
        ({"terrain": [WALL]}, {"x": 4 - GAPS, "y": 4, "vx": SPEEDS, "pad_x": 7}, Outcome.HIT_TERRAIN),
    ],
)
def test_no_speed_carries_a_drone_through_the_pad_or_thin_rock(table, start, outcome, frames):
    world = world_with(level_with(**table), **start)
    first = np.zeros(len(SPEEDS))
    for _ in range(20 // frames):
        first = np.where(first, first, fly(world, OFF, frames).outcome)
    # At the highest speeds a drone sinks so deep that which face of the pad it met is moot.
    assert set(first) <= {outcome, Outcome.HIT_PAD, Outcome.TOO_FAST}
    assert set(first[SPEEDS < 6]) == {outcome}


def test_a_steady_wind_pushes_by_its_figure():
    state = fly(world_with(level_with(wind={"steady": -3})), OFF, 20)
    assert state.vx == pytest.approx(sum(-3 / 60 * 0.99**frame for frame in range(20)))


def test_gusts_follow_the_seed_and_move_the_drone():
    level = level_with(drone={"x": 4, "y": 5}, pad={"x": 1, "y": 1}, wind={"gust": 4})
    first, again, other = (fly(World(level, Starts(level, seed).take(64)), OFF, 30) for seed in (1, 1, 2))
    assert np.array_equal(first.table, again.table)
    assert np.abs(first.x - other.x).mean() > 0.1
    assert 3 < np.abs(first.wind).max() <= 4


def test_a_moving_pad_swings_by_its_travel_and_carries_a_drone_that_has_landed():
    level = level_with(pad={"x": 4, "y": 2, "width": 2, "travel": [0.5, 0], "period": 2})
    quarter = fly(world_with(level, pad_phase=0, pad_vx=0), OFF, 30)
    assert (quarter.pad_x, quarter.pad_y) == (pytest.approx(4.5), 2)
    state = fly(world_with(level, x=4.5, y=RESTING, pad_x=4.5, home_x=4, pad_phase=np.pi / 2, pad_vx=0), OFF, 60)
    assert state.landed and state.vx < -0.5
    assert state.offset == pytest.approx(0, abs=0.02)


def test_a_parcel_weighs_on_its_rope_and_is_what_has_to_land():
    level = level_with(cargo={"rope": 0.8, "mass": 0.5})
    lifted = fly(world_with(level, y=4), MAIN, 20)
    assert lifted.vy == pytest.approx(sum((21.6 / 1.5 - 10.8) / 60 * 0.99**frame for frame in range(20)), abs=0.1)
    assert lifted.y - lifted.load_y == pytest.approx(0.8, abs=0.01)
    state = fly(world_with(level, x=4, y=RESTING + 0.85), (0.5, 0, 0), 60)
    assert state.landed and state.y > RESTING + 0.3
    assert endings(fly(world_with(level, y=1), OFF, 15)) == {Outcome.HIT_GROUND}


def test_a_thruster_fails_at_its_time_and_by_its_share():
    world = world_with(level_with(fault={"thruster": "left", "power": 0.25, "after": 0.1}))
    assert fly(world, (0, 1, 1), 5).spin == 0
    assert fly(world, (0, 1, 1), 1).spin == pytest.approx(-0.75 * 18.85 / 60)
    assert set(Starts(level_with(fault={"thruster": "side"}), 0).take(50).fault_thruster) == {1, 2}
