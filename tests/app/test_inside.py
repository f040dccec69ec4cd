"""See inside."""

from dataclasses import replace

import gymnasium
import numpy as np
import onnx
import pytest

from alight.app.play.flight import flown_by, start_of
from alight.app.play.fly_scene import FlyScene
from alight.app.play.insight import grade, grid_over, insight, reward_of, value_map, value_range
from alight.app.play.watch_scene import WatchScene
from alight.models.card import mirror_keys
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.route import path_length

CLASSIC = load_level("classic")
GRID_X, GRID_Y = GRID = grid_over(CLASSIC, (0, 0, 8, 6))


@pytest.fixture(scope="module")
def ace():
    return Store().load("ace")


@pytest.mark.parametrize("name", ["classic", "canyon", "parcel"])
def test_the_map_at_the_drones_own_place_is_the_critics_value(ace, name):
    level = load_level(name)
    state = start_of(level, 0)
    state.load_x[...] += GRID_X[19, 13] - state.x
    state.load_y[...] += GRID_Y[19, 13] - state.y
    state.x[...], state.y[...], state.vx[...], state.angle[...] = GRID_X[19, 13], GRID_Y[19, 13], 1.5, 0.3
    state.path[...] = path_length(level, state)
    values = value_map(ace, level, state, GRID)
    assert values[19, 13] == pytest.approx(ace.think(level, state).value[0], abs=1e-5)
    assert np.ptp(values) > 0.5


def test_rewards_and_errors_are_those_that_a_learner_would_see(ace):
    env = gymnasium.make("alight.sim.env:Alight-v0", fields=ace.card.fields, reward=reward_of(ace))
    outputs, rewards, errors, over = ace.run(env.reset(seed=2)[0][None]), [], [], False
    while not over:
        observation, reward, over, _, _ = env.step(outputs["thrusters"][0] > 0.5)
        value, outputs = outputs["value"][0], ace.run(observation[None])
        rewards.append(reward)
        errors.append(reward + ace.card.gamma * outputs["value"][0] * (not over) - value)
    seen = insight(ace, CLASSIC, flown_by(ace, CLASSIC, start_of(CLASSIC, 2)).states)
    np.testing.assert_allclose(seen.errors, errors, atol=1e-4)
    np.testing.assert_allclose(np.sum(list(seen.paid.values()), axis=0), [rewards[-1], sum(rewards)], atol=1e-5)


def test_each_overlay_has_a_key_and_a_step_is_one_decision(launch, ace):
    game = launch(lambda window: WatchScene(window, ace, CLASSIC, 0))
    game.press("space", "r", "3")
    assert "TD error" in game.text and "Progress" not in game.text
    game.press("3", "4", "period", "period")
    assert "TD error" not in game.text and "Progress" in game.text
    game.tick(3, 0.1)
    assert game.scene.watching.flight.frames == 2 * ace.card.frames_per_decision
    game.press("2")
    assert f"{ace.think(CLASSIC, game.scene.watching.flight.state).probabilities[0, 0]:.0%}" in game.window.canvas.texts


def test_the_pilot_copes_with_a_dragged_drone_and_pad(launch, ace):
    game = launch(lambda window: WatchScene(window, ace, CLASSIC, 0))
    game.press("space", "r", "1")
    values = game.scene.inside.values
    for thing, place in (("drone", (6.5, 4)), ("pad", (2, 1))):
        end = complex(game.scene.stage.view.camera.at(*place))
        game.drag(game.window.ui.places[thing].centre, (end.real, end.imag))
    state = game.scene.watching.flight.state
    assert np.concatenate([state.x, state.y, state.pad_x, state.pad_y]) == pytest.approx([6.5, 4, 2, 1], abs=0.04)
    assert not np.allclose(values, game.scene.inside.values)
    game.press("1", "space")
    game.sees("Landed")
    assert game.scene.watching.flight.state.x[0] == pytest.approx(2, abs=0.5)
    assert game.scene.watching.flights == 0


def test_a_pilot_without_a_critic_says_so_and_shows_its_range_finders(launch, ace):
    observation, thrusters = (
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", 3])
        for name in ("observation", "thrusters")
    )
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Sigmoid", ["observation"], ["thrusters"])], "bat", [observation], [thrusters]
    )
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
    card = replace(ace.card, fields=("range_0", "range_4", "range_12"), **mirror_keys(None))
    onnx.helper.set_model_props(model, {"alight": card.to_json()})
    game = launch(lambda window: WatchScene(window, Pilot(model.SerializeToString()), load_level("canyon"), 0))
    game.press("v", "period")
    assert "This pilot has no critic." in game.text and "Progress" in game.text
    state, canvas = game.scene.watching.flight.state, game.window.canvas
    below = complex(game.scene.stage.view.camera.at(state.x[0], state.y[0] - 0.6)) * canvas.scale
    with_rays = game.window.gpu.picture(canvas)
    game.press("5")
    assert (game.window.gpu.picture(canvas) != with_rays)[
        round(below.imag), round(below.real) - 2 : round(below.real) + 2
    ].any()


def test_the_critic_grades_the_player(launch, ace):
    game = launch(lambda window: FlyScene(window, CLASSIC, 0))
    game.press("3", "Up")
    game.until(lambda: game.scene.flying.flight.frames == 8, seconds=1 / 30)
    value = ace.think(CLASSIC, game.scene.flying.flight.state).value[0]
    assert {f"{value:.2f}", grade(ace, value)} <= set(game.window.canvas.texts)
    crash, landing = reward_of(ace)["crash"], reward_of(ace)["landing"]
    assert [grade(ace, each) for each in np.linspace(crash, landing, 3)] == ["Looks lost", "Risky", "Looks good"]


def test_the_scale_of_the_map_ignores_what_the_critic_says_inside_rock():
    canyon = load_level("canyon")
    values = GRID_Y.copy()
    values[:4, :4] = -1000  # deep in the left wall
    assert value_range(canyon, GRID, values) == pytest.approx((0.5, 6), abs=0.5)
    assert value_range(CLASSIC, GRID, np.where(GRID_X < 1, -1000, values))[0] == -1000
