"""The reward: a weighted sum of named terms, each a function of the states before and after a decision."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alight.assets import ASSETS
from alight.sim import schema
from alight.sim.constants import RESTING_HEIGHT_M
from alight.sim.errors import AlightError, unknown
from alight.sim.files import naming, parse_toml, read_text, typed_path
from alight.sim.level_format import Level
from alight.sim.obstacles import obstacles_of
from alight.sim.pads import next_width
from alight.sim.route import to_next_pad
from alight.sim.score import score
from alight.sim.state import LANDED, Array, State, length

FORMAT = 1
LARGEST_FILE = 64 * 1024
LARGEST_WEIGHT = 1000
# Scraping looks this far ahead, and begins at these distances from the centre of the drone and of its parcel.
SCRAPING_AHEAD_S, DRONE_BERTH_M, PARCEL_BERTH_M = 0.2, 0.6, 0.45
CALM_SPEED, CALM_SPEED_PER_M, CRUISING_SPEED = 1.0, 1.5, 4.0
Measure = Callable[[Level, State, State], Array]
Reward = Mapping[str, float]


@dataclass(frozen=True)
class Term:
    measure: Measure
    default: float
    usual: tuple[float, float]  # the range that a slider offers
    about: str


TERMS: dict[str, Term] = {}


def term(default: float, usual: tuple[float, float], about: str) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        name = measure.__name__
        if name in TERMS and TERMS[name].measure.__module__ == __name__:
            raise AlightError(f"the reward term {name!r} is Alight's own. Choose another name.")
        TERMS[name] = Term(measure, default, usual, about)
        return measure

    return register


@term(1, (0, 2), "For each metre by which the way to the pad gets shorter.")
def progress(level: Level, before: State, after: State) -> Array:
    return np.subtract(before.path, after.path)


@term(0.15, (0, 1), "For each m/s of speed shed.")
def slowing(level: Level, before: State, after: State) -> Array:
    return np.subtract(before.speed, after.speed)


@term(0.3, (0, 2), "For each radian of tilt undone.")
def levelling(level: Level, before: State, after: State) -> Array:
    return np.subtract(np.abs(before.tilt), np.abs(after.tilt))


@term(-0.004, (-0.05, 0.05), "For each frame flown.")
def time(level: Level, before: State, after: State) -> Array:
    return np.subtract(after.frame, before.frame)


@term(6, (0, 20), "For landing, on a stop or on the last pad.")
def landing(level: Level, before: State, after: State) -> Array:
    return after.landed | (after.leg > before.leg) if level.stop else after.landed


@term(-4, (-20, 0), "On landing, for each pad's width off its centre.")
def off_centre(level: Level, before: State, after: State) -> Array:
    off: Array = np.abs(after.offset) / level.pad.width * after.landed
    if level.stop:
        off += np.abs(after.load_x - before.pad_x) / next_width(level, before) * (after.leg > before.leg)
    return off


@term(-3, (-20, 5), "For crashing.")
def crash(level: Level, before: State, after: State) -> Array:
    return after.outcome > LANDED


@term(0, (-0.5, 0), "For each frame spent about to touch an obstacle: 1 at a touch, and 0 from 0.6 m away.")
def scraping(level: Level, before: State, after: State) -> Array:
    def closeness(x: Array, y: Array, vx: Array, vy: Array, berth: float) -> Array:
        x, y = x + SCRAPING_AHEAD_S * vx, y + SCRAPING_AHEAD_S * vy
        if not (level.has_rock or level.is_mission):
            return np.asarray(1 - y / berth)
        obstacles = obstacles_of(level)
        return np.asarray(1 - obstacles.metres.take(obstacles.cell(after, x, y)) / berth)

    close = closeness(after.x, after.y, after.vx, after.vy, DRONE_BERTH_M)
    if level.cargo:
        close = np.maximum(close, closeness(after.load_x, after.load_y, after.load_vx, after.load_vy, PARCEL_BERTH_M))
    # A pad may lie on the floor.
    off_pad = (to_next_pad(level, after) * (1 / DRONE_BERTH_M)).clip(0, 1)
    return np.asarray(np.square(close.clip(0, 1.5) * off_pad) * (after.frame - before.frame))


@term(0, (-0.5, 0), "For each frame, by the share that it is over a calm approach: 1 m/s, and 1.5 for each metre left.")
def rushing(level: Level, before: State, after: State) -> Array:
    return _over(CALM_SPEED + CALM_SPEED_PER_M * to_next_pad(level, after).clip(0), before, after)


@term(0, (-0.5, 0), "For each frame, by the share that it is over 4 m/s.")
def speeding(level: Level, before: State, after: State) -> Array:
    return _over(CRUISING_SPEED, before, after)


def _over(speed: Array | float, before: State, after: State) -> Array:
    return np.asarray(np.maximum(after.speed / speed - 1, 0) * (after.frame - before.frame))


@term(0, (0, 0.2), "On landing, for each point of the score.")
def points(level: Level, before: State, after: State) -> Array:
    return score(level, after) if after.landed.any() else np.zeros(len(after))


@term(0, (-0.02, 0), "For each unit of fuel burnt.")
def fuel(level: Level, before: State, after: State) -> Array:
    return np.subtract(before.fuel, after.fuel).clip(0)


@term(0, (-0.2, 0), "For each time that a thruster is switched on or off.")
def switching(level: Level, before: State, after: State) -> Array:
    return np.subtract(after.switches, before.switches)


@term(0, (0, 0.2), "For each frame, divided by 1 + the distance to the pad. It pays for a state.")
def nearness(level: Level, before: State, after: State) -> Array:
    distance = length(after.offset, after.load_y - after.pad_y - RESTING_HEIGHT_M)
    return np.asarray((after.frame - before.frame) / (1 + distance))


@term(0, (0, 2), "For each metre flown towards the pad, with no charge for flying away. It can be farmed.")
def approach(level: Level, before: State, after: State) -> Array:
    return np.subtract(before.path, after.path).clip(0)


def reward_from(table: object) -> dict[str, float]:
    """Every term's weight. A term that the table leaves out keeps its default."""
    schema.check_format(table, FORMAT)
    given = schema.match_keys(table, [*TERMS, "format"], kind="reward term")
    schema.convert(given.pop("format", FORMAT), int, schema.Rule(low=1, high=FORMAT), "format")
    rule = schema.Rule(low=-LARGEST_WEIGHT, high=LARGEST_WEIGHT)
    return {name: schema.convert(given.get(name, each.default), float, rule, name) for name, each in TERMS.items()}


def load_reward(reward: str | Path | Reward | None = None) -> dict[str, float]:
    """A reward from its weights, from a `.toml` file or by a shipped name. None gives the default."""
    if not isinstance(reward, str | Path):
        return reward_from(reward or {})
    shipped = {path.stem: path for path in (ASSETS / "rewards").glob("*.toml")}
    typed = str(reward).strip()
    path = shipped.get(typed.lower(), typed_path(typed))
    if not path.suffix and not path.exists():
        raise unknown("reward", typed, [*shipped, "FILE.toml"])
    with naming(path):
        return reward_from(parse_toml(read_text(path, LARGEST_FILE)))


def payments(reward: Reward, level: Level, before: State, after: State) -> dict[str, Array]:
    """What each term pays, [drones]. Terms with no weight are not computed."""
    paid = {}
    for name, weight in reward.items():
        if weight:
            if (amounts := TERMS[name].measure(level, before, after)) is None:
                raise AlightError(f"the reward term {name} must return an array with a number for each drone.")
            paid[name] = weight * amounts
    return paid
