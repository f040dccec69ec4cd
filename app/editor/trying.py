"""A pilot's swarm on the level that is being edited."""

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.swarm import Swarm, TimeLapse
from alight.app.train.swarm_view import SwarmView
from alight.models.store import ACE, Store
from alight.sim.level_format import Level
from alight.sim.state import LANDED, Array


class TryScene(Scene):
    """`crashes` are the places, as x + yj, where flights failed: in the swarm on the screen, or in the one before."""

    def __init__(self, window: Window, level: Level, pilot: str | None) -> None:
        super().__init__(window)
        self._view: SwarmView
        self._store, self._level = Store(), level
        self._pilots = [ACE, *(record.name for record in self._store.records()[0] if record.generations)]
        self._fly(pilot if pilot and pilot in self._pilots else ACE)

    def update(self, seconds: float) -> None:
        self._view.update(seconds)
        swarm = self._view.lapse.swarm
        if swarm and (len(crashes := _crashes(swarm)) or not swarm.flying):
            self.crashes = crashes

    def draw(self, ui: w.Ui) -> None:
        foot, room = w.page(ui, "Try it", "A hundred drones. Their crashes stay on your map.").cut_bottom(theme.ROW)
        self._view.draw(ui, room, self.pilot)
        at = w.chooser(ui, foot.centred(400, theme.ROW), "Pilot", self._pilots, self._pilots.index(self.pilot))
        if self._pilots[at] != self.pilot:
            self._fly(self._pilots[at])

    def _fly(self, pilot: str) -> None:
        self.pilot, self.crashes = pilot, np.zeros(0, complex)
        lapse = TimeLapse(lambda _: self._store.load(pilot), [self._level], final=0)
        self._view = SwarmView(lapse, theme.pilot_colour(pilot))


def _crashes(swarm: Swarm) -> Array:
    state = swarm.state
    return np.asarray((state.x + 1j * state.y)[state.outcome > LANDED])
