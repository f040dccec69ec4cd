"""Whatever happens to a run, its pilot is not lost."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch

from alight.agents.plan import Request, plan
from alight.agents.runs import checkpoint
from alight.agents.runs.learner import Learner
from alight.agents.training import train
from alight.app.jobs import background as background_trainer
from alight.models import background, runs
from alight.models.store import Store
from alight.sim.errors import AlightError

ALIGHT = [sys.executable, "-m", "alight.app"]
ENDLESS = ["train", "--pilot=wren", "--seconds=600", "--json"]
BRIEF = Request("wren", seed=2, decisions=8192)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("trained"))
    train(Request("wren", seed=1, target=0.9), store)
    return store.root


@pytest.fixture
def store(trained, home):
    shutil.copytree(trained, home)
    yield Store()
    background.stop(Store())


@pytest.fixture
def start(store):
    """Starts an endless run in a process of its own, and returns that and its log once it is learning."""
    processes = []

    def start():
        earlier = len(runs.run_files(store.folder("wren")))
        processes.append(subprocess.Popen([*ALIGHT, *ENDLESS], stdout=-1, stderr=-1, text=True))
        until(lambda: len(runs.run_files(store.folder("wren"))) > earlier)
        log = runs.RunLog(runs.run_files(store.folder("wren"))[-1])
        until(lambda: log.poll() and log.progress)
        return processes[-1], log

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def alight(*arguments, under=()):
    return subprocess.run([*under, *ALIGHT, *arguments], capture_output=True, text=True, timeout=120)


def files(store):
    return {path: path.read_bytes() for path in (store.root / "pilots").rglob("*") if path.is_file()}


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def assert_refused(code, errors, cause):
    assert code == 1
    assert cause in errors.splitlines()[-1]
    assert "Traceback" not in errors


def assert_whole(store, before):
    """The best is no older than it was, and training goes on from a checkpoint."""
    assert store.load("wren").card.generation >= before.best
    learner = Learner(plan(BRIEF, store), store)
    assert learner.resumed
    assert not learner.notices
    assert train(BRIEF, store)["decisions"] > before.decisions


def test_kills_at_random_moments_lose_nothing():
    script = Path(__file__).parents[2] / "benchmarks" / "kills.py"
    done = subprocess.run([sys.executable, script, "--kills=3", "--longest=1"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("3 kills")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_saves_all_its_work(store, start, interruption):
    before = store.record("wren")
    process, log = start()
    process.send_signal(interruption)
    output, errors = process.communicate(timeout=90)
    assert process.returncode == 0, errors
    log.poll()
    assert log.end["reason"] == json.loads(output)["reason"] == "stopped"
    saved = checkpoint.load(store.folder("wren"))[0]["decisions"]
    assert saved == store.record("wren").decisions == before.decisions + log.end["decisions"] > before.decisions


def test_a_resumed_run_has_its_optimiser_and_counters_and_shows_no_dip(store):
    before, (state, _) = store.record("wren"), checkpoint.load(store.folder("wren"))
    learner = Learner(plan(BRIEF, store), store)
    torch.testing.assert_close(learner.state(0, 0)["parts"], state["parts"], rtol=0, atol=0)
    optimisers = [part for part in state["parts"].values() if "steps" in part]
    assert optimisers
    assert all(part["steps"] > 0 and part["mean"].any() for part in optimisers)

    events = []
    train(Request("wren", seed=3, decisions=32768, settings={"check_every": 8192}), store, listen=events.append)
    rates = [event["landing_rate"] for event in events if event["event"] == "check"]
    assert len(rates) >= 4
    assert min(rates) > 0.8
    after = store.record("wren")
    assert events[-1]["decisions"] == after.decisions - before.decisions >= 32768
    assert events[-1]["flights"] == after.flights - before.flights > 0
    assert after.seconds > before.seconds


def test_a_pilot_in_training_refuses_a_second_trainer_and_any_change(store, start):
    process, log = start()
    runs.command(store.folder("wren"), "pause")
    until(lambda: log.poll() and log.state == "paused")
    for second in alight(*ENDLESS), alight(*ENDLESS, "--background"):
        assert_refused(second.returncode, second.stderr, "wren is in training")
    for change in store.delete, lambda name: store.rename(name, "lark"), lambda name: store.go_back(name, 0):
        with pytest.raises(AlightError, match="in training"):
            change("wren")
    paused_at = log.latest["decisions"]
    assert checkpoint.load(store.folder("wren"))[0]["decisions"] == store.record("wren").decisions
    runs.command(store.folder("wren"), "run")
    until(lambda: log.poll() and log.latest["decisions"] > paused_at)
    runs.command(store.folder("wren"), "stop")
    assert process.wait(90) == 0
    store.delete("wren")


def test_a_write_that_fails_halfway_ends_the_run_and_loses_nothing(store, start):
    before = store.record("wren")
    process, _ = start()
    half = store.generation_file("wren", 0).stat().st_size // 2
    psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (half, half))
    errors = process.communicate(timeout=90)[1]
    assert_refused(process.returncode, errors, "File too large")
    assert_whole(store, before)


def test_a_full_disk_ends_the_run_and_loses_nothing(store, tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("this system lets no process have a small disk of its own")
    before, disk = store.record("wren"), tmp_path / "disk"
    disk.mkdir()
    script = f"""
        mount -t tmpfs -o size=2m none {disk} && cp -r {store.root}/. {disk}
        cat /dev/zero > {disk}/ballast 2> /dev/null; truncate -s -24K {disk}/ballast
        ALIGHT_HOME={disk} "$@"; code=$?
        rm -r {store.root} && cp -r {disk} {store.root}; exit $code"""
    done = alight(*ENDLESS, under=[*private, "sh", "-c", script, "sh"])
    assert_refused(done.returncode, done.stderr, "No space left on device")
    assert len(runs.run_files(store.folder("wren"))) == 2
    assert_whole(store, before)


def test_a_read_only_folder_refuses_training_and_still_flies(store):
    before = files(store)
    # Root is bound by a file's mode once it has given up the right to override it.
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", store.root], check=True)
    try:
        for refused in alight(*ENDLESS, under=bound), alight(*ENDLESS, "--background", under=bound):
            assert_refused(refused.returncode, refused.stderr, "Permission denied")
        assert (
            json.loads(alight("evaluate", "wren", "--flights=50", "--json", under=bound).stdout)["landing_rate"] > 0.7
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", store.root], check=True)
    assert files(store) == before


@pytest.mark.parametrize(("damaged", "source"), [(1, "the one before it"), (2, "the best generation")])
def test_a_damaged_checkpoint_is_passed_over_with_a_notice(store, damaged, source):
    train(BRIEF, store)
    for name in (checkpoint.LATEST, checkpoint.PREVIOUS)[:damaged]:
        flip_a_bit(store.folder("wren") / name)
    events = []
    train(BRIEF, store, listen=events.append)
    assert any(source in event["text"] for event in events if event["event"] == "notice")
    assert [event["landing_rate"] for event in events if event["event"] == "check"][-1] > 0.7
    assert not checkpoint.load(store.folder("wren"))[1]


def test_a_damaged_generation_is_named_and_the_way_out_works(store):
    record = store.record("wren")
    flip_a_bit(store.generation_file("wren", record.best))
    before = files(store)
    with pytest.raises(AlightError, match=f"generation {record.best} of wren is damaged.*Go back"):
        train(BRIEF, store)
    assert files(store) == before
    store.go_back("wren", record.best - 1)
    assert train(BRIEF, store)["decisions"] > record.decisions


def test_a_run_that_collapses_leaves_the_best_alone(store):
    best = store.load("wren").content
    result = train(Request("wren", seed=1, decisions=16384, settings={"learning_rate": 1}), store)
    assert store.record("wren").generations[-1].landing_rate < 0.2
    assert result["landing_rate"] > 0.85
    assert store.load("wren").content == best


def test_a_run_that_diverges_says_so_and_saves_none_of_it(store, monkeypatch):
    before, build = store.record("wren"), Learner.__init__

    def overflowing(learner, *arguments):
        build(learner, *arguments)
        for weight in learner.algorithm.critic.parameters():
            weight.data *= 1e20

    with monkeypatch.context() as patch, pytest.raises(AlightError, match="diverged"):
        patch.setattr(Learner, "__init__", overflowing)
        train(BRIEF, store)
    assert "diverged" in runs.RunLog(runs.run_files(store.folder("wren"))[-1]).end["error"]
    assert_whole(store, before)


def test_the_background_trainer_starts_reports_and_stops(store):
    before = store.record("wren")
    pid = json.loads(alight(*ENDLESS, "--background").stdout)["pid"]
    process = psutil.Process(pid)
    assert (process.nice(), len(process.cpu_affinity()), os.getsid(pid)) == (19, 1, pid)
    if (group := Path(f"/proc/{pid}/autogroup")).exists():
        assert group.read_text().endswith("nice 19\n")
    with suppress(OSError, psutil.Error):  # On a busy machine it would hardly get a turn. Only root may do this.
        process.nice(0)
        group.write_text("0")
    second = alight("train", "--pilot=lark", "--background")
    assert_refused(second.returncode, second.stderr, "already running")
    until(lambda: background_trainer.status(store)["seconds"] > 0)
    status = json.loads(alight("trainer", "status", "--json").stdout)
    assert (status["running"], status["pid"], status["pilot"], status["state"]) == (True, pid, "wren", "training")

    assert not json.loads(alight("trainer", "stop", "--json").stdout)["running"]
    assert background_trainer.status(store)["error"] is None
    assert store.names() == ["wren"]
    assert store.baseline("wren").generation == before.best
    assert store.record("wren").decisions > before.decisions


def test_a_run_rests_on_battery_and_goes_on_afterwards(store):
    on_battery, events = iter([True]), []
    request = Request("wren", seconds=0.2, background=True)
    train(request, store, listen=events.append, resting=lambda: next(on_battery, False))
    assert [event["state"] for event in events if event["event"] == "state"] == ["resting", "training"]
    assert not background.status(store)["running"]
