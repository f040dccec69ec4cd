"""Cards that speak to the player during and after a flight."""

import math
from collections.abc import Sequence

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import emblems, theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.play.flying import Split
from alight.app.play.ghosts import ace_on
from alight.app.play.records import MEDALS, award, clock, medal_for, reading
from alight.app.play.results import Result, score_rows
from alight.sim.level_format import Level
from alight.sim.medals import medals_of
from alight.sim.state import Array, Outcome

WIDTH, MEDALS_HEIGHT, SPLITS_SHOWN = 330, 66, 4
# The stage has the clock and the map in the top corners of a mission.
BELOW_CLOCK = 88


def banner(ui: w.Ui, area: Rect, title: str, text: str, clear_of: Array) -> Rect:
    """A title and a line, as high as they go without hiding the points `clear_of`. Returns the card."""
    width = min(area.width - 20, 56 + max(ui.canvas.measure(title, theme.HEADING, True), ui.canvas.measure(text)))
    places = [Rect(area.centre[0] - width / 2, area.y + down, width, 86) for down in range(16, 520, 100)]
    card = min(places, key=lambda place: np.sum(np.abs(clear_of.imag - place.centre[1]) < 80))
    above, below = w.panel(ui, card).rows(2, 2)
    w.label(ui, above, title, theme.HEADING, align=CENTRE, bold=True)
    w.label(ui, below, text, colour=theme.MUTED, align=CENTRE)
    return card


def briefing(ui: w.Ui, area: Rect, mission: Level, drone: complex) -> None:
    """What a mission is about and the times to beat, in a bottom corner in which the drone is not."""
    words = w.paragraph_height(ui, WIDTH - 32, mission.about, 15) + 8 if mission.about else 0
    strip = area.inset(12).cut_bottom(words + MEDALS_HEIGHT + 28)[0]
    card = strip.cut_left(WIDTH)[0]
    if card.inset(-60).holds(drone.real, drone.imag):
        card = strip.cut_right(WIDTH)[0]
    about, times = w.panel(ui, card).inset(0, -2).cut_top(words, 0)
    w.paragraph(ui, about, mission.about, 15, theme.TEXT)
    medal_times(ui, times, mission)


def medal_times(ui: w.Ui, rect: Rect, mission: Level, seconds: float | None = None) -> None:
    """Bronze, silver, gold and ace's time. With a time of the player's, those that it missed are left empty."""
    ace = ace_on(mission)
    times: dict[str, float | None] = dict(zip(MEDALS[1:], medals_of(mission) or (), strict=False))
    times["ace"] = ace.seconds
    for cell, (name, time) in zip(rect.columns(4, 4), times.items(), strict=False):
        won = seconds is None or (time is not None and round(seconds, 2) <= round(time, 2))
        emblems.medal(ui.canvas, cell.centre[0], cell.y + 15, 30, name.lower() if won else None)
        above, below = cell.cut_top(32, 0)[1].rows(2, 0)
        w.label(ui, above, name, 13, theme.MUTED, CENTRE)
        shown = f"{round(time, 2):g} s" if time is not None else "no time" if ace.ready else "…"
        w.label(ui, below, shown, theme.SMALL, theme.TEXT if won else theme.MUTED, CENTRE, bold=True)


def medal(ui: w.Ui, x: float, y: float, size: float, rank: int) -> None:
    emblems.medal(ui.canvas, x, y, size, MEDALS[rank].lower() if rank else None)


def splits(ui: w.Ui, area: Rect, mission: Level, taken: Sequence[Split]) -> None:
    """The latest stops. A sign tells ahead from behind, as well as the colour."""
    rows = list(enumerate(taken, 1))[-SPLITS_SHOWN:]
    card = Rect(area.x + 12, area.y + BELOW_CLOCK, 226, 16 + 22 * len(rows))
    for row, (number, split) in zip(w.panel(ui, card).inset(-2, -8).rows(len(rows), 0), rows, strict=True):
        w.label(ui, row, f"Stop {number}" if number <= len(mission.stop) else "Finish", theme.SMALL, theme.MUTED)
        time = row if split.behind is None else row.cut_right(66, 0)[1]
        w.label(ui, time, clock(split.seconds), theme.SMALL, align=RIGHT)
        if split.behind is not None:
            colour = theme.BAD if split.behind > 0 else theme.GOOD
            w.label(ui, row, f"{split.behind:+.2f}", theme.SMALL, colour, RIGHT, bold=True)


def result(ui: w.Ui, area: Rect, camera: Camera, result: Result) -> None:
    """How a flight ended, on the side of the world away from the drone."""
    level, summary, outcome = result.level, result.summary, Outcome(result.summary.outcome)
    landed, text = outcome == Outcome.LANDED, "\n".join(result.notes)
    body = w.paragraph_height(ui, WIDTH - 40, text, 15) if text else 0
    figures = (MEDALS_HEIGHT + 16 if level.is_mission else 186) if landed else 0
    height = 78 + body + figures + (38 if result.verdict else 0)
    side = 1 if complex(camera.at(result.end.x[0], 0)).real <= area.centre[0] else -1
    middle = area.centre[0] + side * min(area.width / 2 - WIDTH / 2 - 12, math.inf if level.is_mission else 250)
    top = min(math.inf if level.is_mission else area.y + 40, area.bottom - height - 12)
    stack = Stack(w.panel(ui, Rect(middle - WIDTH / 2, top, WIDTH, height)).inset(4, 0), 4)
    heading = stack.take(38)
    if not landed:
        w.label(ui, heading, "Crashed" if outcome.crashed else "Timed out", 28, theme.BAD, bold=True)
    elif level.is_mission:
        rank = medal_for(level, summary.seconds)
        colour = emblems.MEDAL_COLOURS[MEDALS[rank].lower()] if rank else theme.GOOD
        w.label(ui, heading, MEDALS[rank] if rank else "Landed", 28, colour, bold=True)
        w.label(ui, heading, reading(level, summary), 28, align=RIGHT, bold=True)
        medal_times(ui, stack.take(MEDALS_HEIGHT + 12).inset(0, 6), level, summary.seconds)
    else:
        w.label(ui, heading, "Landed", 28, theme.GOOD, bold=True)
        w.label(ui, heading, award(level, summary), 28, theme.ACCENT, RIGHT)
        _score(ui, stack, result)
    if result.verdict:
        colour = theme.GOOD if result.verdict.lead > 0 else theme.ACCENT
        w.label(ui, stack.take(34), result.verdict.text, 19, colour, bold=True)
    if text:
        w.paragraph(ui, stack.take(body), text, 15)


def _score(ui: w.Ui, stack: Stack, result: Result) -> None:
    for part, measured, points in score_rows(result.level, result.end):
        row = stack.take(24)
        w.label(ui, row, part, 15)
        w.label(ui, row.cut_right(96, 0)[1], measured, 15, theme.MUTED, RIGHT)
        w.label(ui, row, points, 15, align=RIGHT)
    row = stack.take(42)
    ui.canvas.box(row._replace(height=1), theme.RULE)
    w.label(ui, row, "Score", theme.HEADING, bold=True)
    w.label(ui, row, reading(result.level, result.summary), theme.HEADING, align=RIGHT, bold=True)
