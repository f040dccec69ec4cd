"""The sensors. A field's name never changes its meaning, so new sensors leave old pilots flying."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any
from zlib import crc32

import numpy as np

from alight.sim.constants import FULL_TANK, RESTING_HEIGHT_M
from alight.sim.elements import fans_at
from alight.sim.errors import AlightError, unknown
from alight.sim.level_format import Level
from alight.sim.obstacles import obstacles_of
from alight.sim.pads import next_width
from alight.sim.rays import RAYS, REACH_M, nearness, ranges
from alight.sim.route import METRES_AHEAD, to_next_pad, waypoints
from alight.sim.state import ASKED, POWER, Array, State, length

LIMIT = 20.0
# The field whose sign decides a mirror on the route.
ROUTE_PIVOT = "route_dx_1"
# Two fans of range finders, by their angles from the line to the pad and from the drone's velocity.
TOWARDS_PAD = np.radians([-50, -28, -12, 0, 12, 28, 50])[:, None]
ALONG_FLIGHT = np.radians([-20, 0, 20])[:, None]
SECONDS_AHEAD = np.array([0, 0.2, 0.45])[:, None]
ROCK_FELT_M, SHORTCUT_FELT_M, PAD_SEEN_M = 1.5, 0.8, 3.0
RESERVE = FULL_TANK / 2
NOISE_SAMPLES = 1 << 18
Reading = Callable[[Level, State], Array | Sequence[Array | float]]


@dataclass(frozen=True)
class Sensor:
    """Reads a few fields at once. `mirrors` gives what each becomes in a world flipped left to right."""

    read: Reading
    mirrors: dict[str, str]
    needed: Callable[[Level], object]


SENSORS: list[Sensor] = []
MIRRORS: dict[str, str] = {}


def sensor(needed: Callable[[Level], object] = lambda level: True, /, **mirrors: str) -> Callable[[Reading], Reading]:
    """Declare a sensor: on which levels a pilot needs it, and each field with its mirror image, such as x="-x"."""

    def register(read: Reading) -> Reading:
        rivals = [each for each in SENSORS if not each.mirrors.keys().isdisjoint(mirrors)]
        if any(each.read.__module__ == __name__ for each in rivals):
            raise AlightError(f"the field {min(MIRRORS.keys() & mirrors)!r} is Alight's own. Choose another name.")
        for name, image in mirrors.items():
            if image.lstrip("-") not in mirrors:
                raise AlightError(f"the mirror image of {name} must be a field of the same sensor, not {image!r}.")
        # A file that is run again, as in a notebook, declares its sensors again.
        SENSORS[:] = [*(each for each in SENSORS if each not in rivals), Sensor(read, mirrors, needed)]
        MIRRORS.clear()
        MIRRORS.update(field for each in SENSORS for field in each.mirrors.items())
        return read

    return register


def _one_screen(level: Level) -> bool:
    return not level.is_mission


def _mission(level: Level) -> bool:
    return level.is_mission


def _numbered(count: int, **mirrors: str) -> dict[str, str]:
    return {f"{name}_{at}": f"{image}_{at}" for name, image in mirrors.items() for at in range(count)}


def _to_resting_place(state: State) -> tuple[Array, Array]:
    return state.pad_x - state.x, state.pad_y + RESTING_HEIGHT_M - state.y


@sensor(_one_screen, pad_dx="-pad_dx", pad_dy="pad_dy", pad_dx_near="-pad_dx_near", pad_dy_near="pad_dy_near")
def to_pad(level: Level, state: State) -> list[Array]:
    dx, dy = _to_resting_place(state)
    return [dx / 3, dy / 3, np.tanh(2 * dx), np.tanh(2 * dy)]


@sensor(vx="-vx", vy="vy", tilt_sin="-tilt_sin", tilt_cos="tilt_cos", spin="-spin")
def motion(level: Level, state: State) -> list[Array]:
    angle = state.angle.astype(np.float32)
    return [state.vx / 3, state.vy / 3, 2 * np.sin(angle), np.cos(angle), state.spin / 3]


@sensor(_one_screen, fuel="fuel", x="-x", y="y")
def situation(level: Level, state: State) -> list[Array]:
    width, height = level.size
    return [state.fuel / FULL_TANK, state.x * (2 / width) - 1, state.y * (2 / height) - 1]


@sensor(contact="contact")
def contact(level: Level, state: State) -> list[Array]:
    return [state.contact]


@sensor(_mission, **_numbered(3, route_dx="-route_dx", route_dy="route_dy", shortcut="shortcut"))
def route(level: Level, state: State) -> Array:
    """Where the route leads, and how near an obstacle is halfway to each of those points: whether a bend may be cut."""
    ahead, obstacles = waypoints(level, state), obstacles_of(level)
    halfway = obstacles.cell(state, state.load_x + ahead.real / 2, state.load_y + ahead.imag / 2)
    blocked = (1 - obstacles.metres.take(halfway) * (1 / SHORTCUT_FELT_M)).clip(0, 2)
    ahead *= 1 / METRES_AHEAD
    return np.concatenate([ahead.real, ahead.imag, blocked])


@sensor(_mission, pad_close="pad_close", pad_close_dx="-pad_close_dx", pad_close_dy="pad_close_dy")
def close_pad(level: Level, state: State) -> list[Array]:
    """Silent until the pad is near by the route, so that one behind a wall does not beckon."""
    close = (2 - to_next_pad(level, state) * (2 / PAD_SEEN_M)).clip(0, 1)
    up = state.pad_y + RESTING_HEIGHT_M - state.load_y
    return [close, close * np.tanh(-2 * state.offset), close * np.tanh(2 * up)]


def _rock_at(level: Level, state: State, x: Array, y: Array) -> Array:
    """[3, ...]: how near an obstacle is, and that times the direction which leads away from it."""
    obstacles = obstacles_of(level)
    cell = obstacles.cell(state, x, y)
    near = (1 - obstacles.metres.take(cell) * (1 / ROCK_FELT_M)).clip(0, 1.5)
    return np.concatenate([near[None], near * obstacles.away.take(cell, axis=1)])


@sensor(_mission, **_numbered(3, rock="rock", rock_dx="-rock_dx", rock_dy="rock_dy"))
def rock(level: Level, state: State) -> Array:
    return _rock_at(level, state, state.x + SECONDS_AHEAD * state.vx, state.y + SECONDS_AHEAD * state.vy).reshape(9, -1)


@sensor(lambda level: False, fuel_low="fuel_low")
def reserve(level: Level, state: State) -> list[Array]:
    return [np.maximum(1 - state.fuel / RESERVE, 0)]


@sensor(lambda level: level.stop, more_stops="more_stops")
def itinerary(level: Level, state: State) -> list[Array]:
    return [state.leg < len(level.stop)]


@sensor(lambda level: level.pad.width != 1 or any(stop.width != 1 for stop in level.stop), pad_width="pad_width")
def pad_size(level: Level, state: State) -> list[Array | float]:
    return [np.log(next_width(level, state) if level.stop else level.pad.width)]


@sensor(lambda level: level.pad.moves, pad_vx="-pad_vx", pad_vy="pad_vy")
def pad_motion(level: Level, state: State) -> list[Array]:
    return [state.pad_vx / 3, state.pad_vy / 3]


@sensor(lambda level: level.wind, wind="-wind")
def wind(level: Level, state: State) -> list[Array]:
    return [state.wind / 5]


@sensor(
    lambda level: level.cargo,
    cargo_mass="cargo_mass",
    cargo_dx="-cargo_dx",
    cargo_dy="cargo_dy",
    cargo_vx="-cargo_vx",
    cargo_vy="cargo_vy",
    cargo_pad_dx="-cargo_pad_dx",
    cargo_pad_dy="cargo_pad_dy",
)
def cargo(level: Level, state: State) -> list[Array | float]:
    if not level.cargo:
        return [0.0] * 7
    swing = [2 * (state.load_x - state.x), state.load_y - state.y, state.load_vx - state.vx, state.load_vy - state.vy]
    to_rest = [np.tanh(-2 * state.offset), np.tanh(2 * (state.pad_y + RESTING_HEIGHT_M - state.load_y))]
    return list(np.array([np.full(len(state), 3 * level.cargo.mass), *swing, *to_rest]) * state.carrying)


@sensor(
    lambda level: level.cargo and level.is_mission,
    cargo_rock="cargo_rock",
    cargo_rock_dx="-cargo_rock_dx",
    cargo_rock_dy="cargo_rock_dy",
)
def rock_by_cargo(level: Level, state: State) -> Array | list[float]:
    if not level.cargo:
        return [0.0] * 3
    seconds = SECONDS_AHEAD[1]
    return (
        _rock_at(level, state, state.load_x + seconds * state.load_vx, state.load_y + seconds * state.load_vy)
        * state.carrying
    )


@sensor(lambda level: level.fan, **_numbered(2, fan_x="-fan_x", fan_y="fan_y"))
def fans(level: Level, state: State) -> Array | list[float]:
    if not level.fan:
        return [0.0] * 4
    seconds = SECONDS_AHEAD[[0, -1]]
    return fans_at(level.fan, state.x + seconds * state.vx, state.y + seconds * state.vy).reshape(4, -1) / 5


@sensor(lambda level: level.fault, main_loss="main_loss", left_loss="right_loss", right_loss="left_loss")
def damage(level: Level, state: State) -> Array:
    return 1 - state.table[POWER]


@sensor(lambda level: level.fault, main_on="main_on", left_on="right_on", right_on="left_on")
def firing(level: Level, state: State) -> Array:
    return state.thrusters


@sensor(
    lambda level: level.sensors.delay or level.drone.lag.high,
    main_asked="main_asked",
    left_asked="right_asked",
    right_asked="left_asked",
)
def last_decision(level: Level, state: State) -> Array:
    """Never late, since a pilot knows what it has done."""
    return state.table[ASKED]


@sensor(
    lambda level: level.has_rock and _one_screen(level),
    **{f"range_{ray}": f"range_{-ray % RAYS}" for ray in range(RAYS)},
)
def range_finders(level: Level, state: State) -> Array:
    return np.square(1 - ranges(level, state.x, state.y) / REACH_M)


def _fan(name: str, turns: Array) -> dict[str, str]:
    return {f"{name}_{ray}": f"{name}_{len(turns) - 1 - ray}" for ray in range(len(turns))}


@sensor(lambda level: False, **_fan("blocked", TOWARDS_PAD), **_fan("closing", ALONG_FLIGHT))
def aimed_range_finders(level: Level, state: State) -> Array:
    dx, dy = _to_resting_place(state)
    aims = [np.arctan2(dy, dx) + TOWARDS_PAD, np.arctan2(state.vy, state.vx) + ALONG_FLIGHT]
    aim = np.concatenate(aims, dtype=np.float32)
    near = nearness(level, state.x, state.y, np.cos(aim) + 1j * np.sin(aim))
    short = np.maximum(length(dx, dy) - 1 / np.maximum(near[: len(TOWARDS_PAD)], 0.01), 0)
    closing = length(state.vx, state.vy) * near[len(TOWARDS_PAD) :]
    return np.asarray(np.tanh(np.concatenate([0.7 * short, 0.4 * closing])))


# A pilot that follows the route has no use for these, and what they read grows with the world.
OFF_ROUTE = (to_pad, situation, range_finders, aimed_range_finders)
ON_ROUTE = (route, close_pad, rock, reserve)


def fields_for(levels: Iterable[Level]) -> tuple[str, ...]:
    """What an environment shows by default on these levels."""
    levels = list(levels)
    return tuple(name for each in SENSORS if any(map(each.needed, levels)) for name in each.mirrors)


def pilot_fields(levels: Iterable[Level]) -> tuple[str, ...]:
    """What our trainer gives a pilot: the route wherever there is rock, and otherwise the default."""
    levels = list(levels)
    if not any(level.has_rock or level.is_mission for level in levels):
        return fields_for(levels)
    wanted = [*ON_ROUTE, *([rock_by_cargo] if any(level.cargo for level in levels) else [])]
    return _fields_on_route(each for each in SENSORS if each.read in wanted or any(map(each.needed, levels)))


def all_fields() -> tuple[str, ...]:
    """What a pilot needs for levels that are not known yet."""
    return _fields_on_route(SENSORS)


def on_route(fields: Sequence[str]) -> tuple[str, ...]:
    """Without those that the route makes needless, and with all that take their place."""
    needless = {name for each in SENSORS if each.read in OFF_ROUTE for name in each.mirrors}
    instead = [name for each in SENSORS if each.read in ON_ROUTE for name in each.mirrors]
    return tuple(dict.fromkeys(name for name in (*fields, *instead) if name not in needless))


def _fields_on_route(sensors: Iterable[Sensor]) -> tuple[str, ...]:
    return tuple(name for each in sensors if each.read not in OFF_ROUTE for name in each.mirrors)


def check_fields(fields: Sequence[str]) -> None:
    if isinstance(fields, str) or not len(fields) or len(set(fields)) < len(fields):
        raise AlightError("fields must be a list of field names, each given once.")
    for name in fields:
        if name not in MIRRORS:
            advice = "If it is a sensor of your own, run the file that declares it first: --sensors FILE.py."
            raise unknown("field", str(name), MIRRORS, advice)


def mirror_of(fields: Sequence[str]) -> tuple[Array, Array]:
    """`partner` and `sign` such that `observation[:, partner] * sign` is what the flipped world would show."""
    images = [MIRRORS[name] for name in fields]
    partner = [fields.index(image.lstrip("-")) for image in images]
    return np.array(partner), np.array([-1 if image.startswith("-") else 1 for image in images], np.float32)


class Observer:
    """Reads the named fields, and runs no sensor that they do not need."""

    def __init__(self, fields: Sequence[str]) -> None:
        check_fields(fields)
        self.fields = tuple(fields)
        self._sensors = [each for each in SENSORS if not each.mirrors.keys().isdisjoint(fields)]
        sensed = [name for each in self._sensors for name in each.mirrors]
        self._count = len(sensed)
        self._order = slice(None) if sensed == list(fields) else np.array([sensed.index(name) for name in fields])
        self._noise_lanes = np.array([crc32(name.encode()) for name in fields])[:, None]

    def __reduce__(self) -> tuple[Any, ...]:
        return Observer, (self.fields,)

    def __call__(self, level: Level, state: State) -> Array:
        """float32 [drones, fields]."""
        readings = np.empty((self._count, len(state)), np.float32)
        row = 0
        for each in self._sensors:
            fields = each.read(level, state)
            if fields is None or len(fields) != len(each.mirrors):
                wanted = f"a list with one array for each of its fields: {', '.join(each.mirrors)}"
                raise AlightError(f"the sensor {each.read.__name__} must return {wanted}.")
            for values in fields:
                readings[row] = values
                row += 1
        readings = readings[self._order]
        if level.sensors.noise:
            # The state alone picks the noise, so the game, a batch and a copy all see the same.
            moment = (state.noise_seed + 7919 * state.frame).astype(np.int64)
            readings += level.sensors.noise * _noise().take((self._noise_lanes + moment) % NOISE_SAMPLES)
        return np.ascontiguousarray(readings.clip(-LIMIT, LIMIT).T)


@cache
def _noise() -> Array:
    return np.random.default_rng(0).standard_normal(NOISE_SAMPLES, np.float32)
