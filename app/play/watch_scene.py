"""Watch: a pilot flies flight after flight. The player may take over, step through its decisions, or move things."""

from typing import TYPE_CHECKING

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.play.flight import with_drone_at, with_pad_at
from alight.app.play.results import result
from alight.app.play.stage_scene import Action, LiveScene
from alight.app.shell.window import Window
from alight.sim.level_format import Level
from alight.sim.score import score
from alight.sim.state import Outcome, State

if TYPE_CHECKING:
    from alight.models.pilot import Pilot

LINGER_S = 2.0
GRIP_M = 0.3


class WatchScene(LiveScene):
    """The tally counts only flights that the pilot flew alone."""

    def __init__(self, window: Window, pilot: "Pilot", level: Level, seed: int | None = None) -> None:
        super().__init__(window, level, seed, lambda: pilot)
        self.pilot = pilot
        self.level_changed()

    def level_changed(self) -> None:
        self.flights, self.landings, self._points = 0, 0, 0.0
        self.begin()

    def begin(self, start: State | None = None) -> None:
        super().begin(start)
        self.by_hand, self._helped, self._lingered = False, start is not None, 0.0
        self._held: tuple[str, float, float] | None = None  # what the mouse holds, and where, in metres from its centre

    def update(self, seconds: float) -> None:
        self.follow_file(seconds)
        if self.paused or self._held:
            return
        passed = seconds * self.window.settings.speed
        for _ in range(self.clock.frames(passed)):
            self._frame()
        self.animate(passed, not self.flight.outcome)
        self._lingered += seconds * bool(self.flight.outcome)
        if self._lingered > LINGER_S:
            self.next_start()

    def blur(self) -> None:
        self.paused |= self.by_hand

    def note(self) -> str:
        if self.by_hand:
            return "You have the controls"
        if not self.flights:
            return f"{self.pilot.name} has the controls"
        tally = f"landed {self.landings} of {self.flights} · mean score {self._points / self.flights:.0f}"
        return f"{self.pilot.name} · {tally}"

    def actions(self) -> list[Action]:
        return [
            ("ENTER", "Hand back", self._hand_back) if self.by_hand else ("ENTER", "Next", self.next_start),
            ("R", "Again", self.begin),
            ("SPACE", "Resume" if self.paused else "Pause", self.toggle_pause),
            ("PERIOD", "Step", self._step),
            ("TAB", "Settings", self.open_settings),
        ]

    def draw_behind(self, ui: w.Ui) -> None:
        self.draw_forecast(ui)

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        if self.thruster_pressed(ui) and not self.flight.outcome:
            self.by_hand, self._helped, self.paused = True, True, False
        self._drag(ui)
        if self.flight.outcome:
            result(
                ui, area, self.level, self.flight.state, ["You had a hand in it, so it does not count."] * self._helped
            )
        elif self.paused or not self.by_hand:
            tip = (
                "Any thruster key flies on."
                if self.by_hand
                else "Take over with a thruster key, or drag the drone or the pad."
            )
            ui.canvas.caption(
                "Paused. " * self.paused + tip, area.centre[0], area.y + 16, theme.TEXT if self.paused else theme.MUTED
            )

    def _frame(self) -> bool:
        """Returns whether a decision, or the flight, is over."""
        flight, decided = self.flight, True
        if flight.outcome:
            return True
        if self.by_hand:
            self.steer(self.keys())
        else:
            self.window.keyboard.take()
            decided = flight.follow(self.pilot)
            self.show_frame(flight.before, flight.state)
        if flight.outcome:
            self.by_hand = False
            if not self._helped:
                self.flights += 1
                self.landings += flight.outcome == Outcome.LANDED
                self._points += float(score(self.level, flight.state)[0])
        return decided

    def _hand_back(self) -> None:
        self.by_hand = False

    def _step(self) -> None:
        self.paused = True
        while not self._frame():
            pass
        self.stage.effects.clear()

    def _drag(self, ui: w.Ui) -> None:
        camera, state, held = self.stage.view.camera, self.flight.state, None
        mouse_x, mouse_y = camera.metres(*ui.mouse)
        things = {"drone": (state.x[0], state.y[0], 0.2), "pad": (state.pad_x[0], state.pad_y[0], self.level.pad.width)}
        for name, (x, y, width) in things.items():
            at, reach = complex(camera.at(x, y)), GRIP_M * camera.zoom
            rect = Rect(at.real, at.imag, 0, 0).inset(-reach - width * camera.zoom / 2, -reach)
            touch = ui.touch(name, rect, focusable=False, fires=False)
            if touch.pressed:
                self._held = name, mouse_x - x, mouse_y - y
            if touch.dragged and self._held:
                held = self._held
                x, y = mouse_x - held[1], mouse_y - held[2]
                self.begin((with_drone_at if name == "drone" else with_pad_at)(self.level, state, x, y))
            if touch.dragged or (touch.hovered and self.paused):
                ui.canvas.box(rect, theme.ACCENT, 12, 1.5)
        self._held = held
