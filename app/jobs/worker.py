"""A job's process. It reads one order, carries it out and answers.

The end of its input sets the task's `stop` flag, so a run saves and exits when the window that started it goes away.
"""

import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from threading import Event as Flag
from threading import Thread

from alight.agents.parallel.pipes import take_pipes
from alight.app.jobs import system
from alight.app.jobs.messages import Failed, Finished, Order, Ready
from alight.sim.errors import AlightError, explain
from alight.sim.user_code import their_traceback

WARMED = ("alight.agents.training", "alight.agents.runs.run", "alight.agents.algorithms.ppo", "filelock")


def main(mode: str) -> int:
    # The window needs a core for itself.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    orders, answers = take_pipes()
    if mode == "background":
        system.lower_priority()
        system.keep_to_one_core()
    for module in WARMED if mode == "warm" else ():
        import_module(module)
    gc.freeze()
    _tell(answers, Ready())
    try:
        with open(orders, "rb", closefd=False) as pipe:
            order: Order = pickle.load(pipe)
    except EOFError, pickle.UnpicklingError:  # The starter has gone.
        return 0
    stop = Flag()
    for interruption in signal.SIGINT, signal.SIGTERM:
        signal.signal(interruption, lambda *_: stop.set())
    if mode != "background":
        Thread(target=_await_the_end, args=(orders, stop), daemon=True).start()
    answer = _carry_out(order, stop)
    _tell(answers, answer)
    return 1 if isinstance(answer, Failed) else 0


def _carry_out(order: Order, stop: Flag) -> Finished | Failed:
    try:
        task = resolve_name(order.task)
        with their_traceback():
            return Finished(None if stop.is_set() else task(*order.arguments, stop=stop))
    except (AlightError, OSError) as error:
        cause, details = explain(error), ""
    except Exception as error:
        cause, details = f"The trainer failed: {error!r}", traceback.format_exc()
    with suppress(OSError):  # for the background trainer's log, since nobody may be listening
        print(f"{details}alight: {' '.join(cause.splitlines())}", file=sys.stderr, flush=True)
    return Failed(cause)


def _tell(answers: int, message: Ready | Finished | Failed) -> None:
    with suppress(OSError), open(answers, "wb", closefd=False) as pipe:
        pickle.dump(message, pipe)


def _await_the_end(orders: int, stop: Flag) -> None:
    os.read(orders, 1)
    stop.set()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
