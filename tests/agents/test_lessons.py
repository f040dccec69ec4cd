import json
import signal
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
import torch

from alight.agents import catalogue
from alight.agents.lab.lessons import LESSONS, SIDES, LessonRequest
from alight.agents.lab.run_lesson import moving_target, run_side
from alight.agents.rl.maths import td_target
from alight.app.commands import cli
from alight.models.store import Store

ALIGHT = [sys.executable, "-m", "alight.app"]
each_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)


@each_lesson
def test_a_lesson_leaves_no_setting_to_the_defaults(lesson):
    assert set(lesson.settings) == set(catalogue.find(lesson.algorithm).keys)


@each_lesson
def test_the_two_runs_differ_in_one_thing(lesson):
    differences = [
        lesson.settings_of("broken") != lesson.settings_of("fixed"),
        lesson.reward_of("broken") != lesson.reward_of("fixed"),
        lesson.broken.parts != lesson.fixed.parts,
        lesson.broken.level.load().identity != lesson.fixed.level.load().identity,
    ]
    assert sum(differences) == 1
    assert len(lesson.broken.settings) + len(lesson.broken.parts) <= 1


def test_the_moving_target_differs_from_the_true_one_only_in_its_gradient():
    step = torch.tensor([1.0, 1.0]), torch.tensor([2.0, 2.0], requires_grad=True), torch.tensor([False, True]), 0.9
    moving, still = moving_target(*step), td_target(*step)
    assert moving.tolist() == still.tolist() == pytest.approx([2.8, 1])
    assert torch.autograd.grad(moving.sum(), step[1])[0].tolist() == pytest.approx([0.9, 0])
    assert not still.requires_grad


def test_the_moving_target_reaches_the_algorithm_and_lowers_its_loss(tmp_path, monkeypatch):
    monkeypatch.setattr("alight.agents.lab.run_lesson.FLIGHTS", 16)
    lesson = replace(LESSONS["moving-target"], decisions=128_000)
    broken, fixed = (run_side(LessonRequest(lesson, 0, tmp_path), side) for side in SIDES)
    assert broken["critic_loss"] < fixed["critic_loss"] / 3
    assert broken["decisions"] == fixed["decisions"] >= lesson.decisions
    assert broken["horizon"] == 100


def test_reward_hacking_from_the_command_line_leaves_the_players_pilots_alone(home, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    Store().copy("ace", "broken")
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    arguments = ["lab", "Reward-Hacking", "--seed=7", "--decisions=50000", "--json", f"--folder={tmp_path}/runs"]
    assert cli.main(arguments) == 0
    result = json.loads(capsys.readouterr().out)
    broken, fixed = result["broken"], result["fixed"]
    assert broken["return"] > 5 + max(broken["first_return"], fixed["return"])
    assert max(broken["terms"], key=broken["terms"].get) == "nearness"
    assert "'nearness'" in result["finding"]
    assert broken["generation"] == Store(tmp_path / "runs").record("broken").latest
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


def test_the_reality_gap_judges_both_pilots_in_a_world_that_neither_trained_in(tmp_path, monkeypatch):
    """benchmarks/lab.py measures the whole lesson."""
    monkeypatch.setattr("alight.agents.lab.run_lesson.FLIGHTS", 64)
    lesson, events = LESSONS["reality-gap"], []
    assert lesson.level.load().sensors.delay == 4
    broken = run_side(LessonRequest(replace(lesson, decisions=120_000), 0, tmp_path), "broken")
    assert broken["training_landing_rate"] - broken["landing_rate"] > 0.3
    run_side(LessonRequest(replace(lesson, decisions=1), 0, tmp_path), "fixed", events.append)
    trained_on = events[0]["tables"]["random-drones"]
    assert {"mass", "thrust", "lag"} <= trained_on["drone"].keys() and "sensors" not in trained_on


def test_a_killed_lesson_leaves_no_process_behind(tmp_path):
    with subprocess.Popen([*ALIGHT, "lab", "short-horizon", "--folder", tmp_path / "runs"]) as process:
        while "fixed" not in Store(tmp_path / "runs"):
            assert psutil.wait_procs([psutil.Process(process.pid)], 0.05)[1]
        children = psutil.Process(process.pid).children()
        process.kill()
    assert children
    _, left = psutil.wait_procs(children, 2)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    assert Store(tmp_path / "runs").record("fixed").decisions < LESSONS["short-horizon"].decisions


def test_a_finding_says_when_a_seed_does_not_make_the_point():
    lesson, figures = LESSONS["moving-target"], {"landing_rate": 0.9, "critic_loss": 0.02}
    assert "does not make the point" in lesson.finding(figures, figures)
    assert "no lower" in lesson.finding(figures, figures)
    said = lesson.finding({"landing_rate": 0.0, "critic_loss": 0.0002}, figures)
    assert "100 times lower" in said
    assert "does not make the point" not in said


def test_the_command_lists_the_lessons_and_refuses_what_it_cannot_do(tmp_path, capsys):
    assert cli.main(["lab", "--json"]) == 0
    assert [each["name"] for each in json.loads(capsys.readouterr().out)] == list(LESSONS)
    assert cli.main(["lab", "moving"]) == 1
    assert "moving-target" in capsys.readouterr().err
    (tmp_path / "notes.txt").write_text("mine")
    assert cli.main(["lab", "moving-target", "--folder", str(tmp_path)]) == 1
    assert "empty folder" in capsys.readouterr().err
