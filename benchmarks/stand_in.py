"""A scripted stand-in for a person, to tell whether the game can be won.

It sees the world 200 ms late. It presses a key when it sees an error, and holds it until it sees that error reverse
and for at least 80 ms, both by the wall clock. It does not predict, and does not tap in rhythm. It steers round the
pad, and knows nothing of rock.
"""

import math
from collections import deque

import numpy as np

from alight.app.play.assist import throttles_for
from alight.app.shell.preferences import Settings
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.level_format import Level
from alight.sim.replay import MOST_FRAMES, Replay
from alight.sim.route import RESTING_HEIGHT_M
from alight.sim.starts import Starts
from alight.sim.state import Array, State
from alight.sim.world import World

SEES_LATE_S, HOLDS_S = 0.2, 0.08
NAME = "stand-in"
# Its habits, in metres and seconds.
BERTH, HEADROOM = 0.7, 0.7
ACROSS_GAIN, ACROSS_PACE, UP_GAIN, UP_PACE, SINK = 1.2, 1.5, 1.5, 1.5, 0.25
NOTICED_DRIFT, LET_GO = 0.15, 0.04
LEAN_GAIN, MOST_LEAN, NOTICED_LEAN = 0.15, 0.2, 0.1


class StandIn:
    """Call `keys` once in every frame."""

    def __init__(self, level: Level, drones: int, speed: float, assist: bool) -> None:
        self._level, self._assist = level, assist
        frames_per_second = FRAMES_PER_SECOND * speed
        self._seen: deque[State] = deque(maxlen=1 + math.ceil(SEES_LATE_S * frames_per_second - 1e-9))
        self._least_hold = math.ceil(HOLDS_S * frames_per_second - 1e-9)
        self._held = np.zeros((drones, 3), int)  # frames for which each key has been down

    def keys(self, state: State) -> Array:
        """[drones, 3]: main, left and right."""
        self._seen.append(state)
        up, left = self._errors(self._seen[0])
        errors = np.array([up, left, -left]).T
        noticed = NOTICED_DRIFT if self._assist else NOTICED_LEAN
        down = np.where(self._held > 0, (errors > 0) | (self._held < self._least_hold), errors > (0, noticed, noticed))
        self._held = (self._held + 1) * down
        return np.asarray(down)

    def _errors(self, seen: State) -> tuple[Array, Array]:
        """How much faster it would like to rise, and how much more it would like to go, or lean, to the left."""
        across, height, half = seen.offset, seen.load_y - seen.pad_y - RESTING_HEIGHT_M, self._level.pad.width / 2
        below, over = height < -0.05, np.abs(across) < half - 0.1
        beside = np.copysign(half + BERTH, across)
        aim = np.where(below | (~over & (height < 0.25)), beside, 0)
        drift = seen.vx - seen.pad_vx - np.clip(ACROSS_GAIN * (aim - across), -ACROSS_PACE, ACROSS_PACE)
        climb = np.clip(UP_GAIN * (HEADROOM - height), -UP_PACE, UP_PACE)
        climb = np.where(over & ~below, np.minimum(climb, -SINK), climb)
        sheltered = below & (np.abs(across) < half + 0.3)
        climb = np.where(sheltered, np.clip(UP_GAIN * (-1 - height), -0.3 * (seen.y > 0.8), UP_PACE), climb)
        down = over & ~below & (height < LET_GO)
        left = drift if self._assist else np.clip(LEAN_GAIN * drift, -MOST_LEAN, MOST_LEAN) - seen.tilt
        return np.where(down, -1, climb - seen.vy), np.where(down, 0, left)


def fly(
    level: Level, flights: int, seed: int, speed: float = Settings.speed, assist: bool = Settings.assist
) -> list[Replay]:
    """The stand-in's flights from the first starts of `seed`, by default with the game's default settings."""
    world = World(level, Starts(level, seed).take(flights), time_limit=False)
    stand_in, tables = StandIn(level, flights, speed, assist), [world.state.table]
    lengths = np.zeros(flights, int)
    while not lengths.all() and len(tables) <= MOST_FRAMES:
        world.advance(throttles_for(stand_in.keys(world.state), world.state, assist))
        tables.append(world.state.table)
        lengths[(lengths == 0) & (world.state.outcome > 0)] = len(tables)
    frames = np.array(tables)  # [frames, quantities, flights]
    return [
        Replay(level, State(frames[: length or None, :, flight].T.copy()), NAME, seed=seed, speed=speed, assist=assist)
        for flight, length in enumerate(lengths)
    ]
