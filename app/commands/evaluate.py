"""The commands that evaluate, export and import a pilot."""

from typing import Any

from alight.app.commands.options import (
    Answer,
    Commands,
    Options,
    add_level,
    add_seed,
    command,
    number,
    progress_bar,
    table,
)
from alight.sim.files import typed_path

MOST_FLIGHTS = 1_000_000


def add(commands: Commands) -> None:
    parser = command(commands, "evaluate", evaluate, "measure a pilot on starts that it has not trained on")
    parser.add_argument("pilot", metavar="PILOT", help="the pilot to measure")
    add_level(parser, ", or `campaign` for every shipped level")
    flights = number(int, 1, MOST_FLIGHTS)
    parser.add_argument("--flights", type=flights, default=1000, metavar="N", help="on each level (default: 1000)")
    add_seed(parser, 0)

    parser = command(commands, "export", export, "write a pilot as one ONNX file")
    parser.add_argument("pilot", metavar="PILOT", help="the pilot to write")
    parser.add_argument("file", metavar="FILE.onnx", type=typed_path, help="where to write it")

    parser = command(commands, "import", bring_in, "add a pilot file to your pilots")
    parser.add_argument(
        "file", metavar="FILE.onnx", type=typed_path, help="a pilot from `alight export`, or with a card of its own"
    )
    parser.add_argument("--pilot", "--name", dest="name", metavar="NAME", help="its name (default: from the file's)")


def evaluate(options: Options) -> Answer:
    from alight.models import evaluation
    from alight.models.store import Store
    from alight.sim.level import levels_named

    pilot, levels = Store().load(options.pilot), levels_named(options.level)
    flown: dict[str, evaluation.Flights] = {}
    with progress_bar(options.flights * len(levels), unit=" flights") as bar:

        def watch(ended: int, failed: int) -> None:
            bar.update(options.flights * len(flown) + ended - bar.n)

        for level in levels:
            flown[level.name] = evaluation.evaluate(pilot, level, options.flights, options.seed, watch)
    summaries = {name: flights.summary() for name, flights in flown.items()}
    data = {"pilot": pilot.name, "generation": pilot.card.generation, "level": levels[0].name, "seed": options.seed}
    data |= evaluation.Flights.join(flown.values()).summary()
    if len(levels) > 1:
        data |= {"level": options.level, "levels": summaries}
    headings = ["Level", "Flights", "Landed", "95% interval", "Score", "Seconds", "Offset", "Switches/s"]
    return Answer(data, table(headings, ([name, *_cells(summary)] for name, summary in summaries.items())))


def _cells(summary: dict[str, Any]) -> list[str]:
    landed = summary["mean_seconds"] is not None
    return [
        f"{summary['flights']:,}",
        f"{summary['landing_rate']:.2%}",
        "{:.2%} to {:.2%}".format(*summary["landing_rate_interval"]),
        f"{summary['mean_score']:.1f}",
        f"{summary['mean_seconds']:.2f}" if landed else "-",
        f"{summary['mean_offset_m']:.3f} m" if landed else "-",
        f"{summary['switches_per_second']:.1f}",
    ]


def export(options: Options) -> Answer:
    from alight.models.store import Store

    store = Store()
    pilot = store.load(options.pilot)
    store.export(pilot, options.file)
    data = {"pilot": pilot.name, "generation": pilot.card.generation, "file": str(options.file)}
    return Answer(data, f"Saved {pilot.name}, generation {pilot.card.generation}, as {options.file}.")


def bring_in(options: Options) -> Answer:
    from alight.models.store import Store

    record = Store().import_file(options.file, options.name)
    data = {"pilot": record.name, "name": record.name, "generation": record.best, "decisions": record.decisions}
    return Answer(data, f"Imported as {record.name}.")
