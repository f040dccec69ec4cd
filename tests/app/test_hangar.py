from dataclasses import replace

import pytest

from alight.app.hangar import hangar
from alight.models import runs
from alight.models.record import Generation, Result
from alight.models.store import ACE_FILE, Store


@pytest.fixture
def store():
    """wren, with generations 0 to 2, of which the last is the best."""
    store, content = Store(), ACE_FILE.read_bytes()
    record = replace(store.copy("ace", "wren"), generations=(), results={"storm": Result(2, 100, 0.71, 58.0)})
    for number in range(3):
        record = store.save(
            replace(record, generations=(*record.generations, Generation(number)), best=number), content
        )
    return store


@pytest.fixture
def game(launch, store):
    game = launch()
    game.click("Hangar")
    return game


def answer(game, button, text):
    game.click(button)
    game.press("ctrl+u")
    game.type(str(text))
    game.press("Return")


def test_it_shows_results_and_lets_an_earlier_generation_fly_and_become_the_best(game, store):
    assert "Storm 71.0% 58" in game.text
    game.press("Tab", "Tab", "Tab", "Tab", "Tab", "Down", "Return")
    assert game.scene.pilot.name == "wren@1"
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
    game.window.native.dispatch_event("on_file_drop", 0, 0, [str(file)])
    game.tick()
    assert store.names() == ["a friend", "a friend-2", "wren"]
    assert store.load("a friend").content == store.load("wren").content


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
    reporter.write({"event": "check", "generation": 2, "best": 2, "landing_rate": 0.37, "score": 20, **counters})
    reporter.write({"event": "end", "reason": "error", "error": "training diverged.", **counters})
    game.click("Runs")
    game.sees("Run 1: ppo, storm, 1.5 s")
    game.press("Return")
    for text in "Training diverged.", "37%", "of 100 landed":
        game.sees(text)


def test_measuring_stores_a_result_for_every_level_and_ace_needs_no_asking(game, store, monkeypatch):
    monkeypatch.setattr(hangar, "FLIGHTS_PER_LEVEL", 40)
    game.scene.hangar.pilots[-1].results.clear()
    store.copy("ace", "wren 2")
    game.sees("wren 2")
    game.press("End")
    assert "Measuring…" in game.text
    game.press("Up")
    game.click("Measure")
    game.until(lambda: not game.scene.hangar.measuring)
    results = store.record("wren 2").results
    assert set(results) == {level.name for level in game.scene.hangar.levels}
    assert results["classic"].landing_rate > 0.95
