"""`alight check`. benchmarks/planted_bugs.py has every bug on every seed."""

import json
from pathlib import Path

import numpy as np
import pytest
from planted_bugs import BUGS, planted

from alight.agents.catalogue import find
from alight.agents.check import tasks
from alight.agents.check.probes import Check
from alight.app.commands.cli import main

VARIANTS = Path(__file__).with_name("variants.py")
QUICK = {"drones": 64, "steps": 4, "hidden": 16, "layers": 1, "learning_rate": 0.02}


def test_the_true_values_solve_the_maze():
    value = np.zeros(len(tasks.STATES))
    for _ in range(3):
        for state, moves in tasks.MOVES.items():
            value[state] = max(
                move.reward + (0 if move.terminated else tasks.GAMMA * value[move.reached]) for move in moves
            )
    assert {state: value[state] for state in tasks.TRUE_VALUES} == tasks.TRUE_VALUES


@pytest.mark.parametrize("algorithm", BUGS)
def test_every_bug_can_be_planted(algorithm, tmp_path):
    sources = {
        Path(find(planted(algorithm, bug, tmp_path)).source.rpartition(":")[0]).read_text() for bug in BUGS[algorithm]
    }
    assert len(sources) == len(BUGS[algorithm])


@pytest.mark.parametrize(
    "bug",
    [
        "target not detached",
        "terminal state bootstrapped",
        "timeout as an end",
        "timeout from the next flight",
        "actor's sign",
        "entropy's sign",
        "no discount",
        "actor not optimised",
        "no zero_grad",
    ],
)
def test_a_bug_in_the_example_is_named(bug, tmp_path):
    results, fault = Check(find(planted("example", bug, tmp_path)), QUICK, patience_s=0.6).run()
    assert BUGS["example"][bug][2] in fault.text
    said = list(results.values())
    at = said.index("broken")
    assert said == ["ok"] * at + ["broken"] + ["not reached"] * (len(said) - at - 1)


@pytest.mark.parametrize("bug", ["target not detached", "no zero_grad", "critic not stepped"])
def test_a_bug_in_an_algorithm_with_replay_is_named(bug, tmp_path):
    _, fault = Check(find(planted("second", bug, tmp_path)), {"learning_starts": 128}, patience_s=0.3).run()
    assert BUGS["second"][bug][2] in fault.text


@pytest.mark.parametrize(
    ("name", "skipped"),
    [("Reinforce", {"target", "critic", "terminal", "timeout", "entropy"}), ("QLearning", {"entropy"})],
)
def test_other_builds_pass_and_are_not_credited_with_what_no_probe_saw(name, skipped):
    results, fault = Check(find(f"{VARIANTS}:{name}"), {}).run()
    assert fault is None and {idea for idea, result in results.items() if result != "ok"} == skipped


def test_without_a_critic_the_discount_shows_in_what_is_chosen(tmp_path):
    (tmp_path / "mine.py").write_text(VARIANTS.read_text().replace("Returns(settings.gamma)", "Returns(1.0)"))
    results, fault = Check(find(f"{tmp_path}/mine.py:Reinforce"), {}, patience_s=0.5).run()
    assert "discount is ignored" in fault.text and results["actor"] == results["sign"] == "ok"


def test_the_command_says_what_it_found_and_fails_on_a_bug(tmp_path, capsys, home):
    assert main(["check", planted("example", None, tmp_path), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["passed"] and set(answer["ideas"].values()) == {"ok"}
    with pytest.raises(SystemExit, match="1"):
        main(["check", planted("example", "target not detached", tmp_path)])
    assert "The gradient flows through the target." in capsys.readouterr().out
    assert not home.exists()
