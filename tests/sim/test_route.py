from pathlib import Path

import numpy as np
import pytest
import shapely

from alight.sim.level import campaign, level_from, load_level
from alight.sim.route import length_m, lines, path_length, problem, waypoints
from alight.sim.starts import Starts, check_starts, fixed_start
from alight.sim.state import Outcome
from alight.sim.terrain import clearance, rock_of
from alight.sim.world import World

CASES = Path(__file__).parents[1] / "samples" / "cases"
HAIRPIN = {
    "size": [24, 12],
    "drone": {"x": 3, "y": 9},
    "pad": {"x": 3, "y": 2.4},
    "tunnel": [{"points": [[3, 9], [20, 9], [20, 3], [3, 3]]}],
}


def as_line(points):
    return shapely.LineString(np.column_stack([points.real, points.imag]))


def test_the_route_leads_round_the_rock_however_near_the_pad_is():
    level = level_from(HAIRPIN, "test")
    start = fixed_start(level)
    assert 37 < length_m(level) < 41 and problem(level) is None
    assert length_m(level) <= start.path < 1.1 * length_m(level)
    assert waypoints(level, start)[:, 0] == pytest.approx([0.8, 1.6, 3.2], abs=0.45)
    assert as_line(lines(level)[0]).distance(rock_of(level)) > 0.25


@pytest.mark.parametrize("table", [{}, {"terrain": [{"points": [[0, 0], [1, 0], [0, 1]]}]}], ids=["open", "rock"])
def test_following_the_waypoints_from_under_the_pad_leads_round_it_to_rest(table):
    level = level_from({"drone": {"x": 4.1, "y": 1}, "pad": {"x": 4, "y": 3, "width": 2}} | table, "test")
    state = Starts(level, 0).take(1)
    for _ in range(300):
        step = 0.06 * waypoints(level, state)[0]
        state.load_x[...] += step.real
        state.load_y[...] += step.imag
        assert level.has_rock or abs(state.offset) > 1 or abs(state.load_y - 3) > 0.1
    assert (state.load_x, state.load_y) == (pytest.approx(4, abs=0.01), pytest.approx(3.2, abs=0.01))
    assert path_length(level, state) < 0.3
    # The grid's own line clears the pad, though heading for a point along it cuts the corner.
    assert as_line(lines(level)[0]).distance(shapely.box(3, 2.9, 5, 3.1)) > 0.05


def test_a_level_with_no_way_through_opens_and_says_where_it_is_blocked():
    wall = {"points": [[12, 1], [12.01, 1], [12, 5]]}
    level = level_from(HAIRPIN | {"terrain": [wall]}, "test")
    text, (x, y) = problem(level)
    assert "no way through to the pad" in text and abs(x - 12) < 0.3 and 2 < y < 4
    assert np.isfinite(Starts(level, 0, close=0.5).take(50).path).all()
    assert "no way through" in problem(load_level(CASES / "walled.toml")).text


def test_a_way_that_is_open_to_the_drone_can_be_too_low_for_its_parcel():
    low = HAIRPIN | {"terrain": [{"points": [[10, 2.9], [12, 2.9], [12, 5], [10, 5]]}]}
    assert problem(level_from(low, "test")) is None
    assert (
        "with the parcel" in problem(level_from(low | {"cargo": {"rope": 0.8}, "drone": {"x": 3, "y": 9.5}}, "")).text
    )


def test_a_drone_that_cannot_lift_its_load_says_where():
    assert "cannot lift itself" in problem(load_level(CASES / "no-thrust.toml")).text
    heavy = {"drone": {"mass": 1.5}, "cargo": {"mass": 0.5}, "stop": [{"x": 2, "y": 1, "parcel": "collect"}]}
    assert problem(level_from(heavy, "test")) == (
        "The drone cannot lift its parcel at (2, 1): its thrust is 89% of the weight.",
        (2, 1),
    )


def test_every_shipped_level_has_a_way_through():
    assert [level.name for level in campaign() if problem(level)] == []


def test_generated_caves_vary_and_can_be_won():
    caves = [load_level(f"cave:{seed}") for seed in range(1000, 1040)]
    for cave in caves:
        check_starts(cave)
        assert problem(cave) is None and level_from(cave.table(), cave.name) == cave
    assert {len(cave.stop) for cave in caves} == {1, 2, 3, 4} and len({cave.identity for cave in caves}) == 40
    for has in zip(*((cave.wind, cave.cargo, cave.fan) for cave in caves), strict=True):
        assert any(has) and not all(has)


def test_a_seed_names_one_cave_everywhere():
    assert load_level("Cave: 7").identity == "62c7b6a40ee772d1"


def test_the_grid_of_distances_agrees_with_the_rock():
    level, random = load_level("cave:3"), np.random.default_rng(0)
    x, y = random.uniform(1, np.array(level.size) - 1, (4000, 2)).T
    rock, points = rock_of(level), shapely.points(x, y)
    exact = shapely.distance(rock.boundary, points) * np.where(shapely.contains(rock, points), -1, 1)
    air = exact > -0.3
    assert air.sum() > 400 and clearance(level, x, y)[air] == pytest.approx(exact[air], abs=0.15)


def test_a_flight_ends_in_the_frame_in_which_the_drone_first_touches_rock():
    level = load_level("cave:0")
    starts = Starts(level, 0, close=0.9).take(200)
    world, flying, crashes = World(level, starts), np.ones(200, bool), 0
    for throttles in np.random.default_rng(0).random((20, 200, 3)).repeat(6, axis=0):
        world.advance(throttles)
        state = world.state
        corners = (state.x + 1j * state.y)[:, None] + np.exp(1j * state.angle)[:, None] * [
            0.2 + 0.1j,
            -0.2 + 0.1j,
            -0.2 - 0.1j,
            0.2 - 0.1j,
        ]
        gap = shapely.distance(rock_of(level), shapely.polygons(corners.view(float).reshape(-1, 4, 2)))
        hit = flying & (state.outcome == Outcome.HIT_TERRAIN)
        assert (gap[flying & (state.outcome == 0)] > 0).all() and (gap[hit] < 0.05).all()
        flying, crashes = flying & (state.outcome == 0), crashes + hit.sum()
    assert crashes > 100
