"""A run: its swarm over the whole screen, the story of the generation in view, and its charts a key away."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.jobs.following import FollowedRun
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import Logbook
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.file_chooser import ask_where_to_save
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train import story_card
from alight.app.train.charts import draw_charts
from alight.app.train.story import Story
from alight.app.train.swarm_view import SwarmView
from alight.app.train.training import training_of
from alight.app.train.versus import your_figure
from alight.app.train.words import outcome_of
from alight.models.endless import CAVES, AnyLevel
from alight.sim.level_format import Level

BAR = theme.faded(theme.NIGHT, 0.82)
TOP, CARD_WIDTH, MOST_STATUS = 56, 250, 100
STATES = {
    "starting": "Warming up…",
    "training": "It is practising, and does more of whatever brings it nearer to a landing. It goes on if you leave.",
    "paused": "Paused and saved.",
    "resting": "Resting until the computer is plugged in.",
    "saving": "Saving, and judging the last generation…",
}


class RunScene(Scene):
    """With `again`, a run that is over offers to train again."""

    def __init__(self, window: Window, run: FollowedRun, again: Callable[[], object] | None = None) -> None:
        super().__init__(window)
        self.run, self.training, self._again = run, training_of(window), again
        self.charts = False
        self._was_over = run.over
        self._begin(self.training.levels if run is self.training.run else _levels_in_log(run))

    def update(self, seconds: float) -> None:
        run = self.run
        if run is self.training.run:
            self.training.watched, self.training.unseen = True, False
        else:
            run.update(seconds)
        if not self._knows_levels and run.log and run.log.start:
            self._begin(_levels_in_log(run) or [Level()])
        if run.over and run.job:
            self.training.keep_warm()
        if run.over and not self._was_over:
            self._was_over, self.window.ui.focus = True, "Race it"
        if self.story.update(seconds):
            self.window.sound.play("milestone")
        if not self.charts:
            self._swarm.update(seconds)

    def on_key(self, key: str) -> bool:
        if key == "C":
            self._turn_over()
        elif key == "R" and self._flies:
            self._race()
        elif key == "L" and len(self.story.levels) > 1:
            self.story.lapse.next_level()
        else:
            return False
        return True

    def back(self) -> None:
        if self.charts:
            self._turn_over()
        else:
            super().back()

    def close(self) -> None:
        self.training.watched = False

    def draw(self, ui: w.Ui) -> None:
        text, colour = self._status()
        words_height = min(MOST_STATUS, w.paragraph_height(ui, ui.rect.width - 2 * theme.MARGIN, text))
        top, room = ui.rect.cut_top(TOP, 0)
        bottom = room.cut_bottom(words_height + theme.ROW + 34, 0)[0]
        # The swarm keeps its place however many lines the status takes.
        card, area = room.cut_bottom(theme.ROW + 58, 0)[1].inset(14, 12).cut_right(CARD_WIDTH, 12)
        self._swarm.draw_world(ui, ui.rect, area)
        if self.charts:
            check, panel = self.story.check, Rect(14, top.bottom + 8, room.width - 28, bottom.y - top.bottom - 16)
            draw_charts(ui, w.panel(ui, panel, theme.CARD), self.run, check["seconds"] if check else None)
        else:
            if stuck := self.story.stuck:
                self._swarm.mark(ui, np.array(stuck["ends"]))
            story_card.draw_card(ui, card, self.story)
            story_card.draw_announcement(ui, area, self.story)
        for bar in top, bottom:
            ui.canvas.box(bar, BAR)
        self._heading(ui, top.inset(theme.MARGIN, 0))
        buttons, words = bottom.inset(theme.MARGIN, 12).cut_bottom(theme.ROW)
        w.paragraph(ui, words, text, colour=colour)
        # The focus keeps off Stop, which a second press of Enter on Start would otherwise hit.
        if self.run.state == "starting":
            ui.focus = "Pause"
        w.button_row(ui, buttons, self._actions())

    def _begin(self, levels: Sequence[AnyLevel]) -> None:
        """Another process's run tells its levels only once its log has begun."""
        self._knows_levels = bool(levels)
        self.story = Story(self.run, levels or [Level()], partial(your_figure, Logbook()))
        self._swarm = SwarmView(self.story.lapse, theme.pilot_colour(self.run.pilot))

    @property
    def _flies(self) -> bool:
        return bool(self.run.log and self.run.log.checks)

    def _status(self) -> tuple[str, Colour]:
        if self.run.over:
            return outcome_of(self.run)
        if self.run.state == "training" and (stuck := self.story.stuck):
            return w.sentence(stuck["text"]), theme.ACCENT
        if self.charts and self.run.state == "training":
            return (
                "Every figure is against the seconds of this run. The line marks the generation in view.",
                theme.MUTED,
            )
        return STATES[self.run.state], theme.MUTED

    def _heading(self, ui: w.Ui, rect: Rect) -> None:
        run = self.run
        offers = [("L", "Next level")] if len(self.story.levels) > 1 and not self.charts else []
        offers += [("C", "Swarm" if self.charts else "Charts"), *([("R", "Race")] if self._flies else [])]
        keys, rect = rect.cut_right(112 * len(offers) + 90)
        name, rest = rect.cut_left(min(0.6 * rect.width, ui.canvas.measure(run.pilot, theme.HEADING, True)), 16)
        w.label(ui, name, run.pilot, theme.HEADING, theme.pilot_colour(run.pilot), bold=True)
        algorithm = run.log.start["algorithm"] if run.log and run.log.start else ""
        w.label(ui, rest.moved(0, 2), " · ".join(filter(None, [self.story.title, algorithm])), colour=theme.MUTED)
        if (key := w.hints(ui, keys, [*offers, ("ESCAPE", "Back")], 1.0)) and not self.on_key(key):
            self.back()

    def _actions(self) -> dict[str, w.Action]:
        run, lapse, flies = self.run, self.story.lapse, self._flies
        if run.over:
            actions = {
                "Race it": w.Action(self._race, flies, primary=True),
                "Watch it fly": w.Action(self._watch, flies),
            }
            if self._again:
                actions["Train again"] = w.Action(self._again)
        else:
            actions = {
                "Pause": w.Action(self._pause, run.state != "saving", "Resume" if run.state == "paused" else "Pause"),
                "Stop": w.Action(lambda: run.tell("stop"), run.state != "saving" and bool(run.job or run.log)),
            }
        if not self.charts:
            actions["Replay time-lapse"] = w.Action(lapse.replay, flies)
            actions["Skip ahead"] = w.Action(lapse.skip, flies and not lapse.caught_up)
        return actions | {"Save CSV": w.Action(self._save_csv, flies)}

    def _turn_over(self) -> None:
        self.charts = not self.charts

    def _pause(self) -> None:
        if self.run.state != "starting":
            self.run.tell("run" if self.run.state == "paused" else "pause")

    def _race(self) -> None:
        self.window.push(FlyScene(self.window, self.story.level, rival=self.run.store.load(self.run.pilot)))

    def _watch(self) -> None:
        self.window.push(WatchScene(self.window, self.run.store.load(self.run.pilot), self.story.level))

    def _save_csv(self) -> None:
        if log := self.run.log:
            name = f"{self.run.pilot}-run-{int(log.path.stem)}.csv"
            ask_where_to_save(self.window, "Save the curves as", name, log.save_csv)


def _levels_in_log(run: FollowedRun) -> Sequence[AnyLevel]:
    if not run.log:
        return []
    return [CAVES] if run.log.start.get("levels") == [CAVES.name] else run.log.levels()
