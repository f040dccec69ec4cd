"""Keys on real layouts, the mouse, quitting, and the loop."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from alight.app import widgets as w
from alight.app.drawing.rect import Rect
from alight.app.shell.preferences import Keys, load_preferences
from alight.app.shell.preferences_scene import SettingsScene
from alight.app.shell.scene import Scene

SAMPLE = next((Path(__file__).parents[1] / "samples" / "1.0-whole").rglob("settings.json"))
# X11's codes for places on the keyboard, named as on a US one.
Q, W, Y, A, S, D, Z, R, CTRL = 24, 25, 29, 38, 39, 40, 52, 27, 37


class Probe(Scene):
    def __init__(self, window):
        super().__init__(window)
        self.keys, self.mouse, self.clicks, self.unsaved = [], [], 0, False

    def draw(self, ui):
        self.clicks += w.button(ui, Rect(0, 0, 100, 40), "Button")

    def on_key(self, key):
        self.keys.append(key)
        if key == "N":
            self.window.push(w.Prompt(self.window, "Name", "", self.keys.append))
        return key != "ENTER"

    def on_press(self, event):
        self.mouse.append(event)

    on_drag = on_release = on_wheel = on_press

    def may_quit(self):
        if self.unsaved:
            self.window.confirm("Quit?", "Work is unsaved.", "Discard", self._discard)
        return not self.unsaved

    def _discard(self):
        self.unsaved = False
        self.window.quit()


@pytest.fixture
def layout(display):
    def layout(*names):
        # Xvfb gives the keyboard that xdotool types on its own map, once it has been used.
        subprocess.run(["xdotool", "key", "Shift_L"], check=True)
        subprocess.run(["setxkbmap", *names], check=True)

    yield layout
    layout("us", "-option", "")


@pytest.mark.parametrize(("name", "caps"), [("us", "WADR1"), ("fr", "ZQDR1"), ("ru", "ЦФВК1"), ("ara", "WADR1")])  # noqa: RUF001
def test_the_places_of_wasd_fire_the_thrusters_on_any_layout(launch, layout, name, caps):
    layout(name)
    game = launch(Probe)
    for code, firing in {W: (1, 0, 0), A: (0, 1, 0), D: (0, 0, 1), Q: (0, 0, 0)}.items():
        game.hold(code)
        assert Keys().firing(game.window.keyboard.held) == firing
        game.release(code)
    assert not game.window.keyboard.held
    assert "".join(map(w.key_cap, "WADR1")) == caps


def test_no_key_sticks_when_the_layout_changes_and_the_labels_follow(launch, layout):
    game = launch(Probe)
    for name, cap in [("ru", "Ц"), ("fr", "Z"), ("us", "W")]:
        game.hold(W)
        assert game.window.keyboard.held == {"W"}
        layout(name)
        game.release(W)
        game.tick(6, 0.1)
        assert not game.window.keyboard.held
        assert w.key_cap("W") == cap


def test_a_key_that_switches_between_two_layouts_leaves_none_held(launch, layout):
    layout("us,ru", "-option", "grp:caps_toggle")
    game = launch(Probe)
    game.send("keydown", W, "key", 66, "keyup", W)
    assert not game.window.keyboard.held


@pytest.mark.parametrize(("name", "undo"), [("us", Z), ("fr", W), ("de", Y), ("ru", Z)])
def test_shortcuts_go_by_their_letter_where_the_layout_has_it(launch, layout, name, undo):
    game = launch(Probe)
    layout(name)
    game.send("keydown", CTRL, "key", undo, S, "keyup", CTRL)
    assert [key for key in game.scene.keys if "+" in key] == ["CTRL+Z", "CTRL+S"]


def test_the_released_settings_open(launch, home):
    home.mkdir(exist_ok=True)
    shutil.copy(SAMPLE, home)
    preferences = launch(Probe).window.preferences
    assert (preferences.speed, preferences.ghost, preferences.volume) == (0.35, "best", 0.3)
    assert preferences.keys == Keys(("UP", "I"), ("LEFT", "J"), ("RIGHT", "L"))


@pytest.mark.parametrize(
    ("name", "main", "left", "expected"),
    [("fr", "Z", "Q", Keys()), ("fr", "W", "M", Keys(left=("LEFT", "SEMICOLON"))), ("ru", "USER_KEY(1F)", "A", None)],
)
def test_keys_that_were_stored_by_symbol_stay_in_their_places(launch, layout, home, name, main, left, expected):
    home.mkdir(exist_ok=True)
    (home / "settings.json").write_text(
        json.dumps({"format": 1, "keys": {"main": ["UP", main], "left": ["LEFT", left]}})
    )
    layout(name)
    window, expected = launch(Probe).window, expected or Keys(main=("UP", "I"))
    assert window.preferences.keys == expected
    window.change_preferences(volume=0.1)
    assert load_preferences().keys == expected


def test_a_key_is_bound_by_its_place_and_stored_as_format_2(launch, layout, home):
    layout("fr")
    game = launch(SettingsScene)
    game.window.change_preferences(volume=0.1)
    assert json.loads((home / "settings.json").read_text())["format"] == 1
    game.click("Thrust 2")
    game.press(R)
    assert "has another use" in game.text
    game.press(Q)
    assert "Thrust ↑ A" in game.text
    stored = json.loads((home / "settings.json").read_text())
    assert (stored["format"], stored["keys"]["main"]) == (2, ["UP", "Q"])


def test_a_scene_gets_the_mouse_that_no_widget_takes(launch):
    game = launch(Probe)
    scene = game.scene
    game.click("Button")
    assert (scene.clicks, scene.mouse) == (1, [])
    for number, button in enumerate(["left", "middle", "right"], 1):
        scene.mouse.clear()
        game.drag((300, 300), (360, 240), (48, 24), button=number)
        assert [(each.kind, each.button) for each in scene.mouse] == [
            (kind, button) for kind in ("press", "drag", "drag", "release")
        ]
        assert scene.mouse[1].by == pytest.approx((60, -60), abs=2)
    game.hold("shift")
    game.wheel((300, 300), -1)
    game.release("shift")
    assert (scene.mouse[-1].wheel, scene.mouse[-1].shift, scene.clicks) == (-1, True, 1)


def test_a_drag_ends_when_a_dialog_opens_over_it(launch):
    game = launch(Probe)
    scene = game.scene
    game.send(*game.point(300, 300), "mousedown", 1, "key", "n", "mouseup", 1)
    assert [each.kind for each in scene.mouse] == ["press", "release"]


@pytest.mark.parametrize("text_first", [False, True], ids=["X11 and Windows", "macOS"])
def test_a_dialog_gets_every_letter_but_that_of_the_key_that_opened_it(launch, text_first):
    game = launch(Probe)
    native, scene = game.window.native, game.scene
    native.types_before_key = text_first
    for letter in "nova":  # each key goes down before the last is up, as in quick typing
        events = [("on_key_press", ord(letter), 0), ("on_text", letter)]
        for event in reversed(events) if text_first else events:
            native.dispatch_event(*event)
        game.tick()
    native.dispatch_event("on_key_press", None, 0)  # a key that Cocoa has no symbol for
    native.dispatch_event("on_key_release", None, 0)
    game.press("Return")
    assert scene.keys == ["N", "ova"]


def test_keys_that_go_up_under_cmd_do_not_stick(launch):
    from pyglet.window import key

    game = launch(Probe)
    for event, symbol in [("on_key_press", key.W), ("on_key_press", key.LCOMMAND), ("on_key_release", key.LCOMMAND)]:
        game.window.native.dispatch_event(event, symbol, 0)
    game.tick()
    assert not game.window.keyboard.held


def test_a_scene_asks_once_before_the_window_quits(launch):
    game = launch(Probe)
    game.scene.unsaved = True
    for _ in range(2):
        game.window.native.dispatch_event("on_close")
    game.press("Escape")
    assert (game.window.closed, len(game.window.scenes)) == (False, 1)
    game.window.native.dispatch_event("on_close")
    game.tick()
    game.click("Discard")
    assert game.window.closed


def test_a_file_can_be_dropped_on_a_dialog(launch, tmp_path):
    game, dropped = launch(Probe), []
    game.window.on_drop = dropped.append
    game.press("n")
    game.drop(tmp_path / "a", tmp_path / "b")
    assert dropped == [tmp_path / "a", tmp_path / "b"]


def test_full_screen_is_on_the_monitor_that_shows_most_of_the_window(launch, monkeypatch):
    from pyglet.display.xlib import XlibScreen

    native, asked = launch(Probe).window.native, []
    monitors = [XlibScreen(native.display, x, 0, 1280, 1440) for x in (0, 1280)]
    monkeypatch.setattr(native.display, "get_screens", lambda: monitors)
    monkeypatch.setattr(native, "set_fullscreen", lambda full, screen: asked.append(screen))
    for x in (800, 1000):
        native.set_location(x, 100)
        native.fill_screen(True)
    assert asked == monitors


def test_the_real_loop_ticks_pyglets_clock_and_closes_the_scenes_after_an_error(display):
    """With a fractional Xft.dpi, which is set as xrdb does."""
    script = """if True:
        import pyglet
        from pyglet.libs.x11 import xlib
        from alight.app.shell.scene import Scene
        from alight.app.shell.window import Window
        pyglet.options.audio = ("silent",)
        xlib.XResourceManagerString = lambda display: b"Xcursor.size:\\t24\\nXft.dpi:\\t120.5\\n"
        class Failing(Scene):
            ticked = False
            def update(self, seconds):
                pyglet.clock.schedule_once(lambda _: setattr(self, "ticked", True), 0.01)
                assert not self.ticked, "the clock ticks"
            def close(self):
                print(self.window.canvas.pixels)
        window = Window(800, 600)
        window.push(Failing(window))
        window.run()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout == "(1000, 750)\n", done.stderr
    assert done.stderr.endswith("AssertionError: the clock ticks\n")
