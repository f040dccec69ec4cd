"""Time as the game keeps it: a fixed step, whatever the rate at which pictures are drawn, and chores that recur."""

from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.state import PAD, State


class Clock:
    def __init__(self) -> None:
        self.share = 0.0  # how far time has run into the next frame

    def frames(self, seconds: float) -> int:
        """Let seconds of game time pass, and return how many whole frames fall due."""
        # The nudge keeps rounding from holding a frame back.
        due, self.share = divmod(self.share + seconds * FRAMES_PER_SECOND + 1e-9, 1)
        return int(due)


class Chore:
    """Something that is too dear to do in every frame. It is due at once, and then at each interval."""

    def __init__(self, every_s: float) -> None:
        self._every_s, self._wait = every_s, 0.0

    def due(self, seconds: float) -> bool:
        """Let `seconds` pass."""
        self._wait -= seconds
        if due := self._wait <= 0:
            self._wait = self._every_s
        return due


def blend(before: State, after: State, share: float) -> State:
    """`after`, with everything that moves drawn back to `share` of the way from `before`."""
    table, moving = after.table.copy(), slice(PAD.stop)
    table[moving] += (1 - share) * (before.table[moving] - table[moving])
    return State(table)


def state_at(states: State, position: float) -> State:
    """A flight at any moment, between frames too. Nothing moves between a crash and the stop that it went on from."""
    frame, share = divmod(min(max(position, 0), len(states) - 1), 1)
    now = states[int(frame)]
    return blend(states[int(frame) + 1], now, 1 - share) if share and not now.outcome[0] else now
