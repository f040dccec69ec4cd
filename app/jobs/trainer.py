"""The window's handle on a worker process. Nothing here waits, so it can be asked in every frame."""

import json
import signal
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from threading import Thread
from typing import IO, Any

from alight.app.jobs import system

READY = "ready"  # what a worker says once it is warm
LINES_KEPT = 50
LAST_WORDS_S = 1.0


class Trainer:
    """Starts to warm up when it is made, and runs one command. Once `done`, it has a `result` or an `error`.

    It has neither if it was stopped before it had anything to say.
    """

    def __init__(self) -> None:
        self._process = system.start_module("alight.app.jobs.worker", stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0)
        self.pid = self._process.pid
        self.started = self.stopping = self.done = False
        self.result: Any = None  # what the command prints with --json
        self.error: str | None = None
        self._answer: deque[str] = deque(maxlen=1)
        self._said: deque[str] = deque(maxlen=LINES_KEPT)
        Thread(target=self._follow, daemon=True).start()

    @property
    def warm(self) -> bool:
        return READY in list(self._said)

    @property
    def running(self) -> bool:
        return self.started and not self.done

    def run(self, arguments: Sequence[str], home: Path | None = None) -> None:
        """Run `alight ARGUMENTS --json`, with `home` as its data folder if one is given."""
        self.started = True
        order = {"arguments": [*arguments, "--json"], "home": home and str(home)}
        assert self._process.stdin
        with suppress(OSError):  # It has died, and `error` says why.
            self._process.stdin.write(json.dumps(order).encode() + b"\n")

    def stop(self) -> None:
        """Have it save and exit. One that was never given a command just ends."""
        self.stopping = True
        assert self._process.stdin
        self._process.stdin.close()
        if not self.started:
            self._process.kill()

    def _follow(self) -> None:
        streams = (self._process.stdout, self._answer), (self._process.stderr, self._said)
        readers = [Thread(target=_collect, args=pair, daemon=True) for pair in streams]
        for reader in readers:
            reader.start()
        code = self._process.wait()
        for reader in readers:
            reader.join(LAST_WORDS_S)  # Processes that it started may still hold the pipes.
        with suppress(ValueError, IndexError):
            self.result = json.loads(self._answer[0])
        interrupted = self.stopping and (not self.started or code in (0, 130, -signal.SIGINT))
        if self.result is None and not interrupted:
            self.error = cause_of_death(code, [line for line in list(self._said) if line != READY])
        self.done = True


def cause_of_death(code: int, said: Sequence[str]) -> str:
    """Why a trainer ended, from its exit code and the lines of its standard error."""
    if code < 0:
        reason = "It was killed, perhaps for lack of memory" if code == -9 else signal.strsignal(-code)
        return f"The trainer was ended by signal {-code}. {reason}. All but its last seconds are saved."
    ours = [line.partition(": ")[2] for line in said if line.startswith("alight") and ": " in line]
    if ours and not any(line.startswith("Traceback") for line in said):
        return ours[-1]
    return f"The trainer failed: {said[-1]}" if said else f"The trainer ended with exit code {code}."


def _collect(stream: IO[bytes], lines: deque[str]) -> None:
    with stream, open(stream.fileno(), errors="replace", closefd=False) as text:
        for line in text:
            if line.strip():
                lines.append(line.strip())
