"""Follows docs/homework.md as a student would, on smaller budgets."""

import csv
import re
import shlex
import shutil
import signal
from pathlib import Path

from PIL import Image

from alight.agents.lab.comparison_files import load_comparison
from alight.app.commands.cli import main

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/homework.md").read_text(encoding="utf-8"), re.DOTALL)
SMALLER = {"--decisions": "6000", "--seeds": "1", "--flights": "20"}


def run(line):
    program, *words = shlex.split(line.replace("$ALIGHT", ROOT.as_posix()))
    if program == "cp":
        shutil.copy(*words)
        return 0
    try:
        return main([SMALLER.get(before, word) for before, word in zip(["", *words], words, strict=False)])
    except SystemExit as ending:
        return ending.code


def edit(file, diff):
    before, after = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    assert file.read_text().count(before) == 1
    file.write_text(file.read_text().replace(before, after))


def test_the_page_leads_from_the_example_to_a_plot_and_grades(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    Path("handed-in").mkdir()
    Path("handed-in/=empty.onnx").touch()
    failed = []
    for kind, block in BLOCKS:
        if kind == "sh":
            failed += [line for line in block.splitlines() if run(line)]
        elif kind == "diff":
            edit(Path("homework.py"), block)
        else:
            assert block.strip() in capsys.readouterr().out
    assert failed == ["alight check homework.py:ActorCritic"]

    comparison = load_comparison(Path("plot"))
    assert comparison.complete
    assert comparison.algorithms == ("homework.py:ActorCritic", "homework.py:ActorCritic:normalise=true", "ppo")
    assert Image.open("plot/comparison.png").format == "PNG"
    grades = list(csv.DictReader(Path("grades.csv").read_text("utf-8-sig").splitlines()))
    assert [row["level"] for row in grades if not row["problem"]] == ["classic", "narrow", "wind"]
    assert any("empty" in row["pilot"] and row["problem"] for row in grades)
