"""Teaches the keys by having them used. Time runs only while the right key is held, so nothing can go wrong."""

import numpy as np

from alight.sim.state import Array

FRAMES_EACH = 20
LESSONS = ("to fire the main thruster", "to lean to the left", "to lean to the right")
HOVER = 0.52


class Tutorial:
    def __init__(self) -> None:
        self.thruster = 0
        self._frames = 0

    @property
    def finished(self) -> bool:
        return self.thruster == len(LESSONS)

    @property
    def progress(self) -> float:
        return self._frames / FRAMES_EACH

    def practise(self, keys: Array) -> Array | None:
        """The keys to fly a frame with, or None to wait. The coach holds the height while a side key is tried."""
        if not keys[0, self.thruster]:
            return None
        allowed = np.array([[HOVER, 0, 0]])
        allowed[0, self.thruster] = 1
        self._frames += 1
        if self._frames == FRAMES_EACH:
            self.thruster, self._frames = self.thruster + 1, 0
        return allowed
