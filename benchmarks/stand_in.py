"""A scripted stand-in for a person, to tell whether the game can be won.

It sees the world 200 ms late. It presses a key when it sees an error, and holds it until it sees that error reverse
and for at least 80 ms, both by the wall clock. It does not predict, and does not tap in rhythm. It follows the arrow,
lifts clear of a stop before it leaves, and comes down on a pad from above. It allows for a parcel's weight, and hovers
while the parcel rests on a stop. It knows nothing else of rock.
"""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from alight.app.play.assist import throttles_for
from alight.app.play.flying import Flying
from alight.app.shell.keyboard import Keyboard
from alight.app.shell.preferences import Preferences
from alight.sim.constants import FRAME_S, FRAMES_PER_SECOND, RESTING_HEIGHT_M, THRUSTERS
from alight.sim.level_format import Level
from alight.sim.pads import next_width
from alight.sim.replay import MOST_FRAMES, Replay
from alight.sim.route import waypoints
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
# Its pace along the arrow differs from flight to flight, so that two tries from one start are not one flight.
CRUISE, CRUISE_SPREAD, NEAR_PAD, CLEAR_OF_STOP = 1.7, 0.1, 1.3, 0.45
CUTS_CORNERS, LOADED_CLIMB = 0.15, 0.3


class StandIn:
    """Call `keys` once in every frame."""

    def __init__(self, level: Level, drones: int, speed: float, assist: bool, seed: int = 0) -> None:
        self._level, self._assist = level, assist
        frames_per_second = FRAMES_PER_SECOND * speed
        self._seen: deque[State] = deque(maxlen=1 + math.ceil(SEES_LATE_S * frames_per_second - 1e-9))
        self._least_hold = math.ceil(HOLDS_S * frames_per_second - 1e-9)
        self._held = np.zeros((drones, 3), int)  # frames for which each key has been down
        self._cruise = CRUISE * (1 + CRUISE_SPREAD * np.random.default_rng(seed).uniform(-1, 1, drones))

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
        wanted, touching = self._to_land(seen)
        if self._level.has_rock or self._level.is_mission:
            along, near = self._along_the_arrow(seen)
            wanted, touching = np.where(near, wanted, along), touching & near
        drift = seen.vx - wanted.real
        left = drift if self._assist else np.clip(LEAN_GAIN * drift, -MOST_LEAN, MOST_LEAN) - seen.tilt
        hovering = (seen.carrying > 0) & (seen.leg < len(self._level.stop))
        resting = np.where(hovering, -seen.vy, -1)
        return np.where(touching, resting, wanted.imag - seen.vy), np.where(touching, 0, left)

    def _to_land(self, seen: State) -> tuple[Array, Array]:
        """The velocity that it wants near the next pad, as x + yj, and whether it is down and may let go."""
        across, height = seen.offset, seen.load_y - seen.pad_y - RESTING_HEIGHT_M
        half = next_width(self._level, seen) / 2
        below, over = height < -0.05, np.abs(across) < half - 0.1
        beside = np.copysign(half + BERTH, across)
        aim = np.where(below | (~over & (height < 0.25)), beside, 0)
        sideways = seen.pad_vx + np.clip(ACROSS_GAIN * (aim - across), -ACROSS_PACE, ACROSS_PACE)
        climb = np.clip(UP_GAIN * (HEADROOM - height), -UP_PACE, UP_PACE)
        climb = np.where(over & ~below, np.minimum(climb, -SINK), climb)
        sheltered = below & (np.abs(across) < half + 0.3)
        climb = np.where(sheltered, np.clip(UP_GAIN * (-1 - height), -0.3 * (seen.y > 0.8), UP_PACE), climb)
        return sideways + 1j * climb, over & ~below & (height < LET_GO)

    def _along_the_arrow(self, seen: State) -> tuple[Array, Array]:
        """The velocity that it wants on the way, and whether the next pad is near enough to land on."""
        close, arrow, far = waypoints(self._level, seen)
        to_pad = seen.pad_x - seen.load_x + 1j * (seen.pad_y + RESTING_HEIGHT_M - seen.load_y)
        near = (np.abs(far - to_pad) < 0.01) & (np.abs(to_pad) < NEAR_PAD + next_width(self._level, seen) / 2)
        heading = close + CUTS_CORNERS * arrow
        wanted = self._cruise * heading / np.maximum(np.abs(heading), 1e-6) + 1j * LOADED_CLIMB * seen.carrying
        for leg, stop in enumerate(self._level.stop, 1):
            height = seen.load_y - stop.y - RESTING_HEIGHT_M
            over = (seen.leg == leg) & (np.abs(seen.load_x - stop.x) < stop.width / 2 + 0.3) & (height > -0.1)
            rise = np.maximum(wanted.imag, UP_GAIN * (HEADROOM - height))
            wanted = np.where(over & (height < HEADROOM), wanted.real * (height > CLEAR_OF_STOP) + 1j * rise, wanted)
        return wanted, near & (to_pad.imag < 0.05)


class Person:
    """The stand-in at the game's keyboard. `seconds` is the time that it has spent flying, by the wall clock."""

    def __init__(self, preferences: Preferences | None = None, seed: int = 0) -> None:
        self.keyboard, self.preferences = Keyboard(), preferences or Preferences()
        self.seconds, self._seed = 0.0, seed

    def fly(self, flying: Flying, until: Callable[[], object] = lambda: False) -> None:
        """To the end of the flight, through the lesson if there is one."""
        preferences, self._seed = self.preferences, self._seed + 1
        keys = [getattr(preferences.keys, thruster)[0] for thruster in THRUSTERS]
        while flying.lesson:
            self._frame(flying, keys, np.arange(3) == flying.lesson.thruster)
        stand_in = StandIn(flying.level, 1, preferences.speed, preferences.assist, self._seed)
        flying.go()
        while not (flying.flight.outcome or until()):
            self._frame(flying, keys, stand_in.keys(flying.flight.state)[0])

    def _frame(self, flying: Flying, keys: list[str], down: Array) -> None:
        for key, pressed in zip(keys, down, strict=True):
            (self.keyboard.press if pressed else self.keyboard.release)(key)
        flying.update(FRAME_S)
        self.seconds += FRAME_S / self.preferences.speed


def fly(
    level: Level, flights: int, seed: int, speed: float = Preferences.speed, assist: bool = Preferences.assist
) -> list[Replay]:
    """The stand-in's flights from the first starts of `seed`, by default with the game's default settings."""
    world = World(level, Starts(level, seed).take(flights), time_limit=False)
    stand_in, tables = StandIn(level, flights, speed, assist, seed), [world.state.table]
    lengths = np.zeros(flights, int)
    while not lengths.all() and len(tables) <= MOST_FRAMES:
        world.advance(throttles_for(stand_in.keys(world.state), world.state, assist))
        tables.append(world.state.table)
        lengths[(lengths == 0) & (world.state.outcome > 0)] = len(tables)
    frames = np.array(tables)  # [frames, quantities, flights]
    notes = {"flier": NAME, "seed": seed, "speed": speed, "assist": assist}
    return [
        Replay(level, State(frames[: length or None, :, flight].T.copy()), **notes)
        for flight, length in enumerate(lengths)
    ]
