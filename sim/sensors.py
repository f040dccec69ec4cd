"""Observations. A field's name never changes its meaning, so new sensors leave old pilots flying."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from alight.sim.constants import FULL_TANK, HEIGHT_M, WIDTH_M
from alight.sim.errors import AlightError, unknown
from alight.sim.level_format import Level
from alight.sim.route import RESTING_HEIGHT_M
from alight.sim.state import POWER, Array, State, length
from alight.sim.terrain import RAYS, REACH_M, terrain_of

LIMIT = 20.0
# Two fans of range finders, by their angles from the line to the pad and from the drone's velocity.
TOWARDS_PAD = np.radians([-50, -28, -12, 0, 12, 28, 50])[:, None]
ALONG_FLIGHT = np.radians([-20, 0, 20])[:, None]
Reading = Callable[[Level, State], Array | Sequence[Array | float]]


@dataclass(frozen=True)
class Sensor:
    """Reads a few fields at once. `mirrors` gives what each becomes in a world flipped left to right."""

    read: Reading
    mirrors: dict[str, str]
    needed: Callable[[Level], object]


SENSORS: list[Sensor] = []


def sensor(needed: Callable[[Level], object] = lambda level: True, /, **mirrors: str) -> Callable[[Reading], Reading]:
    """Declare a sensor: on which levels a pilot needs it, and each field with its mirror image, such as x="-x"."""

    def register(read: Reading) -> Reading:
        SENSORS.append(Sensor(read, mirrors, needed))
        return read

    return register


def _to_resting_place(state: State) -> tuple[Array, Array]:
    return state.pad_x - state.x, state.pad_y + RESTING_HEIGHT_M - state.y


@sensor(pad_dx="-pad_dx", pad_dy="pad_dy", pad_dx_near="-pad_dx_near", pad_dy_near="pad_dy_near")
def to_pad(level: Level, state: State) -> list[Array]:
    dx, dy = _to_resting_place(state)
    return [dx / 3, dy / 3, np.tanh(2 * dx), np.tanh(2 * dy)]


@sensor(vx="-vx", vy="vy", tilt_sin="-tilt_sin", tilt_cos="tilt_cos", spin="-spin")
def motion(level: Level, state: State) -> list[Array]:
    angle = state.angle.astype(np.float32)
    return [state.vx / 3, state.vy / 3, 2 * np.sin(angle), np.cos(angle), state.spin / 3]


@sensor(fuel="fuel", x="-x", y="y", contact="contact")
def situation(level: Level, state: State) -> list[Array]:
    return [state.fuel / FULL_TANK, state.x * (2 / WIDTH_M) - 1, state.y * (2 / HEIGHT_M) - 1, state.contact]


@sensor(lambda level: level.pad.width != 1, pad_width="pad_width")
def pad_size(level: Level, state: State) -> list[float]:
    return [np.log(level.pad.width)]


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
    return [3 * level.cargo.mass, *swing, *to_rest]


@sensor(lambda level: level.fault, main_loss="main_loss", left_loss="right_loss", right_loss="left_loss")
def damage(level: Level, state: State) -> Array:
    return 1 - state.table[POWER]


@sensor(lambda level: level.fault, main_on="main_on", left_on="right_on", right_on="left_on")
def firing(level: Level, state: State) -> Array:
    return state.thrusters


@sensor(lambda level: level.terrain, **{f"range_{ray}": f"range_{-ray % RAYS}" for ray in range(RAYS)})
def range_finders(level: Level, state: State) -> Array:
    return np.square(1 - terrain_of(level.terrain).ranges(state.x, state.y) / REACH_M)


def _fan(name: str, turns: Array) -> dict[str, str]:
    return {f"{name}_{ray}": f"{name}_{len(turns) - 1 - ray}" for ray in range(len(turns))}


@sensor(lambda level: False, **_fan("blocked", TOWARDS_PAD), **_fan("closing", ALONG_FLIGHT))
def aimed_range_finders(level: Level, state: State) -> Array:
    """A pilot learns its way round one level without these. They are for terrain that it has never seen."""
    dx, dy = _to_resting_place(state)
    aims = [np.arctan2(dy, dx) + TOWARDS_PAD, np.arctan2(state.vy, state.vx) + ALONG_FLIGHT]
    aim = np.concatenate(aims, dtype=np.float32)
    nearness = terrain_of(level.terrain).nearness(state.x, state.y, np.cos(aim), np.sin(aim))[0]
    short = np.maximum(length(dx, dy) - 1 / np.maximum(nearness[: len(TOWARDS_PAD)], 0.01), 0)
    closing = length(state.vx, state.vy) * nearness[len(TOWARDS_PAD) :]
    return np.asarray(np.tanh(np.concatenate([0.7 * short, 0.4 * closing])))


MIRRORS = {name: image for each in SENSORS for name, image in each.mirrors.items()}


def fields_for(levels: Iterable[Level]) -> tuple[str, ...]:
    """The fields that a pilot needs on these levels."""
    levels = list(levels)
    return tuple(name for each in SENSORS if any(map(each.needed, levels)) for name in each.mirrors)


def check_fields(fields: Sequence[str]) -> None:
    if isinstance(fields, str) or not len(fields) or len(set(fields)) < len(fields):
        raise AlightError("fields must be a list of field names, each given once.")
    for name in fields:
        if name not in MIRRORS:
            raise unknown("field", str(name), MIRRORS)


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

    def __call__(self, level: Level, state: State) -> Array:
        """float32 [drones, fields]."""
        readings = np.empty((self._count, len(state)), np.float32)
        row = 0
        for each in self._sensors:
            for values in each.read(level, state):
                readings[row] = values
                row += 1
        return np.ascontiguousarray(readings[self._order].clip(-LIMIT, LIMIT).T)
