"""What flights earn, term by term, whatever the weights."""

from collections.abc import Callable

import numpy as np

from alight.sim.level_format import Level
from alight.sim.rewards import TERMS
from alight.sim.state import Array, State
from alight.sim.world import World


def measure(level: Level, starts: State, throttles: Callable[[State], Array], frames: int) -> tuple[Array, State]:
    """Fly each start to its end. Returns every term before its weight, [decisions, terms, drones], and the endings."""
    world, endings, measured = World(level, starts), starts.copy(), []
    while (flying := endings.outcome == 0).any():
        before = world.state
        world.advance(throttles(world.sensed), frames)
        measured.append([each.measure(level, before, world.state) * flying for each in TERMS.values()])
        endings.table[:, flying] = world.state.table[:, flying]
        # A wreck would go on falling, and fast bodies are dear to simulate.
        if len(over := world.state.outcome.nonzero()[0]):
            world.place(over, starts[over])
    return np.array(measured, float), endings
