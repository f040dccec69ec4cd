"""A run's curves, each with a sentence on what it means."""

import math
from typing import NamedTuple

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.jobs.following import FollowedRun

NARROWEST, LOWEST, GAP, SENTENCE_HEIGHT = 270, 160, 18, 40


class Chart(NamedTuple):
    title: str
    meaning: str
    colour: Colour
    shown: str = "{:.2g}"
    low: float | None = None
    high: float | None = None


CHARTS = {
    "landing_rate": Chart(
        "Landing rate", "How many of each generation's test flights landed.", theme.GOOD, "{:.0%}", 0, 1
    ),
    "score": Chart(
        "Score", "How gently, quickly and centrally it lands. A crash scores 0.", theme.ACCENT, "{:.0f}", 0, 100
    ),
    "mean_seconds": Chart(
        "Time to land", "Once it can land, getting there sooner is what is left to learn.", theme.BLUE, "{:.1f} s"
    ),
    "return": Chart(
        "Return", "The reward that a practice flight earns. Training tries to raise this.", theme.TEXT, "{:.3g}"
    ),
    "entropy": Chart(
        "Entropy", "How much it still tries things at random. It falls as the pilot grows sure.", theme.VIOLET, "{:.2f}"
    ),
    "actor_loss": Chart(
        "Actor loss", "What each update lowers to favour better choices. It need not fall.", theme.BLUE
    ),
    "critic_loss": Chart("Critic loss", "How wrongly it foresees its reward. Surprises make it jump.", theme.BAD),
    "explained_variance": Chart(
        "Explained variance",
        "How well it foresees its reward: 1 is perfect, and 0 a blind guess.",
        theme.GOOD,
        "{:.2f}",
        None,
        1,
    ),
    "approx_kl": Chart(
        "Approximate KL", "How far one update changes the pilot. A spike can undo what it knew.", theme.ACCENT, low=0
    ),
    "clip_fraction": Chart(
        "Clip fraction", "How many choices an update would have changed too much.", theme.FLAME, "{:.0%}", 0
    ),
    "grad_norm": Chart(
        "Gradient norm", "How hard an update pulls on the weights, before any limit.", theme.VIOLET, low=0
    ),
}


def draw_charts(ui: w.Ui, rect: Rect, run: FollowedRun, marked_s: float | None) -> None:
    """Those that the run has figures for, against its seconds, with a line at `marked_s`."""
    names = [name for name in CHARTS if len(run.curve(name)[0])]
    if not (names and run.log):
        w.label(ui, rect, "No figures yet.", colour=theme.MUTED, align=CENTRE)
        return
    last_s = max(1, math.ceil(run.log.latest["seconds"]))
    across = max(1, int((rect.width + GAP) / (NARROWEST + GAP)))
    rows = [names[at : at + across] for at in range(0, len(names), across)]
    height = max(LOWEST, (rect.height + GAP) // max(2, len(rows)) - GAP)
    with w.scrolling(ui, rect, "charts", GAP) as stack:
        for row in rows:
            for name, cell in zip(row, stack.take(height).columns(across, GAP + 8), strict=False):
                chart, (words, cell) = CHARTS[name], cell.cut_bottom(SENTENCE_HEIGHT, 0)
                curve = w.Curve(*run.curve(name), colour=chart.colour)
                plot = w.chart(
                    ui, cell, chart.title, [curve], chart.low, chart.high, chart.shown, "{:.0f} s", (0, last_s)
                )
                if marked_s is not None:
                    ui.canvas.box(plot._replace(x=plot.x + plot.width * marked_s / last_s, width=1), theme.MUTED)
                w.paragraph(ui, words, chart.meaning, theme.SMALL)
