"""What Fly, Watch and the replay player have in common."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.drawing.stage import BOTTOM, TOP, Stage
from alight.app.play import inside
from alight.app.play.assist import throttles_for
from alight.app.play.flight import Flight, Forecast, start_of
from alight.app.play.live_level import LiveLevel
from alight.app.shell.clock import Clock, blend
from alight.app.shell.preferences_scene import SettingsScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.level_format import Level
from alight.sim.state import POWER, Array, Outcome, State

if TYPE_CHECKING:
    from alight.models.pilot import Pilot

# A key, what it does in a word or two, and the deed.
Action = tuple[str, str, Callable[[], object]]


class StageScene(Scene):
    """One flight that fills the window. A subclass says what is shown, and what the keys do."""

    def __init__(self, window: Window, level: Level, find_pilot: "Callable[[], Pilot]") -> None:
        super().__init__(window)
        self.level, self.stage, self.inside = level, Stage(level), inside.Inside(find_pilot)
        self.paused = False

    def shown(self) -> State:
        raise NotImplementedError

    def history(self) -> State:
        raise NotImplementedError

    def note(self) -> str:
        """The line under the level's title."""
        raise NotImplementedError

    def actions(self) -> list[Action]:
        raise NotImplementedError

    def draw_behind(self, ui: w.Ui) -> None:
        """Between the scenery and the drone."""

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        """Over everything else."""

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def show_frame(self, before: State, after: State) -> None:
        """The sights and sounds of one frame."""
        outcome = Outcome(int(after.outcome[0]))
        cues = {
            "landed": outcome == Outcome.LANDED,
            "crash": outcome.crashed,
            "touch": after.contact[0] > before.contact[0],
            "fault": (after.table[POWER] < before.table[POWER]).any() or after.fuel[0] <= 0 < before.fuel[0],
        }
        for name in filter(cues.get, cues):
            self.window.sound.play(name)
        if not self.window.settings.reduced_motion:
            self.stage.effects.follow(before, after)

    def animate(self, seconds: float, running: bool) -> None:
        """Move the effects on by some game time, and sound the thrusters if the flight is `running`."""
        self.stage.effects.update(seconds)
        if running:
            state = self.shown()
            main, left, right = state.thrusters[:, 0] * state.table[POWER, 0]
            self.window.sound.engines(main, max(left, right))

    def draw(self, ui: w.Ui) -> None:
        canvas, state, stage = ui.canvas, self.shown(), self.stage
        area = stage.scenery(canvas, inside.WIDTH * bool(self.inside.shown))
        if self.inside.shown:
            self.inside.read(self.level, self.history())
            self.inside.draw_over_world(canvas, stage.view.camera, self.level, state)
        self.draw_behind(ui)
        stage.flight(canvas, state, not self.window.settings.reduced_motion)
        stage.instruments(canvas, state, self.level.title, self.note())
        if self.inside.shown:
            card = Rect(area.right, TOP + 4, inside.WIDTH - 10, area.height - 12)
            self.inside.draw_panel(ui, w.panel(ui, card, theme.CARD).inset(0, -4))
        self.draw_front(ui, area)
        actions = {key: (words, deed) for key, words, deed in self.actions()}
        actions["V"] = "Hide inside" if self.inside.shown else "See inside", lambda: self.inside.toggle("V")
        actions["ESCAPE"] = "Back", self.back
        bar = ui.rect.cut_bottom(BOTTOM)[0].inset(12, 0)
        if key := w.hints(ui, bar, [(key, words) for key, (words, _) in actions.items()]):
            actions[key][1]()
        elif key := ui.pressed(*inside.KEYS):
            self.inside.toggle(key)
        elif ui.pressed("P"):
            self.toggle_pause()


class LiveScene(StageScene):
    """Flights that are flown now, one after another, on a level that follows its file."""

    def __init__(self, window: Window, level: Level, seed: int | None, find_pilot: "Callable[[], Pilot]") -> None:
        super().__init__(window, level, find_pilot)
        self.seed = secrets.randbelow(1_000_000) if seed is None else seed
        self._file = LiveLevel(level)
        self._forecast: Forecast | None = None

    def begin(self, start: State | None = None) -> None:
        """A new flight, by default from the start of `seed`."""
        self.flight, self.clock = Flight(self.level, start or start_of(self.level, self.seed)), Clock()
        self.stage.effects.clear()
        self.window.keyboard.clear()

    def next_start(self) -> None:
        self.seed += 1
        self.begin()

    def open_settings(self) -> None:
        self.blur()
        self.window.push(SettingsScene(self.window))

    def shown(self) -> State:
        flight = self.flight
        return flight.state if self.paused or flight.outcome else blend(flight.before, flight.state, self.clock.share)

    def history(self) -> State:
        return self.flight.history

    def keys(self) -> Array:
        """[1, 3]: which thruster keys are down, or have been tapped since the last call."""
        return np.array([self.window.settings.keys.firing(self.window.keyboard.take())])

    def steer(self, keys: Array) -> None:
        self.flight.steer(throttles_for(keys, self.flight.state, self.window.settings.assist))
        self.show_frame(self.flight.before, self.flight.state)

    def thruster_pressed(self, ui: w.Ui) -> bool:
        keys = self.window.settings.keys
        return ui.pressed(*keys.main, *keys.left, *keys.right) is not None

    def follow_file(self, seconds: float) -> None:
        if level := self._file.saved(seconds):
            self.level, self.stage, self._forecast = level, Stage(level), None
            self.window.toast(f"Reloaded {level.title}.")
            self.level_changed()

    def level_changed(self) -> None:
        self.begin()

    def draw_forecast(self, ui: w.Ui) -> None:
        if self.window.settings.predicted_path and not self.flight.outcome:
            self._forecast = self._forecast or Forecast(self.level, self.flight.state)
            track, crashes = self._forecast.of(self.flight.state)
            self.stage.view.path(ui.canvas, track[:, ::-3][:, ::-1], theme.TEXT)
            if crashes:
                self.stage.view.crosses(ui.canvas, *track[:, -1:])
