"""Exhaust, dust, debris and sparks. Places and velocities are in metres, as x + yj with y up."""

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.drones import parcel_broke
from alight.app.drawing.ground import ground_of
from alight.app.drawing.looks import look_of
from alight.app.drawing.pads import decks
from alight.app.drawing.theme import Colour, faded
from alight.sim.constants import PAD_HEIGHT_M
from alight.sim.level_format import Level
from alight.sim.state import Outcome, State

MOST_PARTICLES = 300
DUST_REACH_M = 0.9
CARDBOARD = tuple(map(theme.rgb, (0xE2A566, 0xB9773F, 0xFFF0D2)))
RING_S = 0.7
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
    """`seconds` counts the game time that `update` has been given."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._random = np.random.default_rng(0)
        self._particles = np.zeros(0, PARTICLE)
        self._wind = self.seconds = 0.0
        self._dust_colour = faded(theme.mixed(look_of(level).rim, theme.WHITE, 0.45), 0.5)
        self._ring: tuple[complex, float] | None = None  # where and when a landing last counted

    def clear(self) -> None:
        self._particles, self._ring = self._particles[:0], None

    def follow(self, before: State, after: State) -> None:
        """Throw up whatever one frame of a flight calls for."""
        drone, load = complex(after.x[0], after.y[0]), complex(after.load_x[0], after.load_y[0])
        velocity, down = complex(after.vx[0], after.vy[0]), -1j * np.exp(1j * after.angle[0])
        self._wind, outcome = float(after.wind[0]), Outcome(int(after.outcome[0]))
        if after.main[0]:
            self._emit(1, drone + 0.35 * down, velocity + 4 * down, 0.5, 0.4, 0.07, faded(theme.FLAME, 0.55))
            floor = self._floor(after)
            if drone.imag - floor < DUST_REACH_M and down.imag < -0.7:
                self._dust(1, complex(drone.real, floor))
        if after.frame[0] % 3 == 0 and min(after.main_power[0], after.left_power[0], after.right_power[0]) < 1:
            self._emit(1, drone, 0.5j, 0.3, 0.8, 0.08, faded(theme.MUTED, 0.6))
        if after.contact[0] > before.contact[0]:
            self._dust(5, load - 0.1j)
            self._emit(round(8 * abs(before.load_vy[0])), load - 0.1j, 1j, 1.2, 0.35, 0.012, theme.ACCENT, soft=False)
        if after.leg[0] > before.leg[0] and not outcome:
            self._cheer(complex(before.load_x[0], before.load_y[0]), 6)
        if outcome == Outcome.LANDED:
            self._cheer(load, 14)
        elif parcel_broke(self._level, after):
            self._dust(6, load)
            for colour in CARDBOARD:
                self._emit(9, load, 1.8j, 1.1, 1.0, 0.024, colour, soft=False)
        elif outcome.crashed and outcome != Outcome.LOST:
            self._emit(1, drone, 0, 0, 0.25, 0.8, theme.ACCENT)
            self._emit(14, drone, 0.5j, 1.2, 0.45, 0.2, theme.FLAME)
            self._emit(12, drone, 0.9j, 0.6, 1.2, 0.16, faded(theme.MUTED, 0.5))
            for colour in (theme.WHITE, theme.FLAME, theme.MUTED):
                self._emit(9, drone, 2j + 0.2 * velocity.real, 1.8, 1.1, 0.026, colour, soft=False)

    def update(self, seconds: float) -> None:
        self.seconds += seconds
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
        if self._ring and (age := (self.seconds - self._ring[1]) / RING_S) < 1:
            circle = self._ring[0] + 1.1 * (1 - (1 - age) ** 3) * np.exp(np.linspace(0, 2j * np.pi, 49))
            canvas.line(camera.of(circle), faded(theme.GOOD, 0.8 * (1 - age)), 2)

    def _floor(self, state: State) -> float:
        """The height of the pad, the rock or the ground under the drone."""
        x, y = float(state.x[0]), float(state.y[0])
        under = [deck.at.imag for deck in decks(self._level, state) if abs(x - deck.at.real) < deck.width / 2]
        return max([ground_of(self._level).floor_under(x, y), *(top + PAD_HEIGHT_M / 2 for top in under if top < y)])

    def _cheer(self, at: complex, sparks: int) -> None:
        for colour in (theme.GOOD, theme.ACCENT, theme.WHITE):
            self._emit(sparks, at, 3.2j, 1.3, 0.9, 0.02, colour, soft=False)
        self._emit(1, at, 0, 0, 0.5, 0.6, faded(theme.GOOD, 0.7))
        self._ring = at, self.seconds

    def _dust(self, count: int, at: complex) -> None:
        for side in (-1, 1):
            self._emit(count, at + 0.04j, 2 * side + 0.3j, 0.4, 0.5, 0.07, self._dust_colour)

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
