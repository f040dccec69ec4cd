"""Your own reward: a slider for each term, the stock behaviours that it favours, and a pilot trained on it."""

from pathlib import Path

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE
from alight.app.drawing.rect import Rect
from alight.app.lab.experiment import PILOT
from alight.app.lab.parts import Swarms, bars, offer_to_keep, term_bars
from alight.app.lab.reward import RewardExperiment
from alight.app.shell.file_chooser import ask_what_to_open, ask_where_to_save
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.behaviours import LANDING
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.rewards import TERMS, load_reward

SLIDER_STEPS = 100
TRAIN_KEY = "T"


class RewardScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.experiment = RewardExperiment()
        self._swarms, self._file = Swarms(self.experiment), Path("reward.toml")

    def update(self, seconds: float) -> None:
        self.experiment.update(seconds)
        self._swarms.update(seconds)

    def on_key(self, key: str) -> bool:
        if key == TRAIN_KEY:
            self._train_or_stop()
        return key == TRAIN_KEY

    def drop(self, file: Path) -> None:
        if file.suffix.lower() == ".toml" and not _is_level(file):
            self._open(file)
        else:
            super().drop(file)

    def close(self) -> None:
        self.experiment.jobs.close()

    def draw(self, ui: w.Ui) -> None:
        room = w.page(ui, "Your own reward", "Pilots are judged by landings and score, whatever they are paid")
        left, right = room.cut_left(max(370, 0.32 * room.width))
        self._terms(ui, w.panel(ui, left))
        check, right = right.cut_top(176)
        self._check(ui, w.panel(ui, check))
        results, stage = right.cut_bottom(156)
        waiting = "Warming up…" if self.experiment.jobs.running else "Set the terms, then train. The pilot flies here."
        self._swarms.draw(ui, stage, 0, waiting, "Its last weights" if self.experiment.verdict else "In training")
        self._results(ui, w.panel(ui, results))

    def _terms(self, ui: w.Ui, rect: Rect) -> None:
        experiment = self.experiment
        about = f"{w.key_cap(TRAIN_KEY)} trains from any slider. A reward file can be dropped on the window."
        train, rect = rect.cut_bottom(theme.ROW)
        files, rect = rect.cut_bottom(32)
        words, rect = rect.cut_bottom(40, 6)
        for row, (name, term) in zip(rect.rows(len(TERMS), 4), TERMS.items(), strict=True):
            text, (low, high) = name.replace("_", " ").capitalize(), term.usual
            weight = experiment.weights[name]
            experiment.weights[name] = w.slider(ui, row, text, weight, low, high, (high - low) / SLIDER_STEPS, "{:.3g}")
            about = term.about if ui.focus == text else about
        w.paragraph(ui, words, about, theme.SMALL)
        reset, load, save = files.columns(3)
        if w.button(ui, reset, "Reset"):
            experiment.weights = load_reward()
        if w.button(ui, load, "Open…"):
            ask_what_to_open(self.window, "Open a reward file", self._file, self._open)
        if w.button(ui, save, "Save…"):
            ask_where_to_save(self.window, "Save the reward as", self._file, self._save)
        running = experiment.jobs.running
        if w.button(ui, train, "Stop" if running else "Train", primary=not running, name="run"):
            self._train_or_stop()

    def _check(self, ui: w.Ui, rect: Rect) -> None:
        returns, warning = self.experiment.returns, self.experiment.warning
        colours = {name: theme.BAD for name, value in returns.items() if value >= returns[LANDING]}
        chart, words = rect.cut_left(0.58 * rect.width, 20)
        bars(ui, chart, "Discounted return of stock behaviours", returns, colours | {LANDING: theme.GOOD})
        text = (
            warning or "Landing earns more than any of the others. A pilot may still find a trick that is not listed."
        )
        w.paragraph(ui, words, text, 15, theme.BAD if warning else theme.GOOD)

    def _results(self, ui: w.Ui, rect: Rect) -> None:
        experiment, verdict = self.experiment, self.experiment.verdict
        summary, rect = rect.cut_right(124, 16)
        rates, terms = rect.cut_left(0.42 * rect.width, 16)
        curve = w.Curve(*experiment.curve(PILOT, "landing_rate"))
        w.chart(ui, rates, "Landing rate", [curve], 0, 1, "{:.0%}", "{:,.0f}")
        term_bars(ui, terms, "What pays it", experiment.paid, theme.ACCENT)
        if not verdict:
            w.label(ui, terms, "Counted after training", theme.SMALL, theme.FAINT, CENTRE)
        keep, figures = summary.cut_bottom(theme.ROW)
        lands, score = figures.cut_top(48)[0].cut_left(70, 4)
        w.figure(ui, lands, "Lands", f"{verdict.landing_rate:.0%}" if verdict else "-")
        w.figure(ui, score, "Score", f"{verdict.score:.0f}" if verdict else "-")
        if w.button(ui, keep, "Keep pilot…", enabled=bool(verdict)) and verdict:
            offer_to_keep(self.window, verdict.pilot, "experiment")

    def _train_or_stop(self) -> None:
        if self.experiment.jobs.running:
            self.experiment.jobs.stop()
        else:
            self.experiment.start()

    def _open(self, file: Path) -> None:
        self.experiment.weights, self._file = load_reward(file), file

    def _save(self, file: Path) -> None:
        self.experiment.save(file)
        self._file = file


def _is_level(file: Path) -> bool:
    try:
        load_level(file)
    except AlightError:
        return False
    return True
