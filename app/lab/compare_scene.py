"""Compare: runs `alight compare`, and shows its curves and its table as they fill."""

from pathlib import Path

import numpy as np

from alight.agents.lab.comparison import HEADINGS, Axis, Summary
from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, LEFT, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.lab.compare import Contest
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window

# The number of runs is left to the status line.
WEIGHTS = {"Algorithm": 1.25, "Lands": 0.8, "Over the seeds": 1.7, "Time to 95%": 1.2, "Decisions to 95%": 1.5}
COLUMNS = [w.Column(heading, weight, RIGHT if at else LEFT) for at, (heading, weight) in enumerate(WEIGHTS.items())]
AXES: dict[Axis, tuple[str, str]] = {"seconds": ("time", "{:.1f} s"), "decisions": ("decisions", "{:,.0f}")}


class CompareScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.contest, self._row = Contest(), 0

    def update(self, seconds: float) -> None:
        self.contest.update()

    def back(self) -> None:
        if self.contest.bench.running:
            text = "The runs that have ended are kept."
            self.window.confirm("Stop the comparison?", text, "Stop and leave", super().back)
        else:
            super().back()

    def close(self) -> None:
        self.contest.bench.close()

    def draw(self, ui: w.Ui) -> None:
        left, right = w.page(ui, "Compare", "Equal time for each algorithm").cut_left(270)
        self._form(ui, w.panel(ui, left))
        contest, room = self.contest, w.panel(ui, right)
        status, room = room.cut_bottom(40)
        progress, files = status.rows(2, 0)
        w.label(ui, progress, self._status(), theme.SMALL, theme.TEXT)
        if contest.summaries:
            w.label(ui, files, f"Files: {contest.folder}", theme.SMALL, theme.MUTED)
        rows, charts = room.cut_bottom(28 + 36 * min(7, max(4, len(contest.summaries))))
        empty = (
            "The first result comes when the first run ends."
            if contest.bench.running
            else "Choose algorithms, then start."
        )
        self._row, _ = w.table(ui, rows, "results", COLUMNS, contest.summaries, self._cells, self._row, empty)
        for rect, axis in zip(charts.columns(2, 28), AXES, strict=True):
            self._chart(ui, rect, axis)

    def _form(self, ui: w.Ui, rect: Rect) -> None:
        contest = self.contest
        start, rect = rect.cut_bottom(theme.ROW)
        running = contest.bench.running
        if w.button(ui, start, "Stop" if running else "Start", not running, running or bool(contest.algorithms), "run"):
            (contest.bench.stop if running else contest.start)()
        stack = Stack(rect, 6)
        w.label(ui, stack.take(20), "Algorithms", theme.SMALL, theme.MUTED)
        cells = [cell for _ in range(-(-len(contest.entered) // 2)) for cell in stack.take(36).columns(2, 6)]
        for cell, (name, entered) in zip(cells, contest.entered.items(), strict=False):
            touch = ui.touch(name, cell)
            w.plate(ui, cell, touch)
            box, words = cell.inset(10, 0).cut_left(14, 8)
            ui.canvas.box(box.centred(14, 14), theme.GOOD if entered else theme.FAINT, 4, 0 if entered else 1.5)
            w.label(ui, words, name, colour=theme.TEXT if entered else theme.MUTED)
            contest.entered[name] ^= touch.fired
        if w.button(ui, stack.take(36), "None" if all(contest.entered.values()) else "All", name="all"):
            contest.entered = dict.fromkeys(contest.entered, not all(contest.entered.values()))
        stack.take(6)
        contest.level = w.chooser(
            ui, stack.take(theme.ROW), "Level", [each.title for each in contest.levels], contest.level
        )
        contest.seeds = round(w.slider(ui, stack.take(theme.ROW), "Seeds", contest.seeds, 1, 10, 1))
        contest.seconds = w.slider(ui, stack.take(theme.ROW), "Each", contest.seconds, 1, 60, 1, "{:g} s")
        minutes, seconds = divmod(round(contest.training_seconds), 60)
        total = f"{minutes} min " * (minutes > 0) + f"{seconds} s of training in all"
        w.label(ui, stack.take(28), total, theme.SMALL, theme.MUTED, CENTRE)

    def _cells(self, summary: Summary) -> list[str]:
        name, *rest = (cell for cell, heading in zip(summary.cells(), HEADINGS, strict=True) if heading in WEIGHTS)
        return [f"{self.contest.summaries.index(summary) + 1}  {name}", *rest]

    def _chart(self, ui: w.Ui, rect: Rect, axis: Axis) -> None:
        """Each algorithm's median over its seeds, and the range of the seeds for the one picked in the table."""
        bands, (name, shown) = self.contest.bands[axis], AXES[axis]
        curves = [
            w.Curve(band.x, band.median, each.algorithm)
            for band, each in zip(bands, self.contest.summaries, strict=True)
        ]
        end = max((float(band.x[-1]) for band in bands), default=0) or 1
        plot = w.chart(ui, rect, f"Landing rate against {name}", curves, 0, 1, "{:.0%}", shown, (0, end))
        if bands:
            band = bands[self._row]
            low, high = (
                plot.x + band.x / end * plot.width + 1j * (plot.bottom - y * plot.height) for y in (band.low, band.high)
            )
            colour = theme.faded(theme.SERIES[self._row % len(theme.SERIES)], 0.22)
            ui.canvas.quads(np.column_stack([high[:-1], high[1:], low[1:], low[:-1]]), colour)

    def _status(self) -> str:
        comparison = self.contest.comparison
        if not comparison:
            return "Warming up…" if self.contest.bench.running else ""
        done, runs = len(comparison.runs), len(comparison.schedule)
        if self.contest.bench.running and done < runs:
            return "Run {} of {}: {}, seed {}".format(done + 1, runs, *comparison.schedule[done])
        budget = f"{done} of {runs} runs of {comparison.seconds:g} s on {Path(comparison.level).stem}"
        return f"{budget}. Lines are medians; the shading spans one row's seeds."
