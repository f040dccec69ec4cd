"""Missions, races and the ending, in the real window with real keys."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from stand_in import Person

from alight.app.drawing import typeset
from alight.app.play.campaign import Campaign
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import Logbook
from alight.app.shell.sound import Sound
from alight.sim.level import level_from
from alight.sim.medals import medals_of
from alight.sim.pads import last_pad
from alight.sim.replay import Replay
from alight.sim.starts import fixed_start
from alight.sim.state import PAD, Outcome

HOP = {"drone": {"x": 2, "y": 1.2}, "stop": [{"x": 2, "y": 0.5, "width": 1.5}], "pad": {"x": 4, "y": 0.5, "width": 1.5}}


@pytest.fixture
def heard(monkeypatch):
    cues = []
    monkeypatch.setattr(Sound, "play", lambda sound, name: cues.append(name))
    return cues


def landing(level, seconds, **notes):
    """A made-up flight that lands after so long."""
    states = fixed_start(level)[np.zeros(round(60 * seconds) + 1, int)]
    states.outcome[-1] = Outcome.LANDED
    return Replay(level, states, **notes)


def at_the_keys(game):
    person = Person(game.window.preferences)
    person.keyboard = game.window.keyboard
    return person


def win_bronze(levels):
    for level in levels:
        Logbook().keep(landing(level, medals_of(level).bronze - 1))


def cut_to_the_landing(game):
    """Put the flight just over its last pad, with no parcel, and let it drop."""
    flight, level = game.scene.flying.flight, game.scene.level
    state = flight.state.copy()
    state.table[PAD][:2] = x, y = last_pad(level, state)
    state.leg[...], state.x[...], state.y[...] = len(level.stop), x, y + 0.2
    state.load_x[...], state.load_y[...] = state.x, state.y
    flight._world.place([0], state)
    game.press("space")
    game.sees("A new personal best!")


def test_a_race_has_splits_goes_on_after_a_crash_and_says_who_won(launch, heard):
    level = level_from(HOP | {"about": "There and on.", "medals": [90, 0.2, 0.1]}, "hop")
    rival = landing(level, 0.5, owner="Kim")
    rival.states.leg[10:] = 1
    game = launch(lambda window: FlyScene(window, level, rival=rival))
    assert all(words in game.text for words in ("There and on.", "Bronze 90 s", "Against Kim", "Stop 1 of 1"))
    game.press("space")
    flying, person = game.scene.flying, at_the_keys(game)
    person.fly(flying, until=lambda: flying.splits)
    game.window.keyboard.clear()
    game.hold("Up")
    game.sees("Go on from the stop")
    game.release("Up")
    assert f"Stop 1 {flying.splits[0].seconds:.2f} s +" in game.text and "Kim won" not in game.text
    game.press("Return")
    person.fly(flying, until=lambda: flying.flight.state.rest[0] and flying.flight.state.x[0] > 3)
    game.window.keyboard.clear()
    game.sees("Kim won by")
    verdict = f"Kim won by {flying.flight.seconds - 0.5:.2f} s"
    assert verdict in game.text and f"{flying.flight.seconds - 0.2:.2f} s short of silver" in game.text
    assert {"start", "crash", "landed", "lose"} <= set(heard)
    game.press("space", "End")
    assert "You against Kim" in game.text and "Kim" in game.window.canvas.texts and verdict in game.text
    game.press("Escape", "r")
    assert flying.waiting and "0:00.0" in game.text


def test_a_medal_opens_the_next_chapter_and_says_so_once(launch, heard):
    _, first, second, *_ = Campaign(Logbook()).chapters
    win_bronze(first.levels[:-2])
    game = launch()
    game.click("Fly")
    game.press("Right", "Return")
    assert f"1 more medal in {first.title.lower()}" in game.text and not isinstance(game.scene, FlyScene)
    game.press("Escape")
    game.click("Continue")
    assert game.scene.level == first.levels[-2]
    cut_to_the_landing(game)
    assert f"{second.title} is open!" in game.text
    game.press("n")
    cut_to_the_landing(game)
    assert heard.count("unlock") == 1
    game.press("n")
    assert game.scene.level == second.levels[0]


def test_the_last_mission_leads_to_the_ending_and_the_credits(launch):
    *earlier, finale = Campaign(Logbook()).missions
    win_bronze(earlier)
    game = launch()
    game.click("Continue")
    cut_to_the_landing(game)
    game.press("n")
    game.sees(f"{finale.title} ·")
    assert f"You flew all {len(earlier) + 1} missions" in game.text and "won gold on 1" in game.text
    game.scene.update(60)
    game.sees(f"{earlier[0].title} ·")
    game.press("Return")
    assert "Thank you for flying" in game.text
    game.press("Escape", "Escape")
    game.sees("Ending")


def test_no_word_is_cut_short_in_the_smallest_layout(launch, home, monkeypatch):
    from alight.app.hangar.hangar import Hangar
    from alight.app.train.training import Training

    shutil.copytree(Path(__file__).parents[1] / "samples/1.0-whole", home)
    win_bronze(missions := Campaign(Logbook()).missions)
    cut, shortened = set(), typeset.shortened

    def noted(text, *measures):
        if (shown := shortened(text, *measures)) != text and str(home) not in text:
            cut.add(text)
        return shown

    monkeypatch.setattr(typeset, "shortened", noted)
    monkeypatch.setattr(Hangar, "keep_measuring", lambda hangar: None)
    monkeypatch.setattr(Training, "keep_warm", lambda training: None)
    game = launch()
    for screen in "Continue", "Watch", "Train", "Hangar", "Lab", "Replays", "Settings", "Credits":
        game.click(screen)
        game.press("Escape")
    game.click("Fly")
    levels = game.scene
    for tab, choices in enumerate(levels.tabs):
        for row in range(len(choices)):
            levels.tab, levels.row = tab, row
            game.window.ui.run(levels.draw, None, False)
    game.window.push(FlyScene(game.window, missions[-1], rival=landing(missions[-1], 1, owner="Kim")))
    game.tick()
    assert not cut


def test_the_list_of_replays_explains_its_choice_of_judge(launch):
    game = launch()
    game.click("Replays")
    game.click("Judged by", across=0.95)
    assert "how this pilot rates the flight's chances" in game.text
