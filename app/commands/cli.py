"""The command line. Each command imports what it needs only when it runs, so that help and listings are instant."""

import atexit
import gc
import io
import json
import os
import sys
from collections.abc import Sequence

from alight.app.commands import check, compare, evaluate, flying, lab, listings, train
from alight.app.commands.options import Parser, warn
from alight.sim.errors import AlightError, explain
from alight.sim.user_code import their_traceback

EPILOG = """\
PILOT is a pilot's name, NAME@GENERATION, the shipped `ace`, or the path of an .onnx file.
In watch, evaluate and record it may also be a controller of your own, FILE.py:NAME.
LEVEL is a level's name, cave:SEED, or the path of a .toml file.
ALIGHT_HOME names the data folder, in place of the platform's own."""
# As a shell reports a command that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    # NumPy's arrays here are small, and its idle threads would spin on the core that the window or the trainer needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Collecting all of torch on the way out would take a third of a second.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name may have letters that the terminal lacks.
    parser = Parser(
        prog="alight",
        description="Fly a drone, watch a learned pilot land it, and train your own. With no command, opens the menu.",
        epilog=EPILOG,
    )
    parser.set_defaults(run=flying.menu, json=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in flying, train, evaluate, listings, compare, check, lab:
        module.add(commands)
    options = parser.parse_args(arguments)
    try:
        with their_traceback():
            answer = options.run(options)
        if answer:
            print(json.dumps(answer.data) if options.json else answer.text, flush=True)
    except BrokenPipeError:
        for stream in sys.stdout, sys.stderr:  # or Python would flush them again as it exits, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except (AlightError, OSError) as error:
        warn(explain(error))
        return 1
    return 0
