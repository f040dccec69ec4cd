"""The command that compares algorithms, and variants of their settings."""

from pathlib import Path
from typing import TYPE_CHECKING

from alight.app.commands.options import (
    Answer,
    Commands,
    Options,
    add_levels,
    add_settings,
    command,
    interruptible,
    number,
    progress_bar,
    settings_from,
    table,
    warn,
)
from alight.app.commands.own_code import own_code

if TYPE_CHECKING:
    from alight.agents.lab.run_comparison import Compared
    from alight.models.events import Event

MORE = """\
Writes comparison.csv, comparison.png and comparison.json after each run. Your pilots are not touched.
Ctrl-C keeps the runs that have ended.

examples:
  alight compare
  alight compare a2c ppo sac --level wind --seeds 5 --seconds 20
  alight compare ppo:gae_lambda=0 ppo:gae_lambda=1 --decisions 200000
  alight compare mine.py:ActorCritic ppo --textbook --set gamma=0.99"""


def add(commands: Commands) -> None:
    parser = command(commands, "compare", compare, "train algorithms on equal budgets and compare them", more=MORE)
    option, budget = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    option(
        "variants",
        nargs="*",
        metavar="ALGORITHM",
        help="a name from `alight algorithms`, or FILE.py:CLASS. Add :KEY=VALUE,KEY=VALUE for a variant (default: all)",
    )
    option("--algorithm", action="append", default=[], help="one more, as in `alight train`")
    add_levels(parser)
    option("--seeds", type=number(int, 1, 100), default=3, metavar="N", help="runs of each algorithm (default: 3)")
    budget("--seconds", type=number(float, 0.001, 3600), metavar="S", help="for each run (default: 5)")
    budget("--decisions", type=number(int, 1, 1e10), metavar="N", help="for each run, in place of equal seconds")
    add_settings(parser, "change a setting for all of them")
    option("--textbook", action="store_true", help="train them all without the aids, as their papers have them")
    option("--out", type=Path, metavar="FOLDER", help="where the files go (default: a new folder in the data folder)")


def compare(options: Options) -> Answer:
    with own_code(), interruptible() as stop:
        from alight.agents.lab.compare import CompareRequest, prepare
        from alight.agents.lab.comparison_files import new_folder
        from alight.agents.lab.run_comparison import run_comparison
        from alight.sim.files import typed_path

        request = CompareRequest(
            (*options.variants, *options.algorithm),
            tuple(options.level or ["classic"]),
            options.seeds,
            options.seconds,
            options.decisions,
            settings_from(options.set),
            options.textbook,
            typed_path(options.out).absolute() if options.out else new_folder(),
        )
        planned, _ = prepare(request)
        schedule, begun, said = planned.schedule, 0, set()
        with progress_bar(len(schedule), bar_format="{desc}{percentage:3.0f}%|{bar}| {elapsed}", miniters=0) as bar:

            def listen(event: Event) -> None:
                nonlocal begun
                if event["event"] == "start":
                    bar.set_description("{}, seed {}".format(*schedule[begun]), refresh=False)
                    begun += 1
                elif event["event"] == "notice" and event["text"] not in said:
                    said.add(event["text"])
                    warn(event["text"])
                bar.update(begun - 1 + min(1, event[planned.axis] / getattr(planned, planned.axis)) - bar.n)

            compared = run_comparison(request, listen, stop)
    return _answer(compared, request.folder)


def _answer(compared: Compared, folder: Path) -> Answer:
    from alight.agents.lab.comparison import HEADINGS
    from alight.agents.lab.comparison_files import CSV_FILE, PICTURE_FILE

    comparison, earlier = compared
    data = {
        **{key: getattr(comparison, key) for key in ("level", "seconds", "decisions", "settings", "textbook", "seeds")},
        "complete": comparison.complete,
        "algorithms": [each._asdict() for each in comparison.summaries()],
        "winner": comparison.winner,
        "csv": str(folder / CSV_FILE) if comparison.runs else None,
        "picture": str(folder / PICTURE_FILE) if comparison.runs else None,
    }
    stopped = f"Stopped after {len(comparison.runs)} of {len(comparison.schedule)} runs."
    if not comparison.runs:
        return Answer(data, f"{stopped} Nothing was written.")
    notes = [
        comparison.verdict(),
        "" if comparison.complete else stopped,
        f"Curves: {data['csv']}",
        f"Picture: {data['picture']}",
        f"The comparison that was there before: {earlier}" if earlier else "",
    ]
    rows = table(HEADINGS, [each.cells() for each in comparison.ranking()])
    return Answer(data, "\n".join([rows, "", *filter(None, notes)]))
