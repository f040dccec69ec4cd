"""Teach by flying: the player's flights, the pilot cloned from them, and what training makes of it."""

import time
from statistics import fmean

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.lab.experiment import Verdict
from alight.app.lab.parts import Swarms, offer_to_keep
from alight.app.lab.teach import SECONDS, TeachExperiment
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import Entry
from alight.app.play.records import clock, reading
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.level_format import Level

COLUMNS = [w.Column("Copy", 0.8), w.Column("Flown", 1.7), w.Column("Result", 1.3, RIGHT)]
NO_FLIGHTS = "You have no flights yet. Land a few times, then come back: thirty make a good clone."


class TeachScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.experiment, self._row = TeachExperiment(), 0
        self._swarms = Swarms(self.experiment)

    def enter(self) -> None:
        self.experiment.read_logbook()

    def update(self, seconds: float) -> None:
        self.experiment.update(seconds)
        self._swarms.update(seconds)

    def close(self) -> None:
        self.experiment.jobs.close()

    def draw(self, ui: w.Ui) -> None:
        left, right = w.page(ui, "Teach by flying", "It copies your habits, then improves on them").cut_left(330)
        self._flights(ui, w.panel(ui, left))
        titles = ("Your clone", "clone"), ("After training", "pupil")
        waiting = (
            ["Learning your flights…"] * 2
            if self.experiment.jobs.running
            else [
                "A pilot that has only copied you flies here.",
                f"The same pilot flies here after {SECONDS} seconds of training.",
            ]
        )
        verdicts = self.experiment.verdicts or (None, None)
        for at, rect in enumerate(right.rows(2)):
            card, stage = rect.cut_right(184)
            self._swarms.draw(ui, stage, at, waiting[at])
            self._card(ui, w.panel(ui, card), *titles[at], verdicts[at])

    def _flights(self, ui: w.Ui, rect: Rect) -> None:
        experiment = self.experiment
        actions, rect = rect.cut_bottom(2 * theme.ROW + theme.GAP)
        fly, teach = actions.rows(2)
        running, chosen = experiment.jobs.running, len(experiment.chosen)
        text = "Stop" if running else "Copy 1 flight" if chosen == 1 else f"Copy {chosen} flights"
        if w.button(ui, teach, text, primary=not running, enabled=running or chosen > 0, name="run"):
            (experiment.jobs.stop if running else experiment.start)()
        if w.button(ui, fly, "Fly one more" if experiment.flights else "Fly"):
            self.window.push(FlyScene(self.window, experiment.picked))
        if levels := experiment.levels:
            level, rect = rect.cut_top(theme.ROW)
            shown = [each.identity for each in levels].index(experiment.picked.identity)
            if (picked := w.chooser(ui, level, "Level", experiment.titles, shown)) != shown:
                experiment.pick(levels[picked])
            figures, rect = rect.cut_bottom(48)
            lands, score = figures.inset(12, 0).columns(2)
            w.figure(ui, lands, "You land", f"{fmean(entry.landed for entry in experiment.flights):.0%}")
            times = [entry.header.seconds for entry in experiment.flights if entry.landed]
            points = fmean(entry.header.score for entry in experiment.flights)
            _mean(ui, score, experiment.picked, points, fmean(times) if times else None)
        flights = experiment.flights
        self._row, toggled = w.table(ui, rect, "flights", COLUMNS, flights, self._cells, self._row, NO_FLIGHTS, True)
        if toggled:
            experiment.toggle(flights[self._row])

    def _cells(self, entry: Entry) -> list[str]:
        return [
            "Yes" if self.experiment.is_chosen(entry) else "No",
            time.strftime("%d %b %H:%M", time.localtime(entry.header.flown_at)),
            reading(entry.level, entry.header) if entry.landed else "Crash",
        ]

    def _card(self, ui: w.Ui, rect: Rect, title: str, stem: str, verdict: Verdict | None) -> None:
        heading, rect = rect.cut_top(28)
        w.label(ui, heading, title, 20, theme.ACCENT, bold=True)
        lands, score = rect.cut_top(112)[0].rows(2, 16)
        w.figure(ui, lands, "Lands", f"{verdict.landing_rate:.0%}" if verdict else "-")
        _mean(ui, score, self.experiment.level, *((verdict.score, verdict.seconds) if verdict else (None, None)))
        keep = rect.cut_bottom(theme.ROW)[0]
        if w.button(ui, keep, "Keep pilot…", enabled=bool(verdict), name=f"keep {stem}") and verdict:
            offer_to_keep(self.window, verdict.pilot, stem)


def _mean(ui: w.Ui, rect: Rect, level: Level, score: float | None, seconds: float | None) -> None:
    """The figure that the level is judged by."""
    if level.is_mission:
        w.figure(ui, rect, "Mean time", "-" if seconds is None else clock(seconds))
    else:
        w.figure(ui, rect, "Mean score", "-" if score is None else f"{score:.0f}")
