"""Quitting, the background trainer and the news on the next launch."""

import os
import time
from dataclasses import replace

import pytest

from alight.agents.plan import Request
from alight.app.jobs import background as background_trainer
from alight.app.jobs import system
from alight.app.play.fly_scene import FlyScene
from alight.models import background
from alight.models.record import Generation, Result
from alight.models.store import ACE_FILE, Store
from alight.sim.level import load_level

EAGER = """
import pathlib, runpy, sys
from alight.app.jobs import system
system.lower_priority = pathlib.Path({note!r}).touch
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture
def store():
    yield Store()
    background.stop(Store())


@pytest.fixture
def visit(launch):
    """Opens the window as `alight` does."""
    from alight.app.train import away

    def visit():
        game = launch()
        game.window.on_quit = away.on_quit
        away.on_launch(game.window)
        game.tick()
        return game

    return visit


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(autouse=True)
def modesty(tmp_path, monkeypatch):
    """At the lowest priority a trainer hardly gets a turn on a busy machine, so it only notes that it would take it."""
    note, start = tmp_path / "lowered", system.start_module
    (tmp_path / "eager.py").write_text(EAGER.format(note=str(note)))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(system, "start_module", lambda *arguments, **streams: start("eager", *arguments, **streams))
    return note


def test_train_close_the_window_and_find_a_better_pilot_and_the_summary(visit, store, monkeypatch):
    from alight.app.train.train_scene import TrainScene

    def on_two_levels(store, request, start=background_trainer.start):
        assert request.level == "all"
        return start(store, replace(request, level=("first-flight", "classic")))

    monkeypatch.setattr(background_trainer, "start", on_two_levels)
    game = visit()
    # The pilot takes these settings into the background, where the defaults are made for minutes and not seconds.
    quick = {"hidden": 32, "drones": 704, "steps": 8, "minibatch": 1024, "learning_rate": 0.01, "check_every": 20_000}
    game.window.push(TrainScene(game.window, start=Request("wren", seed=1, seconds=600, settings=quick)))
    game.tick()
    run = game.scene.run
    game.until(lambda: run.log and run.log.progress, seconds=0.004)
    game.window.native.dispatch_event("on_close")
    game.sees("Go on training while you are away?")
    game.click("Quit and train")
    assert game.window.closed
    game.close()

    def gain():
        before, now = store.baseline("wren"), store.record("wren").results
        return before and sum(now[level].landing_rate - result.landing_rate for level, result in before.results.items())

    until(lambda: (gain() or 0) > 0.3)
    game = visit()
    game.sees("wren is still training in the background")
    game.click("Stop training")
    until(lambda: not background.status(store)["running"])
    game.sees("wren has been training")
    before, record = store.baseline("wren"), store.record("wren")
    assert record.best > before.generation
    assert game.scene.news.changes and str(game.scene.news.changes[0]) in game.text
    game.click("Before and after")
    game.sees(f"Generation {record.best}")
    assert f"Generation {before.generation}" in game.text
    assert game.window.preferences.train_while_closed == "yes"


def test_the_question_is_asked_once_and_no_starts_nothing(visit, store):
    game = visit()
    game.click("Quit")
    game.press("Escape")
    assert not game.window.closed
    game.click("Quit")
    game.window.native.dispatch_event("on_key_press", 0xFF0D, 0)
    game.until(lambda: game.window.closed)
    game.close()
    game = visit()
    game.window.quit()
    assert game.window.closed
    assert not background_trainer.has_run(store)


def test_a_selected_pilot_that_can_only_fly_leaves_the_training_to_another(visit, store, modesty):
    store.save(replace(store.copy("ace", "guest"), algorithm="sb3"))
    store.copy("ace", "wren")
    store.select("guest")
    game = visit()
    game.click("Quit")
    game.sees("wren can practise every level")
    game.click("Quit and train")
    game.close()
    until(lambda: background.status(store)["running"])
    assert background.status(store)["pilot"] == "wren" and modesty.exists()


def test_the_news_is_told_once(visit, store):
    storm, wind = (load_level(name).identity for name in ("storm", "wind"))
    record = store.copy("ace", "wren")
    store.save(
        replace(record, results={storm: Result(record.best, 256, 0.71, 58.0), wind: Result(record.best, 256, 0, 0)})
    )
    store.set_baseline("wren")
    best = record.best + 1
    grown = replace(record, generations=(*record.generations, Generation(best)), best=best)
    store.save(
        replace(grown, results={storm: Result(best, 256, 0.96, 80.0), wind: Result(best, 256, 0, 0)}),
        ACE_FILE.read_bytes(),
    )
    game = visit()
    assert "Storm: lands 71% to 96%, score 58 to 80" in game.text and "Wind" not in game.text
    game.press("r")
    assert isinstance(game.scene, FlyScene) and "Storm" in game.text and "wren" in game.text
    game.press("Escape")
    game.click("Before and after")
    game.tick(2)
    before, after = (view.lapse.swarm.state for view in game.scene.views)
    assert (before.table == after.table).all()
    game.press("Escape", "Escape")
    game.close()
    assert "While you were away" not in visit().text


def test_a_trainer_that_failed_says_why_at_the_next_launch(visit, store):
    job = background_trainer.start(store, Request("wren", level="nowhere"))
    until(lambda: job.done)
    game = visit()
    assert "Background training ended early: unknown level 'nowhere'" in game.text
    game.click("Close")
    game.close()
    assert "While you were away" not in visit().text
