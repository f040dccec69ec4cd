"""Watch: a pilot flies flight after flight. The player may take over, step through its decisions, or move things."""

from typing import TYPE_CHECKING

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.play import cards
from alight.app.play.exporting import offer_export
from alight.app.play.flight import with_drone_at, with_pad_at
from alight.app.play.ghosts import ace_on
from alight.app.play.live_level import LiveLevel
from alight.app.play.results import Result, result_of
from alight.app.play.stage_scene import Actions, StageScene
from alight.app.play.watching import Watching
from alight.app.shell.window import Window
from alight.sim.level_format import Level
from alight.sim.state import State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

GRIP_M = 0.3


class WatchScene(StageScene):
    def __init__(self, window: Window, pilot: AnyPilot, level: Level, seed: int | None = None) -> None:
        super().__init__(window, level, lambda: pilot)
        self.watching = Watching(window, pilot, level, seed)
        self._file, self._flight = LiveLevel(level), self.watching.flight
        self._result: Result | None = None
        self._held: tuple[str, float, float] | None = None  # what the mouse holds, and where, in metres from its centre

    def blur(self) -> None:
        self.watching.paused |= self.watching.by_hand

    def toggle_pause(self) -> None:
        self.watching.paused = not self.watching.paused

    def on_key(self, key: str) -> bool:
        if not self.is_thruster(key):
            return super().on_key(key)
        self.watching.take_over()
        return True

    def update(self, seconds: float) -> None:
        watching = self.watching
        if level := self._file.saved(seconds):
            self.show_level(level)
            watching.change_level(level)
            self.window.toast(f"Reloaded {level.title}.")
        self.stage.follower.held = self._held is not None
        if not (watching.paused or self._held):
            seconds *= self.window.preferences.speed
            self.present(watching.update(seconds), seconds, not watching.flight.outcome)
        if watching.flight is not self._flight:
            self._flight, self._result = watching.flight, None
            self.stage.effects.clear()
        if watching.flight.outcome and not self._result:
            notes = ["You had a hand in it, so it does not count."] if watching.helped else []
            self._result = result_of(watching.replay(), notes)
        if watching.flight.outcome and self.level.is_mission:
            ace_on(self.level).prepare()

    def shown(self) -> State:
        return self.watching.shown()

    def history(self) -> State:
        return self.watching.flight.history

    def note(self) -> str:
        watching = self.watching
        if watching.by_hand:
            return "You have the controls"
        name = watching.pilot.name
        return f"{name} · {watching.figures}" if watching.flights else f"{name} has the controls"

    def actions(self) -> Actions:
        watching = self.watching
        actions: Actions = {
            "ENTER": ("Hand back", watching.hand_back) if watching.by_hand else ("Next", watching.next_start),
            "R": ("Again", watching.restart),
            "SPACE": ("Resume" if watching.paused else "Pause", self.toggle_pause),
            "PERIOD": ("Step", self._step),
            "TAB": ("Settings", self.open_settings),
        }
        if watching.flight.outcome and not watching.helped:
            actions["E"] = "Export", lambda: offer_export(self.window, watching.replay())
        return actions

    def draw_behind(self, ui: w.Ui) -> None:
        self.stage.view.colour = theme.pilot_colour("" if self.watching.by_hand else self.watching.pilot.name)
        self.draw_forecast(ui, self.watching.flight)

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        watching = self.watching
        self._handles(ui)
        if watching.flight.outcome and self._result:
            cards.result(ui, area, self.stage.view.camera, self._result)
        elif watching.paused or not watching.by_hand:
            things = "the drone" if self.level.is_mission else "the drone or the pad"
            tip = "Any thruster key flies on."
            if not watching.by_hand:
                tip = f"Take over with a thruster key, or drag {things}."
            words, colour = (f"Paused. {tip}", theme.TEXT) if watching.paused else (tip, theme.MUTED)
            ui.canvas.caption(words, area.centre[0], area.bottom - 20 if self.level.is_mission else area.y + 16, colour)

    def _step(self) -> None:
        self.watching.step_decision()
        self.stage.effects.clear()

    def _handles(self, ui: w.Ui) -> None:
        """The pads of a mission stay where they are, since its route leads to them."""
        camera, state, held = self.stage.view.camera, self.watching.flight.state, None
        mouse_x, mouse_y = camera.metres(*ui.mouse)
        things = {"drone": (state.x[0], state.y[0], 0.2)}
        if not self.level.is_mission:
            things["pad"] = state.pad_x[0], state.pad_y[0], self.level.pad.width
        for name, (x, y, width) in things.items():
            at, reach = complex(camera.at(x, y)), GRIP_M * camera.zoom
            rect = Rect(at.real, at.imag, 0, 0).inset(-reach - width * camera.zoom / 2, -reach)
            touch = ui.touch(name, rect, focusable=False, fires=False)
            if touch.pressed:
                self._held = name, mouse_x - x, mouse_y - y
            if touch.dragged and self._held:
                held, move = self._held, with_drone_at if name == "drone" else with_pad_at
                self.watching.restart(move(self.level, state, mouse_x - held[1], mouse_y - held[2]))
            if touch.dragged or (touch.hovered and self.watching.paused):
                ui.canvas.box(rect, theme.ACCENT, 12, 1.5)
        self._held = held
