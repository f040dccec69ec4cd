"""A run: its swarm, its curves, and the buttons that pause and stop it."""

from collections.abc import Callable
from contextlib import suppress

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.jobs.following import FollowedRun
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.file_chooser import ask_where_to_save
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.run_view import RunView
from alight.app.train.training import outcome_of, training_of
from alight.sim.errors import AlightError
from alight.sim.level import levels_named, load_level
from alight.sim.level_format import Level

STATES = {
    "starting": "Warming up…",
    "training": "Training. It goes on if you leave this screen.",
    "paused": "Paused and saved.",
    "resting": "Resting until the computer is plugged in.",
    "saving": "Saving, and judging the last generation…",
}


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    return f"{hours} h {minutes % 60} min" if hours else f"{minutes} min {int(seconds % 60)} s"


class RunScene(Scene):
    def __init__(self, window: Window, run: FollowedRun) -> None:
        super().__init__(window)
        self.run, self.training = run, training_of(window)
        self._asked = self.training.request.level if run.job and self.training.request else None
        self.levels = _levels_of(run, self._asked)
        self.view = RunView(run, self.levels)
        self._notices, self._was_over = 0, run.over

    def update(self, seconds: float) -> None:
        run = self.run
        if run is self.training.run:
            self.training.watched, self.training.unseen = True, False
        else:
            run.update(seconds)
        if run.over and run.job:
            self.training.keep_warm()
        if run.over and not self._was_over:
            self._was_over, self.view.waiting = True, ""
            if self.window.ui.focus in ("Pause", "Stop"):
                self.window.ui.focus = "Watch it fly"
        self.view.update(seconds)
        for text in run.log.notices[self._notices :] if run.log else ():
            self.window.toast(text, problem=True)
            self._notices += 1

    def close(self) -> None:
        self.training.watched = False

    def draw(self, ui: w.Ui) -> None:
        log = self.run.log
        ground = self.levels[0].title if len(self.levels) == 1 else f"{len(self.levels)} levels"
        about = [self.run.pilot, *([log.start["algorithm"]] if log and log.start else []), ground]
        buttons, room = w.page(ui, "Train", " · ".join(about)).cut_bottom(theme.ROW, 14)
        left, right = room.cut_left(min(0.58 * room.width, (room.height - 100) * 1.4), 14)
        status, swarm = left.cut_bottom(max(136, left.height - 0.85 * left.width), 14)
        self.view.draw_swarm(ui, swarm)
        self._status(ui, w.panel(ui, status, theme.CARD))
        self.view.draw_curves(ui, w.panel(ui, right, theme.CARD))
        self._buttons(ui, buttons)

    def _status(self, ui: w.Ui, rect: Rect) -> None:
        run, log = self.run, self.run.log
        latest = log.latest if log else {"seconds": 0, "flights": 0}
        figures = {
            "Time spent": duration(latest["seconds"]),
            "Flights flown": f"{latest['flights']:,}",
            "Generation": str(log.checks[-1]["generation"]) if log and log.checks else "-",
            "Best generation": str(log.checks[-1]["best"]) if log and log.checks else "-",
        }
        if run.error:  # It needs the room.
            w.paragraph(ui, rect, outcome_of(run), colour=theme.BAD)
            return
        top, words = rect.cut_top(48, 8)
        for cell, (caption, value) in zip(top.columns(len(figures), 4), figures.items(), strict=True):
            w.figure(ui, cell, caption, value)
        text, colour = (outcome_of(run), theme.GOOD) if run.over else (STATES[run.state], theme.MUTED)
        w.paragraph(ui, words, text, colour=colour)

    def _buttons(self, ui: w.Ui, rect: Rect) -> None:
        run, lapse = self.run, self.view.lapse
        flies, resume = bool(run.log and run.log.checks), run.state == "paused"
        # By name: the label, whether it is enabled, and what it does.
        buttons: dict[str, tuple[str, bool, Callable[[], object]]] = {}
        if run.over:
            buttons["Watch it fly"] = "Watch it fly", flies, self._watch
            buttons["Train again"] = "Train again", True, self._train_again
        else:
            steered = run.state in ("training", "paused", "resting")
            buttons["Pause"] = "Resume" if resume else "Pause", steered, lambda: run.tell("run" if resume else "pause")
            buttons["Stop"] = "Stop", run.state != "saving" and bool(run.job or run.log), lambda: run.tell("stop")
        buttons["Replay time-lapse"] = "Replay time-lapse", flies, lapse.replay
        buttons["Skip ahead"] = "Skip ahead", flies and not lapse.caught_up, lapse.skip
        buttons["Save CSV"] = "Save CSV", flies, self._save_csv
        # The focus keeps off Stop, which a second press of Enter on Start would otherwise hit.
        if run.state == "starting":
            ui.focus = "Pause"
        for cell, (name, (text, enabled, action)) in zip(rect.columns(len(buttons)), buttons.items(), strict=True):
            waits = name == "Pause" and run.state == "starting"
            if w.button(ui, cell, text, name == "Watch it fly", enabled or waits, name) and enabled:
                action()

    def _watch(self) -> None:
        self.window.push(WatchScene(self.window, self.run.store.load(self.run.pilot), self.levels[0]))

    def _train_again(self) -> None:
        from alight.app.train.train_scene import TrainScene

        several = "campaign" if len(self.levels) > 1 else self.levels[0].name
        self.window.replace(TrainScene(self.window, self.run.pilot, self._asked or several))

    def _save_csv(self) -> None:
        if log := self.run.log:
            name = f"{self.run.pilot}-run-{int(log.path.stem)}.csv"
            ask_where_to_save(self.window, "Save the curves as", name, log.save_csv)


def _levels_of(run: FollowedRun, asked: str | None) -> list[Level]:
    """Those of the run's levels that are still there to be shown."""
    levels = []
    with suppress(AlightError):
        levels = levels_named(asked) if asked else []
    for name in run.log.start.get("levels", []) if run.log and not levels else []:
        with suppress(AlightError):
            levels.append(load_level(name))
    return levels or [load_level("classic")]
