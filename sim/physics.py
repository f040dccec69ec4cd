"""The pymunk space: every drone in a tile of its own, read and written in batches."""

import math
from typing import Any, NamedTuple

import numpy as np
import pymunk
from pymunk import batch
from pymunk.batch import ArbiterFields, BodyFields

from alight.sim import constants as c
from alight.sim.elements import fans_at, pad_at
from alight.sim.level_format import Cargo, Level
from alight.sim.state import DRONE, LOAD, Array, State, length

# A slower body cannot step over a pad in one frame.
SWEEP_SPEED = (c.DRONE_HEIGHT_M + c.PAD_HEIGHT_M) / c.FRAME_S
# A parcel that is not carried waits under the ground, weightless, on a rope that never pulls.
PARKED_Y, ENDLESS_ROPE_M = -2.0, 1e6
HELD_UP = np.array([[0], [c.GRAVITY]])
MOTION = BodyFields.ANGLE | BodyFields.POSITION | BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY
PUSH = BodyFields.FORCE | BodyFields.TORQUE
TOUCH = ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID | ArbiterFields.NORMAL
ANGLE, X, Y, VX, VY, SPIN = range(6)
OBSTACLES = pymunk.ShapeFilter(categories=1, mask=2)
FLIERS = pymunk.ShapeFilter(categories=2, mask=1)


class Touches(NamedTuple):
    """One entry for each contact with a pad in each frame."""

    frame: Array
    drone: Array
    part: Array  # 0 for the drone, 1 for its parcel
    fixed: Array  # whether that pad has no body of its own
    upward: Array  # the vertical share of the direction in which it was pushed


class Physics:
    """Bodies are kept part by part: all the drones, then any parcels, then any last pads that need a body.

    A last pad that stands still needs none, and costs the solver nothing: it is fixed in the middle of the tile, and
    the rest of the flight is shifted round it, unless that would shift the stops. Stops need none either. Rock is not
    here: touching it ends a flight.
    """

    def __init__(self, level: Level, drones: int) -> None:
        self._level, self._drones = level, drones
        self._fixed_pads = level.pad.is_fixed if level.stop else not level.pad.moves
        self.fliers = 2 if level.cargo else 1
        self._parts = self.fliers + (not self._fixed_pads)
        self._tile_m = 4 * max(level.size)
        # In a single row, no two tiles share a slot of the spatial hash.
        self._tiles: Array = (np.array([np.arange(drones), np.zeros(drones)]) + 0.5) * self._tile_m
        self._origin: Array = self._tiles.copy()
        self._build()

    def _build(self) -> None:
        drones, self._space = self._drones, pymunk.Space()
        space = self._space
        space.gravity = 0, -c.GRAVITY
        space.damping = c.VELOCITY_KEPT**c.FRAMES_PER_SECOND
        space.collision_slop = 0.005
        space.collision_persistence = 1
        space.use_spatial_hash(self._tile_m, drones + 1)
        self._fittings: list[pymunk.Shape] = []
        self._ropes: list[pymunk.SlideJoint] = []
        self._carrying: Array = np.ones(drones)
        self._bodies = [body for part in zip(*map(self._furnish, self._tiles.T), strict=True) for body in part]
        space.add(*self._bodies, *self._fittings, *self._ropes)

        self._touching: set[int] = set()  # the drones that met anything in the last run
        self._read, self._touched, listed = batch.Buffer(), batch.Buffer(), batch.Buffer()
        batch.get_space_bodies(space, BodyFields.BODY_ID, listed)
        ids = np.array([body.id for body in (*self._bodies, space.static_body)], np.uintp)
        _require_layout(np.array_equal(np.frombuffer(listed.int_buf(), np.uintp), ids))
        self._by_id = np.argsort(ids)
        self._sorted_ids = ids[self._by_id]
        self._motion, self._motion_buffer = _shared((self._parts, drones, 6))
        self._push, self._push_buffer = _shared((self._parts, drones, 3))
        self._velocity, self._velocity_buffer = _shared((self._parts, drones, 2))

    def __reduce__(self) -> tuple[Any, ...]:
        """What the solver remembers of contacts cannot be copied. The original forgets it too, so both fly on alike."""
        kept = self._origin, self._motion.copy(), self._carrying
        if self._touching or self._ropes:
            self._build()
            self.__setstate__(kept)
        return Physics, (self._level, self._drones), kept

    def __setstate__(self, kept: tuple[Array, Array, Array]) -> None:
        self._origin, self._motion[...], carrying = kept
        batch.set_space_bodies(self._space, MOTION, self._motion_buffer)
        if self._level.cargo:
            self._hook(self._level.cargo, np.arange(self._drones), carrying)

    def _furnish(self, tile: Array) -> list[pymunk.Body]:
        """The bodies of one tile. Their shapes go into `_fittings`."""
        level, (x, y), static = self._level, tile.tolist(), self._space.static_body
        bodies = [pymunk.Body(1, pymunk.moment_for_box(1, (c.DRONE_WIDTH_M, c.DRONE_HEIGHT_M)))]
        self._box(bodies[0], c.DRONE_WIDTH_M, c.DRONE_HEIGHT_M, FLIERS)
        if level.cargo:
            bodies.append(pymunk.Body(level.cargo.mass, math.inf))
            self._box(bodies[1], c.PARCEL_SIZE_M, c.PARCEL_SIZE_M, FLIERS)
            self._ropes.append(pymunk.SlideJoint(bodies[0], bodies[1], (0, 0), (0, 0), 0, level.cargo.rope))
        if self._fixed_pads:
            self._box(static, level.pad.width, c.PAD_HEIGHT_M, OBSTACLES, x, y)
            x, y = x - level.pad.x.low, y - level.pad.y.low
        else:
            bodies.append(pymunk.Body(body_type=pymunk.Body.KINEMATIC))
            self._box(bodies[-1], level.pad.width, c.PAD_HEIGHT_M, OBSTACLES)
        for stop in level.stop:
            self._box(static, stop.width, c.PAD_HEIGHT_M, OBSTACLES, x + stop.x, y + stop.y)
        return bodies

    def _box(
        self, body: pymunk.Body, width: float, height: float, kind: pymunk.ShapeFilter, x: float = 0, y: float = 0
    ) -> None:
        shape = pymunk.Poly.create_box_bb(body, pymunk.BB(x - width / 2, y - height / 2, x + width / 2, y + height / 2))
        shape.friction, shape.filter = 1.0, kind
        self._fittings.append(shape)

    def place(self, drones: Array, state: State) -> None:
        """Move the bodies of some drones to where the whole world's `state` has them."""
        table, motion = state.table, self._motion
        if self._fixed_pads:
            self._origin = self._tiles - np.array([state.home_x, state.home_y])
        placed = np.zeros((self._parts, 6, len(drones)))
        placed[0] = table[DRONE, drones]
        if self._level.cargo:
            placed[1, X:SPIN] = table[LOAD, drones]
            if not all(self._level.carries):
                self._hook(self._level.cargo, drones, state.carrying[drones])
                placed[1, Y:SPIN, state.carrying[drones] == 0] = PARKED_Y, 0, 0
        if not self._fixed_pads:
            placed[-1, X:SPIN] = pad_at(self._level.pad, state, state.frame)[:, drones]
        placed[:, X:VX] += self._origin[:, drones]
        motion[:, drones] = placed.transpose(0, 2, 1)
        batch.set_space_bodies(self._space, MOTION, self._motion_buffer)
        # A step of no length drops the nudge with which the solver was easing a body out of its last contact.
        for drone in self._touching.intersection(drones.tolist()):
            for part in range(self.fliers):
                pymunk.Body.update_position(self._bodies[drone + part * self._drones], 0)

    def _hook(self, cargo: Cargo, drones: Array, carrying: Array) -> None:
        for drone in drones[carrying != self._carrying[drones]].tolist():
            self._carrying[drone] = 1 - self._carrying[drone]
            self._ropes[drone].max = cargo.rope if self._carrying[drone] else ENDLESS_ROPE_M

    def run(self, thrust: Array, turn: Array, wind: Array | None, pad: Array | None) -> tuple[Array, Touches]:
        """Step once for each frame of `thrust`, `turn` and `wind` ([frames, drones]) and `pad` ([4, frames, drones]).

        Returns the fliers' motion before and after each frame, [6, frames + 1, fliers, drones], and all that touched.
        """
        space, frames, push = self._space, len(thrust), self._push
        moment = self._bodies[0].moment
        torque = turn * moment
        # The space's damping already takes from the spin what it takes from the velocity.
        spin_drag = (c.SPIN_KEPT - c.VELOCITY_KEPT) / c.FRAME_S * moment
        track = np.empty((6, frames + 1, self._parts, self._drones))
        track[:, 0] = self._motion.transpose(2, 0, 1)
        force_x, force_y, twist = push[0].T
        against = -thrust
        self._touched.clear()
        counts = []
        for frame in range(frames):
            # Single precision makes the sine and cosine several times faster, and is ample for a direction.
            angle = track[ANGLE, frame, 0].astype(np.float32)
            np.multiply(np.sin(angle), against[frame], out=force_x)
            np.multiply(np.cos(angle), thrust[frame], out=force_y)
            np.add(track[SPIN, frame, 0] * spin_drag, torque[frame], out=twist)
            if wind is not None or self._level.fan or self._level.cargo:
                self._blow(0 if wind is None else wind[frame], track[X:VX, frame, : self.fliers])
            if pad is not None:
                self._velocity[...] = track[VX:SPIN, frame].transpose(1, 2, 0)
                self._velocity[-1] = pad[2:, frame].T
                batch.set_space_bodies(space, BodyFields.VELOCITY, self._velocity_buffer)
            batch.set_space_bodies(space, PUSH, self._push_buffer)
            space.step(c.FRAME_S)
            self._read.clear()
            batch.get_space_bodies(space, MOTION, self._read)
            motion = np.frombuffer(self._read.float_buf(), count=self._motion.size).reshape(self._motion.shape)
            track[:, frame + 1] = motion.transpose(2, 0, 1)
            batch.get_space_arbiters(space, TOUCH, self._touched)
            counts.append(len(self._touched.float_buf()) // 16)
        self._motion[...] = motion
        track = track[:, :, : self.fliers]
        touches = self._touches(counts)
        self._touching = set(touches.drone.tolist())
        if np.abs(track[VX:SPIN, :-1]).max() > SWEEP_SPEED / math.sqrt(2):
            touches = self._sweep(track, touches)
        track[X:VX] -= self._origin[:, None, None]
        return track, touches

    def _blow(self, wind: Array | float, places: Array) -> None:
        """Add the push of the air on the fliers at `places`, [2, fliers, drones], and hold up parked parcels."""
        level = self._level
        air = fans_at(level.fan, *(places - self._origin[:, None])) if level.fan else np.zeros_like(places)
        air[0] += wind
        self._push[0, :, :2] += air[:, 0].T
        if level.cargo:
            self._push[1, :, :2] = (np.where(self._carrying, air[:, 1], HELD_UP) * level.cargo.mass).T

    def _touches(self, counts: list[int]) -> Touches:
        if not counts[-1]:
            return NO_TOUCHES
        ids = np.frombuffer(self._touched.int_buf(), np.uintp).reshape(-1, 2).T
        a, b = self._by_id[self._sorted_ids.searchsorted(ids)]
        normal_y = np.frombuffer(self._touched.float_buf())[1::2]  # from a to b
        part, drone = np.divmod(np.minimum(a, b), self._drones)
        fixed = np.maximum(a, b) == len(self._bodies)
        frame = np.searchsorted(counts, np.arange(len(a)), side="right")
        return Touches(frame, drone, part, fixed, np.where(a < b, -normal_y, normal_y))

    def _sweep(self, track: Array, touches: Touches) -> Touches:
        """Add what the fastest bodies passed through between one frame and the next."""
        found = []
        for frame, part, drone in np.argwhere(length(*track[VX:SPIN, :-1]) > SWEEP_SPEED).tolist():
            poses = track[:VX, frame : frame + 2, part, drone].T.tolist()
            reach = (c.PARCEL_SIZE_M if part else c.DRONE_WIDTH_M) / 2
            for along in 0, -reach, reach:  # the middle and both ends
                start, end = ((x + along * math.cos(angle), y + along * math.sin(angle)) for angle, x, y in poses)
                if hit := self._space.segment_query_first(start, end, 0, FLIERS):
                    found.append((frame, drone, part, hit.shape.body is self._space.static_body, hit.normal.y))
        if not found:
            return touches
        return Touches(*(np.concatenate(both) for both in zip(touches, zip(*found, strict=True), strict=True)))


def _shared(shape: tuple[int, ...]) -> tuple[Array, batch.Buffer]:
    """An array that pymunk reads. A last, hidden record of zeros goes to the space's static body."""
    records, buffer = np.zeros(math.prod(shape) + shape[-1]), batch.Buffer()
    buffer.set_float_buf(records)
    return records[: -shape[-1]].reshape(shape), buffer


def _require_layout(as_expected: bool) -> None:
    """pymunk calls its batch interface experimental. A change must stop the game, and not bend its physics."""
    layout = batch.get_body_layout(MOTION)
    columns = [layout[field][0] for field in (BodyFields.ANGLE, BodyFields.POSITION, BodyFields.VELOCITY)]
    if not as_expected or columns != [ANGLE, X, VX]:
        raise RuntimeError(f"pymunk {pymunk.version} lays out its batches in a way that Alight does not know")


NO_TOUCHES = Touches(*(np.zeros(0, kind) for kind in (int, int, int, bool, float)))
