"""The real window in pyglet's Win32 loop, with keys that come through Windows' own input queue."""

import ctypes
import json
import os
import subprocess
import sys
import time

import pyglet

from alight.app import widgets as w
from alight.app.commands.window import open_window
from alight.app.shell.preferences import store_preferences
from alight.app.shell.scene import Scene
from alight.models.runs import RunLog, run_files
from alight.models.store import Store

ESCAPE, W, ENTER, CTRL, A, S, D = 1, 17, 28, 29, 30, 31, 32  # scan codes
# Wine 8 gives Russian letters no key codes and no text, so their labels fall back to the US ones.
CAPS = {"us": "WAD", "fr": "ZQD", "ru": "WAD" if hasattr(ctypes.windll.ntdll, "wine_get_version") else "ЦФВ"}
KEY_UP, PATIENCE_S = 2, 600


def send(code, flags=0):
    user32 = ctypes.windll.user32
    user32.keybd_event(user32.MapVirtualKeyW(code, 1), code, flags, 0)


def press(code):
    send(code)
    send(code, KEY_UP)


def play(window, script):
    """Run the game. The script yields each condition that it waits for."""
    waiting, deadline = [lambda: window.canvas.texts], time.monotonic() + PATIENCE_S

    def step(_):
        assert time.monotonic() < deadline, window.canvas.texts
        if waiting[0]():
            waiting[0] = next(script, window.close)

    window.native.activate()
    pyglet.clock.schedule_interval(step, 0.05)
    try:
        window.run()
    finally:
        pyglet.clock.unschedule(step)
    assert next(script, None) is None, "the window closed early"


def choose(window, name):
    scene, window.ui.focus = window.scene, name
    assert name in window.ui.places, list(window.ui.places)
    press(ENTER)
    return lambda: window.closed or (window.scene is not scene and window.ui.live)


def test_the_places_of_wasd_fire_the_thrusters():
    window, keys = open_window(Scene), []
    window.scene.draw = lambda ui: w.label(ui, ui.rect, "Ready")
    window.scene.on_key = keys.append

    def script():
        for code, name in {W: "W", A: "A", D: "D"}.items():
            send(code)
            yield lambda: window.keyboard.held
            assert window.keyboard.held == {name}
            send(code, KEY_UP)
            yield lambda: not window.keyboard.held
        send(CTRL), press(S), send(CTRL, KEY_UP)
        yield lambda: "CTRL+S" in keys
        assert "".join(map(w.key_cap, "WAD")) == CAPS[os.environ.get("LAYOUT", "us")]

    play(window, script())


def test_a_pilot_trains_from_the_menu_with_the_hangar_open_and_goes_on_after_the_window():
    store_preferences(train_while_closed="yes")
    store, window = Store(), open_window()

    def best():
        return max((record.best for record in store.records()[0]), default=0)

    def script():
        yield choose(window, "Train")
        yield choose(window, "Start")
        while len(window.scenes) > 1:
            depth = len(window.scenes)
            press(ESCAPE)
            yield lambda depth=depth: len(window.scenes) != depth and window.ui.live
        yield choose(window, "Hangar")
        yield lambda: best() >= 2
        assert not [text for text, problem in window.toasts.showing if problem]
        window.quit()

    play(window, script())
    command, (name,) = [sys.executable, "-m", "alight.app", "trainer"], store.names()
    deadline = time.monotonic() + PATIENCE_S
    try:
        while not any(
            log.start.get("background") and log.progress for log in map(RunLog, run_files(store.folder(name)))
        ):
            assert time.monotonic() < deadline
            time.sleep(0.5)
        status = subprocess.run([*command, "status", "--json"], input="", capture_output=True, text=True)
        assert json.loads(status.stdout)["running"]
    finally:
        subprocess.run([*command, "stop"], input="", capture_output=True, check=True)
    assert not store.in_training(name)
