"""A warm process: it loads the learning code, then waits to be sent one `alight` command line.

The order is a line of JSON on standard input. Anything after it, or the end of that input, acts as Ctrl-C does, so a
run saves and exits when the window that started it goes away.
"""

import gc
import json
import os
import signal
import sys
from importlib import import_module
from threading import Thread

from alight.app.commands import cli
from alight.app.jobs import system
from alight.app.jobs.trainer import READY

WARMED = (
    "alight.agents.training",
    "alight.agents.runs.run",
    "alight.agents.algorithms.ppo",
    "charset_normalizer",
    "filelock",
    "tqdm",
)


def main() -> int:
    # The window needs a core for itself, and has no use for progress bars.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", TQDM_DISABLE="1")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for module in WARMED:
        import_module(module)
    gc.freeze()
    os.write(sys.stderr.fileno(), f"{READY}\n".encode())

    # Unbuffered, since a thread that waits on a buffered stream holds its lock through a fork and at exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as orders:
        line = orders.readline()
    if not line.strip():
        return 0
    order = json.loads(line)
    if order["home"]:
        os.environ["ALIGHT_HOME"] = order["home"]
    Thread(target=_await_the_end, daemon=True).start()
    return cli.main(order["arguments"])


def _await_the_end() -> None:
    os.read(sys.stdin.fileno(), 1)
    system.interrupt_main_thread()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(130)
