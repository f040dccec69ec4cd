import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from threading import Event as Flag

import pytest
from PIL import Image

from alight.agents.lab.compare import CompareRequest, prepare
from alight.agents.lab.comparison import Check, Comparison, Run
from alight.agents.lab.comparison_files import FILES, load_comparison, save_comparison
from alight.agents.lab.run_comparison import run_comparison
from alight.app.commands.cli import main
from alight.sim.errors import AlightError

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/samples/1.0-whole/comparisons/2027-01-04-200804"


@pytest.fixture(autouse=True)
def keep_signal_handlers(monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)


def run(seed, *rates, name="ppo"):
    return Run(name, seed, tuple(Check(at, 100 * at, rate) for at, rate in enumerate(rates)), rates[-1])


def between(**curves):
    """Each variant's curves, one for each seed."""
    runs = [run(seed, *rates, name=name) for name, seeds in curves.items() for seed, rates in enumerate(seeds)]
    return Comparison("classic", tuple(curves), tuple(range(len(runs) // len(curves))), tuple(runs), decisions=200)


def contents(folder):
    return {name: (folder / name).read_bytes() for name in FILES}


def test_bands_and_summaries_are_medians_and_ranges_over_the_seeds():
    runs = run(0, 0, 0.96, 1), run(1, 0, 0.5, 0.95, 0.97), run(2, 0, 0.2, 0.4)
    comparison = Comparison("classic", ("ppo", "sac"), (0, 1, 2), runs, seconds=3)
    band = [each.tolist() for each in comparison.band("ppo", "decisions")]
    assert band == [[0, 100, 200], [0, 0.2, 0.4], [0, 0.5, 0.95], [0, 0.96, 1]]
    assert comparison.summaries() == [("ppo", 3, 0.97, 0.4, 1, 2, 200, 200)]
    assert "not reached" in replace(comparison, runs=runs[1:]).summary("ppo").cells()


SLOW, QUICK, POOR, NEVER = (0, 0.5, 1), (0, 0.96, 0.97), (0, 0.1, 0.3), (0, 0, 0)


@pytest.mark.parametrize(
    ("comparison", "winner", "said"),
    [
        (between(a=[SLOW] * 2, b=[QUICK] * 2), "b", "b wins: it is first to 95%, after 100 decisions. All of its"),
        (between(a=[SLOW] * 3, b=[QUICK, QUICK, POOR]), "b", "Not all of its seeds beat all those of a."),
        (between(a=[NEVER], b=[POOR]), "b", "it lands 30.0% against 0.0%. One seed is little to go by."),
        (replace(between(a=[QUICK], b=[POOR]), seeds=(0, 1)), "a", "a leads so far"),
        (between(a=[SLOW], b=[SLOW]), None, "No winner: a and b tie."),
        (between(a=[NEVER], b=[NEVER]), None, "No winner: none of them lands."),
    ],
)
def test_the_verdict_names_a_winner_and_claims_no_more_than_the_seeds_show(comparison, winner, said):
    assert comparison.winner == winner
    assert said in comparison.verdict()
    assert comparison.ranking()[0].algorithm == (winner or "a")


def test_the_budget_decides_whether_time_or_decisions_win():
    frugal = Run("frugal", 0, (Check(0, 0, 0), Check(9, 100, 1)), 1)
    hasty = Run("hasty", 0, (Check(0, 0, 0), Check(1, 900, 1)), 1)
    comparison = Comparison("classic", ("frugal", "hasty"), (0,), (frugal, hasty), seconds=9)
    assert comparison.winner == "hasty"
    assert replace(comparison, seconds=None, decisions=900).winner == "frugal"


def test_compare_writes_its_files_and_leaves_the_pilots_alone(home, tmp_path, capsys):
    out = tmp_path / "out"
    assert main(["compare", "A2C", "td3", "a2c", "--seeds=1", "--seconds=0.05", f"--out={out}", "--json"]) == 0
    answer, comparison = json.loads(capsys.readouterr().out), load_comparison(out)
    assert [(each["algorithm"], each["runs"]) for each in answer["algorithms"]] == [("a2c", 1), ("td3", 1)]
    assert comparison.complete and comparison.seconds == 0.05
    rows = list(csv.DictReader((out / "comparison.csv").read_text().splitlines()))
    assert [int(row["decisions"]) for row in rows] == [c.decisions for each in comparison.runs for c in each.checks]
    assert Image.open(answer["picture"]).format == "PNG" and not home.exists()
    stored, released = (json.loads((folder / "comparison.json").read_text()) for folder in (out, RELEASED))
    assert stored.keys() == released.keys() and stored["format"] == 1


def test_variants_train_with_their_own_settings_over_those_for_all(tmp_path):
    variants = "PPO: GAE-lambda=0, steps=4", "ppo"
    settings = {"gae_lambda": "0.5", "Steps": "2", "drones": "16"}
    request = CompareRequest(variants, seeds=1, decisions=128, settings=settings, textbook=True, folder=tmp_path)
    events = []
    comparison, _ = run_comparison(request, events.append)
    ran = [event["settings"] for event in events if event["event"] == "start"]
    assert [(each["gae_lambda"], each["steps"], each["drones"], each["muon"]) for each in ran] == [
        (0, 4, 16, 0),
        (0.5, 2, 16, 0),
    ]
    assert [(each.algorithm, each.checks[-1].decisions) for each in comparison.runs] == [
        ("ppo:gae_lambda=0,steps=4", 128),
        ("ppo", 128),
    ]
    assert load_comparison(tmp_path) == comparison
    assert json.loads((tmp_path / "comparison.json").read_text())["format"] == 2


def test_files_of_the_same_name_are_two_rows_and_may_have_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "a=1", "b":
        Path(folder).mkdir()
        shutil.copy(ROOT / "examples/actor_critic.py", f"{folder}/hw.py")
    _, requests = prepare(CompareRequest(("a=1/hw.py:ActorCritic:gamma=0.9", "b/hw.py:ActorCritic")))
    assert {name: (each.algorithm, each.settings) for name, each in requests.items()} == {
        "a=1/hw.py:ActorCritic:gamma=0.9": (f"{tmp_path}/a=1/hw.py:ActorCritic", {"gamma": "0.9"}),
        "b/hw.py:ActorCritic": (f"{tmp_path}/b/hw.py:ActorCritic", {}),
    }


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ("sacc", "Did you mean 'sac'"),
        ("--level=mars", "mars"),
        ("ppo:gae_lamda=0", "gae_lambda"),
        ("ppo:gae_lambda=2", "from 0 to 1"),
        ("ppo:gae_lambda", "KEY=VALUE"),
        ("ppo:clip=0.1,clip=0.2", "twice"),
        ("--set=tau=0.1", "ppo setting"),
        ("missing.py:Mine", "missing.py"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(home, capsys, wrong, said):
    assert main(["compare", "ppo", wrong]) == 1
    assert said in capsys.readouterr().err and not home.exists()


def test_no_name_is_a_formula_in_the_csv_or_the_picture(tmp_path):
    names = "=cmd|x.py:A", r"$\nonsense{$.py:B", "@日本.py:C"
    runs = tuple(run(0, 0, 1 / at, name=name) for at, name in enumerate(names, 1))
    save_comparison(Comparison(r"$\frac$", names, (0,), runs, seconds=1), tmp_path)
    rows = csv.DictReader((tmp_path / "comparison.csv").read_text("utf-8-sig").splitlines())
    assert {row["algorithm"] for row in rows} == {f"'{names[0]}", names[1], f"'{names[2]}"}
    assert Image.open(tmp_path / "comparison.png").format == "PNG"
    assert load_comparison(tmp_path).algorithms == names


def test_the_released_comparison_opens_and_a_later_one_asks_for_an_upgrade(tmp_path):
    comparison = load_comparison(RELEASED)
    assert (comparison.conditions, comparison.complete, comparison.winner) == ("1 s each", True, "ppo")
    assert [each.landing_rate for each in comparison.summaries()] == [0.983, 0.972]
    (tmp_path / "comparison.json").write_text('{"format": 3, "more": 1}')
    with pytest.raises(AlightError, match="Upgrade"):
        load_comparison(tmp_path)


def test_an_old_comparison_stands_until_a_run_ends_and_is_then_kept(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "out")
    request, stop = CompareRequest(("ac",), seeds=2, decisions=2048, folder=folder), Flag()
    assert not run_comparison(request, lambda event: stop.set(), stop).comparison.runs
    assert contents(folder) == contents(RELEASED) and len(list(folder.iterdir())) == len(FILES)

    comparison, earlier = run_comparison(request)
    assert load_comparison(folder) == comparison
    assert contents(earlier) == contents(RELEASED) and list(folder.glob("earlier*")) == [earlier]


def test_a_file_that_is_no_comparison_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "comparison.csv").write_text("mine")
    assert main(["compare", "ppo", f"--out={tmp_path}"]) == 1
    assert "would be lost" in capsys.readouterr().err and (tmp_path / "comparison.csv").read_text() == "mine"


def test_a_signal_keeps_the_runs_that_have_ended(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [sys.executable, "-m", "alight.app", "compare", "ac", "--seeds=100", "--seconds=0.2", f"--out={tmp_path}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (tmp_path / "comparison.png").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=120)[0]
    assert process.returncode == 0 and f"Stopped after {len(load_comparison(tmp_path).runs)} of 100" in said
    assert not list(scratch.glob("alight-*"))
