"""Compare: chooses what to compare, and shows the curves and the table as they fill."""

from alight.agents.catalogue import ALGORITHMS
from alight.agents.lab.comparison import AXES, HEADINGS, Axis, Summary
from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, LEFT, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.lab.compare import CompareExperiment
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window

AXIS_FORMATS = {"seconds": "{:.1f} s", "decisions": "{:,.0f}"}
TO_95: dict[Axis, str] = {"seconds": "Time to 95%", "decisions": "Decisions to 95%"}
LONGEST_TYPED = 120
MOST_BANDS = 4  # With more rows than this the bands hide each other, and only the picked row's is shown.


class CompareScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.experiment, self._row = CompareExperiment(), 0

    def update(self, seconds: float) -> None:
        self.experiment.update()

    def back(self) -> None:
        if self.experiment.jobs.running:
            text = "The runs that have ended are kept."
            self.window.confirm("Stop the comparison?", text, "Stop and leave", super().back)
        else:
            super().back()

    def close(self) -> None:
        self.experiment.jobs.close()

    def draw(self, ui: w.Ui) -> None:
        left, right = w.page(ui, "Compare", "An equal budget for each").cut_left(290)
        self._form(ui, w.panel(ui, left))
        experiment, room = self.experiment, w.panel(ui, right)
        if experiment.verdict:
            words, room = room.cut_top(w.paragraph_height(ui, room.width, experiment.verdict, 15))
            w.paragraph(ui, words, experiment.verdict, 15, theme.ACCENT)
        status, room = room.cut_bottom(40)
        progress, files = status.rows(2, 0)
        w.label(ui, progress, experiment.status, theme.SMALL, theme.TEXT)
        if experiment.ranking:
            w.label(ui, files, f"Files: {experiment.folder}", theme.SMALL, theme.MUTED)
        rows, charts = room.cut_bottom(28 + 36 * min(6, max(3, len(experiment.ranking))))
        self._table(ui, rows)
        for rect, axis in zip(charts.columns(2, 28), AXES, strict=True):
            self._chart(ui, rect, axis)

    def _form(self, ui: w.Ui, rect: Rect) -> None:
        form, running = self.experiment.form, self.experiment.jobs.running
        start, rect = rect.cut_bottom(theme.ROW, 4)
        total, rect = rect.cut_bottom(24, 4)
        if w.button(ui, start, "Stop" if running else "Start", not running, running or bool(form.variants), "run"):
            self._start_or_stop()
        w.label(ui, total, form.total, theme.SMALL, theme.MUTED, CENTRE)
        with w.scrolling(ui, rect, "form", 6) as stack:
            self._variants(ui, stack)
            form.level = w.chooser(ui, stack.take(36), "Level", [each.title for each in form.levels], form.level)
            form.seeds = round(w.slider(ui, stack.take(36), "Seeds", form.seeds, 1, 10, 1))
            form.axis = AXES[w.chooser(ui, stack.take(36), "Equal", AXES, AXES.index(form.axis))]
            if form.axis == "seconds":
                form.seconds = w.slider(ui, stack.take(36), "Each", form.seconds, 1, 60, 1, "{:g} s")
            else:
                thousands = w.slider(ui, stack.take(36), "Each", form.decisions / 1000, 50, 3000, 50, "{:g}k")
                form.decisions = round(1000 * thousands)
            form.textbook = w.toggle(ui, stack.take(36), "Textbook", form.textbook)
            form.settings = w.entry(ui, stack.take(36), "Set for all", form.settings, LONGEST_TYPED)

    def _variants(self, ui: w.Ui, stack: Stack) -> None:
        form, names = self.experiment.form, list(ALGORITHMS)
        for at in range(0, len(names), 2):
            for cell, name in zip(stack.take(32).columns(2, 6), names[at : at + 2], strict=False):
                form.chosen[name] = _tick(ui, cell, name, form.chosen[name])
        for name in list(form.chosen)[len(names) :]:
            form.chosen[name] = _tick(ui, stack.take(32), name, form.chosen[name])
        every, vary = stack.take(36).cut_left(76, 6)
        any_chosen = bool(form.variants)
        if w.button(ui, every, "None" if any_chosen else "All", name="all"):
            form.chosen = dict.fromkeys(form.chosen, not any_chosen)
        if w.button(ui, vary, "Add a variant…"):
            title = "An algorithm and its settings"
            self.window.push(w.Prompt(self.window, title, "ppo:gae_lambda=0", form.add_variant, LONGEST_TYPED))

    def _start_or_stop(self) -> None:
        if self.experiment.jobs.running:
            self.experiment.jobs.stop()
        else:
            self.experiment.start()
            self._row = 0

    def _table(self, ui: w.Ui, rect: Rect) -> None:
        """Best first. Where there is little room, it keeps to the measure that the budget is in."""
        experiment = self.experiment
        weights = {"Algorithm": 1.9, "Lands": 0.8, "Over the seeds": 1.7, "Time to 95%": 1.2, "Decisions to 95%": 1.5}
        if experiment.comparison and rect.width < 760:
            del weights[next(TO_95[axis] for axis in AXES if axis != experiment.comparison.axis)]
        columns = [w.Column(*each, RIGHT if at else LEFT) for at, each in enumerate(weights.items())]

        def cells(summary: Summary) -> list[str]:
            return [cell for cell, heading in zip(summary.cells(), HEADINGS, strict=True) if heading in weights]

        running = experiment.jobs.running
        empty = "The first result comes when the first run ends." if running else "Choose algorithms, then start."
        self._row, _ = w.table(ui, rect, "results", columns, experiment.ranking, cells, self._row, empty)

    def _chart(self, ui: w.Ui, rect: Rect, axis: Axis) -> None:
        """Each row's median over its seeds, in a band that spans them."""
        bands, curves = self.experiment.bands[axis], []
        for at, (name, band) in enumerate(bands.items()):
            curve = w.Curve(band.x, band.median, name, theme.SERIES[at % len(theme.SERIES)])
            shaded = len(bands) <= MOST_BANDS or name == self.experiment.ranking[self._row].algorithm
            curves.append(curve._replace(low=band.low, high=band.high) if shaded else curve)
        end = max((float(band.x[-1]) for band in bands.values()), default=0) or 1
        title = f"Landing rate against {axis}"
        w.chart(ui, rect, title, curves, 0, 1, "{:.0%}", AXIS_FORMATS[axis], (0, end), numbered=False)


def _tick(ui: w.Ui, rect: Rect, name: str, chosen: bool) -> bool:
    touch = ui.touch(name, rect)
    w.plate(ui, rect, touch)
    box, words = rect.inset(10, 0).cut_left(14, 8)
    ui.canvas.box(box.centred(14, 14), theme.GOOD if chosen else theme.FAINT, 4, 0 if chosen else 1.5)
    w.label(ui, words, name, colour=theme.TEXT if chosen else theme.MUTED)
    return chosen != touch.fired
