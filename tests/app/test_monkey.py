"""Seeded random keys, clicks and resizes through every screen. MONKEY_EVENTS and MONKEY_SEED make a longer run."""

import os
import random
from dataclasses import replace

import pytest
import stand_in

from alight.app.menu import SCREENS
from alight.app.play.logbook import Logbook
from alight.models.record import Generation
from alight.models.store import ACE_FILE, Store
from alight.sim.level import load_level

EVENTS = int(os.environ.get("MONKEY_EVENTS", 60))
KEYS = [*["Return", "Up", "Down", "Tab"] * 3, "Left", "Right", "space", "Escape", "shift+Tab", "period", "comma"]
KEYS += ["Home", "End", "Next", "Prior", "Delete", "BackSpace", "ctrl+a", *"wadrvp12345xZ"]


@pytest.mark.parametrize("screen", SCREENS)
def test_nothing_that_a_monkey_does_ends_the_game(launch, screen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for flight in stand_in.fly(load_level("narrow"), 3, 0):
        Logbook().keep(replace(flight, flier=""))
    record = Store().copy("ace", "wren")
    Store().save(replace(record, generations=(*record.generations, Generation(record.best + 1))), ACE_FILE.read_bytes())
    game, chance = launch(), random.Random(f"{screen} {os.environ.get('MONKEY_SEED', 0)}")
    window = game.window
    # Going full screen makes a new X window, which the monkey could not find.
    monkeypatch.setattr(window.native, "fill_screen", lambda on: None)
    window.on_quit = lambda window: None
    for _ in range(EVENTS):
        if len(window.scenes) == 1:
            game.click(screen)
            assert len(window.scenes) > 1, game.text
        roll, whole = chance.random(), window.canvas.rect
        start, end = ((chance.uniform(1, whole.width - 2), chance.uniform(1, whole.height - 2)) for _ in range(2))
        seen = [name for name, place in window.ui.places.items() if whole.holds(*place.centre)]
        if roll < 0.6:
            game.press(chance.choice(KEYS))
        elif roll < 0.8 and seen:
            game.drag(window.ui.places[chance.choice(seen)].centre, end)
        elif roll < 0.97:
            game.send(*game.point(*start), "click", "--delay", 0, chance.choice([1, 3, 4, 5]))
        else:
            game.resize(chance.randint(200, 1300), chance.randint(150, 800))
        game.tick(chance.choice([1, 1, 3]), 0.1)
        assert not window.closed
