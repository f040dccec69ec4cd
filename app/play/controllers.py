"""Who has a drone's controls: the player's keys, or a pilot."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

from alight.app.play.assist import throttles_for
from alight.app.shell.keyboard import Keyboard
from alight.app.shell.preferences import Preferences
from alight.sim.route import time_limit_frames
from alight.sim.state import Array
from alight.sim.world import World

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot


class Player(Protocol):
    """The person at the keys. A window is one, and a test or a script needs no window to be one."""

    keyboard: Keyboard
    preferences: Preferences


class Controller(Protocol):
    @property
    def out_of_time(self) -> bool: ...

    def throttles(self, world: World) -> Array:
        """[1, 3], for the next frame. It is called once in every frame."""


class Keys:
    """A person has no time limit, only the fuel."""

    out_of_time = False

    def __init__(self, player: Player) -> None:
        self._player = player

    def down(self) -> Array:
        """[1, 3]: which thruster keys are down, or have been tapped since the last call."""
        return np.array([self._player.preferences.keys.firing(self._player.keyboard.take())])

    def throttles(self, world: World) -> Array:
        return throttles_for(self.down(), world.state, self._player.preferences.assist)


class Piloted:
    """A pilot's spell at the controls. It holds each decision for as many frames as its card says."""

    def __init__(self, pilot: AnyPilot) -> None:
        self._pilot, self._decision = pilot.begin(), np.zeros((1, 3))
        self._frames, self._limit = 0, 0

    @property
    def out_of_time(self) -> bool:
        return self._frames >= self._limit

    @property
    def about_to_decide(self) -> bool:
        return self._frames % self._pilot.card.frames_per_decision == 0

    def throttles(self, world: World) -> Array:
        self._limit = self._limit or time_limit_frames(world.level)
        if self.about_to_decide:
            self._decision = self._pilot.throttles(world.level, world.sensed)
        self._frames += 1
        return self._decision
