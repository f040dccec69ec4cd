"""A pilot's details: its results by level, and its generations."""

from functools import partial

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.hangar.actions import Actions
from alight.app.hangar.hangar import Hangar
from alight.app.train.words import duration
from alight.models.endless import AnyLevel
from alight.models.record import Generation, Record

RESULTS = [w.Column("Level", 2.4), w.Column("Lands", 1.25, RIGHT), w.Column("Score", 1, RIGHT)]
GENERATIONS = [w.Column("Generation", 1.7), w.Column("After", 1.6, RIGHT), w.Column("In its run", 1.4, RIGHT)]
NOTES_HEIGHT = 60


def draw_details(ui: w.Ui, room: Rect, hangar: Hangar, act: Actions) -> None:
    record = hangar.record
    free = hangar.is_own and not hangar.in_training
    (measure, results), (picked, generations) = (half.cut_bottom(theme.ROW, 6) for half in room.columns(2, 16))
    (on_level, results), (on_generation, generations) = (
        half.cut_bottom(NOTES_HEIGHT, 4) for half in (results, generations)
    )

    cells = partial(_result_cells, record)
    hangar.row, opened = w.table(ui, results, "Results", RESULTS, hangar.levels, cells, hangar.row)
    w.paragraph(ui, on_level, _about_result(record, hangar.level), theme.SMALL)
    by_level = {
        "Measure all": w.Action(hangar.measure, not hangar.in_training, "Measuring…" if hangar.is_measuring else ""),
        "Stop rehearsing": w.Action(act.stop_rehearsing, free and record.has_learned(hangar.level)),
    }
    w.button_row(ui, measure, by_level)

    kept = record.generations[::-1]
    at = [generation.number for generation in kept].index(hangar.generation)
    at, watched = w.table(ui, generations, "Generations", GENERATIONS, kept, partial(_generation_cells, record), at)
    hangar.generation = kept[at].number
    about = "Each rate is from a quick check on the levels of that generation's run."
    w.paragraph(ui, on_generation, about, theme.SMALL)
    if opened or watched:
        act.watch()
    other = free and (hangar.generation != record.best or record.best != record.latest)
    w.button_row(
        ui,
        picked,
        {"Watch": w.Action(act.watch), "Go back": w.Action(act.go_back, other), "Export": w.Action(act.export)},
    )


def _result_cells(record: Record, level: AnyLevel) -> list[str]:
    if not (result := record.result_on(level)):
        return [level.title, "outdated" if record.outdated_on(level) else "-", "-"]
    earlier = " *" if result.generation != record.best else ""
    return [level.title + earlier, f"{result.landing_rate:.1%}", f"{result.score:.0f}"]


def _about_result(record: Record, level: AnyLevel) -> str:
    if result := record.result_on(level):
        earlier = "* " if result.generation != record.best else ""
        about = f"{earlier}From {result.flights:,} flights of generation {result.generation} on {level.title}."
    elif old := record.outdated_on(level):
        about = f"It landed {old.landing_rate:.1%} before {level.title} was changed."
    else:
        about = f"Not yet measured on {level.title}."
    return about + (" Training rehearses this level." if record.has_learned(level) else "")


def _generation_cells(record: Record, generation: Generation) -> list[str]:
    return [
        f"{generation.number} ★ best" if generation.number == record.best else str(generation.number),
        duration(generation.seconds) if generation.seconds else "-",
        "-" if generation.landing_rate is None else f"{generation.landing_rate:.0%}",
    ]
