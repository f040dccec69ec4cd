"""Train: choose a pilot, a level and an algorithm, and start a run."""

from typing import Any

from alight.agents.plan import Request
from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect, Stack
from alight.app.jobs.following import FollowedRun
from alight.app.shell.clock import Chore
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.form import LIMITS, Course
from alight.app.train.run_scene import RunScene, duration
from alight.app.train.run_view import SwarmView
from alight.app.train.swarm import TimeLapse
from alight.app.train.training import training_of

FORM_WIDTH = 440
LOOK_EVERY_S = 0.5
HOW_IT_WORKS = (
    "A new pilot knows nothing. It flies hundreds of drones at once, and does more of whatever brought one nearer "
    "to a landing. You will see a hundred of them fly each generation, from the first crashes on."
)


class TrainScene(Scene):
    """With `start`, that run begins at once. While the window has a run, this leads straight to it."""

    def __init__(
        self, window: Window, pilot: str | None = None, level: str = "classic", start: Request | None = None
    ) -> None:
        super().__init__(window)
        self.training, self._asked_for, self._order = training_of(window), pilot, start
        self.course = Course(self.training.store, pilot, level)
        self.advanced = self._elsewhere = False
        self._previewed: object = None
        self._look = Chore(LOOK_EVERY_S)
        self._refresh()

    def enter(self) -> None:
        order, self._order = self._order, None
        training = self.training
        if order:
            with self.window.reporting():
                training.start(order)
        if training.run and (training.busy or (training.unseen and not self._asked_for)):
            if self._asked_for not in (None, training.run.pilot):
                self.window.toast(f"{training.run.pilot} is still in training. Stop that run first.", problem=True)
            self.window.replace(RunScene(self.window, training.run))

    def update(self, seconds: float) -> None:
        self.training.keep_warm()
        self._preview.update(seconds)
        if self._look.due(seconds):
            self._elsewhere = bool(self.course.record) and self.training.store.in_training(self.course.pilot)

    def draw(self, ui: w.Ui) -> None:
        form, right = w.page(ui, "Train", "Grow a pilot of your own").cut_left(FORM_WIDTH, 16)
        start, choices = w.panel(ui, form).cut_bottom(48, 14)
        ui.focus = ui.focus or "Start"
        with w.scrolling(ui, choices, "choices") as stack:
            self._choices(ui, stack)
        if self._elsewhere:
            if w.button(ui, start, "It is in training: follow that run", primary=True, name="Start"):
                run = FollowedRun.in_progress(self.training.store, self.course.pilot)
                self.window.replace(RunScene(self.window, run))
        elif w.button(ui, start, "Start", primary=True) or ui.pressed("ENTER"):
            self.window.replace(RunScene(self.window, self.training.start(self.course.request())))
        self._refresh()
        self._preview.draw(ui, self._about(ui, right), "As it flies now" if self.course.starts_from else "")

    def _choices(self, ui: w.Ui, stack: Stack) -> None:
        course = self.course
        if (pilot := _choose(ui, stack, "Pilot", course.pilots, course.pilot)) != course.pilot:
            course.choose_pilot(pilot)
            self._look = Chore(LOOK_EVERY_S)
        if not course.record:
            course.name = w.entry(ui, stack.take(theme.ROW), "Name", course.name)
        titles, at = [ground.title for ground in course.grounds], course.grounds.index(course.ground)
        course.ground = course.grounds[w.chooser(ui, stack.take(theme.ROW), "Level", titles, at)]
        _explain(ui, stack, course.ground.about)
        if (algorithm := _choose(ui, stack, "Algorithm", course.algorithms, course.entry.name)) != course.entry.name:
            course.choose_algorithm(algorithm)
        _explain(ui, stack, course.entry.summary)
        course.limit = _choose(ui, stack, "Until", list(LIMITS), course.limit)
        self.advanced = w.fold(ui, stack.take(theme.ROW), "Advanced", self.advanced)
        if self.advanced:
            for setting in course.settings():
                self._setting(ui, stack, setting)
            if w.button(ui, stack.take(theme.ROW), "Restore the defaults"):
                course.restore_defaults()

    def _setting(self, ui: w.Ui, stack: Stack, setting: dict[str, Any]) -> None:
        name, value, default = setting["name"], setting["value"], setting["default"]
        if isinstance(default, bool):
            chosen: object = w.toggle(ui, stack.take(theme.ROW), name, value)
        elif setting.get("choices"):
            chosen = _choose(ui, stack, name, list(setting["choices"]), value)
        else:
            chosen = w.entry(ui, stack.take(theme.ROW), name, str(value), 20)
        if str(chosen) != str(value):
            self.course.changed[name] = chosen
        _explain(ui, stack, setting["about"])

    def _about(self, ui: w.Ui, rect: Rect) -> Rect:
        """A card at the foot of `rect`. Returns the room above it."""
        if record := self.course.record:
            results = [record.results.get(level.name) for level in self.course.ground.levels]
            rates = [result.landing_rate for result in results if result]
            figures = {
                "Lands here": f"{sum(rates) / len(rates):.1%}" if all(results) else "Untried",
                "Flights flown": f"{record.flights:,}",
                "Trained for": duration(record.seconds),
            }
            card, above = rect.cut_bottom(84, 14)
            cells = w.panel(ui, card).columns(len(figures))
            for cell, (caption, value) in zip(cells, figures.items(), strict=True):
                w.figure(ui, cell, caption, value)
        else:
            text = (
                "It starts with all that ace knows, and is yours to change."
                if self.course.starts_from
                else HOW_IT_WORKS
            )
            card, above = rect.cut_bottom(w.paragraph_height(ui, rect.width - 32, text) + 32, 14)
            w.paragraph(ui, w.panel(ui, card), text)
        return above

    def _refresh(self) -> None:
        """Show the chosen pilot on the chosen level."""
        pilot, ground, store = self.course.starts_from, self.course.ground, self.training.store
        if self._previewed != (pilot, ground.name):
            self._previewed = pilot, ground.name
            lapse = TimeLapse(lambda _: store.load(str(pilot)), ground.levels, final=0 if pilot else None)
            self._preview = SwarmView(lapse)


def _choose(ui: w.Ui, stack: Stack, text: str, options: list[str], chosen: str) -> str:
    return options[w.chooser(ui, stack.take(theme.ROW), text, options, options.index(chosen))]


def _explain(ui: w.Ui, stack: Stack, text: str) -> None:
    room = stack.take(w.paragraph_height(ui, stack.rest.width - 28, text, theme.SMALL))
    w.paragraph(ui, room.inset(14, 0).moved(0, -4), text, theme.SMALL)
