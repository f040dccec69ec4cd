"""Worker processes, which live no longer than the process that started them and leave Ctrl-C to it.

These are not `multiprocessing`'s: its spawned processes run the caller's main script again, which breaks a plain
script that calls `train`, and they share the terminal's Ctrl-C. The pipes are private to a parent and its own child.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

import numpy as np
import torch

from alight.agents.parallel.pipes import take_pipes
from alight.agents.rl.protocol import Context
from alight.sim.errors import AlightError

# A run may change what it practises as it goes. After this many steps of its drones, a worker is told afresh.
STEPS_PER_BRIEFING = 4096
INTERRUPTIONS = ("SIGINT", "SIGTERM", "SIGHUP")  # Windows lacks the last


class Workers:
    """Calls `job(link)` in each of `count` new processes. They are ready when this returns."""

    def __init__(self, count: int, job: Callable[[Link], object]) -> None:
        self._inbox: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        # -P keeps the current folder off the path. A process group of its own is out of the terminal's reach.
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        self.processes = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
            for _ in range(count)
        ]
        try:
            for worker, process in enumerate(self.processes):
                Thread(target=self._listen, args=(worker, process.stdout), daemon=True).start()
                self.send(worker, job)
            for _ in range(count):
                self.receive()
        except BaseException:
            self.close()
            raise

    def send(self, worker: int, message: object) -> None:
        # That a worker has gone is reported by `receive`. Its pipe raises EPIPE, or EINVAL on Windows.
        with suppress(OSError):
            _write(self.processes[worker].stdin, message)

    def receive(self) -> tuple[int, Any]:
        """The next message from any worker, and that worker's number."""
        worker, message = self._inbox.get()
        if isinstance(message, EOFError):
            raise AlightError(f"worker {worker + 1} was lost. Train the pilot again to go on from its last save.")
        return worker, message

    def close(self) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
            with suppress(OSError):
                if process.stdin:
                    process.stdin.close()

    def _listen(self, worker: int, pipe: IO[bytes]) -> None:
        with pipe:
            _read(pipe, lambda message: self._inbox.put((worker, message)))
        self._inbox.put((worker, EOFError()))


class Link:
    """A worker's end of its pipes."""

    def __init__(self) -> None:
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        incoming, outgoing = take_pipes()
        self._pipe = os.fdopen(outgoing, "wb")
        Thread(target=self._listen, args=(os.fdopen(incoming, "rb"),), daemon=True).start()

    def send(self, message: object) -> None:
        with suppress(OSError):
            _write(self._pipe, message)

    def receive(self) -> Any:
        return self._inbox.get()

    def _listen(self, pipe: IO[bytes]) -> None:
        """The pipe closes however the parent dies, and this thread sees that whatever the job is doing."""
        try:
            _read(pipe, self._inbox.put)
        except Exception:
            sys.excepthook(*sys.exc_info())
        os._exit(1)


def seed_for_worker(seed: int, decisions: int, worker: int) -> int:
    return int(np.random.default_rng([seed, decisions, worker]).integers(2**62))


def context_for_worker(context: Context, worker: int) -> Context:
    """A context that can be sent, with a seed of its own. The weights travel separately."""
    seed = seed_for_worker(context.seed, context.counters.decisions, worker)
    return replace(context, seed=seed, inherited={}, counters=replace(context.counters), cleanup=ExitStack())


def ignore_interruptions() -> None:
    for interruption in signal.valid_signals():
        if getattr(interruption, "name", "") in INTERRUPTIONS:
            signal.signal(interruption, signal.SIG_IGN)


def serve() -> None:
    ignore_interruptions()
    torch.set_num_threads(1)
    link = Link()
    job = link.receive()
    link.send("ready")
    job(link)


def _write(pipe: Any, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _read(pipe: IO[bytes], deliver: Callable[[Any], object]) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(pipe))
