"""Where a part of a run works: in the run's own process, or beside it on another core. Its answers are the same.

A host holds one object. `ask` names one of its methods, and `answer` waits for what that returns.
"""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from alight.models.processes import START_METHOD
from alight.sim.errors import AlightError

WAIT_S = 0.01
Ending = Callable[[], bool]


class InProcess:
    """Does the work when the answer is wanted."""

    is_beside = False

    def open(self, make: Callable[..., object], ending: Ending | None = None) -> None:
        """`make` is given `ending`, if there is one: a function that tells whether the run must end."""
        self._guest = make(ending) if ending else make()

    def ask(self, method: str, *arguments: object) -> None:
        self._method, self._arguments = method, arguments

    def answer(self) -> Any:
        return getattr(self._guest, self._method)(*self._arguments)

    def close(self) -> None:
        pass


class Beside:
    """Works in a process of its own. Make it before the pilot is locked, since a forked process shares locks."""

    is_beside = True

    def __init__(self, module: str) -> None:
        """It imports `module` while the run is busy importing torch."""
        context: Any = multiprocessing.get_context(START_METHOD)
        self._line, line = context.Pipe()
        alarm, self._alarm = context.Pipe(duplex=False)
        ours = self._line, self._alarm
        self._process = context.Process(target=_serve, args=(module, line, alarm, ours), daemon=True)
        # A spawned process would run the main script again, and with it a call of `train` that has no guard.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            self._process.start()
        finally:
            sys.modules["__main__"] = main
        line.close()
        alarm.close()

    def open(self, make: Callable[..., object], ending: Ending | None = None) -> None:
        self._ending = ending
        _send(self._line, (make, ending is not None))

    def ask(self, method: str, *arguments: object) -> None:
        self._pass_on_ending()
        _send(self._line, (method, arguments))

    def answer(self) -> Any:
        try:
            while self._ending and not self._line.poll(WAIT_S):
                self._pass_on_ending()
            answer = self._line.recv()
        except EOFError, ConnectionError:
            raise _lost() from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._line.close()
        self._alarm.close()

    def _pass_on_ending(self) -> None:
        if self._ending and self._ending():
            self._ending = None
            _send(self._alarm, None)


Host = InProcess | Beside


def _serve(module: str, line: Connection, alarm: Connection, theirs: tuple[Connection, ...]) -> None:
    """Until the run closes its end, as it does when it is killed. The terminal's signals are for the run to heed."""
    for name in "SIGINT", "SIGTERM", "SIGHUP":
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)
    for end in theirs:
        end.close()
    import_module(module)
    try:
        make, heeds_ending = line.recv()
        guest = make(alarm.poll) if heeds_ending else make()
        while True:
            method, arguments = line.recv()
            line.send(getattr(guest, method)(*arguments))
    except EOFError, ConnectionError:
        return
    except Exception as error:  # The run raises it as its own.
        line.send(error)


def _send(pipe: Connection, message: object) -> None:
    try:
        pipe.send(message)
    except OSError:
        raise _lost() from None


def _lost() -> AlightError:
    return AlightError("a process of the run was lost. Train the pilot again to go on from its last save.")
