"""Fly: the player has the controls."""

from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.play.flight import flown_by, start_of
from alight.app.play.logbook import Logbook, best, conditions, daily_seed
from alight.app.play.playback import Playback
from alight.app.play.results import banner, result
from alight.app.play.stage_scene import Action, LiveScene
from alight.app.play.tutorial import LESSONS, Tutorial
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.constants import SAFE_SPEED, THRUSTERS
from alight.sim.level_format import Level
from alight.sim.replay import Replay, load_replay
from alight.sim.state import Outcome, State

if TYPE_CHECKING:
    from alight.models.pilot import Pilot

GHOST = theme.faded(theme.BLUE, 0.55)


class FlyScene(LiveScene):
    def __init__(self, window: Window, level: Level, seed: int | None = None) -> None:
        super().__init__(window, level, seed, self._pilot)
        self.daily = seed == daily_seed(date.today())
        self._seeded = seed is not None
        self._pilots: dict[str, Pilot] = {}
        self._logbook = Logbook()
        self.coach = Tutorial() if level.tutorial and not best(self._logbook.entries(), level) else None
        self.begin()

    def begin(self, start: State | None = None) -> None:
        self.best = best(self._logbook.entries(), self.level, self.seed if self.daily else None)
        self.rival: Replay | None = None
        if not self.coach:
            with self.window.reporting():
                self.rival = self._rival()
        super().begin(self.rival.states[0] if self.rival else None)
        self.waiting, self.paused = True, False
        self._ghost = Playback(self.rival.states) if self.rival else None
        self._ghost_choice = self.window.settings.ghost
        # A score records the most help that the flight had at any time.
        self._speed, self._assist = 1.0, False
        self._notes: list[str] = []
        self._flown: Replay | None = None

    def enter(self) -> None:
        if self.waiting and self._ghost_choice != self.window.settings.ghost:
            self.begin()

    @property
    def under_way(self) -> bool:
        return not (self.waiting or self.flight.outcome or self.coach)

    def update(self, seconds: float) -> None:
        self.follow_file(seconds)
        if self.paused:
            return
        settings, frames = self.window.settings, self.flight.frames
        seconds *= settings.speed
        for _ in range(0 if self.waiting else self.clock.frames(seconds)):
            if self.coach:
                self._practise(self.coach)
            elif self.under_way:
                self._speed, self._assist = min(self._speed, settings.speed), self._assist or settings.assist
                self.steer(self.keys())
                if self.flight.outcome:
                    self._finish()
        if self._ghost and self.flight.outcome:
            self._ghost.play(seconds)
        elif self._ghost:
            self._ghost.seek(self.flight.frames - 1 + self.clock.share)
        self.animate(seconds, self.under_way or self.flight.frames > frames)

    def toggle_pause(self) -> None:
        self.paused = self.under_way and not self.paused

    def blur(self) -> None:
        self.paused = self.under_way

    def back(self) -> None:
        if self.under_way and not self.paused:
            self.paused = True
        else:
            super().back()

    def note(self) -> str:
        settings = self.window.settings
        record = f"Best {self.best.header.score:.0f} · " if self.best else ""
        return "Daily challenge · " * self.daily + record + conditions(settings.speed, settings.assist)

    def actions(self) -> list[Action]:
        settings: Action = ("TAB", "Settings", self.open_settings)
        retry: Action = ("R", "Same start", self.begin)
        one_start = self.daily or (self.rival and not self.rival.flier)
        again: list[Action] = [("ENTER", "New start", self.next_start), retry]
        if self.coach:
            return [("ENTER", "Skip the lesson", self._end_lesson), settings]
        if self.waiting:
            return [settings] if one_start else [again[0], settings]
        if self.under_way:
            return [("SPACE", "Resume" if self.paused else "Pause", self.toggle_pause), retry, settings]
        if one_start:
            again[0] = "ENTER", "Again", self.begin
        return [*again, ("SPACE", "Replay", self._replay), settings]

    def draw_behind(self, ui: w.Ui) -> None:
        self.draw_forecast(ui)
        if self._ghost and self.rival and not self.waiting:
            ghost = self._ghost.shown
            self.stage.view.drones(ui.canvas, ghost, GHOST)
            self.stage.view.tag(ui.canvas, ghost, self.rival.flier or "Your best", theme.BLUE)

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        if self.thruster_pressed(ui):
            self.waiting = self.paused = False
        caps = [" or ".join(map(w.key_cap, getattr(self.window.settings.keys, name))) for name in THRUSTERS]
        state = self.flight.state
        camera = self.stage.view.camera
        things = camera.at(state.x, np.concatenate([state.y, state.load_y, state.pad_y]))
        if self.coach:
            step = self.coach.thruster
            card = banner(
                ui, area, f"Hold {caps[step]} {LESSONS[step]}", f"Lesson {step + 1} of {len(LESSONS)}", things[:0]
            )
            w.bar(ui, Rect(card.x + 20, card.bottom - 10, card.width - 40, 4), self.coach.progress)
        elif self.flight.outcome:
            result(ui, area, self.level, state, self._notes)
        elif self.paused:
            banner(ui, area, "Paused", "Any thruster key flies on. Esc leaves.", things)
        elif self.waiting and self.level.tutorial:
            advice = f"Tap {caps[0]} to brake. Touch down below {SAFE_SPEED:g} m/s, then let go."
            banner(ui, area, "Now land on the pad", advice, things)
        elif self.waiting:
            racing = f", against {self.rival.flier or 'your best'}" if self.rival else ""
            banner(
                ui,
                area,
                f"Press a key to start{racing}",
                f"{caps[0]}  thrust      {caps[1]}  lean left      {caps[2]}  lean right",
                things,
            )

    def _practise(self, coach: Tutorial) -> None:
        lesson, keys = coach.thruster, coach.practise(self.keys())
        if keys is None:
            self.flight.before = self.flight.state
        else:
            self.steer(keys)
        if coach.finished:
            self._end_lesson()
        elif coach.thruster != lesson or self.flight.outcome:
            self.window.sound.play("click")
            self.begin()

    def _end_lesson(self) -> None:
        self.coach = None
        self.begin()

    def _finish(self) -> None:
        self._flown = flown = self.flight.replay(seed=self.seed, speed=self._speed, assist=self._assist)
        points = flown.header.score
        if flown.outcome == Outcome.LANDED:
            if self.best and points <= self.best.header.score:
                self._notes.append(f"Your best is {self.best.header.score:.0f}.")
            else:
                self._notes.append("Your best today!" if self.daily else "A new personal best!")
            self._notes.append(f"Flown at {conditions(self._speed, self._assist)}.")
        if self.rival and self.rival.flier:
            landed = self.rival.outcome == Outcome.LANDED
            self._notes.append(
                f"{self.rival.flier} " + (f"scored {self.rival.header.score:.0f}." if landed else "did not land.")
            )
        self._logbook.keep(flown)

    def _replay(self) -> None:
        from alight.app.play.replay_scene import PlayerScene

        if self._flown:
            self.window.push(PlayerScene(self.window, self._flown, self._pilot))

    def _rival(self) -> Replay | None:
        choice = self.window.settings.ghost
        if choice == "best":
            # A start that was asked for by its seed is raced only by a flight from that start.
            entry = best(self._logbook.entries(), self.level, self.seed if self._seeded else None)
            self.seed = entry.header.seed if entry else self.seed
            return load_replay(entry.path) if entry else None
        return None if choice == "off" else flown_by(self._pilot(), self.level, start_of(self.level, self.seed))

    def _pilot(self) -> "Pilot":
        """The pilot whose ghost races, and whose critic grades the flight."""
        name = (self.window.settings.ghost == "pilot" and Store().selected()) or ACE
        if name not in self._pilots:
            self._pilots[name] = Store().load(name)
        return self._pilots[name]
