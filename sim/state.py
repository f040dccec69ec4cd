"""Everything that there is to know about some flights at one moment."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alight.sim.level_format import Level

Array = NDArray[Any]


class Outcome(IntEnum):
    """How a flight stands. Replays store these numbers. Of two endings in one frame, the higher counts."""

    FLYING = 0
    TIMED_OUT = 1
    LANDED = 2
    TILTED = 3
    TOO_FAST = 4
    HIT_PAD = 5
    HIT_TERRAIN = 6
    HIT_GROUND = 7
    LOST = 8

    @property
    def crashed(self) -> bool:
        return self > Outcome.LANDED

    @property
    def reason(self) -> str:
        return (
            "Flying",
            "Ran out of time",
            "Landed",
            "Touched down too tilted",
            "Touched down too fast",
            "Hit the side or underside of the pad",
            "Hit the rock",
            "Hit the ground",
            "Flew out of the world",
        )[self]


class State:
    """A table with one named row for each quantity and one column for each drone (in a replay, each frame).

    Every name below is a view of its row, shape [drones]: write through it with `state.x[...] = value`.
    A state is complete: a world can fly on from any column, and sensors, rewards and scores read nothing else.
    """

    angle: Array
    x: Array
    y: Array
    vx: Array
    vy: Array
    spin: Array
    # What has to come to rest on the pad: the parcel while it is carried, otherwise the drone itself.
    load_x: Array
    load_y: Array
    load_vx: Array
    load_vy: Array
    # The centre of the next pad.
    pad_x: Array
    pad_y: Array
    pad_vx: Array
    pad_vy: Array
    # 1 if the thruster fired in the last frame.
    main: Array
    left: Array
    right: Array
    # The share of its strength that a thruster still has.
    main_power: Array
    left_power: Array
    right_power: Array
    # Throttle that has been asked for and not yet fired as a pulse.
    main_owed: Array
    left_owed: Array
    right_owed: Array
    # What the thrusters give, which trails their firing if they lag.
    main_output: Array
    left_output: Array
    right_output: Array
    # The throttles of the last decision.
    main_asked: Array
    left_asked: Array
    right_asked: Array
    frame: Array
    leg: Array  # the next pad: the stops in order, then the level's own
    carrying: Array  # 1 while a parcel hangs from the drone
    fuel: Array
    fuel_at_stop: Array  # as it left the last stop, or the start
    wind: Array  # m/s² to the right
    contact: Array  # 1 while the load is on top of the pad
    rest: Array  # frames at rest there
    impact: Array  # the hardest touch so far, m/s
    impact_tilt: Array  # the drone's greatest tilt in any touch, radians
    switches: Array  # on-off changes so far, over the three thrusters
    path: Array  # metres that the load still has to go, round obstacles and by way of every stop
    outcome: Array  # an Outcome
    # Drawn with the start, and fixed for the flight.
    home_x: Array  # the middle of the last pad's travel
    home_y: Array
    pad_phase: Array
    steady_wind: Array
    gust_phase: Array
    flurry_phase: Array
    fault_frame: Array
    fault_thruster: Array  # an index into THRUSTERS
    lift: Array  # thrust for its mass, as a share of the usual
    lag: Array  # seconds for a thruster to respond
    noise_seed: Array
    table: Array

    def __init__(self, table: Array) -> None:
        self.__dict__.update(zip(QUANTITIES, table, strict=True), table=table)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"write state.{name}[...] = value, which changes the table")

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, columns: int | slice | Array | list[int]) -> State:
        """A copy of some columns. One index gives a state of one column."""
        picked = self.table[:, [columns] if isinstance(columns, int | np.integer) else columns]
        return State(np.array(picked, order="C"))

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.table,)

    @classmethod
    def zeros(cls, drones: int) -> State:
        return cls(np.zeros((len(QUANTITIES), drones)))

    @classmethod
    def fresh(cls, level: Level, drones: int) -> State:
        """Every row at its default: a whole drone with a full tank, and nothing placed."""
        state = cls.zeros(drones)
        state.table[POWER] = state.lift[...] = 1
        state.fuel[...] = state.fuel_at_stop[...] = level.fuel
        state.carrying[...] = level.carries[0]
        return state

    @classmethod
    def join(cls, states: Sequence[State]) -> State:
        return cls(np.concatenate([state.table for state in states], axis=1))

    def copy(self) -> State:
        return State(self.table.copy())

    @property
    def thrusters(self) -> Array:
        """[3, drones]: main, left and right."""
        return self.table[THRUSTERS]

    @property
    def tilt(self) -> Array:
        """The angle from upright, in -pi to pi."""
        return tilt_of(self.angle)

    @property
    def speed(self) -> Array:
        """The load's speed relative to the pad."""
        return length(self.load_vx - self.pad_vx, self.load_vy - self.pad_vy)

    @property
    def offset(self) -> Array:
        """How far the load is to the right of the pad's centre."""
        return np.subtract(self.load_x, self.pad_x)

    @property
    def landed(self) -> Array:
        return np.equal(self.outcome, LANDED)


def tilt_of(angle: Array) -> Array:
    return np.asarray(angle - np.rint(angle * (0.5 / np.pi)) * (2 * np.pi))


def length(x: Array, y: Array) -> Array:
    """Several times faster than np.hypot, whose guard against overflow is not needed here."""
    return np.asarray(np.sqrt(x * x + y * y))


def _rows(first: str, last: str) -> slice:
    return slice(QUANTITIES.index(first), QUANTITIES.index(last) + 1)


QUANTITIES = tuple(name for name in State.__annotations__ if name != "table")
DRONE = _rows("angle", "spin")
LOAD = _rows("load_x", "load_vy")
PAD = _rows("pad_x", "pad_vy")
THRUSTERS = _rows("main", "right")
POWER = _rows("main_power", "right_power")
OWED = _rows("main_owed", "right_owed")
OUTPUT = _rows("main_output", "right_output")
ASKED = _rows("main_asked", "right_asked")
# NumPy compares with a plain number many times faster than with an enum member.
TIMED_OUT, LANDED = int(Outcome.TIMED_OUT), int(Outcome.LANDED)
