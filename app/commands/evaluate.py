"""The commands that evaluate, export and import a pilot."""

import os
from itertools import groupby
from typing import TYPE_CHECKING, Any

from alight.app.commands.options import (
    Answer,
    Commands,
    Options,
    add_levels,
    add_seed,
    command,
    number,
    progress_bar,
    table,
    warn,
)
from alight.app.commands.own_code import add_sensors, own_code
from alight.sim.errors import AlightError
from alight.sim.files import typed_path, write_csv

if TYPE_CHECKING:
    from alight.models.grading import Grade, Grading

MOST_FLIGHTS = 1_000_000
COLUMNS = (
    "pilot",
    "generation",
    "level",
    "flights",
    "landing_rate",
    "landing_rate_low",
    "landing_rate_high",
    "mean_score",
    "mean_seconds",
    "mean_offset_m",
    "switches_per_second",
    "mean_speed_m_s",
    "generated_levels",
    "problem",
)


def add(commands: Commands) -> None:
    parser = command(commands, "evaluate", evaluate, "measure pilots on starts that they have not trained on")
    about = "a pilot, a controller as FILE.py:NAME, or a folder of .onnx files"
    parser.add_argument("pilots", metavar="PILOT", nargs="+", help=about)
    add_levels(parser, "; `school`, `campaign` or `all`; or `caves` or `variety` for ever new ones")
    flights = number(int, 1, MOST_FLIGHTS)
    parser.add_argument("--flights", type=flights, default=1000, metavar="N", help="on each level (default: 1000)")
    add_seed(parser, 0)
    parser.add_argument("--csv", type=typed_path, metavar="FILE", help="also write a row for each pilot and level")
    add_sensors(parser)

    parser = command(commands, "export", export, "write a pilot as one ONNX file")
    parser.add_argument("pilot", metavar="PILOT", help="the pilot to write")
    parser.add_argument("file", metavar="FILE.onnx", type=typed_path, help="where to write it")
    add_sensors(parser)

    parser = command(commands, "import", bring_in, "add a pilot file to your pilots")
    parser.add_argument(
        "file", metavar="FILE.onnx", type=typed_path, help="a pilot from `alight export`, or with a card of its own"
    )
    parser.add_argument("--pilot", "--name", dest="name", metavar="NAME", help="its name (default: from the file's)")
    add_sensors(parser)


def evaluate(options: Options) -> Answer:
    from alight.models.grading import Grading, folder_named, grade
    from alight.models.store import Store

    if options.csv and (options.csv.is_dir() or options.csv.suffix.lower() in (".onnx", ".py", ".toml")):
        raise AlightError(f"{options.csv}: --csv takes the file to write, such as grades.csv.")
    levels, store = tuple(options.level or ["classic"]), Store()
    # A sensor that a file declares exists in this process alone.
    processes = 1 if options.sensors else os.cpu_count() or 1
    request = Grading(tuple(options.pilots), levels, options.flights, options.seed, processes)
    with own_code(options.sensors), progress_bar(None, unit=" flights") as bar:

        def watch(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        grades = grade(request, store, watch, warn)
    alone = len(request.pilots) == 1 and not folder_named(request.pilots[0], store)
    if options.csv:
        write_csv(options.csv, [COLUMNS, *map(_csv_row, grades)])
    elif alone and (problem := next((each.problem for each in grades if each.problem), "")):
        raise AlightError(problem)
    data = [_data(request, list(own)) for _, own in groupby(grades, lambda each: each.pilot)]
    return Answer(data[0] if alone else data, _text(grades, alone))


def _data(request: Grading, grades: list[Grade]) -> dict[str, Any]:
    """One pilot's figures over all the levels, and on each."""
    from alight.models.evaluation import Flights

    first = grades[0]
    level = first.level if len(grades) == 1 else ", ".join(request.levels)
    data = {"pilot": first.pilot, "generation": first.generation, "level": level, "seed": request.seed}
    if len(grades) == 1:
        return data | _summary(first)
    problems = [each.problem for each in grades if each.problem]
    flown = (each.flights for each in grades if each.flights)
    whole = {"problem": problems[0]} if problems else Flights.join(flown).summary()
    return data | whole | {"levels": {each.level: _summary(each) for each in grades}}


def _summary(grade: Grade) -> dict[str, Any]:
    from alight.sim.level import ENDLESS

    if not grade.flights:
        return {"problem": grade.problem}
    return grade.flights.summary() | ({"generated_levels": len(grade.levels)} if grade.level in ENDLESS else {})


def _csv_row(grade: Grade) -> list[object]:
    cells = _summary(grade)
    cells.update(pilot=grade.pilot, generation=grade.generation, level=grade.level)
    cells["landing_rate_low"], cells["landing_rate_high"] = cells.get("landing_rate_interval", (None, None))
    return [_one_line(cell) if isinstance(cell, str) else cell for cell in map(cells.get, COLUMNS)]


def _text(grades: list[Grade], alone: bool) -> str:
    rows = [
        ({} if alone else {"Pilot": _one_line(each.pilot)}) | {"Level": each.level} | _cells(_summary(each))
        for each in grades
        if each.flights
    ]
    headings = list(max(rows, key=len, default=()))
    lines = [table(headings, ([row.get(key, "-") for key in headings] for row in rows))] if rows else []
    notes = [
        f"{each.level}: {len(each.levels)} generated levels." for each in grades if each.flights and each.levels[1:]
    ]
    problems = [_one_line(f"{each.pilot} did not fly: {each.problem}") for each in grades if each.problem]
    return "\n".join([*lines, *dict.fromkeys(notes + problems)])


def _cells(summary: dict[str, Any]) -> dict[str, str]:
    def shown(key: str, form: str) -> str:
        return "-" if summary[key] is None else form.format(summary[key])

    cells = {
        "Flights": shown("flights", "{:,}"),
        "Landed": shown("landing_rate", "{:.2%}"),
        "95% interval": "{:.2%} to {:.2%}".format(*summary["landing_rate_interval"]),
        "Score": shown("mean_score", "{:.1f}"),
        "Seconds": shown("mean_seconds", "{:.2f}"),
        "Offset": shown("mean_offset_m", "{:.3f} m"),
        "Switches/s": shown("switches_per_second", "{:.1f}"),
    }
    return cells | ({"Speed": shown("mean_speed_m_s", "{:.1f} m/s")} if "mean_speed_m_s" in summary else {})


def _one_line(text: str) -> str:
    """The name of a student's file may hold line breaks, or codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def export(options: Options) -> Answer:
    from alight.models.store import Store

    store = Store()
    with own_code(options.sensors):
        pilot = store.load(options.pilot)
    store.export(pilot, options.file)
    data = {"pilot": pilot.name, "generation": pilot.card.generation, "file": str(options.file)}
    return Answer(data, f"Saved {pilot.name}, generation {pilot.card.generation}, as {options.file}.")


def bring_in(options: Options) -> Answer:
    from alight.models.store import Store

    with own_code(options.sensors):
        record = Store().import_file(options.file, options.name)
    data = {"pilot": record.name, "name": record.name, "generation": record.best, "decisions": record.decisions}
    return Answer(data, f"Imported as {record.name}.")
