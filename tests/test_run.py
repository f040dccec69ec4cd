"""The set-up script, in a folder of its own. pip is the only stand-in."""

import configparser
import importlib.util
import os
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    script = tmp_path / "run.py"
    script.write_bytes((ROOT / "run.py").read_bytes())
    (tmp_path / ".python-version").write_bytes((ROOT / ".python-version").read_bytes())
    (tmp_path / "setup.cfg").write_text("first")
    spec = importlib.util.spec_from_file_location("run", script)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.asked, module.fails = [], lambda arguments: False

    def pip(*arguments, quiet=False):
        module.asked.append(arguments)
        return not module.fails(arguments)

    monkeypatch.setattr(module, "pip", pip)
    return module


def test_without_the_right_python_nothing_is_made(run, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", "false")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=rf"needs Python {run.VERSION}, .* and found none"):
        run.main([])
    assert not run.VENV.exists()


def test_another_python_finds_the_right_one_on_the_path(run, monkeypatch, tmp_path):
    (tmp_path / f"python{run.VERSION}").symlink_to(Path(sys.executable).resolve())
    monkeypatch.setattr(sys, "executable", "false")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run.find_python() == [f"python{run.VERSION}"]


def test_a_venv_that_was_left_without_pip_is_made_anew_and_a_whole_one_is_kept(run):
    venv.create(run.VENV, with_pip=False, symlinks=os.name != "nt")
    run.make_venv()
    assert run.succeeds(run.PYTHON, "-c", "import pip")
    (run.VENV / "kept").touch()
    run.make_venv()
    assert (run.VENV / "kept").exists()


@pytest.mark.parametrize("at_hand", [True, False])
def test_the_index_of_cpu_builds_is_asked_only_if_no_torch_is_at_hand(run, at_hand):
    run.fails = lambda arguments: "--no-index" in arguments and not at_hand
    assert run.take_cpu_build()
    assert any(run.TORCH_INDEX in arguments for arguments in run.asked) != at_hand


def test_a_failed_install_is_tried_again_and_a_whole_one_only_when_setup_cfg_changes(run):
    run.VENV.mkdir()
    run.fails = lambda arguments: True
    with pytest.raises(SystemExit, match="not installed yet"):
        run.install("test")
    run.fails = lambda arguments: "--no-deps" in arguments
    run.install("test")
    assert run.asked[-1] == (run.TORCH, "-e", f"{run.ROOT}[test]")
    run.asked.clear()
    run.install("")
    assert not run.asked
    (run.ROOT / "setup.cfg").write_text("second")
    run.install("")
    assert run.asked[-1] == (run.TORCH, "-e", run.ROOT)


def test_setup_cfg_lists_every_package_and_all_their_data():
    """What it leaves out is missing from a wheel, though a checkout works."""
    (config := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    packages, data = config["options"]["packages"].split(), config["options.package_data"]
    shipped = {
        file
        for package in packages
        for pattern in ["*.py", *data["*"].split(", "), *filter(None, data.get(package, "").split(", "))]
        for file in ROOT.joinpath(*package.split(".")[1:]).glob(pattern)
    }
    tops = {ROOT / package.split(".")[1] for package in packages}
    files = {file for top in tops for file in top.rglob("[!.]*") if file.is_file() and file.suffix != ".pyc"}
    assert files == shipped
