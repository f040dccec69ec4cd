"""What the commands share: options, and the form of an answer."""

import argparse
import math
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event as Flag
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from alight.sim import schema
from alight.sim.errors import AlightError, quoted, unknown

if TYPE_CHECKING:
    from tqdm import tqdm

type Commands = argparse._SubParsersAction[Parser]
Options = argparse.Namespace
LARGEST_SEED = 2**63 - 1
PROGRESS_IN_A_FILE_EVERY_S = 60


class Answer(NamedTuple):
    data: object  # printed with --json
    text: str  # printed without


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            self.error(str(unknown("command", value, action.choices)))


def command(
    commands: Commands,
    name: str,
    run: Callable[[Options], Answer | None],
    about: str,
    *,
    more: str = "",
    json: bool = True,
) -> Parser:
    parser = commands.add_parser(name, help=about, description=about[0].upper() + about[1:] + ".", epilog=more)
    parser.set_defaults(run=run)
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON value; progress goes to standard error")
    return parser


def number(kind: type, low: float, high: float = math.inf) -> Callable[[str], Any]:
    """An argument type that takes 3.0 for 3, and names the range that it wants."""

    def read(text: str) -> Any:
        try:
            return schema.convert(text, kind, schema.Rule(low=low, high=high), "it")
        except AlightError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read


def add_level(parser: Parser, more: str = "") -> None:
    parser.add_argument("--level", default="classic", help=f"a level's name or a .toml file{more} (default: classic)")


def add_levels(parser: Parser, more: str = "") -> None:
    """`level` is a list, or None if the option is left out."""
    about = f"a level's name or a .toml file{more}. Give it again for more levels (default: classic)"
    parser.add_argument("--level", action="append", help=about)


def add_settings(parser: Parser, about: str) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=about)


def settings_from(typed: Iterable[str]) -> dict[str, str]:
    settings = {}
    for each in typed:
        key, equals, value = each.partition("=")
        if not equals:
            raise AlightError(f"--set takes KEY=VALUE, such as gamma=0.99, not {quoted(each)}.")
        settings[key] = value
    return settings


def add_seed(parser: Parser, default: int | None = None) -> None:
    about = f"the seed of all that is random (default: {'a new one' if default is None else default})"
    parser.add_argument("--seed", type=number(int, 0, LARGEST_SEED), default=default, help=about)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=False)).rstrip() for line in lines)


def progress_bar(total: float | None, **options: Any) -> tqdm[NoReturn]:
    """On standard error, once the work has lasted long enough to need one."""
    from tqdm import tqdm

    tqdm.set_lock(RLock())  # Its own lock is for several processes, and starts one more to watch over it.
    if sys.stderr.isatty():
        return tqdm(total=total, delay=0.5, leave=False, mininterval=0.2, **options)
    every = PROGRESS_IN_A_FILE_EVERY_S
    return tqdm(total=total, delay=every, leave=False, mininterval=every, maxinterval=every, **options)


def warn(text: str) -> None:
    print(f"alight: {text}", file=sys.stderr)


@contextmanager
def interruptible() -> Iterator[Flag]:
    """A flag that Ctrl-C, SIGTERM or the closing of the terminal sets, so that the work can be saved.

    With the terminal gone there is nobody to answer, so the command then exits as that signal would have ended it.
    """
    stop, heard, interruptions = Flag(), set(), [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        interruptions.append(signal.SIGHUP)

    def hear(number: int, frame: object) -> None:
        heard.add(number)
        stop.set()

    for interruption in interruptions:
        signal.signal(interruption, hear)
    yield stop
    if hung_up := heard - {signal.SIGINT, signal.SIGTERM}:
        raise SystemExit(128 + hung_up.pop())
