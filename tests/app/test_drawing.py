"""What is drawn, read from the canvas's quads and words. These need no OpenGL."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from alight.app.drawing import insight, looks, navigation, sea, sprites, theme
from alight.app.drawing.camera import Camera, Follower
from alight.app.drawing.canvas import Canvas, Opaque
from alight.app.drawing.draft import draft
from alight.app.drawing.drones import parcel_broke
from alight.app.drawing.ground import ground_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.stage import TOP, WRECK, Stage
from alight.app.drawing.world import WorldView
from alight.sim.level import level_from, load_level
from alight.sim.level_format import LOOKS
from alight.sim.starts import Starts, fixed_start
from alight.sim.state import Outcome, State
from alight.sim.terrain import rock_of
from alight.sim.world import World

AREA = Rect(0, 60, 1280, 608)
ERRANDS = level_from(
    {
        "size": [40, 12],
        "drone": {"x": 3, "y": 3},
        "pad": {"x": 36, "y": 2},
        "stop": [{"x": 6, "y": 2, "parcel": "collect", "refuel": True}, {"x": 9, "y": 2, "parcel": "drop"}],
        "fan": [{"x": [4, 5], "y": [0, 8], "push": [0, 5]}],
    },
    "errands",
)
points = st.tuples(st.integers(0, 32).map(lambda x: x / 2), st.integers(0, 20).map(lambda y: y / 2))
tunnels = st.fixed_dictionaries({"points": st.lists(points, min_size=1, max_size=4), "width": st.floats(0.2, 4)})
rocks = st.fixed_dictionaries({"points": st.lists(points, min_size=3, max_size=6, unique=True)})


def cave(tunnels, rocks):
    """The drone and the pad are in a room that no rock can reach."""
    room = {"points": [[21, 5]], "width": 5} if tunnels else None
    table = {"size": [24, 10], "drone": {"x": 21, "y": 6}, "pad": {"x": 21, "y": 4}, "terrain": rocks}
    return level_from(table | ({"tunnel": [*tunnels, room]} if room else {}), "cave")


def vertices(steps, kind=bytes):
    """[quads, 4 corners, 8]"""
    return np.frombuffer(b"".join(step for step in steps if isinstance(step, kind)), np.float32).reshape(-1, 4, 8)


def copies(canvas, *picture):
    """The quads that show one picture of the atlas."""
    quads = vertices(canvas.steps)
    return quads[(quads[:, 0, 2:4] == canvas.atlas.region(*picture)[:2]).all(axis=1)]


def drawn(stage, state, moving=True):
    canvas = Canvas()
    stage.scenery(canvas, state=state, moving=moving)
    stage.flight(canvas, state, moving)
    stage.instruments(canvas, state, "", "")
    return canvas


def changed(state, **rows):
    state = state.copy()
    for name, value in rows.items():
        getattr(state, name)[...] = value
    return state


def flown(level, throttles):
    world = World(level, Starts(level, 0).take(1))
    while not world.state.outcome[0]:
        world.advance(np.array([throttles], float))
    return world.state


@settings(max_examples=15)
@given(st.lists(tunnels, max_size=3), st.lists(rocks, max_size=2), st.sampled_from([10, 40]))
def test_facets_fill_the_rock_exactly_once_and_no_air(tunnels, rocks, zoom):
    level, canvas, world = cave(tunnels, rocks), Canvas(), shapely.box(0, 0, 24, 10)
    ground_of(level).facets(looks.MINE, zoom).draw(canvas, Camera(0j, 1), (0, 0, 24, 10))
    facets = shapely.make_valid(shapely.polygons(vertices(canvas.steps, Opaque)[:, :3, :2] * [1, -1]))
    within, rock = shapely.intersection(facets, world), rock_of(level).intersection(world)
    slack = 1e-3 + 0.2 / zoom * rock.length
    assert shapely.area(within).sum() == pytest.approx(rock.area, abs=slack)
    assert shapely.area(shapely.difference(within, rock_of(level))).sum() <= slack


@settings(max_examples=15)
@given(st.lists(tunnels, max_size=3), st.lists(rocks, max_size=2))
def test_the_draft_shows_the_same_rock(tunnels, rocks):
    level, canvas, camera = cave(tunnels, rocks), Canvas(), Camera(500j, 40)
    draft(canvas, canvas.rect, camera, level)
    quads, (x, y) = vertices(canvas.steps, Opaque), np.random.default_rng(0).random((2, 200)) * [[24], [10]]
    at = camera.at(x, y)
    point, quad = shapely.STRtree(shapely.polygons(quads[..., :2])).query(
        shapely.points(at.real, at.imag), "intersects"
    )
    uppermost = np.zeros(len(x), int)
    np.maximum.at(uppermost, point, quad)
    airy = np.isclose(quads[uppermost, 0, 4:], theme.rgb(looks.DUSK.haze[1])).all(axis=1)
    clear = ~shapely.dwithin(rock_of(level).boundary, shapely.points(x, y), 0.08)
    assert (airy != shapely.contains_xy(rock_of(level), x, y))[clear].all()


def test_scrolling_makes_at_most_one_patch_of_rock_in_a_frame():
    level = replace(load_level("cave:5"), fuel=777)
    stage, canvas, made = Stage(level), Canvas(), []
    for frame in range(100):
        canvas.begin(1280, 720)
        stage.effects.update(1 / 60)
        state = changed(fixed_start(level), x=9 + frame / 6, y=4 + frame / 24, vx=10, frame=frame)
        stage.scenery(canvas, state=state)
        made.append(len(stage.view.ground.facets(stage.view.look, stage.view.camera.zoom)._patches))
    assert np.diff(made)[20:].max() == 1


@given(st.floats(-0.5, 40.5), st.floats(0, 12.5), st.floats(-30, 30), st.floats(-30, 30), st.sampled_from([668, 1280]))
def test_the_camera_keeps_the_drone_in_view_and_stays_near_the_world(x, y, vx, vy, width):
    follower, area = Follower(ERRANDS), AREA._replace(width=width)
    follower.follow(changed(fixed_start(ERRANDS), x=x, y=y, vx=vx, vy=vy), 3 + 0j, 0)
    left, bottom, right, top = follower.camera(area).bounds(area)
    assert -1 < left < x - 0.3 and x + 0.3 < right < 41 and -1 < bottom < y - 0.3 and y + 0.3 < top < 13


def test_the_camera_eases_ahead_holds_still_and_cuts_to_a_restart():
    follower, still = Follower(ERRANDS), changed(fixed_start(ERRANDS), x=20, y=6, frame=5)

    def focus(state, seconds):
        follower.follow(state, 0j, seconds)
        return follower.camera(AREA).focus(AREA).real

    assert focus(still, 0) == pytest.approx(20)
    assert 20 < focus(changed(still, vx=5), 1 / 60) < 20.2
    assert (ahead := focus(changed(still, vx=5), 3)) > 21.5
    follower.held = True
    assert focus(changed(still, x=25), 4) == ahead
    follower.held = False
    assert focus(changed(still, frame=0), 4) == pytest.approx(20)


@pytest.mark.parametrize("moving", [True, False])
def test_the_camera_moves_in_for_a_landing_unless_motion_is_reduced(moving):
    zooms = []
    for x in (20, 6):
        stage = Stage(ERRANDS)
        drawn(stage, changed(fixed_start(ERRANDS), x=x, load_x=x), moving)
        zooms.append(stage.view.camera.zoom)
    assert (zooms[1] > 1.2 * zooms[0]) if moving else zooms[1] == zooms[0]


@pytest.mark.parametrize("look", LOOKS)
def test_a_look_has_weather_that_reduced_motion_stops(look):
    stage, state = Stage(replace(ERRANDS, look=look)), fixed_start(ERRANDS)
    before = [vertices(drawn(stage, state, moving).steps) for moving in (True, False)]
    stage.effects.update(1)
    after = [vertices(drawn(stage, state, moving).steps) for moving in (True, False)]
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [False, True]


def test_a_mission_shows_its_next_stop_its_clock_and_where_the_parcel_is():
    view, start = WorldView(ERRANDS), fixed_start(ERRANDS)
    said = ["Stop 1 of 2: refuel and collect the parcel", "Stop 2 of 2: drop the parcel", "Land at the flag"]
    for leg, parcel_x in enumerate([6.4, 3, 9.4]):
        state, canvas = changed(start, leg=leg, carrying=leg == 1, frame=3750), Canvas()
        assert {said[leg], "1:02.5"} <= set(drawn(Stage(ERRANDS), state).texts)
        view.draw(canvas, Rect(0, 0, 1600, 720), state)
        (parcel,) = copies(canvas, sprites.parcel)
        assert view.camera.metres(*parcel[:, :2].mean(axis=0))[0] == pytest.approx(parcel_x, abs=0.1)
        assert canvas.texts.count("✓") == leg


def test_the_arrow_points_along_the_route_and_only_on_a_mission():
    for x, side in ((2, 1), (14, -1)):
        stage = Stage(ERRANDS)
        (arrow,) = copies(drawn(stage, changed(fixed_start(ERRANDS), x=x, load_x=x)), sprites.arrow)
        assert side * (stage.view.camera.metres(*arrow[:, :2].mean(axis=0))[0] - x) > 0.4
    level = load_level("canyon")
    assert not len(copies(drawn(Stage(level), fixed_start(level)), sprites.arrow))


def test_a_rival_out_of_sight_is_pointed_at():
    stage, canvas, state = Stage(ERRANDS), Canvas(), fixed_start(ERRANDS)
    area = stage.scenery(canvas, state=state)
    stage.ghost(canvas, changed(state, x=35), "rookie", theme.BLUE)
    (pointer,) = copies(canvas, sprites.arrow)
    assert "rookie" in canvas.texts and area.right - 40 < pointer[:, 0].mean() < area.right


def test_a_swarm_shows_the_whole_map_with_drones_that_can_be_seen():
    level, canvas = replace(ERRANDS, size=(128, 64)), Canvas()
    view = WorldView(level)
    view.draw(canvas, canvas.rect, changed(Starts(level, 0).take(3), x=[1, 64, 127], y=[1, 30, 63]))
    drones = copies(canvas, sprites.drone, 16, theme.WHITE)
    assert view.seen == pytest.approx((0, 0, 128, 64))
    assert len(drones) == 3 and np.ptp(drones[..., 0], axis=1).min() > 12


def test_a_blocked_way_is_marked():
    wall = {"points": [[20, -1], [21, -1], [21, 14], [20, 14]]}
    for level, marked in ((ERRANDS, False), (level_from(ERRANDS.table() | {"terrain": [wall]}, "walled"), True)):
        assert ("No way on from here" in drawn(Stage(level), fixed_start(level)).texts) == marked


@pytest.mark.parametrize(
    ("more", "throttles", "outcome", "broke"),
    [
        ({}, (0, 0, 0), Outcome.TOO_FAST, True),
        ({"pad": {"x": 1, "y": 1}}, (0, 0, 0), Outcome.HIT_GROUND, True),
        ({"terrain": [{"points": [[3, 2], [5, 2], [5, 2.5], [3, 2.5]]}]}, (0, 0, 0), Outcome.HIT_TERRAIN, True),
        ({"terrain": [{"points": [[3, 5.4], [5, 5.4], [5, 6], [3, 6]]}]}, (1, 0, 0), Outcome.HIT_TERRAIN, False),
    ],
)
def test_what_breaks_is_what_was_hit(more, throttles, outcome, broke):
    level = level_from({"drone": {"x": 4, "y": 4.5}, "pad": {"x": 4, "y": 1}, "cargo": {}} | more, "parcel")
    state = flown(level, throttles)
    canvas = drawn(Stage(level), state)
    assert state.outcome[0] == outcome and parcel_broke(level, state) == broke
    assert len(copies(canvas, sprites.broken_parcel)) == broke
    assert np.isclose(vertices(canvas.steps)[:, 0, 4:], WRECK).all(axis=1).any() != broke


def test_a_drone_is_told_to_keep_hovering_while_its_parcel_comes_down_on_a_stop():
    start = changed(fixed_start(ERRANDS), leg=1, carrying=1, pad_x=9, pad_y=2, x=9, load_x=9)
    high, low = (drawn(Stage(ERRANDS), changed(start, y=y + 0.6, load_y=y)).texts for y in (4, 2.2))
    assert "Keep hovering" in low and "Keep hovering" not in high


@pytest.mark.parametrize("look", ["storm", "ice"])
def test_only_the_open_storm_has_a_sea_a_ship_and_a_beacon(look):
    level = level_from(ERRANDS.table() | {"look": look, "pad": {"x": 36, "y": 1.3, "travel": [1, 0]}}, "voyage")
    start = changed(fixed_start(level), x=36, y=2, load_x=36, load_y=1.5, leg=2, carrying=1)

    def shows(colour, state):
        return np.isclose(vertices(drawn(Stage(level), state).steps)[..., 4:], colour).all(axis=-1).any()

    beam = theme.faded(sea.LAMP, 0.55)
    seen = shows(sea.SWELLS[0][1], start), shows(sea.HULL, start), shows(beam, changed(start, outcome=Outcome.LANDED))
    assert seen == 3 * (look == "storm",) and not shows(beam, start)


def test_every_generation_of_a_pilot_wears_its_colour():
    assert theme.pilot_colour("wren@3") == theme.pilot_colour("wren") != theme.pilot_colour("")


def test_the_ceiling_warns_before_it_ends_a_flight():
    level = load_level("classic")
    low, high = (drawn(Stage(level), changed(fixed_start(level), y=y, vy=2)).texts for y in (4, 5.8))
    assert "Too high" in high and "Too high" not in low


def test_a_mission_warns_of_speed_only_near_the_next_pad():
    far, near = (drawn(Stage(ERRANDS), changed(fixed_start(ERRANDS), load_x=x, load_vx=4)).texts for x in (20, 6))
    assert "Too fast" in near and "Too fast" not in far


def test_rock_with_no_thickness_is_seen():
    level, canvas = cave([], [{"points": [[4, 3], [4, 5], [4, 7]]}]), Canvas()
    ground_of(level).facets(looks.MINE, 10).draw(canvas, Camera(0j, 1), (0, 0, 24, 10))
    heights = -vertices(canvas.steps[-1:])[..., 1].mean(axis=1)
    assert ((heights > 3) & (heights < 7)).any()


def test_rays_are_clipped_below_the_gauges():
    level, canvas = load_level("canyon"), Canvas()
    insight.range_finders(canvas, Camera.fitting(AREA), level, changed(fixed_start(level), y=5.8))
    assert canvas.steps[0][1] == TOP and vertices(canvas.steps)[..., 1].min() < TOP


def test_a_pad_stands_on_the_first_thing_below_it():
    ground = ground_of(cave([], [{"points": [[2, 3], [6, 3], [6, 5], [2, 4]]}]))
    floors = [ground.floor_under(x, y) for x, y in ((4, 8), (4, 2), (4, 3.5), (9, 8))]
    assert floors == pytest.approx([4.5, 0, 3.5, 0])


def test_a_state_of_no_drones_draws_only_the_level():
    canvas = Canvas()
    WorldView(ERRANDS).draw(canvas, canvas.rect, State.zeros(0))
    assert canvas.steps and not len(vertices(canvas.steps))


def test_the_clock_never_shows_sixty_seconds():
    assert [navigation.clock_face(each) for each in (0, 59.99, 60, 600.3)] == ["0:00.0", "0:59.9", "1:00.0", "10:00.3"]
