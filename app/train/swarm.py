"""A hundred drones that fly one generation, and the time-lapse that shows one generation after another."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from alight.models.pilot import Pilot
from alight.models.record import TIME_LAPSE
from alight.sim import constants as c
from alight.sim.errors import AlightError, explain
from alight.sim.level_format import Level
from alight.sim.pads import next_pad
from alight.sim.route import path_length
from alight.sim.schema import Span
from alight.sim.starts import Starts
from alight.sim.state import PAD, State
from alight.sim.world import World

DRONES = 100
# In frames: how long the last drone is looked at, and how long a swarm is watched with none of its flights ending.
LINGER, PATIENCE_IN_STORY, PATIENCE = 24, 45, 150
SHORTEST = 180
STORY_SEED = 5
KNACK_RATE = 0.95
# Wrecks go on falling in the world, and fast bodies are dear to simulate.
PUT_BACK_EVERY = 20
# A drone that gets this much nearer to the last pad than it has ever been keeps its swarm on the screen.
HEADWAY_M = 0.5
# How far the drones are spread round a level's only start, at which they would all be one.
NUDGE_M = 0.4
# On a mission they set off in a stream, this many frames apart, since on its map they would be one blot.
APART_FRAMES = 1.5


class Swarm:
    """Drones that share one pad. In `state`, a flight that has ended stays as it ended."""

    def __init__(self, pilot: Pilot, level: Level, seed: int, drones: int = DRONES) -> None:
        self.pilot, self.level = pilot, level
        self.nudged = not level.is_mission and all(span.low == span.high for span in (level.drone.x, level.drone.y))
        self._world = World(level, _starts_round_one_pad(_spread(level) if self.nudged else level, seed, drones))
        self.state = self.before = self._world.state
        apart = APART_FRAMES if level.is_mission and not level.pad.moves else 0
        self._late = (apart * np.arange(len(self.state))).astype(int)
        # All are flown together, and each is shown as it was `_late` frames ago.
        self._recent = np.repeat(self.state.table[None], self._late.max() + 1, axis=0)
        self.frames = self.quiet_frames = 0
        self._nearest = self.state.path.copy()

    @property
    def landed(self) -> int:
        return int(self.state.landed.sum())

    @property
    def flying(self) -> int:
        return int((self.state.outcome == 0).sum())

    def step(self) -> None:
        """One frame."""
        world, self.before = self._world, self.state
        flown = State(self._recent[self.frames % len(self._recent)])
        ended = flown.outcome > 0
        if self.frames % self.pilot.card.frames_per_decision == 0:
            self._throttles = self.pilot.throttles(self.level, world.sensed)
        if self.frames % PUT_BACK_EVERY == 0 and ended.any():
            world.place(ended.nonzero()[0], flown[ended])
        world.advance(self._throttles)
        state = State(np.where(ended, flown.table, world.state.table))
        self.frames += 1
        if self.level.pad.moves:
            # What has landed rides along with the pad.
            state.frame[...] = self.frames
            pad = next_pad(self.level, state, state.frame)
            across, up = (pad - state.table[PAD])[:2] * state.landed
            for x, y in (state.x, state.y), (state.load_x, state.load_y):
                x += across
                y += up
            state.table[PAD] = pad
        self._recent[self.frames % len(self._recent)] = state.table
        moments = (self.frames - self._late) % len(self._recent)
        self.state = state = State(self._recent[moments, :, np.arange(len(moments))].T.copy())
        headway = (state.path < self._nearest - HEADWAY_M) & self.level.is_mission
        self._nearest[headway] = state.path[headway]
        eventful = headway.any() or (state.outcome != self.before.outcome).any()
        self.quiet_frames = 0 if eventful else self.quiet_frames + 1

    def is_over(self, patience: int) -> bool:
        if self.flying:
            return self.frames >= SHORTEST and self.quiet_frames >= patience
        return self.quiet_frames >= LINGER


class TimeLapse:
    """Flies each generation in `story` once, from the same starts, and then `final` from new ones for ever.

    Both may change while it plays, as a run adds generations.
    """

    def __init__(
        self, load: Callable[[int], Pilot], levels: Sequence[Level], story: Sequence[int] = (), final: int | None = None
    ) -> None:
        self._load, self.levels, self.story, self.final = load, levels, story, final
        self.swarm: Swarm | None = None
        self.generation: int | None = None
        self.problem = ""  # why there is no swarm
        self.caught_up = self._skipping = False
        self.wanted: Level | None = None  # for the next swarm of the final generation, in place of the next in turn
        self._waves = self._told = 0

    @property
    def wave_is_over(self) -> bool:
        return self.swarm is None or self.swarm.is_over(PATIENCE if self.caught_up else PATIENCE_IN_STORY)

    def step(self, hold: bool = False) -> None:
        """One frame. With `hold`, the next swarm waits."""
        if self.wave_is_over and not hold:
            self.next()
        if self.swarm:
            self.swarm.step()

    def replay(self) -> None:
        self._told, self._skipping = 0, False
        self.next()

    def skip(self) -> None:
        """Go straight to the final generation."""
        self._skipping = True
        self.next()

    def next_level(self) -> None:
        at = self.levels.index(self.swarm.level) if self.swarm else -1
        self.wanted = self.levels[(at + 1) % len(self.levels)]
        self.skip()

    def next(self) -> None:
        # Generations are thinned out as a pilot trains, so some of the story may be gone.
        while not self._skipping and self._told < len(self.story):
            self._told, self.caught_up = self._told + 1, False
            if self._fly(self.story[self._told - 1], self.levels[0], STORY_SEED):
                return
        if self.final is not None and not (self.problem and self.generation == self.final):
            level, self.wanted = self.wanted or self.levels[self._waves % len(self.levels)], None
            self._waves, self.caught_up = self._waves + 1, True
            self._fly(self.final, level, STORY_SEED + self._waves)

    def _fly(self, generation: int, level: Level, seed: int) -> bool:
        self.generation, self.swarm, self.problem = generation, None, ""
        try:
            self.swarm = Swarm(self._load(generation), level, seed)
        except (AlightError, OSError) as error:
            self.problem = explain(error)
        return self.swarm is not None


def _spread(level: Level) -> Level:
    (x, _), (y, _), (width, height) = level.drone.x, level.drone.y, level.size
    across = Span(max(0, x - NUDGE_M), min(width, x + NUDGE_M))
    return replace(level, drone=replace(level.drone, x=across, y=Span(y, min(height, y + NUDGE_M))))


def _starts_round_one_pad(level: Level, seed: int, drones: int) -> State:
    first = Starts(level, seed).take(1)
    x, y = float(first.home_x[0]), float(first.home_y[0])
    starts = Starts(replace(level, pad=replace(level.pad, x=Span(x, x), y=Span(y, y))), seed).take(4 * drones)
    if level.pad.moves:
        # Each start was free of the pad at its own phase, and may not be at the shared one.
        starts.pad_phase[...] = first.pad_phase
        starts.table[PAD] = next_pad(level, starts, starts.frame)
        starts.path[...] = path_length(level, starts)
        beside = np.abs(starts.x - starts.pad_x) > (c.DRONE_WIDTH_M + level.pad.width) / 2
        clear = (starts.load_y > starts.pad_y + c.PAD_HEIGHT_M) | (starts.y < starts.pad_y - c.PAD_HEIGHT_M)
        starts = State.join([starts[beside | clear], first])
    return starts[:drones]


def story_of(rates: Iterable[tuple[int, float | None]]) -> list[int]:
    """The generations worth a time-lapse, from each one's landing rate: up to the first that has got the knack."""
    story = []
    for generation, rate in islice(rates, TIME_LAPSE):
        story.append(generation)
        if (rate or 0) >= KNACK_RATE:
            break
    return story
