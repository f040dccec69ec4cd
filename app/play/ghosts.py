"""Ghosts: the flights that a player races."""

from functools import lru_cache
from typing import TYPE_CHECKING

from alight.app.play.controllers import Piloted
from alight.app.play.flight import Flight
from alight.app.play.records import flier_of, splits_of
from alight.app.shell.clock import state_at
from alight.models.store import ACE, Store
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.replay import MOST_FRAMES, Replay
from alight.sim.starts import fixed_start
from alight.sim.state import Outcome, State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

# A pilot flies this many frames ahead for each picture, so that no picture waits for a whole mission.
FRAMES_AHEAD = 8


class Ghost:
    """A flight that has been recorded."""

    problem = ""  # why its flight broke off, if it did

    def __init__(self, replay: Replay, name: str = "") -> None:
        self.name, self._replay = name or flier_of(replay), replay

    def prepare(self) -> None:
        """Do a small part of the work that `replay` would have to do."""

    def replay(self) -> Replay:
        return self._replay

    def at(self, frame: float) -> State:
        return state_at(self._states(int(frame) + 1), frame)

    def splits(self) -> list[float]:
        return splits_of(self.replay().summary)

    def _states(self, frames: int) -> State:
        """At least so many frames, unless the flight ends sooner."""
        return self._replay.states


class PilotGhost(Ghost):
    """A pilot's flight, flown only as far as it has been asked for."""

    def __init__(self, pilot: AnyPilot, level: Level, start: State) -> None:
        self.name, self._flight = pilot.name, Flight(level, start, Piloted(pilot))

    @property
    def ready(self) -> bool:
        return bool(self._flight.outcome or self.problem)

    @property
    def seconds(self) -> float | None:
        """Its time, once it is known to have landed."""
        return self._flight.seconds if self._flight.outcome == Outcome.LANDED else None

    def prepare(self) -> None:
        self._states(self._flight.frames + FRAMES_AHEAD)

    def replay(self) -> Replay:
        return Replay(self._flight.level, self._states(MOST_FRAMES), flier=self.name)

    def _states(self, frames: int) -> State:
        try:
            while self._flight.frames < frames and not self.ready:
                self._flight.step()
        except AlightError as error:
            self.problem = f"{self.name} cannot fly on: {error}"
        return self._flight.history


@lru_cache(maxsize=32)
def ace_on(mission: Level) -> PilotGhost:
    """The flight whose time lies beyond the medals."""
    return PilotGhost(_ace(), mission, fixed_start(mission))


@lru_cache(maxsize=1)
def _ace() -> AnyPilot:
    return Store().load(ACE)
