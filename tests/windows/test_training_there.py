import ctypes
import json
import os
import random
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from importlib import import_module

import psutil
import pytest

from alight.agents.catalogue import ALGORITHMS
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.runs import RunLog, run_files
from alight.models.store import Store

ALIGHT = [sys.executable, "-m", "alight.app"]
IS_WINE = hasattr(ctypes.windll.ntdll, "wine_get_version")
KILLS = int(os.environ.get("KILLS", 50))


def alight(*arguments):
    done = subprocess.run([*ALIGHT, *arguments], input="", capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def reading(store):
    """Windows refuses to replace a file that is open, and the window keeps reading the pilots' records."""
    done, faults = threading.Event(), []

    def read():
        while not done.wait(0.005):
            faults.extend(store.records()[1])

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield
        assert reader.is_alive()
    finally:
        done.set()
        reader.join()
    assert not faults


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_trains_while_its_record_is_read(algorithm):
    store = Store()
    import_module("alight.agents.runs.run")  # This takes minutes if it must take turns with the reader.
    # Under Wine 8, two processes of torch.distributed meet and then wait for ever, with or without Alight.
    settings = {"ranks": 1} if algorithm == "dppo" and IS_WINE else {}
    with reading(store):
        train(Request("wren", algorithm=algorithm, decisions=6000, seed=1, settings=settings))
    assert store.record("wren").decisions >= 6000
    store.load("wren")


@pytest.mark.parametrize("declared", ["", "sensor(height='height')(lambda level, state: [state.y])"])
def test_a_script_with_no_main_guard_trains_on_two_cores_and_runs_once(tmp_path, declared):
    (script := tmp_path / "script.py").write_text(f"""if True:
        import os
        from alight.agents.training import Request, train
        from alight.sim.sensors import sensor
        os.cpu_count = lambda: 2
        {declared}
        print("began", flush=True)
        print(train(Request("wren", decisions=6000, threads=2))["reason"])
    """)
    done = subprocess.run([sys.executable, script], input="", capture_output=True, text=True, timeout=600)
    assert done.stdout.split() == ["began", "decisions"], done.stderr


def test_a_killed_run_loses_no_best_generation_and_frees_its_lock():
    store, chance, best = Store(), random.Random(0), 0
    for kill in range(KILLS):
        name = f"pilot-{kill // 10}"
        best = best if kill % 10 else 0
        earlier = set(run_files(store.folder(name)))
        command = [*ALIGHT, "train", f"--pilot={name}", "--seconds=600", "--threads=1", "--json"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            while not (begun := set(run_files(store.folder(name))) - earlier):
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.05)
            with reading(store):
                time.sleep(3 * chance.random())
            assert run.poll() is None, run.stderr.read()
            assert store.in_training(name)
            run.kill()
        assert not store.records()[1]
        assert not store.in_training(name)
        announced = [check["best"] for check in RunLog(min(begun)).checks]
        if announced or name in store:
            record = store.record(name)
            assert record.best >= max([best, *announced])
            best = record.best
            for generation in record.generations:
                store.load(f"{name}@{generation.number}")
    assert best > 0


def test_the_background_trainer_outlives_its_command_and_stops_when_told():
    store = Store()
    alight("train", "--pilot=wren", "--background", "--seconds=600")
    status = json.loads(alight("trainer", "status", "--json"))
    assert status["running"]
    trainer = psutil.Process(status["pid"])
    while "wren" not in store or not store.record("wren").best:
        assert trainer.is_running()
        time.sleep(0.2)
    alight("trainer", "stop")
    trainer.wait(60)
    assert not store.in_training("wren")
