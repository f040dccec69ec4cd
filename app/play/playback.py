"""A place in a replay. Whatever way it is reached, a place shows the same thing."""

from alight.app.shell.clock import state_at
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.state import State


class Playback:
    def __init__(self, states: State) -> None:
        self.states, self.last = states, len(states) - 1
        self.position = 0.0  # in frames

    @property
    def ended(self) -> bool:
        return self.position >= self.last

    @property
    def history(self) -> State:
        return State(self.states.table[:, : int(self.position) + 1])

    @property
    def shown(self) -> State:
        return state_at(self.states, self.position)

    def seek(self, position: float) -> None:
        self.position = min(max(position, 0), self.last)

    def play(self, seconds: float) -> list[tuple[State, State]]:
        """Let game time pass. Returns the states before and after each frame that went by."""
        first = int(self.position)
        self.seek(self.position + seconds * FRAMES_PER_SECOND)
        return [(self.states[frame], self.states[frame + 1]) for frame in range(first, int(self.position))]
