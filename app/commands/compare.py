"""The command that compares algorithms."""

import signal
import time
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING, Any

from alight.app.commands.options import Answer, Commands, Options, add_level, command, number, progress_bar, table
from alight.sim.errors import AlightError

if TYPE_CHECKING:
    from alight.agents.lab.comparison import Comparison

MORE = """\
Writes comparison.csv, comparison.png and comparison.json after each run. Your pilots are not touched.
Ctrl-C keeps the runs that have ended.

examples:
  alight compare
  alight compare a2c ppo sac --level wind --seeds 5 --seconds 20"""


def add(commands: Commands) -> None:
    parser = command(commands, "compare", compare, "train algorithms on equal budgets and compare them", more=MORE)
    option = parser.add_argument
    option("algorithms", nargs="*", metavar="ALGORITHM", help="see `alight algorithms` (default: all of them)")
    add_level(parser)
    option("--seeds", type=number(int, 1, 100), default=3, metavar="N", help="runs of each algorithm (default: 3)")
    option("--seconds", type=number(float, 0.001, 3600), default=5.0, metavar="S", help="for each run (default: 5)")
    option("--out", type=Path, metavar="FOLDER", help="where the files go (default: a new folder in the data folder)")


def compare(options: Options) -> Answer:
    stopping = Flag()
    for interruption in signal.SIGINT, signal.SIGTERM:
        signal.signal(interruption, lambda *_: stopping.set())
    from alight.agents.lab.compare import carry_out, prepare

    comparison = prepare(options.algorithms, options.level, range(options.seeds), options.seconds)
    folder = _folder(options.out)
    _save(comparison, folder)
    budget = comparison.seconds
    total = len(comparison.schedule) * budget
    with progress_bar(total, bar_format="{desc}{percentage:3.0f}%|{bar}| {elapsed}") as bar:

        def listen(event: dict[str, Any]) -> None:
            done = len(comparison.runs)
            bar.set_description("{}, seed {}".format(*comparison.schedule[done]), refresh=False)
            bar.update(min(total, done * budget + min(event["seconds"], budget)) - bar.n)

        for comparison in carry_out(comparison, options.level, stopping, listen):  # noqa: B020
            _save(comparison, folder)
    return _answer(comparison, folder)


def _folder(chosen: Path | None) -> Path:
    """An earlier comparison in it is replaced. Any other file of the same name is not."""
    from alight.agents.lab.comparison import CSV_FILE, DATA_FILE, PICTURE_FILE, load_comparison
    from alight.sim.files import data_folder, typed_path

    if chosen is None:
        parent, name = data_folder() / "comparisons", time.strftime("%Y-%m-%d-%H%M%S")
        earlier = len(list(parent.glob(f"{name}*")))
        return parent / (f"{name}-{earlier + 1}" if earlier else name)
    folder = typed_path(chosen).absolute()
    if folder.exists() and not folder.is_dir():
        raise AlightError(f"{folder} is a file, and --out takes a folder.")
    if any((folder / name).exists() for name in (DATA_FILE, CSV_FILE, PICTURE_FILE)):
        try:
            load_comparison(folder)
        except AlightError as error:
            raise AlightError(f"{folder} holds files that would be lost. Choose another --out. ({error})") from None
    return folder


def _save(comparison: "Comparison", folder: Path) -> None:
    from alight.agents.lab.comparison import PICTURE_FILE
    from alight.agents.lab.comparison_picture import picture
    from alight.sim.files import write_bytes

    comparison.save(folder)
    write_bytes(folder / PICTURE_FILE, picture(comparison))


def _answer(comparison: "Comparison", folder: Path) -> Answer:
    from alight.agents.lab.comparison import CSV_FILE, HEADINGS, PICTURE_FILE

    summaries = comparison.summaries()
    data = {
        "level": comparison.level,
        "seconds": comparison.seconds,
        "seeds": comparison.seeds,
        "complete": comparison.complete,
        "algorithms": [each._asdict() for each in summaries],
        "csv": str(folder / CSV_FILE),
        "picture": str(folder / PICTURE_FILE),
    }
    lines = [table(HEADINGS, [each.cells() for each in summaries]), ""] if summaries else []
    if not comparison.complete:
        lines.append(f"Stopped after {len(comparison.runs)} of {len(comparison.schedule)} runs.")
    return Answer(data, "\n".join([*lines, f"Curves: {data['csv']}", f"Picture: {data['picture']}"]))
