"""Plays a replay: pause, scrub, step and slow down."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.play import cards
from alight.app.play.exporting import offer_export
from alight.app.play.ghosts import ace_on
from alight.app.play.playback import Playback
from alight.app.play.records import YOUR_BEST, conditions, flier_of
from alight.app.play.results import result_of
from alight.app.play.stage_scene import Actions, StageScene
from alight.app.shell.clock import state_at
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.constants import FRAME_S
from alight.sim.replay import Replay
from alight.sim.state import State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0)
SKIP_FRAMES, MISSION_SKIP_FRAMES = 12, 60


class PlayerScene(StageScene):
    def __init__(
        self, window: Window, replay: Replay, find_pilot: Callable[[], AnyPilot] = lambda: Store().load(ACE)
    ) -> None:
        super().__init__(window, replay.level, find_pilot)
        self.replay, self.playback, self.paused = replay, Playback(replay.states), False
        self.speed = min(SPEEDS, key=lambda speed: abs(speed - window.preferences.speed))
        self.stage.view.colour = theme.pilot_colour(flier_of(replay, ""))
        self._result = result_of(replay, []) if replay.outcome else None

    def update(self, seconds: float) -> None:
        if not self.paused:
            seconds *= self.speed
            self.present(self.playback.play(seconds), seconds, not self.playback.ended)
        if self.playback.ended and self.level.is_mission:
            ace_on(self.level).prepare()

    def on_key(self, key: str) -> bool:
        if key in ("HOME", "END"):
            self._seek(self.playback.last if key == "END" else 0)
        elif key == "COMMA":
            self._step(-1)
        else:
            return super().on_key(key)
        return True

    def shown(self) -> State:
        return self.playback.shown

    def history(self) -> State:
        return self.playback.history

    def note(self) -> str:
        replay = self.replay
        who = flier_of(replay) + (f" against {flier_of(replay.rival, 'your best')}" if replay.rival else "")
        return f"Replay · {who}" + ("" if replay.flier else f" · {conditions(replay.speed, replay.assist)}")

    def toggle_pause(self) -> None:
        self.paused = not (self.paused or self.playback.ended)
        if self.playback.ended:
            self._seek(0)

    def actions(self) -> Actions:
        position, skip = self.playback.position, MISSION_SKIP_FRAMES if self.level.is_mission else SKIP_FRAMES
        return {
            "SPACE": ("Play" if self.paused or self.playback.ended else "Pause", self.toggle_pause),
            "LEFT": ("Rewind", partial(self._seek, position - skip)),
            "RIGHT": ("Skip", partial(self._seek, position + skip)),
            "PERIOD": ("Step", partial(self._step, 1)),
            "DOWN": ("Slower", partial(self._change_speed, -1)),
            "UP": ("Faster", partial(self._change_speed, 1)),
            "E": ("Export", partial(offer_export, self.window, self.replay)),
        }

    def draw_behind(self, ui: w.Ui) -> None:
        if rival := self.replay.rival:
            name = flier_of(rival, YOUR_BEST)
            self.stage.ghost(ui.canvas, state_at(rival.states, self.playback.position), name, theme.pilot_colour(name))

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        playback = self.playback
        # A mission has its clock and its map at the top.
        strip, rest = area.cut_bottom(32) if self.level.is_mission else (area.cut_top(32)[0], area)
        strip = strip.inset(10, 2)
        if playback.ended and self._result:
            cards.result(ui, rest, self.stage.view.camera, self._result)
        ui.canvas.box(strip, theme.faded(theme.NIGHT, 0.7), 14)
        reading, track = strip.inset(14, 0).cut_right(180)
        if ui.touch("timeline", track.inset(-8, 0), focusable=False, fires=False).dragged:
            self.paused = True
            self._seek(round((ui.mouse[0] - track.x) / track.width * playback.last))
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
