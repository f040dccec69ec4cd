"""One drone's flight, a frame at a time, with all that has happened in it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from alight.sim.constants import HEIGHT_M, TIME_LIMIT_FRAMES, WIDTH_M
from alight.sim.level_format import Level
from alight.sim.replay import MOST_FRAMES, Replay
from alight.sim.route import path_length
from alight.sim.starts import Starts
from alight.sim.state import Array, Outcome, State
from alight.sim.world import World

if TYPE_CHECKING:
    from alight.models.pilot import Pilot

FORECAST_FRAMES = 48


class Flight:
    def __init__(self, level: Level, start: State) -> None:
        self.level = level
        # The time limit is counted here, since it binds a pilot and not a person who takes over.
        self._world = World(level, start, time_limit=False)
        self.before = self.state
        self.frames = 0
        self._table = np.repeat(start.table, 256, axis=1)
        self._piloted = 0
        self._decision = np.zeros((1, 3))

    @property
    def state(self) -> State:
        return self._world.state

    @property
    def outcome(self) -> Outcome:
        return Outcome(int(self.state.outcome[0]))

    @property
    def history(self) -> State:
        """One column for the start and one for each frame since."""
        return State(self._table[:, : self.frames + 1])

    def steer(self, throttles: Array) -> None:
        """One frame with a person at the controls."""
        self._piloted = 0
        self._advance(throttles)

    def follow(self, pilot: "Pilot") -> bool:
        """One frame with a pilot at the controls. Returns whether it was the last of a decision."""
        if self._piloted % pilot.card.frames_per_decision == 0:
            self._decision = pilot.throttles(self.level, self.state)
        self._piloted += 1
        self._advance(self._decision)
        return self._piloted % pilot.card.frames_per_decision == 0

    def replay(self, **notes: Any) -> Replay:
        return Replay(self.level, self.history.copy(), **notes)

    def _advance(self, throttles: Array) -> None:
        self.before = self.state
        self._world.advance(throttles)
        self.frames += 1
        if not self.outcome and (self._piloted >= TIME_LIMIT_FRAMES or self.frames >= MOST_FRAMES):
            self.state.outcome[...] = Outcome.TIMED_OUT
        if self.frames == self._table.shape[1]:
            self._table = np.hstack([self._table, self._table])
        self._table[:, self.frames] = self.state.table[:, 0]


class Forecast:
    """Where the drone would go with its thrusters off, from a scratch world."""

    def __init__(self, level: Level, state: State) -> None:
        self._world = World(level, state, time_limit=False)
        self._known: tuple[State, Array, bool] | None = None

    def of(self, state: State) -> tuple[Array, bool]:
        """The track, [2, frames], and whether it ends in a crash."""
        if self._known is None or self._known[0] is not state:
            self._world.place([0], state)
            track, end = self._world.advance(np.zeros((1, 3)), FORECAST_FRAMES), self._world.state
            frames = int(end.frame[0] - state.frame[0])
            self._known = state, track[:, :frames, 0], Outcome(int(end.outcome[0])).crashed
        return self._known[1:]


def start_of(level: Level, seed: int) -> State:
    """The start that the Gymnasium environment has after `reset(seed=seed)`."""
    return Starts(level, seed).take(1)


def flown_by(pilot: "Pilot", level: Level, start: State) -> Replay:
    flight = Flight(level, start)
    while not flight.outcome:
        flight.follow(pilot)
    return flight.replay(flier=pilot.name)


def with_drone_at(level: Level, state: State, x: Array | float, y: Array | float) -> State:
    """The drone, and its parcel, lifted to another place with their motion unchanged."""
    moved = state.copy()
    across, up = np.clip(x, 0, WIDTH_M) - state.x, np.clip(y, 0, HEIGHT_M) - state.y
    for row, shift in ((moved.x, across), (moved.load_x, across), (moved.y, up), (moved.load_y, up)):
        row += shift
    return _afresh(level, moved)


def with_pad_at(level: Level, state: State, x: float, y: float) -> State:
    moved = state.copy()
    across, up = np.clip(x, 0, WIDTH_M) - state.pad_x, np.clip(y, 0.1, HEIGHT_M - 0.5) - state.pad_y
    for row, shift in ((moved.pad_x, across), (moved.home_x, across), (moved.pad_y, up), (moved.home_y, up)):
        row += shift
    return _afresh(level, moved)


def _afresh(level: Level, state: State) -> State:
    for row in (state.outcome, state.contact, state.rest, state.impact, state.impact_tilt):
        row[...] = 0
    state.path[...] = path_length(level, state)
    return state
