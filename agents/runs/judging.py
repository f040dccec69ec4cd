"""Where a run's judge works: in the run's own process, or beside it on another core. The verdicts are the same."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from alight.sim.errors import AlightError

if TYPE_CHECKING:
    from alight.models.judge import Brief, Order, Verdict

WAIT_S = 0.02


class InProcess:
    """Judges while the learner waits."""

    is_beside = False

    def open(self, brief: "Brief", ending: Callable[[], bool]) -> None:
        from alight.models.judge import Judge

        self._judge = Judge(brief, ending)

    def submit(self, order: "Order") -> None:
        self._order = order

    def verdict(self) -> "Verdict":
        return self._judge.judge(self._order)

    def close(self) -> None:
        pass


class Beside:
    """Judges in a process of its own. Make it before the pilot is locked, since a forked process shares locks."""

    is_beside = True

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._orders, orders = context.Pipe()
        alarm, self._alarm = context.Pipe(duplex=False)
        ours = self._orders, self._alarm
        self._process = context.Process(target=_serve, args=(orders, alarm, ours), daemon=True)  # type: ignore[attr-defined]
        self._process.start()
        orders.close()
        alarm.close()

    def open(self, brief: "Brief", ending: Callable[[], bool]) -> None:
        self._ending, self._alarmed = ending, False
        self._send(brief)

    def submit(self, order: "Order") -> None:
        self._pass_on_ending()
        self._send(order)

    def verdict(self) -> "Verdict":
        try:
            while not self._orders.poll(WAIT_S):
                self._pass_on_ending()
            answer: Verdict | Exception = self._orders.recv()
        except (EOFError, ConnectionError):
            raise _lost() from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._orders.close()
        self._alarm.close()

    def _pass_on_ending(self) -> None:
        if self._ending() and not self._alarmed:
            self._alarmed = True
            self._send(None, self._alarm)

    def _send(self, message: object, pipe: "Connection | None" = None) -> None:
        try:
            (pipe or self._orders).send(message)
        except OSError:
            raise _lost() from None


Judging = InProcess | Beside


def _serve(orders: Connection, alarm: Connection, theirs: tuple[Connection, ...]) -> None:
    """Until the run closes its end, as it does when it is killed. The terminal's signals are for the run to heed."""
    for name in "SIGINT", "SIGTERM", "SIGHUP":
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)
    for end in theirs:
        end.close()
    from alight.models.judge import Judge

    try:
        judge = Judge(orders.recv(), alarm.poll)
        while True:
            orders.send(judge.judge(orders.recv()))
    except (EOFError, ConnectionError):
        return
    except Exception as error:  # The run raises it as its own.
        orders.send(error)


def _lost() -> AlightError:
    return AlightError("the process that judges generations was lost. Train again to go on from the last save.")
