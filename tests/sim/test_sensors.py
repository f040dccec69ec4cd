import math
import subprocess
import sys

import numpy as np
import pytest

from alight.sim.level import level_from, load_level
from alight.sim.rays import nearness, ranges
from alight.sim.sensors import MIRRORS, ROUTE_PIVOT, Observer, all_fields, fields_for, mirror_of, pilot_fields
from alight.sim.starts import Starts
from alight.sim.state import State
from alight.sim.terrain import near_rock
from alight.sim.world import World

EVERY_FIELD = tuple(MIRRORS)
CLASSIC_READINGS = {
    "pad_dx": 0.3 / 3,
    "pad_dy": -0.8 / 3,
    "pad_dx_near": math.tanh(0.6),
    "pad_dy_near": math.tanh(-1.6),
    "vx": 0.5,
    "vy": -1,
    "tilt_sin": 1,
    "tilt_cos": math.sqrt(3) / 2,
    "spin": -0.2,
    "fuel": 0.25,
    "x": -0.5,
    "y": 0.5,
    "contact": 1,
}


def readings(level, fields, **values):
    state = State.fresh(level, 1)
    for name, value in values.items():
        getattr(state, name)[...] = value
    return dict(zip(fields, Observer(fields)(level, state)[0], strict=True))


def test_classic_has_its_thirteen_fields_by_their_formulas():
    level = load_level("classic")
    state = {"x": 2, "y": 4.5, "pad_x": 2.3, "pad_y": 3.5, "vx": 1.5, "vy": -3, "angle": math.pi / 6, "spin": -0.6}
    assert readings(level, fields_for([level]), fuel=250, contact=1, **state) == pytest.approx(CLASSIC_READINGS)


def test_the_fields_of_the_other_elements_keep_their_meanings():
    level = level_from({"pad": {"width": 2}, "cargo": {"mass": 0.5}}, "test")
    state = {"x": 2, "y": 4, "vx": 1, "vy": 2, "load_x": 2.1, "load_y": 3.5, "load_vx": 3, "load_vy": 1, "wind": -2}
    state |= {"pad_x": 2.3, "pad_y": 3, "pad_vx": 0.3, "pad_vy": -0.6, "left": 1, "right_power": 0, "left_power": 0.3}
    expected = {"pad_width": math.log(2), "pad_vx": 0.1, "pad_vy": -0.2, "wind": -0.4}
    expected |= {"cargo_mass": 1.5, "cargo_dx": 0.2, "cargo_dy": -0.5, "cargo_vx": 2, "cargo_vy": -1}
    expected |= {"cargo_pad_dx": math.tanh(0.4), "cargo_pad_dy": math.tanh(-0.6)}
    expected |= {"main_loss": 0, "left_loss": 0.7, "right_loss": 1, "main_on": 0, "left_on": 1, "right_on": 0}
    assert readings(level, list(expected), **state) == pytest.approx(expected)


def test_every_field_is_defined_on_classic_and_the_elements_that_it_lacks_read_zero():
    level = load_level("classic")
    seen = Observer(EVERY_FIELD)(level, Starts(level, 0).take(20))
    assert seen.dtype == np.float32
    read = {name for name, values in zip(EVERY_FIELD, seen.T, strict=True) if values.any()}
    everywhere = ("blocked_", "rock_", "route_", "pad_close")  # There is always a ground, and a way to the pad.
    assert {name for name in read if not name.startswith(everywhere)} <= set(CLASSIC_READINGS)


def test_the_fields_of_the_route_and_the_rock_keep_their_meanings():
    table = {"size": [24, 12], "drone": {"x": 3, "y": 6}, "pad": {"x": 20, "y": 5.4}, "stop": [{"x": 12, "y": 5.4}]}
    table |= {"tunnel": [{"points": [[3, 6], [21, 6]]}], "fan": [{"x": [5.5, 7], "y": [0, 9], "push": [-2, 5]}]}
    level = level_from(table, "test")
    seen = readings(level, all_fields(), x=5, y=6, load_x=5, load_y=6, vx=2, vy=1, pad_x=12, pad_y=5.4, path=15)
    assert [seen[f"route_dx_{at}"] for at in range(3)] == pytest.approx([1, 1, 1])
    assert [seen[f"rock_{at}"] for at in range(3)] == pytest.approx(1 - np.array([1, 0.8, 0.55]) / 1.5, abs=0.05)
    assert (seen["rock_dx_2"], seen["rock_dy_2"]) == pytest.approx((0, -seen["rock_2"]), abs=0.02)
    assert [seen[name] for name in ("fan_x_0", "fan_x_1", "fan_y_1", "more_stops", "pad_close")] == pytest.approx(
        [0, -0.4, 1, 1, 0]
    )


def test_our_trainer_gives_the_route_wherever_there_is_rock_and_nothing_that_grows_with_the_world():
    assert pilot_fields([load_level("wind")]) == fields_for([load_level("wind")])
    for name in "canyon", "adit":
        fields = set(pilot_fields([load_level(name)]))
        assert ROUTE_PIVOT in fields <= set(all_fields()) - {"pad_dx", "x", "fuel"}


def nearest_crossing(edges, origin, direction):
    """By solving for each edge."""
    start, end = ((each - origin) / direction for each in edges)
    start, end = (each[(start.imag <= 0) != (end.imag <= 0)] for each in (start, end))
    along = start.real + (end.real - start.real) * start.imag / (start.imag - end.imag)
    return along[along > 0].min(initial=np.inf)


JAGGED = [
    [x, y] for x, y in zip(np.linspace(0.5, 7.5, 900), np.random.default_rng(0).uniform(1, 2.5, 900), strict=True)
]
OVERLAPPING = [
    [[1, 0], [4, 0], [3, 3]],
    [[2, 1], [6, 2], [2, 2]],
    [[5, 3], [7, 4], [7, 3], [5, 4]],
    [[1, 4], [2, 4], [3, 4]],
]


@pytest.mark.parametrize(
    "rocks", [[], OVERLAPPING, [[[0.5, 0], *JAGGED, [7.5, 0]]]], ids=["none", "overlapping", "jagged"]
)
def test_range_finders_agree_with_solving_for_each_edge(rocks):
    level, random = level_from({"terrain": [{"points": rock} for rock in rocks]}, "test"), np.random.default_rng(0)
    rings = [np.array([-20, 30]), *(np.array(rock) @ [1, 1j] for rock in rocks)]
    edges = np.concatenate(rings), np.concatenate([np.roll(ring, -1) for ring in rings])
    x, y = random.uniform((-0.5, 0.1), (8.5, 4.5), (60, 2)).T
    x, y = (each[~near_rock(level, x, y, 0.01)] for each in (x, y))
    aims = np.exp(2j * np.pi * random.random((5, len(x))))
    fixed = [
        [nearest_crossing(edges, at, -1j * np.exp(1j * ray * np.pi / 8)) for at in x + 1j * y] for ray in range(16)
    ]
    aimed = [[nearest_crossing(edges, at, aim) for at, aim in zip(x + 1j * y, row, strict=True)] for row in aims]
    assert ranges(level, x, y) == pytest.approx(np.minimum(fixed, 3), abs=1e-4)
    assert nearness(level, x, y, aims) == pytest.approx(1 / np.array(aimed), rel=1e-3)


def test_aimed_range_finders_see_a_wall_between_the_drone_and_the_pad_from_any_distance():
    level = level_from({"terrain": [{"points": [[5, 0], [5.1, 0], [5.1, 5], [5, 5]]}]}, "test")
    fields = [*(f"blocked_{ray}" for ray in range(7)), "closing_0", "closing_1", "closing_2"]
    seen = readings(level, fields, x=1, y=4, vx=3, pad_x=7, pad_y=3.8)
    assert seen["blocked_3"] == pytest.approx(math.tanh(0.7 * 2))
    assert seen["blocked_1"] == pytest.approx(math.tanh(0.7 * (6 - 4 / math.cos(math.radians(28)))))
    assert seen["blocked_5"] == seen["closing_2"] == 0  # over the wall
    assert seen["closing_1"] == pytest.approx(math.tanh(0.4 * 3 / 4))
    assert not any(list(readings(level, fields, x=1, y=4, pad_x=4.5, pad_y=3.8).values()))


def test_the_mirror_of_the_fields_is_what_a_flight_in_the_flipped_world_sees():
    def seen(sign):
        sides = ["left", "right"][::sign]
        table = {
            "drone": {"x": 4 + sign, "y": 3},
            "pad": {"x": 4 + 0.2 * sign, "y": 1.6, "width": 1.5, "travel": [sign, 0.3]},
            "wind": {"steady": 2 * sign},
            "cargo": {},
            "fan": [{"x": [0, 8], "y": [0, 8], "push": [sign, 1]}],
            "fault": {"thruster": sides[0], "after": 0},
            "terrain": [{"points": [[4 + sign * x, y] for x, y in [(0.8, -1), (4, 0), (3, 6), (1.7, 6), (1.9, 3)]]}],
        }
        level = level_from(table, "test")
        world = World(level, Starts(level, 0).take(1))
        world.advance(np.array([[1, *[1, 0][::sign]]]), 25)
        return Observer(EVERY_FIELD)(level, world.state)[0]

    (partner, sign), plain = mirror_of(EVERY_FIELD), seen(1)
    gridded = np.array(["rock" in name or "shortcut" in name for name in EVERY_FIELD])
    differs = np.abs(plain[partner] * sign - seen(-1)) > np.where(gridded, 0.05, 1e-4)
    assert np.compress(differs, EVERY_FIELD).tolist() == []
    assert np.compress((sign < 0) & (np.abs(plain) < 1e-3), EVERY_FIELD).tolist() == []


def test_a_sensor_and_a_term_declared_in_a_users_script_work_and_leave_the_rest_working():
    script = """
import gymnasium, numpy as np, pytest
from alight.agents.plan import Request, plan
from alight.models.store import Store
from alight.sim.rewards import payments, term
from alight.sim.sensors import sensor

for _ in range(2):
    @sensor(lambda level: level.wind, air_vx="-air_vx")
    def airspeed(level, state):
        return [(state.vx - state.wind) / 3]

@term(0, (-1, 0), "For each radian turned.")
def turning(level, before, after):
    return np.abs(after.angle - before.angle)

env = gymnasium.make("alight.sim.env:Alight-v0", level="wind", reward={"turning": -1000})
env.reset(seed=0)
assert env.unwrapped.fields.count("air_vx") == 1 and env.step(np.array([0, 1, 0]))[1] < -10
with pytest.raises(ValueError, match="several processes, which lack your own 'air_vx'"):
    plan(Request(algorithm="a3c", level="wind"), Store())
term(0, (0, 1), "Returns nothing.")(lambda level, before, after: None)
with pytest.raises(ValueError, match="must return an array"):
    payments({"<lambda>": 1}, None, None, None)
with pytest.raises(ValueError, match="Alight's own"):
    sensor(vx="-vx")(airspeed)
sensor(bare="bare")(lambda level, state: state.y)
with pytest.raises(ValueError, match="must return a list with one array"):
    gymnasium.make_vec("alight.sim.env:Alight-v0", 4).reset()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
