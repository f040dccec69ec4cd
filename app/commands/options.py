"""What the commands share: options, and the form of an answer."""

import argparse
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias

from alight.sim import schema
from alight.sim.errors import AlightError, unknown

if TYPE_CHECKING:
    from tqdm import tqdm

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"
Options = argparse.Namespace
LARGEST_SEED = 2**63 - 1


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


def add_seed(parser: Parser, default: int | None = None) -> None:
    about = f"the seed of all that is random (default: {'a new one' if default is None else default})"
    parser.add_argument("--seed", type=number(int, 0, LARGEST_SEED), default=default, help=about)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def progress_bar(total: float | None, **options: Any) -> "tqdm[NoReturn]":
    """On standard error, once the work has lasted long enough to need one."""
    from tqdm import tqdm

    return tqdm(total=total, delay=0.5, leave=False, mininterval=0.2, **options)
