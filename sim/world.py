"""One level, flown by one drone or by thousands: thrusters, fuel, stops, and the rules that end a flight."""

from collections import deque

import numpy as np

from alight.sim import constants as c
from alight.sim.elements import output_at, pad_at, power_at, wind_at
from alight.sim.endings import out_of_bounds, settle
from alight.sim.level_format import Level
from alight.sim.pads import next_pad
from alight.sim.physics import SPIN, VX, Physics, X
from alight.sim.route import path_length, time_limit_frames
from alight.sim.state import ASKED, DRONE, LOAD, OUTPUT, OWED, PAD, POWER, THRUSTERS, Array, State

FUEL_PER_FRAME = np.array(c.FUEL_PER_FRAME, float)
# A stop is served only in every fourth frame of a flight, so that a usual decision is never cut in two.
SERVICE_FRAMES = 4
# From further away, no decision is long enough to reach a stop and come to rest.
SERVICE_REACH_M = 6.0


class World:
    """`state` holds every drone. A flight that has ended must be placed anew, or be ignored from then on."""

    def __init__(self, level: Level, starts: State, *, time_limit: bool = True) -> None:
        self.level = level
        self.state = starts.copy()
        self._last_frame = time_limit_frames(level) if time_limit else np.inf
        self._all = np.arange(len(starts))
        self._physics = Physics(level, len(starts))
        self._physics.place(self._all, self.state)
        # For late senses: earlier states, oldest first, each with the world's age in frames.
        self._age, self._past = 0, deque([(0, starts.copy())] if level.sensors.delay else [])

    @property
    def sensed(self) -> State:
        """What a pilot may see: the state as late as the level's sensors are, with its own last decision."""
        if not self._past:
            return self.state
        late = self._past[0][1].copy()
        late.table[ASKED] = self.state.table[ASKED]
        return late

    def place(self, drones: Array | list[int], state: State) -> None:
        """Put these drones into the columns of `state`: new starts, or any moment of another flight."""
        self.state.table[:, drones] = state.table
        for _, earlier in self._past:
            earlier.table[:, drones] = state.table
        self._physics.place(np.asarray(drones), self.state)

    def advance(self, throttles: Array, frames: int = 1) -> Array:
        """Fly with `throttles`, [drones, 3], each the share of the time for which a thruster is on.

        `state` becomes a new object. A flight that ends on the way is left as it was in its last frame, so the
        outcome does not depend on `frames`. Returns the drones' x and y after each frame, [2, frames, drones].
        """
        # What the next decision will see lies this many frames before the end of this one.
        seen = self.level.sensors.delay % frames
        part = self._until_service(frames - seen)
        track = self._fly(throttles, part)
        while (left := frames - track.shape[1]) > 0:
            earlier = self.state
            part = self._until_service(left - seen if left > seen else left)
            track = np.concatenate([track, self._fly(throttles, part)], axis=1)
            self.state.table[:, earlier.outcome > 0] = earlier.table[:, earlier.outcome > 0]
        return track

    def _until_service(self, frames: int) -> int:
        """How many of these frames can be flown before a stop might have to be served."""
        state = self.state
        if not self.level.stop:
            return frames
        near = np.abs(state.offset) + np.abs(state.load_y - state.pad_y) < SERVICE_REACH_M
        due = state.frame[near & (state.leg < len(self.level.stop)) & (state.rest + frames > c.REST_FRAMES)]
        return int((SERVICE_FRAMES - due % SERVICE_FRAMES).min(initial=frames))

    def _fly(self, throttles: Array, frames: int) -> Array:
        level, before = self.level, self.state
        count = np.arange(frames + 1.0)[:, None]
        clock, asked = before.frame + count, np.ascontiguousarray(throttles.T, float)
        firing, owed, fuel = _pulses(before, asked, count)
        output = None if level.drone.usual else output_at(before, firing)
        power = power_at(level.fault, before, clock) if level.fault else None
        wind = wind_at(level.wind, before, clock) if level.wind else None
        pad = pad_at(level.pad, before, clock) if level.pad.moves else None
        push = firing if output is None else output * before.lift
        main, left, right = (push if power is None else push * power)[:, 1:]
        track, touches = self._physics.run(main * c.MAIN_THRUST, (left - right) * c.SIDE_THRUST, wind, pad)
        if not all(level.carries) and level.cargo:
            track[:, :, 1] = np.where(before.carrying, track[:, :, 1], track[:, :, 0])

        self.state = state = before.copy()
        ending = out_of_bounds(level, track)
        if clock[-1].max() >= self._last_frame:
            np.maximum(ending, clock[1:] >= self._last_frame, out=ending)
        last = settle(level, state, track, touches, pad, ending)

        # Where each flight's last frame lies in an array of [frames + 1, drones], flattened.
        final = (last + 1) * len(state) + self._all
        table = state.table
        motion = _pick(track.swapaxes(1, 2), final)
        table[DRONE], table[LOAD] = motion[:, 0], motion[X:SPIN, -1]
        table[THRUSTERS], table[OWED], table[ASKED], state.fuel[...] = (
            _pick(firing, final),
            owed,
            asked,
            _pick(fuel, final),
        )
        state.frame[...] += last + 1
        state.outcome[...] = ending[last, self._all]
        changes = (firing[:, 1:] != firing[:, :-1]) & (count[:-1] <= last)
        state.switches[...] += changes.sum(axis=(0, 1), dtype=np.int32)
        if output is not None:
            table[OUTPUT] = _pick(output, final)
        if power is not None:
            table[POWER] = _pick(power, final)
        if wind is not None:
            state.wind[...] = _pick(wind, final)
        if pad is not None:
            table[PAD] = next_pad(level, state, state.frame)
        if level.stop:
            self._serve_stops()
        state.path[...] = path_length(level, state)
        if self._past:
            self._remember(frames)
        return track[X:VX, 1:, 0]

    def _serve_stops(self) -> None:
        """Refuel, hook or unhook the parcel, and turn to the next pad."""
        level, state = self.level, self.state
        rested = (state.rest >= c.REST_FRAMES) & (state.frame % SERVICE_FRAMES == 0) & (state.outcome == 0)
        if not len(served := rested.nonzero()[0]):
            return
        leg = state.leg[served].astype(int)
        state.fuel[served[np.take([stop.refuel for stop in level.stop], leg)]] = level.fuel
        state.fuel_at_stop[served], state.leg[served] = state.fuel[served], leg + 1
        state.rest[served] = state.contact[served] = 0
        state.table[PAD] = next_pad(level, state, state.frame)
        changed = served[state.carrying[served] != np.take(level.carries, leg + 1)]
        if len(changed):
            state.carrying[changed] = 1 - state.carrying[changed]
            state.table[LOAD, changed] = state.table[DRONE, changed][X:SPIN]
            self._physics.place(changed, state)

    def _remember(self, frames: int) -> None:
        self._age += frames
        self._past.append((self._age, self.state.copy()))
        while self._past[1][0] <= self._age - self.level.sensors.delay:
            self._past.popleft()


def _pulses(state: State, throttles: Array, count: Array) -> tuple[Array, Array, Array]:
    """Turn throttles, [3, drones], into pulses: a thruster fires whenever it is owed a whole frame.

    Returns what fires, [3, frames + 1, drones], what is owed at the end, and the fuel, [frames + 1, drones].
    Index 0 is the frame before the first.
    """
    owed = state.table[OWED, None] + throttles[:, None] * count
    fired = np.floor(owed + 0.5)
    fired[:, 0] = 0
    fuel = state.fuel - (FUEL_PER_FRAME @ fired.reshape(3, -1)).reshape(len(count), -1)
    firing = np.empty_like(fired)
    firing[:, 0] = state.thrusters
    np.subtract(fired[:, 1:], fired[:, :-1], out=firing[:, 1:])
    if fuel[-1].min() <= 0:
        firing[:, 1:] *= fuel[:-1] > 0
        np.maximum(fuel, 0, out=fuel)
    return firing, owed[:, -1] - fired[:, -1], fuel


def _pick(series: Array, final: Array) -> Array:
    return series.reshape(*series.shape[:-2], -1).take(final, axis=-1)
