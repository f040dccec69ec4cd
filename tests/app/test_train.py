"""The Train screen in the real window, with real trainer processes."""

import csv
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from alight.agents.plan import Request, plan
from alight.app.jobs.following import FollowedRun
from alight.app.jobs.job import TRAIN, Job
from alight.app.play.fly_scene import FlyScene
from alight.app.train.form import FROM_ACE, NEW, Form
from alight.app.train.run_scene import TOP, RunScene
from alight.app.train.training import Training
from alight.models.store import Store
from alight.sim.constants import HEIGHT_M, MARGIN_M
from alight.sim.errors import AlightError
from alight.sim.level import level_from, load_level
from alight.sim.route import problem

ENDLESS = Request("wren", seconds=600)


def train_scene(**options):
    from alight.app.train.train_scene import TrainScene

    return lambda window: TrainScene(window, **options)


def wait(game, condition):
    """Hardly any game time passes, which leaves the processor to the trainer."""
    game.until(condition, seconds=0.004)


def test_train_pause_fly_meanwhile_stop_and_race_it_by_keyboard(launch, tmp_path):
    game = launch()
    game.click("Train")
    game.press("Up", "Up", "Left", "Down", "Down")
    assert "10 minutes are up" in game.text
    game.press("Return")
    run = game.scene.run
    wait(game, lambda: run.log and run.log.progress)
    game.press("Return")
    wait(game, lambda: "Paused and saved" in game.text)
    paused_at = run.log.latest["decisions"]
    assert Store().record("rookie").decisions == paused_at
    game.press("Return", "Escape")
    wait(game, lambda: run.log.checks[-1]["landing_rate"] > 0.9)
    game.sees("Training rookie: lands")

    game.click("Train")
    game.sees("Before any training")
    assert "Generation 0" in game.text and "First landing" not in game.text and "Entropy" not in game.text
    game.press("c")
    for text in "Landing rate", "Approximate KL", "Clip fraction", "Explained variance", "a blind guess":
        assert text in game.text
    game.press("Escape", "Right", "Return")
    wait(game, lambda: "Stopped and saved" in game.text)
    game.click("Skip ahead")
    game.until(lambda: game.scene.story.lapse.swarm.landed > 50)
    assert f"Generation {Store().record('rookie').best} The best" in game.text and "First landing" in game.text
    game.press("r")
    assert isinstance(game.scene, FlyScene) and "rookie" in game.text
    game.press("Escape")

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
    game.sees("must be a whole number from 1 to")
    game.click("Start")
    typed = game.scene.form.changed["drones"]
    assert typed.endswith("x")
    assert f"not '{typed}'" in game.text
    assert game.scene.training.run is None


def test_the_choices_add_up_to_a_request():
    store = Store()
    store.copy("ace", "wren")
    form = Form(store)
    assert form.request() == Request("wren", "ppo", load_level("classic"))
    form.choose_pilot(NEW)
    form.name = "WREN"
    with pytest.raises(AlightError, match="already a pilot"):
        form.request()
    form.choose_pilot(FROM_ACE)
    form.name, form.limit, form.changed = " lark", "It lands 99%", {"gamma": "0.9", "clip": ""}
    assert form.request() == Request(
        "lark", "ppo", load_level("classic"), target=0.99, origin="ace", settings={"gamma": "0.9"}
    )


@pytest.mark.parametrize(("pilot", "level"), [("ace", "classic"), (None, "classic"), (None, "caves"), (None, "school")])
@pytest.mark.parametrize("textbook", [False, True])
def test_the_form_shows_the_settings_that_will_run(pilot, level, textbook):
    form = Form(Store(), pilot, level)
    form.textbook, form.changed = textbook, {"gamma": 0.5}
    form.review()
    if not form.problem:
        assert {each["name"]: each["value"] for each in form.settings()} == plan(form.request(), Store()).values
    else:
        with pytest.raises(AlightError, match=re.escape(form.problem)):
            plan(form.request(), Store())


def test_the_form_says_what_is_wrong_with_a_level_and_names_files_that_it_cannot_list(launch, home, monkeypatch):
    monkeypatch.setattr(Training, "keep_warm", lambda training: None)
    (home / "levels").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "samples/cases/walled.toml", home / "levels")
    (home / "levels/mine.toml.txt").write_text("fuel = 100")
    game = launch(train_scene(level="walled"))
    game.sees("mine.toml.txt")
    assert problem(load_level("walled")).text[1:30] in game.text


def test_a_run_on_a_level_that_was_given_by_its_path_is_watched_under_its_title(launch, tmp_path):
    (tmp_path / "far.toml").write_text('title = "Far away"\nfuel = 777')
    request = Request("wren", level=str(tmp_path / "far.toml"), decisions=1)
    job = Job().start(TRAIN, request, store := Store())
    game = launch(lambda window: RunScene(window, FollowedRun(store, "wren", job)))
    wait(game, lambda: game.scene.run.over)
    game.sees("of 100 landed")
    assert "Far away" in game.text and game.scene.story.level.fuel == 777 and game.window.ui.focus == "Race it"
    ceiling = game.scene._swarm._view.camera.at(0, HEIGHT_M + MARGIN_M)
    assert ceiling.imag > TOP


def test_a_mission_that_is_in_no_file_is_trained_on_and_shown_under_its_own_title(launch):
    table = {"title": "Fresh paint", "size": [16, 8], "drone": {"x": 2, "y": 2}, "pad": {"x": 13, "y": 1}}
    level = level_from(table, "unsaved")
    game = launch(train_scene(level=level, start=Request("wren", level=level, decisions=1)))
    wait(game, lambda: game.scene.run.over)
    game.sees("of 100 landed")
    assert "Fresh paint" in game.text and "train again" in game.text
    assert game.scene.story.level == level
    game.click("Train again")
    assert game.scene.form.request().level == level
    game.sees("Its best lands here 0.0%")
