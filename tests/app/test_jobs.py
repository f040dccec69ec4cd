"""Jobs, in real processes and with no window."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import pytest

from alight.agents.plan import Request
from alight.app.jobs import background
from alight.app.jobs.job import Job, Spare
from alight.models import runs
from alight.models.store import Store
from alight.sim.errors import AlightError

TASKS = """
import os, sys, time
from alight.sim.errors import AlightError

def echo(*arguments, stop):
    print("a stray line")
    return arguments

def wait(flag_file, stop):
    flag_file.touch()
    return stop.wait(120)

def refuse(stop):
    raise AlightError("no such level.")

def fill_the_disk(*arguments, stop):
    raise OSError(28, "No space left on device", "pilot.json")

def divide(stop):
    return 1 / 0

def vanish(stop):
    print("out of luck", file=sys.stderr, flush=True)
    os._exit(3)
"""


@pytest.fixture(autouse=True)
def tasks(tmp_path, monkeypatch):
    (tmp_path / "tasks.py").write_text(TASKS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ended(job):
    until(lambda: job.done)
    return job.result, job.error


@pytest.mark.parametrize("mode", ["cold", "background"])
def test_a_request_of_any_size_arrives_as_it_was_and_the_result_comes_back(mode):
    request = {"flights": bytes(3_000_000), "name": "--pilot=燕"}
    assert ended(Job(mode).start("tasks:echo", request, 2)) == ((request, 2), None)


def test_stopping_sets_the_flag_of_the_task(tmp_path):
    job = Job().start("tasks:wait", tmp_path / "begun")
    until((tmp_path / "begun").exists)
    assert job.running
    job.stop()
    assert ended(job) == (True, None)


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("refuse", "no such level."),
        ("fill_the_disk", "pilot.json: No space left on device."),
        ("divide", "The trainer failed: ZeroDivisionError('division by zero')"),
        ("vanish", "The trainer failed: out of luck"),
    ],
)
def test_the_cause_of_a_failure_is_told(task, cause):
    assert ended(Job().start(f"tasks:{task}")) == (None, cause)


def test_the_background_trainer_needs_no_more_room_to_say_that_the_disk_is_full(monkeypatch):
    monkeypatch.setattr(background, "TASK", "tasks:fill_the_disk")
    store = Store()
    with pytest.raises(AlightError, match="No space left"):
        background.start_and_wait(store, Request("wren"))
    assert background.status(store)["error"] == "pilot.json: No space left on device."
    assert (store.root / background.LOG).stat().st_size == background.ROOM_FOR_LAST_WORDS


def test_a_spare_that_has_died_is_replaced_and_an_unused_one_ends_without_complaint():
    spare = Spare()
    spare.warm()
    os.kill(spare.job.pid, signal.SIGTERM)
    dead = spare.job
    assert ended(dead)[1]
    dead.start("tasks:echo", bytes(1_000_000))
    assert ended(spare.take().start("tasks:echo", 1)) == ((1,), None)
    spare.warm()
    unused = spare.job
    spare.close()
    assert ended(unused) == (None, None)


def test_a_run_saves_and_exits_when_its_window_is_killed():
    script = """
        import sys, time
        from alight.agents.plan import Request
        from alight.app.hangar import hangar_scene
        from alight.app.train import away, train_scene, training
        from alight.models.store import Store
        run = training.Training(Store(), print).start(Request("wren", seconds=600))
        while not (run.log and run.log.progress):
            assert not run.over, run.error
            time.sleep(0.02)
            run.update(0.02)
        print("torch" in sys.modules, flush=True)
        time.sleep(600)"""
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(script)], stdout=subprocess.PIPE, text=True) as window:
        loaded_torch = window.stdout.readline().strip()
        window.kill()
    assert loaded_torch == "False"
    store = Store()
    with store.lock("wren", patience_s=60):
        end = runs.RunLog(runs.run_files(store.folder("wren"))[0]).end
    assert end["reason"] == "stopped"
    assert store.record("wren").decisions == end["decisions"] > 0
