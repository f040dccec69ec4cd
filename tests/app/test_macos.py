"""Our Cocoa window on top of the X11 one, with stand-ins for Cocoa. It cannot show that the real calls succeed."""

import importlib
import runpy
import signal
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pyglet
import pytest

from alight.app.shell.scene import Scene
from alight.app.shell.systems.positions import MAC_CODES, SCAN_CODES

KEY_DOWN, KEY_UP = 10, 11


@pytest.fixture
def mac(launch, monkeypatch):
    """The game, and the stand-in for pyglet.app.cocoa."""
    cocoa, darwin = MagicMock(), MagicMock()
    darwin.cocoapy.NSKeyDown, darwin.cocoapy.NSKeyUp = KEY_DOWN, KEY_UP
    darwin.cocoapy.quartz.CGEventCreateKeyboardEvent.return_value = 1
    monkeypatch.setattr(importlib.import_module("pyglet.app"), "cocoa", cocoa, raising=False)
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin", darwin)
    monkeypatch.delitem(sys.modules, "alight.app.shell.systems.macos", raising=False)
    monkeypatch.setattr("alight.app.shell.display.SYSTEM", "macos")
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    return launch(Scene), cocoa


def test_the_key_codes_are_those_that_pyglet_lists(launch):
    launch(Scene)  # pyglet is to be set up as the game does it
    listed = runpy.run_path(f"{Path(pyglet.__file__).parent}/libs/darwin/quartzkey.py")
    spelling = {"EQUAL": "EQUALS", "APOSTROPHE": "QUOTE", "GRAVE": "BACKQUOTE"}
    spelling |= {"BRACKETLEFT": "LEFTBRACKET", "BRACKETRIGHT": "RIGHTBRACKET"}
    names = {name: name.lower() if len(name) == 1 else spelling.get(name, name) for name in SCAN_CODES.values()}
    assert {listed[f"QZ_{theirs}"]: ours for ours, theirs in names.items()} == MAC_CODES


@pytest.mark.parametrize("symbol", [ord("z"), None], ids=["French", "Russian"])
def test_a_key_goes_by_its_place(mac, symbol):
    game, cocoa = mac
    current = cocoa.NSApplication.sharedApplication().currentEvent()
    current.keyCode.return_value = 13
    for event, kind, held in [("on_key_press", KEY_DOWN, {"W"}), ("on_key_release", KEY_UP, set())]:
        current.type.return_value = kind
        game.window.native.dispatch_event(event, symbol, 0)
        game.tick()
        assert game.window.keyboard.held == held


def test_the_wheel_counts_upwards(mac):
    game, turns = mac[0], []
    game.scene.on_wheel = lambda event: turns.append(event.wheel)
    game.window.native.dispatch_event("on_mouse_scroll", 0, 0, 0, -0.5)  # pyglet's figure for a deltaY of 0.5
    game.tick()
    assert turns == [0.5]


def test_cmd_q_is_cancelled_and_quits_as_the_close_button_does(mac):
    (game, cocoa), asked = mac, []
    game.window.on_quit = asked.append
    game.window.native.prepare_loop()
    (added,) = cocoa._AppDelegate_Implementation._AppDelegate.method.return_value.call_args.args
    assert (added.__name__, added(None, None)) == ("applicationShouldTerminate_", 0)
    game.tick()
    assert asked == [game.window]
