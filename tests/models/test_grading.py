import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

from alight.app.commands.cli import main
from alight.models.controller import Controller, pilot_named
from alight.models.evaluation import evaluate, fly
from alight.models.grading import Grading, grade
from alight.models.store import ACE_FILE, Store
from alight.sim.level import level_from, load_level
from alight.sim.route import length_m
from alight.sim.starts import Starts
from alight.sim.state import Outcome

PID = f"{Path(__file__).parents[2] / 'examples' / 'pid.py'}:PID"
SENSOR = """
from alight.sim.sensors import sensor

@sensor(lambda level: False, altitude="altitude")
def altitude(level, state):
    return [state.y / 3 - 1]

def drop(seen):
    return 0, 0, 0
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def answer(capsys):
    def evaluated(*arguments):
        assert main(["evaluate", *arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return evaluated


def rows():
    with Path("grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_is_graded_into_one_table_whatever_it_holds(answer):
    (folder := Path("class")).mkdir()
    for name in "=1+1.onnx", "wren.ONNX":
        shutil.copy(ACE_FILE, folder / name)
    (folder / "broken.onnx").write_text("homework")
    (folder / "code.py").write_text("open('ran', 'w')")
    data = answer("class", "nobody", PID, "--level=classic", "--level=wind", "--flights=20", "--csv=grades.csv")
    names = ["'=1+1", "broken", "wren", "nobody", "PID"]
    assert [(row["pilot"], row["level"]) for row in rows()] == [(n, at) for n in names for at in ("classic", "wind")]
    assert [bool(row["problem"]) for row in rows()] == [not row["landing_rate"] for row in rows()]
    assert ["problem" in each for each in data] == [False, True, False, True, False]
    assert float(rows()[5]["mean_score"]) == answer("ace", "--level=wind", "--flights=20")["mean_score"]
    assert not Path("ran").exists()


def test_one_pilot_on_one_level_answers_as_it_always_has(answer):
    summary = evaluate(Store().load("ace"), load_level("classic"), 30, seed=2).summary()
    generation = Store().load("ace").card.generation
    expected = {"pilot": "ace", "generation": generation, "level": "classic", "seed": 2, **summary}
    Path("ace").mkdir()
    assert answer("ace", "--flights=30", "--seed=2") == json.loads(json.dumps(expected))
    assert len(summary) == 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nobody"], "unknown pilot"),
        (["."], "no .onnx file"),
        (["ace", "--level=clasic"], "unknown level"),
        (["ace", "--csv", "wren.onnx"], "--csv takes the file to write"),
    ],
)
def test_a_mistake_in_the_command_ends_it(capsys, arguments, cause):
    assert main(["evaluate", *arguments]) == 1
    assert cause in capsys.readouterr().err


def test_namesakes_are_told_apart(answer):
    for folder, width in ("a", 1), ("b", 2):
        Path(folder).mkdir()
        shutil.copy(ACE_FILE, f"{folder}/pilot.onnx")
        Path(folder, "level.toml").write_text(f"pad.width = {width}")
    levels = ["--level=a/level.toml", "--level=b/level.toml", "--level=a/level.toml"]
    answer("a", "b", *levels, "--flights=2", "--csv=grades.csv")
    assert len({(row["pilot"], row["level"]) for row in rows()}) == len(rows()) == 4
    assert [Path(row["level"]).parts[-2:] for row in rows()[:2]] == [("a", "level.toml"), ("b", "level.toml")]


def test_a_controller_that_fails_in_flight_gets_its_row(capsys):
    Path("mine.py").write_text("def f(seen):\n    return 1 / 0")
    assert main(["evaluate", "mine.py:f", "ace", "--flights=2", "--csv=grades.csv"]) == 0
    assert ["ZeroDivisionError" in row["problem"] for row in rows()] == [True, False]
    assert "f did not fly" in capsys.readouterr().out


def test_what_a_controller_prints_stays_out_of_the_answer(answer):
    Path("mine.py").write_text("def f(seen):\n    print(seen)\n    return 0, 0, 0")
    assert answer("mine.py:f", "--flights=1")["flights"] == 1


@pytest.mark.parametrize("endless", ["caves", "variety"])
def test_endless_levels_are_new_for_each_seed_and_the_same_for_each_pilot(answer, endless):
    request = Grading(("ace", PID), (endless,), flights=7)
    ace, pid = grade(request, Store())
    other = grade(replace(request, pilots=("ace",), seed=1), Store())[0]
    assert ace.levels == pid.levels and len({level.identity for level in ace.levels + other.levels}) == 4
    assert len(ace.flights.outcome) == len(pid.flights.outcome) == 7
    data = answer("ace", "--level", endless, "--flights=1")
    assert (data["level"], data["generated_levels"]) == (endless, 1)


def test_a_mission_reports_the_speed_along_its_route():
    level = level_from({"size": [16, 8], "drone": {"x": 3, "y": 4}, "pad": {"x": 12, "y": 1}}, "wide")
    flights = evaluate(pilot_named(PID, Store()), level, 4, seed=0)
    assert flights.landed.all()
    assert flights.summary()["mean_speed_m_s"] == pytest.approx(np.mean(length_m(level) / flights.seconds))


def test_several_processes_give_the_same_grades_and_report_progress():
    request, heard = Grading(("ace", str(ACE_FILE)), ("classic", "wind", "narrow", "storm"), flights=10), []
    shared = grade(replace(request, processes=2), Store(), lambda *progress: heard.append(progress))
    assert [each.flights.summary() for each in shared] == [each.flights.summary() for each in grade(request, Store())]
    assert heard[-1] == (80, 80)


def test_a_pilot_names_the_sensor_that_it_lacks_and_flies_once_that_is_declared(capsys):
    model = onnx.load(ACE_FILE)
    card = json.loads(model.metadata_props[0].value)
    card |= {"fields": [*card["fields"][:-1], "altitude"], "mirror": False, "route_mirror": False}
    onnx.helper.set_model_props(model, {"alight": json.dumps(card)})
    onnx.save(model, "own.onnx")
    assert main(["evaluate", "own.onnx"]) == 1
    assert "'altitude'" in (error := capsys.readouterr().err) and "sensor" in error
    Path("mine.py").write_text(SENSOR)
    for command in (
        "import own.onnx --sensors mine.py",
        "export own again.onnx --sensors mine.py",
        "evaluate again.onnx mine.py:drop --flights=2 --csv=grades.csv",
        "evaluate own --sensors mine.py --flights=2",
    ):
        subprocess.run([sys.executable, "-m", "alight.app", *command.split()], check=True, capture_output=True)
    assert [row["flights"] for row in rows()] == ["2", "2"]
    assert main(["evaluate", "own", "--sensors", "own.onnx"]) == 1
    assert "FILE.py" in capsys.readouterr().err


def test_a_stalled_flight_is_cut_off_where_it_hangs_and_one_that_gets_on_is_not():
    level, hover = load_level("classic"), Controller(lambda seen: (0.5, 0, 0))
    starts = Starts(level, 0).take(5)
    cut = fly(hover, level, starts, patience_s=1)
    assert (cut.outcome == Outcome.TIMED_OUT).all() and cut.seconds.max() < 2.2
    assert cut.x == pytest.approx(starts.x) and cut.path == pytest.approx(starts.path, abs=0.3)
    ace = Store().load("ace")
    assert np.array_equal(evaluate(ace, level, 200, 0, patience_s=3).score, evaluate(ace, level, 200, 0).score)


def test_an_evaluation_stops_at_the_decision_at_which_it_is_told_to():
    calls = []
    flights = evaluate(Store().load("ace"), load_level("classic"), 50, 0, lambda *_: calls.append(1) or len(calls) > 2)
    assert len(calls) == 3 and not flights.landed.any()
