"""The Train screen in the real window, with real trainer processes."""

import csv
import os
import signal

import pytest

from alight.agents.plan import Request
from alight.app.train.form import FROM_ACE, NEW, Course
from alight.app.train.training import Training
from alight.models.store import Store
from alight.sim.errors import AlightError

ENDLESS = Request("wren", seconds=600)


def train_scene(**options):
    from alight.app.train.train_scene import TrainScene

    return lambda window: TrainScene(window, **options)


def wait(game, condition):
    """Hardly any game time passes, which leaves the processor to the trainer."""
    game.until(condition, seconds=0.004)


def test_fly_watch_and_train_in_one_sitting_by_keyboard(launch, tmp_path):
    game = launch()
    game.press("Return", "Down", "Return")
    flight = game.scene.flight
    game.hold("Up")
    game.until(lambda: flight.state.fuel[0] < flight.level.fuel)
    game.release("Up")
    game.until(lambda: flight.outcome)
    game.press("Escape", "Escape", "Down", "Return", "Return")
    game.sees("landed 1 of 1")

    game.press("Escape", "Escape", "Down", "Return")
    game.sees("Grow a pilot of your own")
    game.press("Up", "Up", "Left", "Down", "Down")
    assert "10 minutes are up" in game.text
    game.press("Return")
    run = game.scene.run
    wait(game, lambda: run.log and run.log.progress)
    game.press("Return")
    wait(game, lambda: "Paused and saved" in game.text)
    paused_at = run.log.latest["decisions"]
    assert Store().record("rookie").decisions == paused_at
    game.press("Return", "Escape", "Up", "Up", "Return", "Return")
    assert game.scene.flight.outcome == 0
    wait(game, lambda: run.log.checks[-1]["landing_rate"] > 0.8)

    game.press("Escape", "Escape", "Down", "Down", "Return")
    game.sees("Time-lapse")
    assert game.scene.view.lapse.generation == 0
    assert all(len(game.scene.view.curve(name).x) > 1 for name in ("landing_rate", "score", "critic_loss", "entropy"))
    game.press("Right", "Return")
    wait(game, lambda: "Stopped and saved" in game.text)
    game.click("Skip ahead")
    game.until(lambda: game.scene.view.lapse.swarm.landed > 50)
    assert game.scene.view.lapse.generation == Store().record("rookie").best

    game.click("Save CSV")
    game.press("ctrl+u")
    game.type(str(tmp_path / "curves"))
    game.press("Return")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert len(rows) == len(run.log.checks) + len(run.log.progress)


def test_a_second_window_follows_the_run_and_both_say_when_the_trainer_dies(launch):
    first = launch(train_scene(start=ENDLESS))
    run = first.scene.run
    wait(first, lambda: run.log and run.log.progress)
    second = launch(train_scene())
    second.sees("follow that run")
    second.press("Return")
    second.sees("Pause")
    second.click("Pause")
    wait(first, lambda: run.state == "paused")
    os.kill(run.job.pid, signal.SIGKILL)
    wait(first, lambda: "ended by signal 9" in first.text)
    second.sees("cut off")
    assert Store().record("wren").decisions == run.log.latest["decisions"]


def test_a_bad_setting_is_named_and_starts_nothing(launch, monkeypatch):
    monkeypatch.setattr(Training, "keep_warm", lambda training: None)
    game = launch(train_scene())
    game.click("Advanced")
    game.sees("How many drones fly at once")
    game.click("drones")
    game.type("x")
    game.click("Start")
    typed = game.scene.course.changed["drones"]
    assert typed.endswith("x")
    game.sees("must be a whole number from 1 to")
    assert f"not '{typed}'" in game.text
    assert game.scene.training.run is None


def test_the_choices_add_up_to_an_order():
    store = Store()
    store.copy("ace", "wren")
    course = Course(store)
    assert course.request() == Request("wren", "ppo")
    course.choose_pilot(NEW)
    course.name = "WREN"
    with pytest.raises(AlightError, match="already a pilot"):
        course.request()
    course.choose_pilot(FROM_ACE)
    course.name, course.limit, course.changed = " lark", "It lands 99%", {"gamma": "0.9", "clip": ""}
    assert course.request() == Request("lark", "ppo", target=0.99, origin="ace", settings={"gamma": "0.9"})
