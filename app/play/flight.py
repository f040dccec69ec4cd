"""One drone's flight, a frame at a time, with all that has happened in it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from alight.app.play.controllers import Controller, Piloted
from alight.sim.constants import FRAME_S
from alight.sim.level_format import Level
from alight.sim.replay import MOST_FRAMES, Replay
from alight.sim.route import path_length
from alight.sim.starts import Starts, resumed_at_stop
from alight.sim.state import Array, Outcome, State
from alight.sim.world import World

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

FORECAST_FRAMES = 48
# The states before and after one frame.
Step = tuple[State, State]


class Flight:
    """`controller` may be changed at any frame."""

    def __init__(self, level: Level, start: State, controller: Controller) -> None:
        self.level, self.controller = level, controller
        # The time limit is the controller's, since it binds a pilot and not a person who takes over.
        self._world = World(level, start, time_limit=False)
        self.before = self.state
        self.frames = 0
        self._table = np.repeat(start.table, 256, axis=1)

    @property
    def state(self) -> State:
        return self._world.state

    @property
    def outcome(self) -> Outcome:
        return Outcome(int(self.state.outcome[0]))

    @property
    def seconds(self) -> float:
        return self.frames * FRAME_S

    @property
    def history(self) -> State:
        """One column for the start and one for each frame since."""
        return State(self._table[:, : self.frames + 1])

    @property
    def can_resume(self) -> bool:
        return self.outcome.crashed and bool(self.state.leg[0]) and self.frames < MOST_FRAMES

    def step(self) -> Step:
        self.before = self.state
        self._world.advance(self.controller.throttles(self._world))
        self.frames += 1
        if not self.outcome and (self.controller.out_of_time or self.frames >= MOST_FRAMES):
            self.state.outcome[...] = Outcome.TIMED_OUT
        if self.frames == self._table.shape[1]:
            self._table = np.hstack([self._table, self._table])
        self._table[:, self.frames] = self.state.table[:, 0]
        return self.before, self.state

    def resume(self) -> None:
        """Go on from the last stop that was served. The crash stays in the history, and its time on the clock."""
        self._world.place([0], resumed_at_stop(self.level, self.state))
        self.before = self.state

    def replay(self, **notes: Any) -> Replay:
        return Replay(self.level, self.history.copy(), **notes)


class Forecast:
    """Where the drone would go with its thrusters off, from a scratch world."""

    def __init__(self, level: Level, state: State) -> None:
        self.level, self._world = level, World(level, state, time_limit=False)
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


def flown_by(pilot: AnyPilot, level: Level, start: State) -> Replay:
    flight = Flight(level, start, Piloted(pilot))
    while not flight.outcome:
        flight.step()
    return flight.replay(flier=pilot.name)


def with_drone_at(level: Level, state: State, x: Array | float, y: Array | float) -> State:
    """The drone, and its parcel, lifted to another place with their motion unchanged."""
    moved, (width, height) = state.copy(), level.size
    across, up = np.clip(x, 0, width) - state.x, np.clip(y, 0, height) - state.y
    for row, shift in ((moved.x, across), (moved.load_x, across), (moved.y, up), (moved.load_y, up)):
        row += shift
    return _afresh(level, moved)


def with_pad_at(level: Level, state: State, x: float, y: float) -> State:
    moved, (width, height) = state.copy(), level.size
    across, up = np.clip(x, 0, width) - state.pad_x, np.clip(y, 0.1, height - 0.5) - state.pad_y
    for row, shift in ((moved.pad_x, across), (moved.home_x, across), (moved.pad_y, up), (moved.home_y, up)):
        row += shift
    return _afresh(level, moved)


def _afresh(level: Level, state: State) -> State:
    for row in (state.outcome, state.contact, state.rest, state.impact, state.impact_tilt):
        row[...] = 0
    state.path[...] = path_length(level, state)
    return state
