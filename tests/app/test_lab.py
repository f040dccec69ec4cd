"""The Lab's screens in the real window, with real trainer processes."""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest
import stand_in

from alight.agents.lab.comparison_files import load_comparison
from alight.agents.lab.lessons import LESSONS, SIDES
from alight.app.lab import reward, teach
from alight.app.lab.experiment import PILOT
from alight.app.play.logbook import Logbook
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.rewards import load_reward


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def lab(launch, scratch):
    game = launch()
    game.click("Lab")
    return game


def wait(game, condition):
    """With few frames, which leaves the processor to the trainer."""
    game.until(lambda: condition() or time.sleep(0.1), seconds=0.1)


def pilot_files(home):
    return {path: path.read_bytes() for path in (home / "pilots").rglob("*") if path.is_file()}


def test_the_lab_loads_no_torch():
    code = "import sys, alight.app.lab.lab_scene; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_lesson_shows_both_runs_and_what_came_of_them(lab, scratch, monkeypatch):
    monkeypatch.setitem(LESSONS, "reward-hacking", replace(LESSONS["reward-hacking"], decisions=24_576))
    lab.click("Reward hacking")
    assert "reward += 0.1 / (1 + distance)" in lab.text
    lab.press("Return")
    experiment = lab.scene.experiment

    def shown():
        swarms = [lapse.swarm for lapse in experiment.lapses]
        return {swarm and (swarm.pilot.card.generation, swarm.state.pad_x[0], swarm.state.pad_y[0]) for swarm in swarms}

    while not experiment.result:
        lab.tick(1, 0.2)
        assert len(shown()) == 1
        time.sleep(0.1)
    first = shown()
    lab.until(lambda: shown() != first)
    assert len(shown()) == 1
    lab.tick(3)
    assert "Its best-paid term is 'nearness'" in lab.text
    for side, lapse in zip(SIDES, experiment.lapses, strict=True):
        assert lapse.swarm.pilot.card.generation == experiment.result[side]["generation"]
        assert len(experiment.curve(side, "return")[0]) > 1
        assert experiment.result[side]["decisions"] == 24_576
    lab.press("Escape")
    wait(lab, lambda: not any(scratch.glob("alight-*")))
    assert Store().names() == []


def test_leaving_a_lesson_half_way_ends_it_and_clears_it_away(lab, scratch):
    lab.click("The invisible reward")
    assert "broken horizon" in lab.text
    lab.press("Return")
    wait(lab, lambda: lab.scene.experiment.progress > 0)
    experiment = lab.scene.experiment
    lab.press("Escape")
    wait(lab, lambda: not any(scratch.glob("alight-*")))
    assert experiment.result is None
    assert "Experiments" in lab.text


def test_a_reward_is_checked_as_it_is_set_and_its_pilot_kept_only_on_request(lab, home, monkeypatch):
    monkeypatch.setattr(reward, "DECISIONS", 65_536)
    Store().copy("ace", PILOT)
    before = pilot_files(home)
    lab.click("Your own reward")
    assert "Landing earns more" in lab.text
    lab.click("Nearness", across=0.7)
    assert "hovering beats landing" in lab.text
    experiment = lab.scene.experiment
    lab.press("t")
    wait(lab, lambda: experiment.verdict)
    assert max(experiment.paid, key=experiment.paid.get) == "nearness"
    assert pilot_files(home) == before

    lab.click("Keep pilot…")
    lab.press("Return")
    assert Store().load("experiment-2").card.reward == experiment.weights
    assert before.items() <= pilot_files(home).items()


def test_a_reward_is_saved_and_opened_and_a_bad_file_changes_nothing(lab, tmp_path):
    lab.click("Your own reward")
    lab.press("Right", "Right")
    weights = dict(lab.scene.experiment.weights)
    assert weights != load_reward()
    lab.click("Save…")
    lab.press("ctrl+u")
    lab.type(str(tmp_path / "reward"))
    lab.press("Return")
    assert load_reward(tmp_path / "reward.toml") == weights

    lab.click("Reset")
    lab.click("Save…")
    lab.press("Return")
    lab.sees("Replace this file?")
    lab.press("Escape")
    lab.click("Open…")
    lab.press("Return")
    assert lab.scene.experiment.weights == weights

    (tmp_path / "reward.toml").write_text("landng = 3")
    lab.click("Open…")
    lab.press("Return")
    lab.sees("Did you mean 'landing'?")
    lab.press("Escape")
    assert lab.scene.experiment.weights == weights


def test_a_dropped_file_is_a_reward_unless_it_is_a_level(lab, tmp_path):
    (tmp_path / "reward.toml").write_text("landing = 3")
    (tmp_path / "level.toml").write_text('title = "Dropped"\nfuel = 500')
    lab.click("Your own reward")
    lab.drop(tmp_path / "reward.toml")
    assert lab.scene.experiment.weights["landing"] == 3
    lab.drop(tmp_path / "level.toml")
    assert lab.scene.level.title == "Dropped"


def test_teaching_clones_the_chosen_flights_on_a_level_whose_file_is_gone(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(teach, "SECONDS", 0.2)
    lab.click("Teach by flying")
    assert "You have no flights yet" in lab.text
    lab.click("Fly")
    file, text = tmp_path / "mine.toml", load_level("classic").path.read_text()
    file.write_text(text.replace("fuel = 1000", "fuel = 900"))
    Logbook().keep(replace(stand_in.fly(load_level(file), 1, seed=1)[0], flier=""))  # same name, other physics
    file.write_text(text.replace("fuel = 1000", "fuel = 950"))
    level = load_level(file)
    file.unlink()
    flights = [each for each in stand_in.fly(level, 16, seed=1) if each.states.landed[-1]]
    for flight in flights[1:]:
        Logbook().keep(replace(flight, flier=""))
    Logbook().keep(flights[0])  # not the player's own
    lab.window.pop()
    lab.sees(f"Copy {len(flights) - 1} flights")
    lab.click("flights", down=0.05)
    lab.sees(f"Copy {len(flights) - 2} flights")

    lab.click("run")
    experiment = lab.scene.experiment
    wait(lab, lambda: experiment.verdicts)
    assert experiment.verdicts[0].landing_rate > 0.4
    assert experiment.titles == ["Classic", "Classic (2)"]
    assert [each.identity for each in experiment.runs[PILOT].log.levels()] == [level.identity]
    assert Store().names() == []
    lab.click("keep clone")
    lab.press("Return")
    assert Store().load("clone").card.generation == 0


def test_a_comparison_of_variants_fills_in_and_is_there_on_the_next_visit(lab):
    lab.click("Compare")
    experiment = lab.scene.experiment
    lab.click("all")
    lab.click("reinforce")
    lab.click("Add a variant…")
    lab.type(",clip=0.2")
    lab.press("Return")
    experiment.form.seeds, experiment.form.axis, experiment.form.decisions = 1, "decisions", 40_000
    lab.click("run")
    lab.press("Escape")
    lab.sees("Stop the comparison?")
    lab.press("Escape")
    wait(lab, lambda: not experiment.jobs.running)
    comparison = load_comparison(experiment.folder)
    assert [run.algorithm for run in comparison.runs] == ["reinforce", "ppo:gae_lambda=0,clip=0.2"]
    assert comparison.decisions == 40_000
    lab.press("Escape")
    lab.click("Compare")
    assert comparison.verdict() in lab.text
    assert Store().names() == []


def test_compare_opens_on_a_released_comparison_and_refuses_bad_variants(lab, home, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "samples/1.0-whole/comparisons", home / "comparisons")
    (tmp_path / "mine.py").write_text("raise SystemExit")
    lab.click("Compare")
    assert "ppo wins" in lab.text
    form = lab.scene.experiment.form
    before = dict(form.chosen)
    for typed, said in ("ppo:clip=7", "from 0.01 to 1"), (f"{tmp_path}/mine.py:A", "runs no Python files"):
        with pytest.raises(AlightError, match=said):
            form.add_variant(typed)
    assert form.chosen == before
