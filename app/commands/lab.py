"""The command that runs a lesson without a window."""

import secrets
import textwrap
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from alight.app.commands.options import (
    Answer,
    Commands,
    Options,
    add_seed,
    command,
    interruptible,
    number,
    progress_bar,
    table,
)
from alight.sim.errors import AlightError

MORE = """\
Trains two pilots at once that differ in one line, and judges their last weights. Your own pilots are not touched.

examples:
  alight lab
  alight lab moving-target
  alight lab reward-hacking --seed 3 --folder runs"""
WIDTH = 100


def add(commands: Commands) -> None:
    parser = command(commands, "lab", lab, "run a lesson: a classic bug beside its fix", more=MORE)
    parser.add_argument(
        "lesson",
        nargs="?",
        metavar="LESSON",
        help="moving-target, short-horizon, reward-hacking or reality-gap (default: list them)",
    )
    add_seed(parser)
    parser.add_argument(
        "--decisions", type=number(int, 1, 1e9), metavar="N", help="for each run (default: the lesson's own number)"
    )
    parser.add_argument(
        "--folder", type=Path, metavar="DIR", help="keep both runs in this new or empty folder (default: discard them)"
    )


def lab(options: Options) -> Answer:
    from alight.agents.lab import lessons
    from alight.sim.files import typed_path

    if options.lesson is None:
        listed = [
            {"name": each.name, "title": each.title, "summary": each.summary} for each in lessons.LESSONS.values()
        ]
        return Answer(listed, table(["Lesson", "Title", ""], (list(each.values()) for each in listed)))
    lesson = lessons.find(options.lesson)
    lesson = replace(lesson, decisions=options.decisions or lesson.decisions)
    folder = options.folder and typed_path(options.folder)
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AlightError(f"{folder}: --folder takes a new or empty folder, so that nothing is overwritten.")

    from alight.agents.lab.run_lesson import run_lesson

    seed = secrets.randbelow(lessons.SEEDS) if options.seed is None else options.seed
    shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with (
        interruptible() as stop,
        TemporaryDirectory(prefix="alight-") as scratch,
        progress_bar(lesson.decisions, desc=lesson.title, bar_format=shape) as bar,
    ):
        request = lessons.LessonRequest(lesson, seed, folder or Path(scratch))
        result = run_lesson(request, lambda event: bar.update(event["decisions"] - bar.n), stop)
    if not result:
        raise KeyboardInterrupt
    shown = ".1%" if lesson.symptom.endswith("rate") else ".3g"
    rows = [
        [side, result[side]["line"], f"{result[side]['landing_rate']:.1%}", f"{result[side][lesson.symptom]:{shown}}"]
        for side in lessons.SIDES
    ]
    paragraphs = [
        f"{lesson.title} ({lesson.algorithm}, {lesson.decisions:,} decisions, seed {seed})",
        textwrap.fill(lesson.explanation, WIDTH),
        table(["Run", "Line", "Lands", lesson.symptom.replace("_", " ").capitalize()], rows),
        textwrap.fill(result["finding"], WIDTH),
        lesson.credit,
    ]
    return Answer(result, "\n\n".join(filter(None, paragraphs)))
