"""The rules of Watch, with no window: a pilot flies start after start, and the player may take over."""

import secrets
from typing import TYPE_CHECKING

from alight.app.play.controllers import Keys, Piloted, Player
from alight.app.play.flight import Flight, Step, start_of
from alight.app.play.flying import SEEDS
from alight.app.play.records import clock
from alight.app.shell.clock import Clock, blend
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.score import score
from alight.sim.state import Outcome, State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

LINGER_S = 2.0


class Watching:
    """The figures count only flights that the pilot flew alone."""

    def __init__(self, player: Player, pilot: AnyPilot, level: Level, seed: int | None = None) -> None:
        self._player, self.pilot = player, pilot
        self.seed = secrets.randbelow(SEEDS) if seed is None else seed
        self.paused = False
        self.change_level(level)

    @property
    def by_hand(self) -> bool:
        return isinstance(self.flight.controller, Keys) and not self.flight.outcome

    @property
    def figures(self) -> str:
        landed = f"landed {self.landings} of {self.flights}"
        if not self.level.is_mission:
            return f"{landed} · mean score {self._points / self.flights:.0f}"
        return f"{landed} · mean {clock(self._seconds / self.landings)}" if self.landings else landed

    def change_level(self, level: Level) -> None:
        self.level = level
        self.flights, self.landings, self._points, self._seconds = 0, 0, 0.0, 0.0
        self.restart()

    def restart(self, moved: State | None = None) -> None:
        """From the start of `seed`, or from where the player has moved things."""
        self.flight = Flight(self.level, moved or start_of(self.level, self.seed), Piloted(self.pilot))
        self.helped, self._clock, self._lingered = moved is not None, Clock(), 0.0
        self._player.keyboard.clear()

    def next_start(self) -> None:
        self.seed += 1
        self.restart()

    def take_over(self) -> None:
        if not self.flight.outcome:
            self.flight.controller, self.helped, self.paused = Keys(self._player), True, False

    def hand_back(self) -> None:
        self.flight.controller = Piloted(self.pilot)

    def update(self, seconds: float) -> list[Step]:
        """Let `seconds` of game time pass."""
        if self.paused:
            return []
        if self.flight.outcome:
            self._lingered += seconds / self._player.preferences.speed
            if self._lingered > LINGER_S:
                self.next_start()
            return []
        return [self._fly() for _ in range(self._clock.frames(seconds)) if not self.flight.outcome]

    def step_decision(self) -> None:
        """Pause, and fly to the pilot's next decision."""
        self.paused, controller = True, self.flight.controller
        while not self.flight.outcome:
            self._fly()
            if not isinstance(controller, Piloted) or controller.about_to_decide:
                return

    def shown(self) -> State:
        flight = self.flight
        return flight.state if self.paused or flight.outcome else blend(flight.before, flight.state, self._clock.share)

    def replay(self) -> Replay:
        return self.flight.replay(flier=self.pilot.name, seed=self.seed)

    def _fly(self) -> Step:
        flight = self.flight
        if not self.by_hand:
            self._player.keyboard.take()
        try:
            step = flight.step()
        except AlightError:  # A controller with a mistake in it would raise the same in every frame.
            self.paused = True
            raise
        if flight.outcome and not self.helped:
            self.flights += 1
            if flight.outcome == Outcome.LANDED:
                self.landings += 1
                self._points += float(score(self.level, flight.state)[0])
                self._seconds += flight.seconds
        return step
