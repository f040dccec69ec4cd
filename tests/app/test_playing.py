"""Playing, in the real window with real keys."""

import subprocess
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import stand_in

from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import Logbook
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.preferences import load_preferences, store_preferences
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.replay import load_replay
from alight.sim.starts import fixed_start
from alight.sim.state import Outcome

CLASSIC = load_level("classic")
SHORT_DROP = "[drone]\nx = 4\ny = 1.3\n[pad]\nx = 4\ny = 1\n"


def flying(level="classic", seed=0):
    return lambda window: FlyScene(window, load_level(level), seed)


def watching(window):
    return WatchScene(window, Store().load("ace"), CLASSIC, 0)


def test_a_newcomer_learns_the_keys_lands_and_sees_the_replay(launch):
    game = launch()
    game.press("Return")
    for key, following in (("w", "lean to the left"), ("a", "lean to the right"), ("d", "Now land on the pad")):
        game.hold(key)
        game.sees(following)
        game.release(key)
    game.press("Up")
    flight, held = game.scene.flying.flight, False
    while not flight.outcome:
        if (brake := flight.state.vy[0] < -0.7 and not flight.state.contact[0]) != held:
            (game.hold if (held := brake) else game.release)("Up")
        game.scene.update(1 / 15)
    game.sees("A new personal best!")
    assert all(part in game.text for part in ("Softness", "Centring", "Time", "50% speed, with assist"))
    game.press("n")
    assert game.scene.level.name == "classic"
    game.press("Escape")
    game.sees("Continue Classic")
    game.click("Fly")
    game.press("Up")
    assert "★☆☆" in game.text or "★★" in game.text
    assert "Score 55" in game.text and "Score 75" in game.text
    game.press("Escape")
    game.click("Replays")
    game.press("Return", "End")
    np.testing.assert_array_equal(game.scene.shown().table, flight.state.table)


def test_the_drone_waits_then_crashes_says_why_and_goes_again(launch):
    game = launch(flying("first-flight"))
    game.press("Return")
    game.tick(5, 0.1)
    assert game.scene.flying.flight.frames == 0
    game.press("Left")
    game.sees("Touched down too fast")
    assert "the limit is 1.8" in game.text
    start = game.scene.flying.flight.history.x[0]
    game.press("r")
    assert game.scene.flying.flight.state.x[0] == start
    game.press("Return")
    assert game.scene.flying.flight.state.x[0] != start
    assert [entry.landed for entry in Logbook().entries()] == [False]


def test_the_flight_is_the_same_at_any_refresh_rate(launch):
    game, flights = launch(flying(), (640, 480)), []
    for rate in (30, 60, 144):
        for key in ("Up", "Left", "Up", "Right"):
            game.hold(key)
            game.tick(rate // 6, 1 / rate)
            game.release(key)
        flights.append(game.scene.flying.flight.history)
        game.press("r")
    assert len(flights[0]) == 21 and flights[0].main.sum() == 10
    for flight in flights[1:]:
        np.testing.assert_array_equal(flight.table, flights[0].table)


def test_a_tap_shorter_than_a_frame_fires_once(launch):
    game = launch(flying())
    game.press("Up")
    game.tick(20, 1 / 144)
    assert game.scene.flying.flight.history.main.tolist() == [0, 1, 0, 0, 0]


def test_losing_the_focus_pauses_and_lets_go_of_the_keys(launch):
    game = launch(flying())
    game.hold("Up")
    game.tick(4)
    other = launch()
    other.release("Up")
    game.until(lambda: game.scene.flying.paused, seconds=0)
    frames = game.scene.flying.flight.frames
    game.tick(5, 0.1)
    assert game.scene.flying.flight.frames == frames
    game.send("windowfocus", "--sync", game.id)
    game.press("space")
    game.tick(4)
    assert game.scene.flying.flight.state.main[0] == 0
    game.hold("Up")
    game.tick(4)
    assert game.scene.flying.flight.state.main[0] == 1


def test_a_score_records_the_most_help_that_it_had(launch):
    store_preferences(speed=1.0, assist=False)
    game = launch(flying())
    game.press("Left")
    game.tick(2)
    game.press("Tab", "Left", "Down", "Return", "Escape")
    assert "Paused" in game.text
    game.press("space")
    game.tick(2)
    game.press("Tab", "Right", "Down", "Return", "Escape", "space")
    game.sees("Crashed")
    header = Logbook().entries()[0].header
    assert (header.speed, header.assist) == (0.95, True)


def test_a_remapped_key_is_stored_and_flies(launch):
    game = launch(flying())
    game.press("Tab")
    game.click("Thrust 1")
    game.press("r")
    assert "another use" in game.text
    game.press("k", "Escape", "Up")
    assert game.scene.flying.waiting
    game.hold("k")
    game.tick(4)
    game.release("k")
    assert game.scene.flying.flight.state.main[0] == 1
    assert load_preferences().keys.main == ("K", "W")


def test_damaged_settings_are_reported_and_the_game_plays_on(launch, home):
    home.mkdir()
    (home / "settings.json").write_text('{"speed": "fast"}')
    game = launch()
    assert "speed must be a number" in game.text
    game.click("Settings")
    game.press("Right")
    assert game.window.preferences.speed == 0.55
    assert (home / "settings.json").read_text() == '{"speed": "fast"}'


def test_a_flight_that_cannot_be_stored_still_shows_its_result(launch, home, tmp_path):
    home.mkdir()
    (home / "replays").write_text("in the way")
    (tmp_path / "drop.toml").write_text(SHORT_DROP)
    game = launch(flying(tmp_path / "drop.toml"))
    game.press("Left")
    game.sees("Landed")
    assert "replays" in game.text


@pytest.mark.parametrize("ghost", ["best", "ace"])
def test_a_ghost_races_from_the_same_start(launch, ghost):
    Logbook().keep(replace(stand_in.fly(CLASSIC, 1, 7)[0], flier=""))
    store_preferences(ghost=ghost)
    game = launch(flying(seed=None))
    game.press("Up")
    game.sees("Your best" if ghost == "best" else "ace")
    rival, own = game.scene.flying.ghost.replay(), game.scene.flying.flight.history
    np.testing.assert_array_equal(rival.states.table[:, 0], own.table[:, 0])
    assert rival.outcome == Outcome.LANDED
    assert ghost == "ace" or game.scene.flying.seed == 7


def test_the_daily_challenge_is_a_mission_with_one_start(launch):
    game = launch()
    game.click("Fly")
    game.press("Left", "Return", "space")
    game.tick(3, 0.1)
    assert "Daily challenge" in game.text and game.scene.flying.flight.frames
    game.press("r")
    cave = load_level(f"cave:{date.today():%Y%m%d}")
    np.testing.assert_array_equal(game.scene.flying.flight.state.table, fixed_start(cave).table)


def test_letting_go_in_a_lesson_puts_out_the_flame_and_says_why(launch):
    game = launch(flying("first-flight"))
    game.hold("Up")
    game.tick(6)
    assert game.scene.shown().main[0] and "Time stands still" not in game.text
    game.release("Up")
    game.tick(4)
    assert not game.scene.shown().main[0] and "Time stands still" in game.text


def test_a_level_follows_its_file_and_outlives_a_mistake(launch, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(SHORT_DROP)
    game = launch(flying(file))
    file.write_text(SHORT_DROP + "widht = 3\n")
    game.sees("Did you mean 'width'?")
    assert game.scene.level.pad.width == 1
    file.write_text(SHORT_DROP + "width = 2.5\n")
    game.sees("Reloaded")
    game.press("Left")
    game.sees("Landed")
    assert Logbook().best(load_level(file)).level.pad.width == 2.5


def test_watching_from_the_menu_keeps_a_tally(launch):
    store_preferences(speed=1.0)
    game = launch()
    game.press("Down", "Down", "Return", "Return")
    game.until(lambda: game.scene.watching.flights == 2)
    game.sees(f"ace · landed {game.scene.watching.landings} of 2")
    assert game.scene.watching.landings


def test_the_player_takes_over_and_hands_back(launch):
    game = launch(watching)
    game.hold("Up")
    game.tick(10)
    game.release("Up")
    assert "You have the controls" in game.text
    assert game.scene.watching.flight.history.main[1:].all()
    game.press("Return")
    game.sees("Landed")
    assert game.scene.watching.flights == 0


def test_a_replay_pauses_scrubs_slows_and_is_deleted(launch):
    path = Logbook().keep(replace(stand_in.fly(CLASSIC, 1, 7)[0], flier=""))
    states = load_replay(path).states
    game = launch()
    game.click("Replays")
    game.press("Return", "Down")
    game.tick(4, 0.1)
    game.press("space")
    game.tick(4, 0.1)
    assert game.scene.playback.position == pytest.approx(0.4 * 0.25 * 60)
    game.click("timeline")
    assert abs(game.scene.shown().frame[0] - len(states) / 2) <= 2
    game.press("Escape", "Delete")
    assert "personal best" in game.text
    game.press("Right", "Return")
    assert not path.exists() and "Nothing here yet" in game.text


def test_reduced_motion_stills_the_menu(launch):
    game = launch()
    for still in (False, True):
        game.window.change_preferences(reduced_motion=still)
        before = game.window.canvas.steps
        game.tick(1, 0.1)
        assert (game.window.canvas.steps == before) == still


def test_full_screen_comes_and_goes(launch):
    game = launch()
    game.press("F11")
    game.until(lambda: game.window.canvas.pixels == (2560, 1440))
    assert game.window.gpu.picture(game.window.canvas).std() > 20
    game.window.change_preferences(full_screen=False)
    game.until(lambda: game.window.canvas.pixels == (800, 600))


def test_the_picture_is_on_the_screen_the_right_way_up(launch, display):
    from PIL import ImageGrab

    game = launch(flying("storm"))
    game.press("v")
    place = subprocess.check_output(["xdotool", "getwindowgeometry", "--shell", game.id], text=True)
    x, y = (int(line[2:]) for line in place.split()[1:3])
    drawn = game.window.gpu.picture(game.window.canvas).astype(int)
    game.until(
        lambda: np.abs(np.array(ImageGrab.grab((x, y, x + 800, y + 600), xdisplay=display)) - drawn).mean() < 0.5, 0
    )
