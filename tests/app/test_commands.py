"""The commands that need no window. Training's own behaviour, `compare`, `lab` and `record` have files of their own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from alight.agents.plan import Request, plan
from alight.app.commands.cli import main
from alight.models import runs
from alight.models.store import ACE_FILE, Store

COMMANDS = "play watch replay record train trainer evaluate export import pilots levels algorithms compare lab check"
ALGORITHMS = "reinforce ac a2c a3c ppo dppo acer acktr dpg ddpg td3 sac"


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def alight(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as leaving:
            status = leaving.code
        return Done(status, *capsys.readouterr())

    return run


@pytest.fixture
def answer(alight):
    def run(line):
        done = alight(f"{line} --json")
        assert done.status == 0, done.err
        return json.loads(done.out, parse_constant=pytest.fail)

    return run


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_a_pilot_is_trained_continued_listed_exported_and_imported(answer, tmp_path):
    first = answer("train --pilot Wren --decisions 8192 --seed 1 --set drones=256 --set steps=8")
    assert first.keys() >= {"pilot", "algorithm", "generation", "decisions", "train_seconds", "landing_rate"}
    assert (first["pilot"], first["algorithm"], first["decisions"]) == ("Wren", "ppo", 8192)
    second = answer("train --decisions 8192 --seed 1")
    assert (second["pilot"], second["decisions"]) == ("Wren", 16384)
    ace, wren = answer("pilots")
    assert ace.keys() >= {"name", "generation", "decisions"} and ace["name"] == "ace"
    assert (wren["name"], wren["generation"], wren["decisions"]) == ("Wren", second["generation"], 16384)

    assert answer("export wren@1 gift.onnx")["generation"] == 1
    assert answer("import gift.onnx")["pilot"] == "gift"
    results = [answer(f"evaluate {pilot} --flights 20") | {"pilot": ""} for pilot in ("wren@1", "gift", "gift.onnx")]
    assert results[0] == results[1] == results[2]


def test_the_same_seed_and_decisions_give_the_same_pilot(answer):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        answer(f"train --pilot {name} --decisions 8192 --seed {seed}")
    a, b, c = (Store().load(f"{name}@1").content for name in "abc")
    assert a == b != c


def test_evaluate_reports_every_figure_and_follows_its_seed(answer):
    result = answer("evaluate ace --flights 30 --seed 9223372036854775807")
    assert (result["flights"], result["seed"]) == (30, 2**63 - 1)
    low, high = result["landing_rate_interval"]
    assert low < result["landing_rate"] <= high
    assert abs(result["mean_signed_offset_m"]) < result["mean_offset_m"]
    assert min(result["mean_seconds"], result["mean_score"], result["switches_per_second"]) > 0
    assert answer("evaluate ace --flights 3e1 --seed 9223372036854775807") == result
    assert answer("evaluate ace --flights 30 --seed 9223372036854775806")["mean_score"] != result["mean_score"]


def test_evaluate_copes_with_no_landings_and_with_several_levels(alight, answer, tmp_path):
    (tmp_path / "dry.toml").write_text("fuel = 1\npad.y = 0.5")
    result = answer("evaluate ace --level dry.toml --flights 5")
    assert (result["landing_rate"], result["mean_offset_m"], result["mean_score"]) == (0, None, 0)
    assert "0.00%" in alight("evaluate ace --level dry.toml --flights 5").out
    result = answer("evaluate ace --level campaign --flights 1")
    assert list(result["levels"]) == [level["name"] for level in answer("levels")]
    assert result["flights"] == len(result["levels"])


def test_each_level_that_is_given_is_trained_on_and_an_edited_one_is_marked(alight, answer, tmp_path):
    (tmp_path / "ledge.toml").write_text("pad.width = 2")
    result = answer("train --pilot wren --level ledge.toml --level narrow --decisions 1 --textbook")
    assert list(result["landing_rates"]) == ["ledge", "narrow"]
    assert runs.RunLog(runs.run_files(Store().folder("wren"))[0]).start["settings"]["mirror"] is False
    assert "outdated" not in alight("pilots").out
    (tmp_path / "ledge.toml").write_text("pad.width = 3")
    assert {name: each["outdated"] for name, each in answer("pilots")[1]["results"].items()} == {
        "ledge": True,
        "narrow": False,
    }
    assert "(outdated)" in alight("pilots").out


def test_a_learned_level_can_be_forgotten(answer):
    Store().copy("ace", "wren")
    before = answer("pilots")[1]["learned"]
    answer("train --decisions 1" + "".join(f" --forget {name}" for name in before if name != "classic"))
    assert "storm" in before and answer("pilots")[1]["learned"] == ["classic"]


def test_the_settings_listed_are_those_that_run_on_one_level_and_on_several(alight, answer):
    listed = answer("algorithms ppo")[0]["settings"]
    for key, request in {
        "default": Request(),
        "several_levels": Request(level="school"),
        "textbook": Request(textbook=True),
    }.items():
        assert {each["name"]: each[key] for each in listed} == plan(request, Store()).values
    assert any(each["default"] != each["several_levels"] for each in listed)
    assert "or several levels" in alight("algorithms ppo").out


def test_missions_are_listed_with_their_medals(answer, home):
    (home / "levels").mkdir(parents=True)
    mission = "size = [16, 6]\ndrone = {x = 2, y = 2}\npad = {x = 14, y = 1}\n"
    (home / "levels/stated.toml").write_text(f"{mission}medals = [30, 20, 10]")
    (home / "levels/proposed.toml").write_text(mission)
    medals = {each["name"]: each["medals"] for each in answer("levels")}
    assert (medals["classic"], medals["stated"]) == (None, {"bronze": 30, "silver": 20, "gold": 10})
    assert medals["proposed"]["bronze"] > medals["proposed"]["silver"] > medals["proposed"]["gold"] > 0


def test_a_mistake_in_a_users_algorithm_shows_their_traceback_and_none_of_ours(alight, tmp_path):
    example = (Path(__file__).parents[2] / "examples/actor_critic.py").read_text()
    (tmp_path / "mine.py").write_text(
        f"{example}\n\nclass Mine(ActorCritic):\n    def step(self):\n        return 1 / 0\n"
    )
    done = alight("train --pilot wren --algorithm mine.py:Mine --decisions 1")
    assert done.status == 1 and "return 1 / 0" in done.err and "ZeroDivisionError" in done.err
    assert done.err.count('File "') == 1


def test_the_listings_and_the_idle_trainer_answer_without_writing(alight, answer, home):
    assert [each["name"] for each in answer("algorithms")] == ALGORITHMS.split()
    assert "gamma" in alight("algorithms PPO").out
    assert {"classic", "storm"} < {each["name"] for each in answer("levels")}
    assert "moving-target" in [each["name"] for each in answer("lab")]
    assert "ships with the game" in alight("pilots").out
    for command in "status", "stop":
        assert answer(f"trainer {command}").items() >= {"running": False, "pid": None}.items()
    assert not home.exists()


@pytest.mark.parametrize("text", ["{", '{"pid": "x"}', '{"pid": 1e999}', '{"pid": 1, "pilot": "../x"}'])
def test_a_damaged_note_from_the_background_trainer_is_passed_over(answer, home, text):
    home.mkdir()
    (home / "background.json").write_text(text)
    assert answer("trainer status").items() >= {"running": False, "pilot": None}.items()


@pytest.mark.parametrize(
    ("listing", "path"),
    [("levels", "levels/bad.toml"), ("levels", "levels/x.toml.txt"), ("pilots", "pilots/pilot-x/pilot.json")],
)
def test_a_listing_names_a_damaged_file_and_lists_the_rest(alight, home, listing, path):
    whole = alight(f"{listing} --json")
    (home / path).parent.mkdir(parents=True)
    (home / path).write_text("{")
    done = alight(f"{listing} --json")
    assert (done.status, done.out) == (0, whole.out)
    assert str(home / path) in done.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("trian", "Did you mean 'train'?"),
        ("trainer", "required"),
        ("levels --jsn", "--jsn"),
        ("algorithms pppo", "Did you mean 'ppo'?"),
        ("evaluate wern", "Did you mean 'wren'?"),
        ("evaluate ../x", "cannot be a pilot's name"),
        ("evaluate model.zip", "ends in .onnx"),
        ("evaluate wren@999999", "no generation 999999"),
        ("evaluate wren@best", "number of a generation"),
        ("evaluate ace@999999", "ace has only generation"),
        ("evaluate none.onnx", "none.onnx: no such file"),
        ("evaluate ~none.onnx", "~none.onnx: no such file"),
        ("evaluate cut.onnx", "cut.onnx: not a whole"),
        ("evaluate ace --level strom", "Did you mean 'storm'?"),
        ("evaluate ace --level ../x", "unknown level"),
        ("evaluate ace --level bad.toml", "bad.toml: fuel must be"),
        (f"evaluate ace --level {'x' * 300}.toml", "xxx.toml: "),
        ("evaluate ace --flights 0", "from 1 to 1000000"),
        ("evaluate ace --flights 2.5", "a whole number"),
        ("evaluate ace --seed -1", "from 0 to 9223372036854775807"),
        ("export nobody out.onnx", "unknown pilot"),
        ("export ace bad.toml", "must end in .onnx"),
        ("export ace folder.onnx", "folder.onnx: "),
        ("export ace bad.toml/out.onnx", "bad.toml/out.onnx: "),
        ("export ace home/pilots/pilot-wren/generations/0.onnx", "never change"),
        ("import cut.onnx", "not a whole"),
        ("import folder.onnx", "not a file"),
        ("import whole.onnx --pilot ../x", "cannot be a pilot's name"),
        ("import whole.onnx --pilot WREN", "already a pilot"),
        ("train --pilot ../x", "cannot be a pilot's name"),
        ("train --pilot ace", "--from ace"),
        ("train --pilot new --level nowhere", "unknown level"),
        ("train --pilot new --level nowhere --background", "unknown level"),
        ("train --pilot new --algorithm dqn", "unknown algorithm"),
        ("train --pilot new --from cut.onnx", "not a whole"),
        ("train --pilot new --imitate bad.toml", "not an Alight replay"),
        ("train --pilot new --reward bad.toml", "bad.toml: fuel must be"),
        ("train --pilot wren --algorithm sac", "give a new --pilot name"),
        ("train --set gama=0.9", "Did you mean 'gamma'?"),
        ("train --set gamma=2", "gamma must be a number"),
        ("train --set gamma", "KEY=VALUE"),
        ("train --target 99", "from 0 to 1"),
        ("train --seconds nan", "--seconds"),
        ("train --decisions 0", "--decisions"),
        ("compare dqn", "unknown algorithm"),
        ("lab nothing", "unknown lesson"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input_is_named_in_a_line_or_two_and_changes_nothing(alight, tmp_path, line, cause):
    Store().copy("ace", "wren")
    (tmp_path / "whole.onnx").write_bytes(ACE_FILE.read_bytes())
    (tmp_path / "cut.onnx").write_bytes(ACE_FILE.read_bytes()[:1000])
    (tmp_path / "folder.onnx").mkdir()
    (tmp_path / "bad.toml").write_text('fuel = "lots"')
    before, done = files(tmp_path), alight(line)
    assert done.status and not done.out
    assert cause in done.err and len(done.err.splitlines()) <= 2
    assert files(tmp_path) == before


@pytest.mark.parametrize("command", COMMANDS.split())
def test_every_command_has_help(alight, command):
    done = alight(f"{command} --help")
    assert done.status == 0 and done.out.startswith(f"usage: alight {command}")
    assert f"\n    {command}" in alight("--help").out


def test_only_training_loads_torch_and_any_terminal_can_print_a_name():
    Store().copy("ace", "燕")
    script = """if True:
        import contextlib, sys
        from alight.app.commands.cli import main
        for line in sys.argv[1:]:
            with contextlib.suppress(SystemExit):
                assert main(line.split()) == 0
        assert not {"torch", "onnx", "pyglet"} & set(sys.modules)"""
    lines = ["--help", "train --help", "pilots", "levels", "algorithms", "trainer status", "evaluate ace --flights 1"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", script, *lines], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert r"\u71d5" in done.stdout
