"""Seeded random keys, clicks, drags and resizes through every screen.

MONKEY_EVENTS and MONKEY_SEED make a longer run, and `-s` lists the scenes that it met.
"""

import os
import random
from collections import Counter
from dataclasses import replace

import pytest
import stand_in

from alight.app.menu import SCREENS
from alight.app.play.logbook import Logbook
from alight.app.shell.folders import Browser
from alight.models.record import Generation
from alight.models.store import ACE_FILE, Store
from alight.sim.level import load_level

EVENTS = int(os.environ.get("MONKEY_EVENTS", 30))
KEYS = [*["Return", "Up", "Down", "Tab"] * 4, "Left", "Right", "space", "Escape", "Escape", "shift+Tab", "period"]
KEYS += ["comma", "Home", "End", "Next", "Prior", "Delete", "BackSpace", "minus", "equal", "bracketleft", "F1"]
KEYS += [*(f"ctrl+{letter}" for letter in "aszy"), *"wadrvpclembtgs1234567890Z"]


def stock_the_data_folder(folder):
    """Returns some files to drop on the window."""
    for flight in stand_in.fly(load_level("narrow"), 3, 0):
        Logbook().keep(replace(flight, flier=""))
    flight.save(folder / "a.replay")
    record = Store().copy("ace", "wren")
    Store().save(replace(record, generations=(*record.generations, Generation(record.best + 1))), ACE_FILE.read_bytes())
    (folder / "wide.toml").write_text("size = [16, 8]\n")
    (folder / "wrong.toml").write_text("size = 3\n")
    return [*sorted(folder.glob("*.*")), ACE_FILE, folder]


def act(game, chance, files):
    window, roll = game.window, chance.random()
    whole = window.canvas.rect
    start, *places = ((chance.uniform(1, whole.width - 2), chance.uniform(1, whole.height - 2)) for _ in range(3))
    widgets = [place.centre for place in window.ui.places.values() if whole.holds(*place.centre)]
    if roll < 0.55:
        game.press(chance.choice(KEYS))
    elif roll < 0.75 and widgets:
        game.drag(chance.choice(widgets), *places[: chance.randrange(2)])
    elif roll < 0.85:
        game.drag(start, *places, button=chance.choice([1, 1, 2, 3]))
    elif roll < 0.97:
        game.send(*game.point(*start), "click", "--delay", 0, chance.choice([1, 3, 4, 5]))
    elif roll < 0.98:
        game.drop(chance.choice(files))
    else:
        game.resize(chance.randint(200, 1100), chance.randint(150, 700))


@pytest.mark.parametrize("screen", ["Continue", *SCREENS, "Open a file", "Credits"])
def test_nothing_that_a_monkey_does_ends_the_game(launch, screen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    go = Browser.go  # The monkey must not walk out of its own folder and save over real files.
    monkeypatch.setattr(
        Browser, "go", lambda self, to: go(self, to if to.resolve().is_relative_to(tmp_path) else tmp_path)
    )
    files = stock_the_data_folder(tmp_path)
    game, chance = launch(size=(640, 480)), random.Random(f"{screen} {os.environ.get('MONKEY_SEED', 0)}")
    window, met = game.window, Counter()
    # Going full screen makes a new X window, which the monkey could not find.
    monkeypatch.setattr(window.native, "fill_screen", lambda on: None)
    window.on_quit = lambda window: None
    for _ in range(EVENTS):
        if len(window.scenes) == 1:
            game.click(screen)
            assert len(window.scenes) > 1, game.text
        met[type(window.scene).__name__] += 1
        act(game, chance, files)
        game.tick(chance.choice([1, 1, 3]), 0.1)
        assert not window.closed
    print(f"\n{screen}: {dict(met)}")
