"""The picture and the keys that Fly, Watch and the replay player have in common. The flight is each one's own."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.gauges import LOW_FUEL
from alight.app.drawing.rect import Rect
from alight.app.drawing.stage import BOTTOM, TOP, Stage
from alight.app.play import inside
from alight.app.play.flight import Flight, Forecast, Step
from alight.app.shell.preferences_scene import SettingsScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.level_format import Level
from alight.sim.route import problem
from alight.sim.state import POWER, Outcome, State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

# By key: what it does in a word or two, and the deed.
Actions = dict[str, tuple[str, Callable[[], object]]]


class StageScene(Scene):
    """One flight that fills the window. A subclass says what is shown, and what the keys do."""

    def __init__(self, window: Window, level: Level, find_pilot: Callable[[], AnyPilot]) -> None:
        super().__init__(window)
        self.inside = inside.Inside(find_pilot)
        self.show_level(level)

    def shown(self) -> State:
        raise NotImplementedError

    def history(self) -> State:
        raise NotImplementedError

    def note(self) -> str:
        """The line under the level's title."""
        raise NotImplementedError

    def actions(self) -> Actions:
        raise NotImplementedError

    def toggle_pause(self) -> None:
        raise NotImplementedError

    def draw_behind(self, ui: w.Ui) -> None:
        """Between the scenery and the drone."""

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        """Over everything else."""

    def show_level(self, level: Level) -> None:
        self.level, self.stage, self._problem = level, Stage(level), problem(level)
        self._forecast: Forecast | None = None

    def on_key(self, key: str) -> bool:
        if key in (actions := self._all_actions()):
            actions[key][1]()
        elif key in inside.KEYS:
            self.inside.toggle(key)
        elif key == "P":
            self.toggle_pause()
        else:
            return False
        return True

    def is_thruster(self, key: str) -> bool:
        return any(self.window.preferences.keys.firing({key}))

    def open_settings(self) -> None:
        self.blur()
        self.window.push(SettingsScene(self.window))

    def present(self, steps: Iterable[Step], seconds: float, running: bool) -> None:
        """The sights and sounds of some game time. The thrusters are heard only while the flight is `running`."""
        for before, after in steps:
            for name in _cues(self.level, before, after):
                self.window.sound.play(name)
            if not self.window.preferences.reduced_motion:
                self.stage.effects.follow(before, after)
        self.stage.effects.update(seconds)
        self.window.sound.ambience(self.level.look)
        if running:
            state = self.shown()
            main, left, right = state.thrusters[:, 0] * state.table[POWER, 0]
            self.window.sound.engines(main, max(left, right))

    def draw(self, ui: w.Ui) -> None:
        canvas, state, stage = ui.canvas, self.shown(), self.stage
        moving = not self.window.preferences.reduced_motion
        area = stage.scenery(canvas, inside.WIDTH if self.inside.shown else 0, state, moving)
        if self.inside.shown:
            self.inside.read(self.level, self.history(), stage.view.seen)
            self.inside.draw_over_world(canvas, stage.view.camera, self.level, state)
        self.draw_behind(ui)
        stage.flight(canvas, state, moving)
        stage.instruments(canvas, state, self.level.title, self.note())
        if self.inside.shown:
            card = Rect(area.right, TOP + 4, inside.WIDTH - 10, area.height - 12)
            self.inside.draw_panel(ui, w.panel(ui, card, theme.CARD).inset(0, -4))
        if self._problem:
            strip, area = area.cut_bottom(34, 0)
            canvas.caption(w.sentence(self._problem.text), *strip.centre, theme.BAD, area.width - 40)
        self.draw_front(ui, area)
        actions, bar = self._all_actions(), ui.rect.cut_bottom(BOTTOM)[0].inset(12, 0)
        if clicked := w.hints(ui, bar, [(key, words) for key, (words, _) in actions.items()]):
            actions[clicked][1]()

    def draw_forecast(self, ui: w.Ui, flight: Flight) -> None:
        if self.window.preferences.predicted_path and not flight.outcome:
            self._forecast = self._forecast or Forecast(self.level, flight.state)
            track, crashes = self._forecast.of(flight.state)
            self.stage.view.path(ui.canvas, track[:, ::-3][:, ::-1], theme.TEXT)
            if crashes:
                self.stage.view.crosses(ui.canvas, *track[:, -1:])

    def _all_actions(self) -> Actions:
        return self.actions() | {
            "V": ("Hide inside" if self.inside.shown else "See inside", lambda: self.inside.toggle("V")),
            "ESCAPE": ("Back", self.back),
        }


def _cues(level: Level, before: State, after: State) -> list[str]:
    outcome = Outcome(int(after.outcome[0]))
    cues = {
        "landed": outcome == Outcome.LANDED,
        "stop": after.leg[0] > before.leg[0],
        "refuel": after.fuel[0] > before.fuel[0],
        "collect": after.carrying[0] > before.carrying[0],
        "drop": after.carrying[0] < before.carrying[0],
        "crash": outcome.crashed,
        "touch": after.contact[0] > before.contact[0],
        "warning": after.fuel[0] < LOW_FUEL * level.fuel <= before.fuel[0],
        "fault": (after.table[POWER] < before.table[POWER]).any() or after.fuel[0] <= 0 < before.fuel[0],
    }
    return [name for name, due in cues.items() if due]
