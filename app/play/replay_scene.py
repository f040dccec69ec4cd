"""Plays a replay: pause, scrub, step and slow down."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.play.logbook import conditions
from alight.app.play.playback import Playback
from alight.app.play.results import result
from alight.app.play.stage_scene import Action, StageScene
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.constants import FRAME_S
from alight.sim.replay import Replay
from alight.sim.state import State

if TYPE_CHECKING:
    from alight.models.pilot import Pilot

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0)
SKIP_FRAMES = 12


class PlayerScene(StageScene):
    def __init__(
        self, window: Window, replay: Replay, find_pilot: "Callable[[], Pilot]" = lambda: Store().load(ACE)
    ) -> None:
        super().__init__(window, replay.level, find_pilot)
        self.replay, self.playback = replay, Playback(replay.states)
        self.speed = min(SPEEDS, key=lambda speed: abs(speed - window.settings.speed))

    def update(self, seconds: float) -> None:
        if not self.paused:
            for before, after in self.playback.play(seconds * self.speed):
                self.show_frame(before, after)
            self.animate(seconds * self.speed, not self.playback.ended)

    def shown(self) -> State:
        return self.playback.shown

    def history(self) -> State:
        return self.playback.history

    def note(self) -> str:
        return f"Replay · {self.replay.flier or 'You'} · {conditions(self.replay.speed, self.replay.assist)}"

    def toggle_pause(self) -> None:
        self.paused = not (self.paused or self.playback.ended)
        if self.playback.ended:
            self._seek(0)

    def actions(self) -> list[Action]:
        position = self.playback.position
        return [
            ("SPACE", "Play" if self.paused or self.playback.ended else "Pause", self.toggle_pause),
            ("LEFT", "Rewind", lambda: self._seek(position - SKIP_FRAMES)),
            ("RIGHT", "Skip", lambda: self._seek(position + SKIP_FRAMES)),
            ("PERIOD", "Step", lambda: self._step(1)),
            ("DOWN", "Slower", lambda: self._change_speed(-1)),
            ("UP", "Faster", lambda: self._change_speed(1)),
        ]

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        playback = self.playback
        if playback.ended and self.replay.outcome:
            result(ui, area, self.level, playback.shown, [])
        strip = area.moved(0, 4).cut_top(28)[0].inset(10, 0)
        ui.canvas.box(strip, theme.faded(theme.NIGHT, 0.7), 14)
        reading, track = strip.inset(14, 0).cut_right(170)
        if ui.touch("timeline", track.inset(-8, 0), focusable=False, fires=False).dragged:
            self.paused = True
            self._seek(round((ui.mouse[0] - track.x) / track.width * playback.last))
        if key := ui.pressed("HOME", "END"):
            self._seek(playback.last * (key == "END"))
        elif ui.pressed("COMMA"):
            self._step(-1)
        share = playback.position / max(1, playback.last)
        w.bar(ui, track.centred(track.width, 4), share, theme.ACCENT)
        ui.canvas.circle(track.x + share * track.width, track.centre[1], 7, theme.TEXT)
        clock = f"{playback.position * FRAME_S:.1f} of {playback.last * FRAME_S:.1f} s at {self.speed:.0%}"
        w.label(ui, reading, clock, theme.SMALL, align=RIGHT)

    def _seek(self, position: float) -> None:
        self.playback.seek(position)
        self.stage.effects.clear()

    def _step(self, way: int) -> None:
        """To the next decision of the pilot that is being looked into, or else the next frame."""
        frames = self.inside.pilot.card.frames_per_decision if self.inside.pilot and self.inside.shown else 1
        self.paused = True
        self._seek((self.playback.position // frames + way) * frames)

    def _change_speed(self, way: int) -> None:
        self.speed = SPEEDS[min(len(SPEEDS) - 1, max(0, SPEEDS.index(self.speed) + way))]
