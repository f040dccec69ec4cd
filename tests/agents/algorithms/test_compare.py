import csv
import json
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from alight.agents.lab.comparison import Check, Comparison, Run, load_comparison
from alight.app.commands.cli import main


@pytest.fixture(autouse=True)
def keep_signal_handlers(monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)


def run(seed, *rates):
    return Run("ppo", seed, tuple(Check(at, 100 * at, rate) for at, rate in enumerate(rates)), rates[-1])


def test_bands_and_summaries_are_medians_and_ranges_over_the_seeds():
    runs = run(0, 0, 0.96, 1), run(1, 0, 0.5, 0.95, 0.97), run(2, 0, 0.2, 0.4)
    comparison = Comparison("classic", 3, ("ppo", "sac"), (0, 1, 2), runs)
    band = [each.tolist() for each in comparison.band("ppo", "decisions")]
    assert band == [[0, 100, 200], [0, 0.2, 0.4], [0, 0.5, 0.95], [0, 0.96, 1]]
    assert comparison.summaries() == [("ppo", 3, 0.97, 0.4, 1, 2, 200, 200)]
    assert "not reached" in Comparison("classic", 3, ("ppo",), (1, 2), runs[1:]).summary("ppo").cells()


def test_compare_writes_its_files_and_leaves_the_pilots_alone(home, tmp_path, capsys):
    out = tmp_path / "out"
    assert main(["compare", "A2C", "td3", "a2c", "--seeds=2", "--seconds=0.05", f"--out={out}", "--json"]) == 0
    answer, comparison = json.loads(capsys.readouterr().out), load_comparison(out)
    assert [(each["algorithm"], each["runs"]) for each in answer["algorithms"]] == [("a2c", 2), ("td3", 2)]
    assert comparison.complete and all(each.checks[-1].seconds >= 0.05 for each in comparison.runs)
    rows = list(csv.DictReader((out / "comparison.csv").read_text().splitlines()))
    assert [int(row["decisions"]) for row in rows] == [c.decisions for each in comparison.runs for c in each.checks]
    assert Image.open(answer["picture"]).format == "PNG" and not home.exists()


@pytest.mark.parametrize(("wrong", "said"), [("sacc", "Did you mean 'sac'"), ("--level=mars", "mars")])
def test_a_mistake_is_refused_before_anything_is_written(home, capsys, wrong, said):
    assert main(["compare", "ppo", wrong]) == 1
    assert said in capsys.readouterr().err and not home.exists()


def test_a_file_that_is_no_comparison_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "comparison.csv").write_text("mine")
    assert main(["compare", "ppo", f"--out={tmp_path}"]) == 1
    assert "would be lost" in capsys.readouterr().err and (tmp_path / "comparison.csv").read_text() == "mine"


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_runs_that_have_ended(tmp_path, monkeypatch, interruption):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [sys.executable, "-m", "alight.app", "compare", "ac", "--seeds=100", "--seconds=0.2", f"--out={tmp_path}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (
            (tmp_path / "comparison.png").exists() and load_comparison(tmp_path).runs
        ):
            time.sleep(0.02)
        process.send_signal(interruption)
        said = process.communicate(timeout=120)[0]
    assert process.returncode == 0 and f"Stopped after {len(load_comparison(tmp_path).runs)} of 100" in said
    assert not list(scratch.glob("alight-*"))
