"""Fly: the player has the controls."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.play import cards
from alight.app.play.campaign import Campaign, Chapter
from alight.app.play.ending_scene import EndingScene
from alight.app.play.exporting import offer_export
from alight.app.play.flying import Flying, chosen_pilot
from alight.app.play.ghosts import PilotGhost, ace_on
from alight.app.play.live_level import LiveLevel
from alight.app.play.records import YOUR_BEST, conditions, medal_for, reading
from alight.app.play.replay_scene import PlayerScene
from alight.app.play.results import Result, result_of
from alight.app.play.stage_scene import Actions, StageScene
from alight.app.play.tutorial import LESSONS
from alight.app.shell.window import Window
from alight.sim.constants import SAFE_SPEED, THRUSTERS
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.state import Outcome, State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

NEXT = "N"


class FlyScene(StageScene):
    """With a `rival`, which is a pilot or a recorded flight, it is a race. Escape returns to the scene below."""

    def __init__(
        self, window: Window, level: Level, seed: int | None = None, rival: AnyPilot | Replay | None = None
    ) -> None:
        super().__init__(window, level, self._critic)
        self._pilot = None if isinstance(rival, Replay) else rival
        self.flying = Flying(window, level, seed, rival, partial(window.toast, problem=True))
        self._file, self._flight = LiveLevel(level), self.flying.flight
        self._locked = _locked_chapters(Campaign(self.flying.logbook)) if level.is_mission else []
        self._result: Result | None = None
        self._onward: tuple[str, Callable[[], object]] | None = None

    def enter(self) -> None:
        self.flying.follow_preferences()

    def close(self) -> None:
        self.flying.leave()

    def blur(self) -> None:
        self.flying.paused = self.flying.under_way

    def back(self) -> None:
        if self.flying.under_way and not self.flying.paused:
            self.flying.paused = True
        else:
            super().back()

    def toggle_pause(self) -> None:
        self.flying.paused = self.flying.under_way and not self.flying.paused

    def on_key(self, key: str) -> bool:
        if key == "R" and not self.flying.lesson:
            self.flying.restart()
        elif self.is_thruster(key):
            self._go()
        else:
            return super().on_key(key)
        return True

    def update(self, seconds: float) -> None:
        flying = self.flying
        if level := self._file.saved(seconds):
            self.show_level(level)
            flying.change_level(level)
            self.window.toast(f"Reloaded {level.title}.")
        seconds *= self.window.preferences.speed
        steps = flying.update(seconds)
        if flying.flight is not self._flight:
            self._flight = flying.flight
            self.stage.effects.clear()
        if not flying.paused:
            self.present(steps, seconds, flying.under_way or bool(flying.lesson))
        if steps and flying.flown:
            self._conclude(flying.flown)
        if self.level.is_mission and not flying.under_way:
            ace_on(self.level).prepare()

    def shown(self) -> State:
        return self.flying.shown()

    def history(self) -> State:
        return self.flying.flight.history

    def note(self) -> str:
        preferences, best = self.window.preferences, self.flying.best
        record = f"Best {reading(self.level, best.header)} · " if best else ""
        ghost = self.flying.ghost
        race = f"Against {ghost.name} · " if ghost and ghost.name != YOUR_BEST else ""
        return race + record + conditions(preferences.speed, preferences.assist)

    def actions(self) -> Actions:
        flying, settings = self.flying, {"TAB": ("Settings", self.open_settings)}
        if flying.lesson:
            return {"ENTER": ("Skip the lesson", flying.end_lesson), **settings}
        if flying.waiting:
            new: Actions = {} if flying.one_start else {"ENTER": ("New start", flying.next_start)}
            return {"SPACE": ("Start", self._go), **new, **settings}
        restart: Actions = {"R": ("Restart" if flying.one_start else "Same start", flying.restart)}
        if flying.flown is None:
            return {"SPACE": ("Resume" if flying.paused else "Pause", self.toggle_pause), **restart, **settings}
        again: Actions = {"ENTER": ("New start", flying.next_start), **restart}
        if flying.flight.can_resume:
            again["ENTER"] = "Go on from the stop", flying.resume_at_stop
        elif flying.one_start:
            again = {"ENTER": ("Again", flying.restart)}
        return {
            **({NEXT: self._onward} if self._onward else {}),
            **again,
            "SPACE": ("Replay", partial(self._replay, flying.flown)),
            "E": ("Export", partial(offer_export, self.window, flying.flown)),
            **settings,
        }

    def draw_behind(self, ui: w.Ui) -> None:
        self.draw_forecast(ui, self.flying.flight)
        if self.flying.ghost and (state := self.flying.ghost_shown()):
            ghost = self.flying.ghost
            self.stage.ghost(ui.canvas, state, ghost.name, theme.pilot_colour(ghost.name))

    def draw_front(self, ui: w.Ui, area: Rect) -> None:
        flying, state = self.flying, self.flying.flight.state
        if flying.splits:
            cards.splits(ui, area, self.level, flying.splits)
        if flying.flown and self._result:
            cards.result(ui, area, self.stage.view.camera, self._result)
        elif words := self._advice():
            things = self.stage.view.camera.at(state.x, np.concatenate([state.y, state.load_y, state.pad_y]))
            room = area.cut_top(cards.BELOW_CLOCK - 16, 0)[1] if self.level.is_mission else area
            card = cards.banner(ui, room, *words, things[:0] if flying.lesson else things)
            if flying.lesson:
                w.bar(ui, Rect(card.x + 20, card.bottom - 10, card.width - 40, 4), flying.lesson.progress)
            elif flying.waiting and self.level.is_mission:
                cards.briefing(ui, area, self.level, complex(things[0]))

    def _go(self) -> None:
        if self.flying.waiting:
            self.window.sound.play("start")
        self.flying.go()

    def _advice(self) -> tuple[str, str] | None:
        flying = self.flying
        caps = [" or ".join(map(w.key_cap, getattr(self.window.preferences.keys, name))) for name in THRUSTERS]
        if lesson := flying.lesson:
            number = f"Lesson {lesson.thruster + 1} of {len(LESSONS)}"
            still = " · Time stands still until you hold the key" if flying.frozen else ""
            return f"Hold {caps[lesson.thruster]} {LESSONS[lesson.thruster]}", number + still
        if flying.paused:
            return "Paused", "Any thruster key flies on. Esc leaves."
        if not flying.waiting:
            return None
        if self.level.tutorial:
            return "Now land on the pad", f"Tap {caps[0]} to brake. Touch down below {SAFE_SPEED:g} m/s, then let go."
        keys = f"Thrust: {caps[0]} · Left: {caps[1]} · Right: {caps[2]}"
        return "Start with Space or a thruster key", keys

    def _conclude(self, flown: Replay) -> None:
        flying, notes, self._onward = self.flying, [], None
        if flown.outcome == Outcome.LANDED:
            record = "A new personal best!"
            if flying.best and not flying.new_best:
                record = f"Your best is {reading(self.level, flying.best.header)}."
            notes += [record, f"Flown at {conditions(flown.speed, flown.assist)}."]
        if isinstance(flying.ghost, PilotGhost):
            notes += [flying.ghost.problem] if flying.ghost.problem else []
            notes += [f"Races won: {flying.tally.text(flying.ghost.name)}."] if flying.tally else []
        if flying.flight.can_resume:
            notes.append("Enter goes on from the last stop, with the clock as it stands.")
        elif flown.outcome == Outcome.LANDED:
            notes += self._look_onward()
        self._result = result_of(flown, notes, decided=not flying.flight.can_resume)
        if (verdict := self._result.verdict) and verdict.lead and flown.outcome == Outcome.LANDED:
            self.window.sound.play("win" if verdict.lead > 0 else "lose")
        elif flying.new_best and medal_for(self.level, flown.summary.seconds):
            self.window.sound.play("medal")

    def _look_onward(self) -> list[str]:
        """Give the next key its deed, and return what there is to say of the way on."""
        campaign = Campaign(self.flying.logbook)
        place, following = campaign.place_of(self.level), campaign.after(self.level)
        if place is None:
            return []
        if place == len(campaign.levels) - 1:
            self._onward = "The ending", lambda: self.window.replace(EndingScene(self.window))
            return [f"That was the last mission. Press {w.key_cap(NEXT)}."]
        notes = [lock] if (lock := campaign.lock(campaign.levels[place + 1])) else []
        for chapter in self._locked:
            if not campaign.lock(chapter.levels[0]):
                notes.append(f"{chapter.title} is open!")
                self.window.sound.play("unlock")
        self._locked = _locked_chapters(campaign)
        if following and following.identity != self.level.identity:
            scene = partial(FlyScene, self.window, following, rival=self._pilot)
            self._onward = "Next level", lambda: self.window.replace(scene())
            chapter = campaign.chapter_of(following)
            entering = "" if campaign.levels[place] in chapter.levels else f", in {chapter.title.lower()}"
            notes.append(f"{w.key_cap(NEXT)} goes on to {following.title}{entering}.")
        return notes

    def _replay(self, flown: Replay) -> None:
        self.window.push(PlayerScene(self.window, flown, self._critic))

    def _critic(self) -> AnyPilot:
        return self._pilot or chosen_pilot(self.window.preferences.ghost)


def _locked_chapters(campaign: Campaign) -> list[Chapter]:
    return [chapter for chapter in campaign.chapters if campaign.lock(chapter.levels[0])]
