"""Teaches the keys by having them used. Time runs only while the right key is held, so nothing can go wrong."""

import numpy as np

from alight.app.play.assist import throttles_for
from alight.app.play.controllers import Keys, Player
from alight.sim.state import Array
from alight.sim.world import World

FRAMES_EACH = 20
LESSONS = ("to fire the main thruster", "to lean to the left", "to lean to the right")
HOVER = 0.52


class Tutorial:
    """A controller that fires the thruster of its lesson, and holds the height while a side key is tried."""

    out_of_time = False

    def __init__(self, player: Player) -> None:
        self._player = player
        self.thruster = 0
        self._frames = 0

    @property
    def finished(self) -> bool:
        return self.thruster == len(LESSONS)

    @property
    def progress(self) -> float:
        return self._frames / FRAMES_EACH

    def key_is_down(self) -> bool:
        return bool(Keys(self._player).down()[0, self.thruster])

    def throttles(self, world: World) -> Array:
        keys = np.array([[HOVER, 0, 0]])
        keys[0, self.thruster] = 1
        self._frames += 1
        if self._frames == FRAMES_EACH:
            self.thruster, self._frames = self.thruster + 1, 0
        return throttles_for(keys, world.state, self._player.preferences.assist)
