"""What the commands that run a user's Python files share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

from alight.app.commands.options import Parser
from alight.sim import user_code


def add_sensors(parser: Parser) -> None:
    about = "run this file first, for a pilot that reads a sensor which it declares"
    parser.add_argument("--sensors", action="append", default=[], metavar="FILE.py", help=about)


@contextmanager
def own_code(files: Iterable[str] = ()) -> Iterator[None]:
    """Runs these files. What they or any others print meanwhile goes to standard error, clear of the answer."""
    with redirect_stdout(sys.stderr):
        for file in files:
            user_code.run(file)
        yield
