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
from alight.app.train.form import LIMITS, Form
from alight.app.train.run_scene import RunScene
from alight.app.train.story import flyable
from alight.app.train.swarm import TimeLapse
from alight.app.train.swarm_view import SwarmView
from alight.app.train.training import training_of
from alight.app.train.words import colour_of_rate, duration
from alight.sim.level_format import Level

FORM_WIDTH, MOST_PROBLEMS = 440, 160
LOOK_EVERY_S = 0.5
HOW_IT_WORKS = (
    "A new pilot knows nothing. It flies hundreds of drones at once, and does more of whatever brought one nearer "
    "to a landing. You will see a hundred of them fly each generation, from the first crashes on."
)


class TrainScene(Scene):
    """With `start`, that run begins at once. While the window has a run, this leads straight to it."""

    def __init__(
        self, window: Window, pilot: str | None = None, level: str | Level = "classic", start: Request | None = None
    ) -> None:
        super().__init__(window)
        self.training, self._asked_for, self._start = training_of(window), pilot, start
        self.form = Form(self.training.store, pilot, level)
        self.advanced = self._elsewhere = False
        self._previewed: object = None
        self._look = Chore(LOOK_EVERY_S)
        self._refresh()

    def enter(self) -> None:
        request, self._start = self._start, None
        training = self.training
        if request:
            with self.window.reporting():
                training.start(request)
        if training.run and (training.busy or (training.unseen and not self._asked_for)):
            if self._asked_for not in (None, training.run.pilot):
                self.window.toast(f"{training.run.pilot} is still in training. Stop that run first.", problem=True)
            self._show(training.run)

    def update(self, seconds: float) -> None:
        self.training.keep_warm()
        self._refresh()
        self._preview.update(seconds)
        if self._look.due(seconds):
            self._elsewhere = bool(self.form.record) and self.training.store.in_training(self.form.pilot)

    def draw(self, ui: w.Ui) -> None:
        left, right = w.page(ui, "Train", "Grow a pilot of your own").cut_left(FORM_WIDTH, 16)
        start, choices = w.panel(ui, left).cut_bottom(48, 14)
        ui.focus = ui.focus or "Start"
        with w.scrolling(ui, choices, "choices") as stack:
            self._choices(ui, stack)
        text = "It is in training: follow that run" if self._elsewhere else "Start"
        if w.button(ui, start, text, primary=True, name="Start") or ui.pressed("ENTER"):
            self._begin()
        note = "As it flies now" if self.form.starts_from else ""
        self._preview.draw(ui, self._about(ui, self._problems(ui, right)), note)
        if (obstacle := self.form.obstacle) and obstacle.at:
            self._preview.mark_blockage(ui, obstacle.at)

    def _begin(self) -> None:
        if self._elsewhere:
            self._show(FollowedRun.in_progress(self.training.store, self.form.pilot))
        else:
            self._show(self.training.start(self.form.request()))

    def _show(self, run: FollowedRun) -> None:
        window, level = self.window, self.form.choice.asked
        window.replace(RunScene(window, run, lambda: window.replace(TrainScene(window, run.pilot, level))))

    def _choices(self, ui: w.Ui, stack: Stack) -> None:
        form = self.form
        if (pilot := _choose(ui, stack, "Pilot", form.pilots, form.pilot)) != form.pilot:
            form.choose_pilot(pilot)
            self._look = Chore(LOOK_EVERY_S)
        if not form.record:
            form.name = w.entry(ui, stack.take(theme.ROW), "Name", form.name)
        titles, at = [choice.title for choice in form.choices], form.choices.index(form.choice)
        form.choice = form.choices[w.chooser(ui, stack.take(theme.ROW), "Level", titles, at)]
        rehearsed = len(form.plan.rehearsed) if form.plan else 0
        others = "the other level" if rehearsed == 1 else f"the {rehearsed} other levels"
        _explain(
            ui, stack, form.choice.about + (f" It also rehearses {others} that it has learned." if rehearsed else "")
        )
        if (algorithm := _choose(ui, stack, "Algorithm", form.algorithms, form.entry.name)) != form.entry.name:
            form.choose_algorithm(algorithm)
        _explain(ui, stack, form.entry.summary)
        form.limit = _choose(ui, stack, "Until", list(LIMITS), form.limit)
        self.advanced = w.fold(ui, stack.take(theme.ROW), "Advanced", self.advanced)
        if self.advanced:
            form.textbook = w.toggle(ui, stack.take(theme.ROW), "Textbook", form.textbook)
            _explain(ui, stack, "The algorithm as its paper has it, with none of the training aids.")
            for setting in form.settings():
                self._setting(ui, stack, setting)
            if w.button(ui, stack.take(theme.ROW), "Restore the defaults"):
                form.restore_defaults()

    def _setting(self, ui: w.Ui, stack: Stack, setting: dict[str, Any]) -> None:
        name, value, default = setting["name"], setting["value"], setting["default"]
        if isinstance(default, bool):
            chosen: object = w.toggle(ui, stack.take(theme.ROW), name, value)
        elif setting.get("choices"):
            chosen = _choose(ui, stack, name, list(setting["choices"]), value)
        else:
            chosen = w.entry(ui, stack.take(theme.ROW), name, str(value), 20)
        if str(chosen) != str(value):
            self.form.changed[name] = chosen
        _explain(ui, stack, setting["about"])

    def _problems(self, ui: w.Ui, rect: Rect) -> Rect:
        """A card at the foot of `rect`, if there are any. Returns the room above it."""
        form = self.form
        if not (text := " ".join(map(w.sentence, [form.problem] if form.problem else form.warnings))):
            return rect
        card, above = rect.cut_bottom(
            min(MOST_PROBLEMS, w.paragraph_height(ui, rect.width - 32, text, theme.SMALL)) + 32, 14
        )
        w.paragraph(ui, w.panel(ui, card), text, theme.SMALL, theme.BAD if form.problem else theme.ACCENT)
        return above

    def _about(self, ui: w.Ui, rect: Rect) -> Rect:
        """A card at the foot of `rect`. Returns the room above it."""
        if record := self.form.record:
            rate, words = self.form.standing()
            card, above = rect.cut_bottom(84, 14)
            here, flights, seconds = w.panel(ui, card).columns(3)
            w.figure(ui, here, "Its best lands here", words, colour_of_rate(rate))
            w.figure(ui, flights, "Flights flown", f"{record.flights:,}")
            w.figure(ui, seconds, "Trained for", duration(record.seconds))
        else:
            text = (
                "It starts with all that ace knows, and is yours to change." if self.form.starts_from else HOW_IT_WORKS
            )
            card, above = rect.cut_bottom(w.paragraph_height(ui, rect.width - 32, text) + 32, 14)
            w.paragraph(ui, w.panel(ui, card), text)
        return above

    def _refresh(self) -> None:
        """Plan the run, and show the chosen pilot on the chosen level."""
        self.form.review()
        pilot, choice, store = self.form.starts_from, self.form.choice, self.training.store
        if self._previewed != (pilot, choice.asked):
            self._previewed = pilot, choice.asked
            lapse = TimeLapse(lambda _: store.load(str(pilot)), flyable(choice.levels), final=0 if pilot else None)
            self._preview = SwarmView(lapse, theme.pilot_colour(pilot) if pilot else None)


def _choose(ui: w.Ui, stack: Stack, text: str, options: list[str], chosen: str) -> str:
    return options[w.chooser(ui, stack.take(theme.ROW), text, options, options.index(chosen))]


def _explain(ui: w.Ui, stack: Stack, text: str) -> None:
    room = stack.take(w.paragraph_height(ui, stack.rest.width - 28, text, theme.SMALL))
    w.paragraph(ui, room.inset(14, 0).moved(0, -4), text, theme.SMALL)
