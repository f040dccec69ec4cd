"""A job: one request, carried out in a process of its own. Nothing here waits, so it can be asked in every frame.

The worker is a plain subprocess. One from `multiprocessing` could not leave its parent's terminal or outlive it, as
the background trainer must, and would import the parent's main module.
"""

import pickle
import signal
from collections import deque
from contextlib import suppress
from subprocess import PIPE
from threading import Event as Flag
from threading import Thread
from typing import IO, Any

from alight.app.jobs import system
from alight.app.jobs.messages import Failed, Finished, Mode, Order, Ready

# A task is named, and not imported, so that the window loads none of the learning code.
TRAIN = "alight.agents.training:train"
LAST_WORDS_S = 1.0


class Job:
    """Its process starts when it is made, so a "warm" one can load torch while the player is still choosing.

    Once `done`, it has a `result` or an `error`, or neither if it was stopped before it began.
    """

    def __init__(self, mode: Mode = "cold", log: IO[bytes] | None = None) -> None:
        """What the worker prints goes to `log`."""
        self._process = system.start_module("alight.app.jobs.worker", mode, stdin=PIPE, stdout=PIPE, stderr=log or PIPE)
        self.pid, self._mode = self._process.pid, mode
        self.ready = self.started = self.done = False
        self.result: Any = None
        self.error: str | None = None
        self._released = Flag()
        self._last_line: deque[bytes] = deque(maxlen=1)
        Thread(target=self._follow, daemon=True).start()

    @property
    def running(self) -> bool:
        return self.started and not self.done

    def start(self, task: str, *arguments: object) -> Job:
        """Have the worker call the function "module:name" as `function(*arguments, stop=flag)`."""
        order, self.started = pickle.dumps(Order(task, arguments)), True
        if self._mode == "background":
            self._released.set()
            self._send(order)  # This process may be about to exit.
        else:
            Thread(target=self._send, args=(order,), daemon=True).start()
        return self

    def stop(self) -> None:
        """Set the task's flag, as the end of this process also does. A job that was never started just ends."""
        self._released.set()
        if not self.started:
            self._process.kill()
            self._send(b"")

    def _send(self, order: bytes) -> None:
        assert self._process.stdin
        # A dead worker's pipe raises EPIPE, or EINVAL on Windows. Either way `error` will say why it died.
        with suppress(OSError), self._process.stdin as pipe:
            pipe.write(order)
            pipe.flush()
            self._released.wait()

    def _follow(self) -> None:
        process, answered = self._process, False
        reader = Thread(target=self._hear, daemon=True)
        reader.start()
        assert process.stdout
        with process.stdout, suppress(EOFError, pickle.UnpicklingError):
            while not answered:
                match pickle.load(process.stdout):
                    case Ready():
                        self.ready = True
                    case Finished(result):
                        self.result, answered = result, True
                    case Failed(error):
                        self.error, answered = error, True
        code = process.wait()
        if not answered and (self.started or not self._released.is_set()):
            reader.join(LAST_WORDS_S)  # Processes that it started may still hold the pipe.
            self.error = cause_of_death(code, b"".join(self._last_line).decode(errors="replace").strip())
        self.done = True
        self._released.set()

    def _hear(self) -> None:
        if said := self._process.stderr:
            with said:
                self._last_line.extend(line for line in said if line.strip())


class Spare:
    """Keeps a warm job for the next request."""

    def __init__(self) -> None:
        self.job: Job | None = None

    def warm(self) -> None:
        self.job = self.job or Job("warm")

    def take(self) -> Job:
        job, self.job = self.job, None
        return job if job and not job.done else Job()

    def close(self) -> None:
        if self.job:
            self.job.stop()
        self.job = None


def cause_of_death(code: int, last_line: str) -> str:
    """Why a worker ended without an answer, from its exit code and the last line that it printed."""
    if code < 0:
        reason = "It was killed, perhaps for lack of memory" if code == -9 else signal.strsignal(-code)
        return f"The trainer was ended by signal {-code}. {reason}. All but its last seconds are saved."
    return f"The trainer failed: {last_line}" if last_line else f"The trainer ended with exit code {code}."
