from dataclasses import replace

import pytest

from alight.app.hangar import hangar
from alight.app.play.fly_scene import FlyScene
from alight.app.play.tally import count_race
from alight.models import runs
from alight.models.learned import Learned
from alight.models.record import Generation, Result
from alight.models.stamp import stamped
from alight.models.store import Store
from alight.sim.level import level_from, load_level

STORM = load_level("storm")


@pytest.fixture
def store():
    """wren, with generations 0 to 2, of which the last is the best."""
    store, ace = Store(), Store().load("ace")
    record = replace(store.copy("ace", "wren"), generations=(), results={STORM.identity: Result(2, 100, 0.71, 58.0)})
    for number in range(3):
        content = stamped(ace.content, replace(ace.card, generation=number))
        record = store.save(
            replace(record, generations=(*record.generations, Generation(number)), best=number), content
        )
    return store


@pytest.fixture
def game(launch, store, monkeypatch):
    """Among the details, in a hangar that measures nothing unasked."""
    from alight.app.hangar.hangar_scene import HangarScene

    monkeypatch.setattr(hangar.Hangar, "keep_measuring", lambda hangar: None)
    game = launch(HangarScene)
    game.click("Details")
    return game


def answer(game, button, text):
    game.click(button)
    game.press("ctrl+u")
    game.type(str(text))
    game.press("Return")


def test_it_shows_results_and_lets_an_earlier_generation_fly_and_become_the_best(game, store):
    game.press("Tab", *["Down"] * 9)
    assert "Storm 71.0% 58" in game.text
    game.click("Generations")
    game.press("Home", "Down", "Return")
    assert "wren@1" in game.text
    game.press("Escape")
    game.click("Time-lapse")
    assert game.scene.lapse.generation == 0
    game.press("Return")
    assert game.scene.lapse.generation == 1
    game.press("Escape")
    game.click("Go back")
    game.click("Go back")
    assert (store.record("wren").best, store.record("wren").restart_from) == (1, 1)
    game.sees("1 ★ best")


def test_rename_copy_select_and_delete(game, store):
    answer(game, "Rename", "../x")
    game.sees("cannot be a pilot's name")
    game.press("Escape")
    answer(game, "Rename", "auk")
    answer(game, "Copy", "lark")
    assert store.selected() == "auk"
    game.click("Select")
    assert (store.names(), store.selected()) == (["auk", "lark"], "lark")
    game.click("Delete")
    game.press("Return")
    assert "lark" in store
    game.click("Delete")
    game.click("Delete")
    assert store.names() == ["auk"]
    assert game.scene.hangar.record.name == "auk"


def test_export_asks_before_replacing_and_import_takes_a_path_or_a_drop(game, store, tmp_path):
    file = tmp_path / "a friend.onnx"
    file.write_text("precious")
    answer(game, "Import", file)
    game.sees("not a whole, self-contained ONNX file")
    game.press("Escape")
    answer(game, "Export", file)
    assert file.read_text() == "precious"
    game.click("Replace")
    answer(game, "Import", f'"{file}"')
    game.drop(file)
    assert game.scene.hangar.record.name == "a friend-2" and len(game.window.scenes) == 1
    assert store.names() == ["a friend", "a friend-2", "wren"]
    assert store.load("a friend").content == file.read_bytes()


def test_a_pilot_in_training_cannot_be_deleted(game, store):
    with store.lock("wren"):
        game.sees("In training now")
        game.click("Delete")
        game.click("Delete")
        game.sees("is in training. Stop that run first")
    assert "wren" in store


def test_a_damaged_pilot_is_listed_with_its_fault(game, store):
    (store.folder("wren") / "pilot.json").write_text("{")
    game.sees("This pilot cannot be read")
    assert "not valid JSON" in game.text
    game.press("Down")
    game.sees("Ships with the game")


def test_an_earlier_run_shows_its_curves_and_how_it_ended(game, store):
    reporter, counters = runs.Reporter(store.folder("wren")), {"seconds": 1.5, "decisions": 9, "flights": 1234}
    reporter.write({"event": "start", "pilot": "its old name", "algorithm": "ppo", "levels": ["storm"], **counters})
    reporter.write(
        {"event": "check", "generation": 2, "best": 2, "landing_rate": 0.37, "score": 20, **counters} | {"levels": {}}
    )
    reporter.write({"event": "end", "reason": "error", "error": "training diverged.", **counters})
    game.click("Runs")
    game.sees("Run 1: ppo, storm, 1.5 s")
    game.press("Return")
    for text in "Training diverged.", "1,234 practice flights", "of 100 landed":
        game.sees(text)
    game.press("c")
    game.sees("37%")


def test_a_changed_level_is_marked_and_one_whose_file_has_gone_can_be_left_out_of_rehearsal(game, store):
    gone = level_from({"title": "Long gone", "fuel": 321}, "gone")
    results = {"another version": Result(2, 100, 1.0, 70.0, level="classic")}
    store.save(replace(store.record("wren"), results=results, learned={gone.identity: Learned.of(gone, 2)}))
    game.sees("Classic outdated")
    assert "It landed 100.0% before Classic was changed" in game.text
    game.press("Tab", "End")
    game.sees("Training rehearses this level")
    game.click("Stop rehearsing")
    game.click("Stop rehearsing")
    assert store.record("wren").learned == {} and "Long gone" not in game.text


def test_the_career_is_measured_unasked_shows_medals_and_the_tally_and_is_one_key_from_a_race(launch, monkeypatch):
    from alight.app.hangar.hangar_scene import HangarScene

    table = {
        "title": "Hop",
        "size": [9, 6],
        "medals": [60, 50, 0.1],
        "drone": {"x": 3, "y": 3},
        "pad": {"x": 4, "y": 1},
    }
    levels = [load_level("classic"), level_from(table, "hop")]
    monkeypatch.setattr(hangar, "levels_named", lambda name: levels)
    monkeypatch.setattr(hangar, "FLIGHTS_PER_LEVEL", 20)
    monkeypatch.setattr(hangar.Hangar, "_results_of_ace", {})
    store = Store()
    store.save(replace(store.copy("ace", "wren"), learned={}))
    for lead in 1, -1, -1:
        count_race("wren", lead)
    game = launch(HangarScene)
    assert "Races won It 2, you 1" in game.text
    game.sees("Hop Silver")
    assert (
        "It 0 gold 1 silver 0 bronze You 0 gold 0 silver 0 bronze" in game.text
        and "Levels led It 2, you 0" in game.text
    )
    assert store.record("wren").result_on(levels[0]).landing_rate > 0.9
    game.press("Down")
    assert "Hop Silver" not in game.text
    game.sees("Hop Silver")
    game.press("r")
    assert isinstance(game.scene, FlyScene) and "ace" in game.text
