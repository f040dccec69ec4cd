"""Cards that speak to the player during and after a flight."""

import math

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.play.logbook import stars
from alight.sim.constants import FRAME_S, SAFE_SPEED, SAFE_TILT
from alight.sim.level_format import Level
from alight.sim.score import POINTS, score, score_parts
from alight.sim.state import Array, Outcome, State

WIDTH = 320


def banner(ui: w.Ui, area: Rect, title: str, text: str, clear_of: Array) -> Rect:
    """A title and a line, as high as they go without hiding the points `clear_of`. Returns the card."""
    width = min(area.width - 20, 56 + max(ui.canvas.measure(title, theme.HEADING, True), ui.canvas.measure(text)))
    places = [Rect(area.centre[0] - width / 2, area.y + down, width, 86) for down in range(16, 520, 100)]
    card = min(places, key=lambda place: np.sum(np.abs(clear_of.imag - place.centre[1]) < 80))
    above, below = w.panel(ui, card).rows(2, 2)
    w.label(ui, above, title, theme.HEADING, align=CENTRE, bold=True)
    w.label(ui, below, text, colour=theme.MUTED, align=CENTRE)
    return card


def why(state: State) -> str:
    """The reason for a crash, with the figure that was past its limit."""
    outcome = Outcome(int(state.outcome[0]))
    speed, tilt = max(state.impact[0], SAFE_SPEED + 0.01), math.ceil(math.degrees(state.impact_tilt[0]))
    figures = {
        Outcome.TOO_FAST: f": {speed:.2f} m/s, and the limit is {SAFE_SPEED:g} m/s",
        Outcome.TILTED: f": {tilt}°, and the limit is {math.degrees(SAFE_TILT):.0f}°",
    }
    return f"{outcome.reason}{figures.get(outcome, '')}." + " The tank was empty." * bool(state.fuel[0] <= 0)


def result(ui: w.Ui, area: Rect, level: Level, state: State, notes: list[str]) -> None:
    """How a flight ended, on the side of the world away from the drone."""
    outcome, inner = Outcome(int(state.outcome[0])), WIDTH - 40
    text = "\n".join(notes if outcome == Outcome.LANDED else [why(state), *notes])
    body = w.paragraph_height(ui, inner, text, 15) if text else 0
    height = 78 + body + 186 * (outcome == Outcome.LANDED)
    middle = area.centre[0] + min(area.width / 2 - WIDTH / 2 - 12, 250) * (1 if state.x[0] < 4 else -1)
    stack = Stack(w.panel(ui, Rect(middle - WIDTH / 2, area.y + 40, WIDTH, height)).inset(4, 0), 4)
    heading = stack.take(38)
    if outcome == Outcome.LANDED:
        total = float(score(level, state)[0])
        w.label(ui, heading, "Landed", 28, theme.GOOD, bold=True)
        w.label(ui, heading, stars(total), 28, theme.ACCENT, RIGHT)
        _parts(ui, stack, level, state)
        row = stack.take(42)
        ui.canvas.box(row._replace(height=1), theme.RULE)
        w.label(ui, row, "Score", theme.HEADING, bold=True)
        w.label(ui, row, f"{total:.0f}", theme.HEADING, align=RIGHT, bold=True)
    else:
        w.label(ui, heading, "Crashed" if outcome.crashed else "Timed out", 28, theme.BAD, bold=True)
    if text:
        w.paragraph(ui, stack.take(body), text, 15)


def _parts(ui: w.Ui, stack: Stack, level: Level, state: State) -> None:
    readings = {
        "softness": f"{state.impact[0]:.1f} m/s",
        "centring": f"{100 * abs(state.offset[0]):.0f} cm off",
        "tilt": f"{math.degrees(state.impact_tilt[0]):.0f}°",
        "time": f"{state.frame[0] * FRAME_S:.1f} s",
        "fuel": f"{state.fuel[0]:.0f} left",
    }
    parts = score_parts(level, state)
    # Rounding the running total makes the parts add up to the score as it is shown.
    rounded = np.diff(np.cumsum([0, *(points[0] for points in parts.values())]).round())
    for part, points in zip(parts, rounded, strict=True):
        row = stack.take(24)
        w.label(ui, row, part.capitalize(), 15)
        w.label(ui, row.cut_right(96, 0)[1], readings[part], 15, theme.MUTED, RIGHT)
        w.label(ui, row, f"{points:.0f} / {POINTS[part]}", 15, align=RIGHT)
