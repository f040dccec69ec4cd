"""A lesson: the broken run and the fixed one, side by side."""

import numpy as np

from alight.agents.lab.lessons import SIDES, Lesson, horizon
from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE
from alight.app.drawing.rect import Rect
from alight.app.lab.lesson import LessonExperiment
from alight.app.lab.parts import Swarms, bars, term_bars
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window

COLOURS = {"broken": theme.BAD, "fixed": theme.GOOD}
WORDS = 15


class LessonScene(Scene):
    def __init__(self, window: Window, lesson: Lesson) -> None:
        super().__init__(window)
        self.lesson, self.experiment = lesson, LessonExperiment(lesson)
        self._axis = "{:,.0f}", (0, lesson.decisions)
        self._swarms = Swarms(self.experiment)

    def update(self, seconds: float) -> None:
        self.experiment.update(seconds)
        self._swarms.update(seconds)

    def close(self) -> None:
        self.experiment.jobs.close()

    def draw(self, ui: w.Ui) -> None:
        lesson = self.lesson
        room = w.page(ui, lesson.title, lesson.summary)
        words, room = room.cut_top(w.paragraph_height(ui, room.width, lesson.explanation, WORDS))
        w.paragraph(ui, words, lesson.explanation, WORDS, theme.TEXT)
        footer, room = room.cut_bottom(64)
        self._footer(ui, footer)
        charts, stages = room.cut_right(0.28 * room.width)
        for side, rect in zip(SIDES, stages.columns(2), strict=True):
            self._side(ui, rect, side)
        rates, returns, symptom = w.panel(ui, charts).inset(0, -6).rows(3, 8)
        w.chart(ui, rates, "Landing rate in training", self._curves("landing_rate"), 0, 1, "{:.0%}", *self._axis)
        w.chart(ui, returns, "Return in training", self._curves("return"), None, None, "{:.3g}", *self._axis)
        symptoms = {
            "critic_loss": self._losses,
            "horizon": self._horizons,
            "return": self._terms,
            "training_landing_rate": self._gap,
        }
        symptoms[lesson.symptom](ui, symptom)

    def _side(self, ui: w.Ui, rect: Rect, side: str) -> None:
        heading, stage = rect.cut_top(56, 0)
        ui.canvas.box(heading, theme.CARD)
        name, line = heading.inset(14, 5).rows(2, 0)
        w.label(ui, name, side.capitalize(), colour=COLOURS[side], bold=True)
        w.label(ui, line, self.lesson.side(side).line, WORDS)
        waiting = "Warming up…" if self.experiment.jobs.running else ""
        note = "Its last weights" if self.experiment.result else "In training"
        self._swarms.draw(ui, stage, SIDES.index(side), waiting, note)

    def _footer(self, ui: w.Ui, rect: Rect) -> None:
        experiment, result = self.experiment, self.experiment.result
        ui.canvas.box(rect, theme.PANEL, 14)
        action, words = rect.inset(12).cut_right(150, 16)
        if experiment.jobs.running:
            w.bar(ui, words.centred(words.width - 16, 8), experiment.progress)
            if w.button(ui, action, "Stop", name="run"):
                experiment.jobs.stop()
            return
        budget = f"Both runs use {self.lesson.algorithm}, the same seed and {self.lesson.decisions:,} decisions."
        text = f"{result['finding']} Seed {result['seed']}." if result else f"{budget}\n{self.lesson.credit}"
        height = min(rect.height, w.paragraph_height(ui, words.width - 8, text, WORDS))
        w.paragraph(ui, words.centred(words.width - 8, height), text, WORDS, theme.ACCENT if result else theme.MUTED)
        if w.button(ui, action, "Another seed" if result else "Train both", primary=True, name="run"):
            experiment.start()

    def _curves(self, figure: str) -> list[w.Curve]:
        return [w.Curve(*self.experiment.curve(side, figure), side, COLOURS[side]) for side in SIDES]

    def _losses(self, ui: w.Ui, rect: Rect) -> None:
        curves = [curve._replace(y=np.log10(curve.y)) for curve in self._curves("critic_loss")]
        w.chart(ui, rect, "Critic loss, log scale", curves, -5, -1, "1e{:.0f}", *self._axis)

    def _horizons(self, ui: w.Ui, rect: Rect) -> None:
        values = {f"{side} horizon": horizon(self.lesson.settings_of(side)["gamma"]) for side in SIDES}
        colours = dict(zip(values, COLOURS.values(), strict=True))
        if self.experiment.result and (length := self.experiment.result["fixed"]["decisions_to_land"]):
            values["a landing"] = length
        bars(ui, rect, "Decisions ahead", values, colours, "{:.0f}")

    def _terms(self, ui: w.Ui, rect: Rect) -> None:
        result = self.experiment.result
        term_bars(ui, rect, "What pays the broken pilot", result["broken"]["terms"] if result else {}, theme.BAD)
        self._until_counted(ui, rect)

    def _gap(self, ui: w.Ui, rect: Rect) -> None:
        rates, colours = {}, {}
        if result := self.experiment.result:
            for side in SIDES:
                for where, figure in ("trained", "training_landing_rate"), ("real", "landing_rate"):
                    name = f"{side}, {where}"
                    rates[name], colours[name] = result[side][figure], COLOURS[side]
        bars(ui, rect, "Landing rate in each world", rates, colours, "{:.0%}")
        self._until_counted(ui, rect)

    def _until_counted(self, ui: w.Ui, rect: Rect) -> None:
        if not self.experiment.result:
            w.label(ui, rect, "Counted when training ends", theme.SMALL, theme.FAINT, CENTRE)
