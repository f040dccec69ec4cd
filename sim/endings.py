"""The rules that end a flight. `track` is the fliers' motion, [6, frames + 1, fliers, drones]."""

import numpy as np

from alight.sim import constants as c
from alight.sim.level_format import Level
from alight.sim.pads import next_pad, next_width
from alight.sim.physics import ANGLE, VX, VY, Touches, X, Y
from alight.sim.state import Array, Outcome, State, length, tilt_of
from alight.sim.terrain import hits_rock

# A push closer than 45° to straight up comes from the top of a pad.
TOP_NORMAL = 0.7
# From the centre to a corner: of the drone, and of its parcel.
HALVES = complex(c.DRONE_WIDTH_M, c.DRONE_HEIGHT_M) / 2, complex(c.PARCEL_SIZE_M, c.PARCEL_SIZE_M) / 2


def out_of_bounds(level: Level, track: Array) -> Array:
    """[frames, drones]: the ending of each flight that has met rock or the ground, or has left the world."""
    x, y, angle = track[X, 1:, 0], track[Y, 1:, 0], track[ANGLE, 1:, 0].astype(np.float32)
    grounded = y <= np.abs(np.sin(angle)) * (c.DRONE_WIDTH_M / 2) + np.abs(np.cos(angle)) * (c.DRONE_HEIGHT_M / 2)
    if level.cargo:
        grounded |= track[Y, 1:, 1] <= c.PARCEL_SIZE_M / 2
    width, height = level.size
    lost = (np.abs(x - width / 2) > width / 2 + c.MARGIN_M) | (y > height + c.MARGIN_M)
    ending: Array = np.maximum(grounded * np.int8(Outcome.HIT_GROUND), lost * np.int8(Outcome.LOST))
    for part in range(track.shape[2] if level.has_rock else 0):
        hits = hits_rock(level, track[X, :, part] + 1j * track[Y, :, part], track[ANGLE, :, part], HALVES[part])
        np.maximum(ending, hits * np.int8(Outcome.HIT_TERRAIN), out=ending)
    return ending


def settle(level: Level, state: State, track: Array, touches: Touches, pad: Array | None, ending: Array) -> Array:
    """Add what touching the pads has done to `ending` and to `state`, and return the last frame of each flight.

    `pad` is the motion of the last pad, [4, frames + 1, drones], if it moves.
    """
    frame, drone, part, fixed, upward = touches
    if not len(frame):
        state.contact[...] = state.rest[...] = 0
        return _last_frames(ending)
    pad_vx, pad_vy = (0, 0) if pad is None else pad[2:, frame, drone] * ~fixed
    was, now = track[:, frame, part, drone], track[:, frame + 1, part, drone]
    impact = length(was[VX] - pad_vx, was[VY] - pad_vy)
    tilt = np.abs(tilt_of(track[ANGLE, frame + 1, 0, drone]))
    crash = ((tilt > c.SAFE_TILT) & (part == 0)) * np.int8(Outcome.TILTED)
    crash[impact > c.SAFE_SPEED] = Outcome.TOO_FAST.value
    crash[upward < TOP_NORMAL] = Outcome.HIT_PAD.value
    np.maximum.at(ending, (frame, drone), crash)

    if pad is None:
        goal_x, goal_y = state.pad_x[drone], state.pad_y[drone]
    else:
        goal_x, goal_y = next_pad(level, state, state.frame + np.arange(len(ending))[:, None])[:2, frame, drone]
    off, reach = np.abs(now[X] - goal_x), next_width(level, state)[drone] / 2 if level.stop else level.pad.width / 2
    on_top = (crash == 0) & (part == state.carrying[drone])
    if level.stop:  # It may be on another pad than the next.
        on_top &= (off < reach + c.DRONE_WIDTH_M) & (np.abs(now[Y] - goal_y - c.RESTING_HEIGHT_M) < c.PAD_HEIGHT_M / 2)
    at_rest = on_top & (length(now[VX] - pad_vx, now[VY] - pad_vy) < c.REST_SPEED) & (off <= reach)
    contact, rest = np.zeros((2, *ending.shape))
    contact[frame[on_top], drone[on_top]] = 1
    rest[frame[at_rest], drone[at_rest]] = 1
    so_far = state.rest
    for resting in rest:
        resting *= so_far + 1
        so_far = resting
    landed = (rest >= c.REST_FRAMES) & (state.leg == len(level.stop))
    np.maximum(ending, landed * np.int8(Outcome.LANDED), out=ending)

    last, drones = _last_frames(ending), np.arange(len(state))
    state.contact[...], state.rest[...] = contact[last, drones], rest[last, drones]
    counts = frame <= last[drone]
    np.maximum.at(state.impact, drone, impact * counts)
    np.maximum.at(state.impact_tilt, drone, tilt * counts)
    return last


def _last_frames(ending: Array) -> Array:
    last = np.full(ending.shape[1], len(ending) - 1)
    for frame in reversed(range(len(ending) - 1)):
        last[ending[frame] > 0] = frame
    return last
