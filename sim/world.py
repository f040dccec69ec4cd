"""One level, flown by one drone or by thousands: thrusters, fuel, and the rules that end a flight."""

import numpy as np

from alight.sim import constants as c
from alight.sim.elements import pad_at, power_at, wind_at
from alight.sim.level_format import Level
from alight.sim.physics import ANGLE, SPIN, VX, VY, Physics, Touches, X, Y
from alight.sim.route import path_length
from alight.sim.state import DRONE, LOAD, OWED, PAD, POWER, THRUSTERS, Array, Outcome, State, length, tilt_of

FUEL_PER_FRAME = np.array(c.FUEL_PER_FRAME, float)
# A push closer than 45° to straight up comes from the top of the pad.
TOP_NORMAL = 0.7


class World:
    """`state` holds every drone. A flight that has ended must be placed anew, or be ignored from then on."""

    def __init__(self, level: Level, starts: State, *, time_limit: bool = True) -> None:
        self.level = level
        self.state = starts.copy()
        self._time_limit = time_limit
        self._all = np.arange(len(starts))
        self._physics = Physics(level, len(starts))
        self._physics.place(self._all, self.state)

    def place(self, drones: Array | list[int], state: State) -> None:
        """Put these drones into the columns of `state`: new starts, or any moment of another flight."""
        self.state.table[:, drones] = state.table
        self._physics.place(np.asarray(drones), self.state)

    def advance(self, throttles: Array, frames: int = 1) -> Array:
        """Fly with `throttles`, [drones, 3], each the share of the time for which a thruster is on.

        `state` becomes a new object. A flight that ends on the way is left as it was in its last frame, so the
        outcome does not depend on `frames`. Returns the drones' x and y after each frame, [2, frames, drones].
        """
        level, before = self.level, self.state
        count = np.arange(frames + 1.0)[:, None]
        clock = before.frame + count
        firing, owed, fuel = _pulses(before, throttles.T, count)
        power = power_at(level.fault, before, clock) if level.fault else None
        wind = wind_at(level.wind, before, clock) if level.wind else None
        pad = pad_at(level.pad, before, clock) if level.pad.moves else None
        main, left, right = firing[:, 1:] if power is None else (firing * power)[:, 1:]
        track, touches = self._physics.run(main * c.MAIN_THRUST, (left - right) * c.SIDE_THRUST, wind, pad)

        self.state = state = before.copy()
        ending = _out_of_bounds(track[:, 1:])
        if self._time_limit and clock[-1].max() >= c.TIME_LIMIT_FRAMES:
            np.maximum(ending, clock[1:] >= c.TIME_LIMIT_FRAMES, out=ending)
        last = self._settle(track, touches, pad, ending)

        # Where each flight's last frame lies in an array of [frames + 1, drones], flattened.
        final = (last + 1) * len(state) + self._all
        table = state.table
        motion = _pick(track.swapaxes(1, 2), final)
        table[DRONE], table[LOAD] = motion[:, 0], motion[X:SPIN, -1]
        table[THRUSTERS], table[OWED], state.fuel[...] = _pick(firing, final), owed, _pick(fuel, final)
        state.frame[...] += last + 1
        state.outcome[...] = ending[last, self._all]
        changes = (firing[:, 1:] != firing[:, :-1]) & (count[:-1] <= last)
        state.switches[...] += changes.sum(axis=(0, 1), dtype=np.int32)
        if power is not None:
            table[POWER] = _pick(power, final)
        if wind is not None:
            state.wind[...] = _pick(wind, final)
        if pad is not None:
            table[PAD] = _pick(pad, final)
        state.path[...] = path_length(level, state)
        return track[X:VX, 1:, 0]

    def _settle(self, track: Array, touches: Touches, pad: Array | None, ending: Array) -> Array:
        """Add crashes and landings to `ending`, [frames, drones], and return the last frame of each flight."""
        state, (frame, drone, part, rock, upward) = self.state, touches
        if not len(frame):
            state.contact[...] = state.rest[...] = 0
            return _last_frames(ending)
        pad_x, _, pad_vx, pad_vy = state.table[PAD, drone] if pad is None else pad[:, frame, drone]
        was, now = track[:, frame, part, drone], track[:, frame + 1, part, drone]
        impact = length(was[VX] - pad_vx, was[VY] - pad_vy)
        tilt = np.abs(tilt_of(track[ANGLE, frame + 1, 0, drone]))
        crash = ((tilt > c.SAFE_TILT) & (part == 0)) * np.int8(Outcome.TILTED)
        crash[impact > c.SAFE_SPEED] = Outcome.TOO_FAST.value
        crash[upward < TOP_NORMAL] = Outcome.HIT_PAD.value
        crash[rock] = Outcome.HIT_TERRAIN.value
        np.maximum.at(ending, (frame, drone), crash)

        on_top = (crash == 0) & (part == self._physics.fliers - 1)
        still = length(now[VX] - pad_vx, now[VY] - pad_vy) < c.REST_SPEED
        at_rest = on_top & still & (np.abs(now[X] - pad_x) <= self.level.pad.width / 2)
        contact, rest = np.zeros((2, *ending.shape))
        contact[frame[on_top], drone[on_top]] = 1
        rest[frame[at_rest], drone[at_rest]] = 1
        so_far = state.rest
        for resting in rest:
            resting *= so_far + 1
            so_far = resting
        np.maximum(ending, (rest >= c.REST_FRAMES) * np.int8(Outcome.LANDED), out=ending)

        last = _last_frames(ending)
        state.contact[...], state.rest[...] = contact[last, self._all], rest[last, self._all]
        counts = frame <= last[drone]
        np.maximum.at(state.impact, drone, impact * counts)
        np.maximum.at(state.impact_tilt, drone, tilt * counts)
        return last


def _pulses(state: State, throttles: Array, count: Array) -> tuple[Array, Array, Array]:
    """Turn throttles, [3, drones], into pulses: a thruster fires whenever it is owed a whole frame.

    Returns what fires, [3, frames + 1, drones], what is owed at the end, and the fuel, [frames + 1, drones].
    Index 0 is the frame before the first.
    """
    owed = state.table[OWED, None] + np.ascontiguousarray(throttles, float)[:, None] * count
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


def _out_of_bounds(track: Array) -> Array:
    """[frames, drones]: the ending of each flight that has met the ground or left the world."""
    x, y, angle = track[X, :, 0], track[Y, :, 0], track[ANGLE, :, 0].astype(np.float32)
    grounded = y <= np.abs(np.sin(angle)) * (c.DRONE_WIDTH_M / 2) + np.abs(np.cos(angle)) * (c.DRONE_HEIGHT_M / 2)
    if track.shape[2] > 1:
        grounded |= track[Y, :, 1] <= c.PARCEL_SIZE_M / 2
    lost = (np.abs(x - c.WIDTH_M / 2) > c.WIDTH_M / 2 + c.MARGIN_M) | (y > c.HEIGHT_M + c.MARGIN_M)
    return np.asarray(np.maximum(grounded * np.int8(Outcome.HIT_GROUND), lost * np.int8(Outcome.LOST)))


def _last_frames(ending: Array) -> Array:
    last = np.full(ending.shape[1], len(ending) - 1)
    for frame in reversed(range(len(ending) - 1)):
        last[ending[frame] > 0] = frame
    return last


def _pick(series: Array, final: Array) -> Array:
    return series.reshape(*series.shape[:-2], -1).take(final, axis=-1)
