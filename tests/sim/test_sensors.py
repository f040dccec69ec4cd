import math

import numpy as np
import pytest

from alight.sim.level import level_from, load_level
from alight.sim.sensors import MIRRORS, Observer, fields_for, mirror_of
from alight.sim.starts import Starts
from alight.sim.state import State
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
    state = State.zeros(1)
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
    state |= {"pad_x": 2.3, "pad_y": 3, "pad_vx": 0.3, "pad_vy": -0.6, "left": 1, "main_power": 1, "left_power": 0.3}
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
    assert {name for name in read if not name.startswith("blocked_")} <= set(CLASSIC_READINGS)  # Those see the ground.


@pytest.mark.parametrize("name", ["classic", "overhang", "storm"])
def test_range_finders_agree_with_solving_for_each_edge(name):
    level, random = load_level(name), np.random.default_rng(0)
    edges = np.array([((-20, 0), (30, 0)), *(edge for rock in level.terrain for edge in rock.edges)])
    state = State.zeros(20)
    state.x[...], state.y[...] = random.uniform(-0.5, 8.5, 20), random.uniform(0.1, 4.5, 20)
    seen = Observer([f"range_{ray}" for ray in range(16)])(level, state)
    for drone, ray in np.ndindex(seen.shape):
        nearest, direction = 3, (math.sin(ray * math.pi / 8), -math.cos(ray * math.pi / 8))
        for a, b in edges:
            if abs(np.linalg.det(sides := np.transpose([direction, a - b]))) > 1e-9:
                distance, share = np.linalg.solve(sides, a - (state.x[drone], state.y[drone]))
                nearest = min(nearest, distance) if distance >= 0 and 0 <= share <= 1 else nearest
        assert seen[drone, ray] == pytest.approx((1 - nearest / 3) ** 2, abs=1e-4)
    assert seen.max() > 0.5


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
            "pad": {"x": 4 - sign, "y": 1, "width": 1.5, "travel": [sign, 0.3]},
            "wind": {"steady": 2 * sign},
            "cargo": {},
            "fault": {"thruster": sides[0], "after": 0},
            "terrain": [{"points": [[4 + sign * x, y] for x, y in [(1.5, 0), (4, 0), (3, 5), (2, 2)]]}],
        }
        level = level_from(table, "test")
        world = World(level, Starts(level, 0).take(1))
        world.advance(np.array([[1, *[1, 0][::sign]]]), 25)
        return Observer(EVERY_FIELD)(level, world.state)[0]

    (partner, sign), plain = mirror_of(EVERY_FIELD), seen(1)
    assert plain[partner] * sign == pytest.approx(seen(-1), abs=1e-4)
    assert np.abs(plain[sign < 0]).min() > 1e-3
