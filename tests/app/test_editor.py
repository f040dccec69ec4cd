"""The editor in the real window."""

import subprocess
import sys
import time

import pytest

from alight.app.editor import recovery
from alight.app.editor.editor_scene import EditorScene
from alight.app.menu import MenuScene
from alight.app.play.logbook import Logbook
from alight.models.store import Store
from alight.sim.level import load_level, own_levels

TYPED = """\
# Mine.
size = [16, 8]
drone = {x = 3, y = 4}
pad = {x = 13, y = 3.5}

[[tunnel]]
points = [[2, 4], [14, 4]]
width = 3
"""


@pytest.fixture
def typed(tmp_path):
    (tmp_path / "typed.toml").write_text(TYPED)
    return tmp_path / "typed.toml"


def editor_on(launch, path):
    game = launch()
    game.window.push(scene := EditorScene(game.window, load_level(path)))
    game.tick()
    return game, scene


def on_canvas(game, place):
    at = complex(game.scene.viewport.camera.at(place.real, place.imag))
    return at.real, at.imag


def drag(game, *places, button=1):
    game.drag(*(on_canvas(game, place) for place in places), button=button)


def sees(game, text):
    """With no time passing, so that no trainer warms up."""
    game.until(lambda: text in game.text, seconds=0)


def test_a_cave_is_drawn_flown_trained_on_saved_and_raced_by_a_friend(launch, tmp_path, monkeypatch):
    game = launch()
    game.click("Editor")
    scene = game.scene
    sees(game, "where it meets the rock")
    assert "from the drone to the flag" in game.text
    game.press("t")
    assert game.scene is scene and "no way through to the pad" in game.text
    drag(game, 4 + 12j, 10 + 13j, 16 + 8j, 22 + 9j, 28 + 5.5j)
    game.press("6")
    drag(game, 10 + 12.2j)
    drag(game, 19 + 7.8j)
    game.wheel(on_canvas(game, 10 + 12j), 2)
    sees(game, "The way is open")
    drawn, camera = scene.editor.level, scene.viewport.camera
    assert len(drawn.stop) == 2

    game.press("f", "space")
    game.until(lambda: game.scene.flying.flown)
    game.press("Escape", "p")
    game.sees("of 100 landed")
    game.press("Escape", "t")
    game.until(lambda: (scene.training.run.log and len(scene.training.run.log.checks) > 1) or scene.training.run.over)
    game.press("Escape")
    assert (game.scene, scene.editor.level, scene.viewport.camera) == (scene, drawn, camera)
    assert scene.training.levels[0].identity == drawn.identity and not scene.training.run.error

    # The same pilot goes on with the changed cave, as soon as its first run has stopped.
    first = scene.training.run
    game.press("1")
    drag(game, 10 + 13j, 10 + 15j)
    game.press("t")
    game.until(lambda: (game.scene is not scene and scene.training.run.log) or scene.training.run.error)
    assert first.over and scene.training.run is not first and Store().names() == [first.pilot]
    game.press("Escape", "ctrl+z", "ctrl+s")
    job = scene.training.run.job
    game.close()

    game = launch()
    game.click("Fly")
    game.click("Your levels")
    assert "My cave" in game.text and own_levels()[0][0].identity == drawn.identity
    game.press("Escape")
    game.click("Replays")
    game.click("Export…")
    game.press("Return")
    game.type("Robin")
    game.press("Return", "ctrl+a")
    game.type(str(tmp_path / "flight"))
    game.press("Return")
    game.until(lambda: job.done)
    game.close()

    monkeypatch.setenv("ALIGHT_HOME", str(tmp_path / "friend"))
    game = launch()
    game.click("Open a file")
    game.type(str(tmp_path / "flight.replay"))
    game.press("Return")
    game.sees("Against Robin")
    game.press("space")
    game.until(lambda: game.scene.flying.flown)
    assert game.scene.flying.flown.rival.owner == "Robin" and own_levels()[0][0].identity == drawn.identity
    assert [entry.mine for entry in Logbook().entries()] == [True, False]


def test_the_view_the_panels_and_the_keys(launch, typed):
    game, scene = editor_on(launch, typed)
    place = on_canvas(game, 8 + 4j)
    game.wheel(place, 3)
    assert on_canvas(game, 8 + 4j) == pytest.approx(place, abs=1.5)
    game.drag(place, (place[0] - 90, place[1] + 30), button=3)
    assert on_canvas(game, 8 + 4j) == pytest.approx((place[0] - 90, place[1] + 30), abs=3)
    assert not scene.filing.document.can_undo
    game.press("0", "g", "bracketright")
    drag(game, 8.1 + 4.1j, 7 + 5j, 8.1 + 6.4j)
    assert (scene.editor.level.tunnel[1].points, scene.editor.level.tunnel[1].width) == (((8, 4), (8, 6.5)), 2.6)
    game.click("Stop")
    drag(game, 6 + 3j)
    game.click("Refuel")
    game.press("Right", "l")
    game.click("Wind")
    game.click("Title")
    game.press("ctrl+a")
    game.type("flat top")
    game.press("Return", "ctrl+s")
    level = load_level(typed)
    assert (level.title, level.stop[0].x, level.stop[0].refuel, bool(level.wind)) == ("flat top", 6.5, True, True)
    game.press(*["ctrl+z"] * 7, "ctrl+s")
    assert typed.read_text() == TYPED


def test_leaving_and_quitting_ask_first(launch, typed):
    game, scene = editor_on(launch, typed)
    drag(game, 8 + 4j, 8 + 6j)
    game.press("Escape")
    game.click("Cancel")
    game.press("f")
    game.window.native.dispatch_event("on_close")
    sees(game, "Save your changes?")
    game.press("Escape", "Escape", "ctrl+n", "Down", "Return")
    game.click("Don't save")
    assert scene.editor.level.title == "My level" and typed.read_text() == TYPED
    game.drop(typed)
    drag(game, 8 + 4j, 8 + 6j)
    game.window.on_quit = lambda window: window.toast("Goodbye")
    game.window.native.dispatch_event("on_close")
    game.tick()
    game.press("Return")
    assert "Goodbye" in game.text and isinstance(game.scene, MenuScene)
    assert len(load_level(typed).tunnel) == 2 and recovery.abandoned() == ([], [])


def test_a_file_that_changes_is_followed_and_never_overwritten_unasked(launch, typed):
    game, scene = editor_on(launch, typed)
    typed.write_text("fuel = 555\n" + TYPED)
    game.sees("changed on disk")
    typed.write_text("fuel = \n" + TYPED)
    game.sees("not valid TOML")
    assert scene.editor.level.fuel == 555
    drag(game, 8 + 4j, 8 + 6j)
    game.press("ctrl+s", "Return")
    assert typed.read_text().startswith("fuel = \n")
    game.press("ctrl+s")
    game.click("Overwrite")
    assert (load_level(typed).fuel, len(load_level(typed).tunnel)) == (555, 2)


def test_unsaved_work_survives_a_crash(launch, display, typed, home):
    def xdotool(*command):
        return subprocess.check_output(["xdotool", *map(str, command)], text=True, timeout=120).strip()

    with subprocess.Popen([sys.executable, "-m", "alight.app", "edit", typed]) as editor:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "^Alight$")
            deadline = time.monotonic() + 120
            while not list(home.glob("drafts/*.json")):  # Until the first frame there is no map to dig in.
                assert time.monotonic() < deadline
                xdotool("mousemove", "--window", window, 640, 200, "click", 1, "sleep", 0.3)
        finally:
            editor.kill()
    assert typed.read_text() == TYPED
    game = launch()
    game.click("Editor")
    assert "your changes to Typed" in game.text
    game.press("Return")
    dug = game.scene.editor.level.tunnel
    game.press("ctrl+s", "Escape")
    assert typed.read_text().startswith("# Mine.") and load_level(typed).tunnel == dug and len(dug) > 1
    assert not list(home.glob("drafts/*"))


def test_shift_digs_straight_and_asks_for_another_pilot(launch, typed, monkeypatch):
    game, scene = editor_on(launch, typed)
    game.hold("shift")
    drag(game, 4 + 4j, 6 + 7j, 9 + 6j)
    game.release("shift")
    assert len(scene.editor.level.tunnel[1].points) == 2
    asked = []
    monkeypatch.setattr(scene.trainee, "train", lambda level, afresh: asked.append(afresh))
    game.press("t")
    game.press("shift+t")
    assert asked == [False, True]


def test_any_level_in_the_list_opens_in_the_editor(launch):
    game = launch()
    game.click("Fly")
    game.click("Edit")
    assert "My First flight" in game.text and game.scene.editor.tool == "Rock"


def test_the_route_comes_back_if_its_process_dies(launch, typed):
    game, scene = editor_on(launch, typed)
    scene.surveyor._process.kill()
    drag(game, 8 + 4j)
    game.until(lambda: scene.surveyor.failed or scene.survey, seconds=0)
    drag(game, 9 + 4j)
    sees(game, "The way is open")
