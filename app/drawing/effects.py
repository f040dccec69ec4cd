"""Exhaust, dust, debris and sparks. Places and velocities are in metres, as x + yj with y up."""

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.scenery import Camera
from alight.app.drawing.theme import Colour, faded
from alight.sim.constants import PAD_HEIGHT_M
from alight.sim.level_format import Level
from alight.sim.state import Outcome, State

MOST_PARTICLES = 300
DUST_REACH_M = 0.9
DUST = theme.rgb(0xE8C5C9, 0.5)
PARTICLE = np.dtype(
    [
        ("at", complex),
        ("velocity", complex),
        ("age", float),
        ("life", float),
        ("radius", float),
        ("soft", bool),  # smoke grows and floats; the rest is solid and falls
        ("colour", float, 4),
    ]
)


class Effects:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._random = np.random.default_rng(0)
        self._particles = np.zeros(0, PARTICLE)
        self._wind = 0.0

    def clear(self) -> None:
        self._particles = self._particles[:0]

    def follow(self, before: State, after: State) -> None:
        """Throw up whatever one frame of a flight calls for."""
        drone, load = complex(after.x[0], after.y[0]), complex(after.load_x[0], after.load_y[0])
        velocity, down = complex(after.vx[0], after.vy[0]), -1j * np.exp(1j * after.angle[0])
        self._wind, outcome = float(after.wind[0]), Outcome(int(after.outcome[0]))
        if after.main[0]:
            self._emit(1, drone + 0.35 * down, velocity + 4 * down, 0.5, 0.4, 0.07, faded(theme.FLAME, 0.55))
            over_pad = abs(after.x[0] - after.pad_x[0]) < self._level.pad.width / 2 and after.y[0] > after.pad_y[0]
            floor = (after.pad_y[0] + PAD_HEIGHT_M / 2) * over_pad
            if drone.imag - floor < DUST_REACH_M and down.imag < -0.7:
                self._dust(1, complex(drone.real, floor))
        if after.frame[0] % 3 == 0 and min(after.main_power[0], after.left_power[0], after.right_power[0]) < 1:
            self._emit(1, drone, 0.5j, 0.3, 0.8, 0.08, faded(theme.MUTED, 0.6))
        if after.contact[0] > before.contact[0]:
            self._dust(5, load - 0.1j)
        if outcome == Outcome.LANDED:
            for colour in (theme.GOOD, theme.ACCENT, theme.WHITE):
                self._emit(14, load, 3.2j, 1.3, 0.9, 0.02, colour, soft=False)
            self._emit(1, load, 0, 0, 0.5, 0.6, faded(theme.GOOD, 0.7))
        elif outcome.crashed and outcome != Outcome.LOST:
            self._emit(1, drone, 0, 0, 0.25, 0.8, theme.ACCENT)
            self._emit(14, drone, 0.5j, 1.2, 0.45, 0.2, theme.FLAME)
            self._emit(12, drone, 0.9j, 0.6, 1.2, 0.16, faded(theme.MUTED, 0.5))
            for colour in (theme.WHITE, theme.FLAME, theme.MUTED):
                self._emit(9, drone, 2j + 0.2 * velocity.real, 1.8, 1.1, 0.026, colour, soft=False)

    def update(self, seconds: float) -> None:
        particles = self._particles
        soft, velocity = particles["soft"], particles["velocity"]
        velocity += seconds * np.where(soft, self._wind + 0.6j - 4 * velocity, -7j - velocity)
        particles["at"] += seconds * velocity
        velocity.imag[(particles["at"].imag < 0) & (velocity.imag < 0)] *= -0.4
        particles["age"] += seconds / particles["life"]
        self._particles = particles[particles["age"] < 1]

    def draw(self, canvas: Canvas, camera: Camera) -> None:
        for soft, paint in ((True, canvas.glows), (False, canvas.dots)):
            some = self._particles[self._particles["soft"] == soft]
            if len(some):
                some["colour"][:, 3] *= 1 - some["age"] ** (1 if soft else 3)
                radius = some["radius"] * (1 + 1.5 * soft * some["age"]) * camera.zoom
                paint(camera.at(some["at"].real, some["at"].imag), radius, some["colour"])

    def _dust(self, count: int, at: complex) -> None:
        for side in (-1, 1):
            self._emit(count, at + 0.04j, 2 * side + 0.3j, 0.4, 0.5, 0.07, DUST)

    def _emit(
        self,
        count: int,
        at: complex,
        velocity: complex,
        spread: float,
        life: float,
        radius: float,
        colour: Colour,
        soft: bool = True,
    ) -> None:
        new = np.zeros(count, PARTICLE)
        new["at"], new["soft"], new["colour"] = at, soft, colour
        new["velocity"] = velocity + spread * (self._random.normal(size=(count, 2)) @ [1, 1j])
        new["life"], new["radius"] = self._random.uniform(0.7, 1.3, (2, count)) * [[life], [radius]]
        self._particles = np.concatenate([self._particles, new])[-MOST_PARTICLES:]
