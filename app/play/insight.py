"""What a pilot makes of a flight: its critic's values, its errors, and what its reward paid."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from alight.app.drawing.camera import Bounds
from alight.app.play.flight import with_drone_at
from alight.sim.constants import DRONE_WIDTH_M, FRAME_S
from alight.sim.level_format import Level
from alight.sim.rewards import TERMS, load_reward, payments
from alight.sim.state import LANDED, Array, State
from alight.sim.terrain import clearance

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

CELL_M, MISSION_CELL_M = 0.25, 0.4
CHARTED_DECISIONS = 90


@dataclass(frozen=True)
class Insight:
    probabilities: Array  # [3], now
    paid: dict[str, tuple[float, float]]  # by term: in the last decision, and in the whole flight
    seconds: Array  # [decisions + 1], for the last stretch of the flight
    values: Array | None  # [decisions + 1]; None without a critic
    errors: Array | None  # [decisions]: r + gamma V(s') - V(s)


def reward_of(pilot: AnyPilot) -> dict[str, float]:
    """The reward on its card, or the default if the card has none. Terms of a later release are left out."""
    return {name: weight for name, weight in pilot.card.reward.items() if name in TERMS} or load_reward()


def insight(pilot: AnyPilot, level: Level, history: State) -> Insight:
    """`history` has a column for each frame. It is read at each of the pilot's decisions, and at its end if over."""
    frames = list(range(0, len(history), pilot.card.frames_per_decision))
    if history.outcome[-1] and frames[-1] != len(history) - 1:
        frames.append(len(history) - 1)
    states = history[frames]
    paid = payments(reward_of(pilot), level, states[:-1], states[1:])
    totals = {name: (float(each[-1:].sum()), float(each.sum())) for name, each in paid.items()}
    recent = states[-CHARTED_DECISIONS - 1 :]
    thought, values, errors = pilot.think(level, recent), None, None
    if thought.value is not None:
        # Nothing more is paid after a landing or a crash. A timeout only cuts the flight short.
        values = thought.value * (recent.outcome < LANDED)
        rewards = sum(paid.values(), np.zeros(len(states) - 1))[-CHARTED_DECISIONS:]
        errors = rewards + pilot.card.gamma * values[1:] - values[:-1]
    return Insight(thought.probabilities[-1], totals, recent.frame * FRAME_S, values, errors)


def grid_over(level: Level, seen: Bounds) -> Array:
    """Where the value map is sampled, [2, rows, columns]: the part of the world that is in sight."""
    if not level.is_mission:
        seen = 0, 0, *level.size
    cell, (left, bottom, right, top) = MISSION_CELL_M if level.is_mission else CELL_M, seen
    axes = (
        cell * np.arange(max(0, low // cell), np.ceil(min(high, size) / cell) + 1)
        for low, high, size in zip((left, bottom), (right, top), level.size, strict=True)
    )
    return np.array(np.meshgrid(*axes))


def value_map(pilot: AnyPilot, level: Level, state: State, grid: Array) -> Array | None:
    """The critic's value at each point of the grid, for a drone that is otherwise as in `state`."""
    x, y = grid
    values = pilot.think(level, with_drone_at(level, state[np.zeros(x.size, int)], x.ravel(), y.ravel())).value
    return None if values is None else values.reshape(x.shape)


def value_range(level: Level, grid: Array, values: Array) -> tuple[float, float]:
    """The ends of the map's scale. Inside rock and at its very edge a critic has seen nothing, and says anything."""
    flyable = values.ravel()[clearance(level, grid[0].ravel(), grid[1].ravel()) > DRONE_WIDTH_M / 2]
    low, high = np.quantile(flyable if len(flyable) else values, [0.02, 1])
    return float(low), float(high)


def grade(pilot: AnyPilot, value: float) -> str:
    """A word for where a value lies between what a crash pays and what a landing pays."""
    reward = reward_of(pilot)
    crash, landing = reward.get("crash", 0), reward.get("landing", 0)
    if landing <= crash:
        return "Ungraded"
    share = (value - crash) / (landing - crash)
    return "Looks good" if share > 0.65 else "Risky" if share > 0.35 else "Looks lost"
