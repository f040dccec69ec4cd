"""A3C's workers and DPPO's ranks, as real processes."""

import errno
import ipaddress
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
import torch
from probes import corridor, learn_a_share, maze, tabulate, weights_of

from alight.agents.parallel.ranks import lead
from alight.agents.parallel.workers import Workers
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models import runs
from alight.models.store import Store

ALIGHT = str(Path(sys.executable).with_name("alight"))
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
TORCHRUN += ["--nproc-per-node=2", "--no-python"]
SMALL = {"drones": 32, "steps": 4}
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def training(name):
    """A run that has taken a step, and its one other process, which must be gone in the end."""
    fewest = ["--set=workers=1"] if name == "a3c" else []
    command = [ALIGHT, "train", "--pilot=wren", f"--algorithm={name}", "--seconds=600", "--threads=1", "--json"]
    with subprocess.Popen(command + fewest, start_new_session=True, **PIPES) as run:
        try:
            wait_until(lambda: any(runs.RunLog(log).progress for log in runs.run_files(Store().folder("wren"))))
            [other] = psutil.Process(run.pid).children()
            yield run, other
            wait_until(lambda: gone(other))
        finally:
            run.kill()


def test_a3c_applies_stale_gradients_and_waits_for_no_worker(build):
    """With rewards of 0 and real ends, the critic's loss is half its value squared."""
    a3c = build("a3c", partial(corridor, rewards=(0,)), drones=1, steps=1, layers=1, hidden=8, workers=2)
    tabulate(a3c.critic, 0)
    theta = a3c.critic.layers[-1][1].data.fill_(1)
    a3c.critic.layers[0][0].data.zero_()
    a3c.optimiser.apply = lambda gradient, scale: a3c.optimiser.weights.sub_(0.1 * gradient)
    first, second = (psutil.Process(each.pid) for each in a3c.workers.processes)

    second.suspend()
    for _ in range(3):
        a3c.step()
    assert theta.item() == pytest.approx(0.9**3)

    # The second worker's gradient was computed at 1. The first may have one more on its way.
    first.suspend()
    second.resume()
    while a3c.pulls[1] == 1:
        before = theta.item()
        a3c.step()
    assert before - theta.item() == pytest.approx(0.1)
    assert a3c.context.counters.decisions == a3c.context.counters.flights == sum(a3c.pulls) - 2


def test_two_ranks_with_half_a_batch_each_make_the_update_of_one_with_all(build):
    whole = build("ppo", maze, drones=32, steps=4, epochs=2, minibatch=128, muon=0, learning_rate=1e-3)
    batch = whole.gather()
    job = partial(learn_a_share, whole.settings, batch)
    with ExitStack() as cleanup:
        shared = job(lead(2, job, cleanup))
    whole.learn(*batch)
    assert torch.allclose(shared, weights_of(whole.actor), rtol=0, atol=1e-6)


def test_dppo_ranks_start_from_the_weights_of_rank_0_and_pool_their_own_flights(build):
    dppo, means = build("dppo", maze, **SMALL, epochs=1), []
    average = dppo.learner.agree
    dppo.learner.agree = lambda mine: means.append((mine, average(mine))) or means[-1][1]
    dppo.critic.layers[-1][1].data.fill_(1000)
    dppo.step()
    [(mine, mean)] = means
    assert not torch.equal(mine, mean) and mean.norm() / mine.norm() == pytest.approx(1, abs=0.2)
    assert dppo.context.counters.decisions == 2 * 32 * 4


def test_a_rank_is_sent_only_what_json_can_hold():
    with ExitStack() as cleanup:
        ranks = lead(1, print, cleanup)
        assert ranks.announce({"shares": (1, 0.5)}) == {"shares": [1, 0.5]}
        with pytest.raises(TypeError):
            ranks.announce(print)


def test_writing_to_a_lost_worker_is_left_for_receive_to_report():
    """Windows raises EINVAL where the others raise EPIPE."""
    workers = Workers(0, print)
    pipe = Mock(**{f"{method}.side_effect": OSError(errno.EINVAL, "Invalid argument") for method in ("write", "close")})
    workers.processes.append(Mock(stdin=pipe))
    workers.send(0, "weights")
    workers.close()
    assert pipe.write.called and pipe.close.called


def test_torchrun_trains_the_same_pilot_as_local_ranks(tmp_path):
    options = ["--pilot=wren", "--algorithm=dppo", "--seed=3", "--decisions=1024", "--json"]
    options += [f"--set={key}={value}" for key, value in SMALL.items()]
    loopback = {"GLOO_SOCKET_IFNAME": next(iter(psutil.net_if_addrs()))}
    run = subprocess.run([*TORCHRUN, ALIGHT, "train", *options], env=os.environ | loopback, timeout=200, **PIPES)
    assert run.returncode == 0, run.stderr
    result, local = json.loads(run.stdout), Store(tmp_path / "local")
    train(Request("wren", "dppo", seed=3, decisions=1024, settings=SMALL), local)
    latest = f"wren@{result['latest_generation']}"
    assert result["decisions"] == 1024
    assert Store().load(latest).content == local.load(latest).content


def test_torchrun_is_refused_for_another_algorithm(home):
    rank_0 = os.environ | {"TORCHELASTIC_RUN_ID": "test", "RANK": "0"}
    run = subprocess.run([ALIGHT, "train", "--algorithm=sac", "--decisions=1"], env=rank_0, **PIPES)
    assert run.returncode == 1 and "--algorithm dppo" in run.stderr and not home.exists()


@pytest.mark.parametrize("name", ["a3c", "dppo"])
def test_a_lost_process_ends_the_run_clearly_and_the_pilot_resumes(name):
    with training(name) as (run, other):
        other.kill()
        _, said = run.communicate(timeout=120)
    assert run.returncode == 1 and "was lost" in said and "Traceback" not in said
    before = Store().record("wren").decisions
    alone = {"ranks" if name == "dppo" else "workers": 1}
    assert train(Request("wren", decisions=1, settings=alone))["decisions"] > before


def test_signals_are_left_to_rank_0_and_ranks_listen_on_loopback_only():
    with training("dppo") as (run, other):
        addresses = [
            each.laddr.ip for process in (psutil.Process(run.pid), other) for each in process.net_connections()
        ]
        assert addresses and all(ipaddress.ip_address(each).is_loopback for each in addresses)
        other.terminate()
        other.send_signal(signal.SIGINT)
        os.killpg(run.pid, signal.SIGINT)
        answer, said = run.communicate(timeout=120)
    assert run.returncode == 0 and json.loads(answer)["reason"] == "stopped" and "Traceback" not in said


def test_a_worker_dies_with_a_parent_that_is_killed():
    with training("a3c") as (run, _):
        run.kill()
