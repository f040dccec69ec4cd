"""Where the world is on the canvas: fitted whole, or following a drone."""

import math
from dataclasses import dataclass

import numpy as np

from alight.app.drawing.rect import Rect
from alight.sim.constants import HEIGHT_M, MARGIN_M, WIDTH_M
from alight.sim.level_format import Level
from alight.sim.state import Array, State

# How much of the world's height a following camera shows, and how far it may see past the world's edge.
SEEN_M, OVERRUN_M = 7.5, 0.9
LEAD_S, EASE_S, CLOSE_UP, JUMP_M = 0.45, 0.55, 0.35, 1.5
# Left, bottom, right and top, in metres.
Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class Camera:
    """Maps metres to canvas units. Points on the canvas are written x + yj."""

    origin: complex
    zoom: float

    @classmethod
    def fitting(cls, area: Rect) -> Camera:
        """A world of one screen, as large as it goes, standing on the bottom of `area`."""
        zoom = max(1.0, min(area.width / (WIDTH_M + MARGIN_M), area.height / HEIGHT_M))
        return cls(complex(area.centre[0] - zoom * WIDTH_M / 2, area.bottom), zoom)

    @classmethod
    def framing(cls, area: Rect, low: complex, high: complex) -> Camera:
        """The box between two corners, as large as it goes in the middle of `area`."""
        size = high - low
        return cls.on(low + size / 2, area, max(0.5, min(area.width / size.real, area.height / size.imag)))

    @classmethod
    def on(cls, focus: complex, area: Rect, zoom: float) -> Camera:
        """With a point of the world in the middle of `area`."""
        return cls(complex(*area.centre) - zoom * focus.conjugate(), zoom)

    def at(self, x: Array | float, y: Array | float) -> Array:
        return np.asarray(self.origin + self.zoom * (x - 1j * y))

    def of(self, points: Array) -> Array:
        """As `at`, for metres written x + yj."""
        return np.asarray(self.origin + self.zoom * points.conj())

    def metres(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.origin.real) / self.zoom, (self.origin.imag - y) / self.zoom

    def bounds(self, rect: Rect) -> Bounds:
        return *self.metres(rect.x, rect.bottom), *self.metres(rect.right, rect.y)

    def focus(self, rect: Rect) -> complex:
        return complex(*self.metres(*rect.centre))


def is_large(level: Level) -> bool:
    return level.size[0] > WIDTH_M or level.size[1] > HEIGHT_M


def from_pad(state: State) -> float:
    """Metres in a straight line from the first drone's load to its next pad."""
    return math.hypot(state.offset[0], state.load_y[0] - state.pad_y[0])


class Follower:
    """Keeps a drone in view, looks where it is going, and moves in for a landing. While `held` it stays put."""

    def __init__(self, level: Level) -> None:
        self._size, self.held = level.size, False
        self._drone, self._lead, self._closeness = complex(math.inf), 0j, 0.0
        self._frame = self._seconds = 0.0

    def follow(self, state: State, way: complex, seconds: float, moving: bool = True) -> None:
        """`way` leads to a point ahead on the route, and `seconds` is a clock. A drone that jumps is cut to."""
        passed, self._seconds = max(0.0, seconds - self._seconds), seconds
        if self.held:
            return
        drone, velocity = complex(state.x[0], state.y[0]), complex(state.vx[0], state.vy[0])
        closeness = min(1.0, max(0.0, (3 - from_pad(state)) / 2)) if moving else 0.0
        lead = 0.4 * way + (LEAD_S * velocity if moving and not state.outcome[0] else 0)
        jumped = abs(drone - self._drone) > JUMP_M or state.frame[0] < self._frame
        share = 1 if jumped else 1 - math.exp(-passed / EASE_S)
        self._lead += share * (lead - self._lead)
        self._closeness += share * (closeness - self._closeness)
        self._drone, self._frame = drone, float(state.frame[0])

    def camera(self, area: Rect) -> Camera:
        zoom = area.height / SEEN_M * (1 + CLOSE_UP * self._closeness)
        width, height = self._size
        x = _focus(self._drone.real, self._lead.real, area.width / zoom / 2, width)
        y = _focus(self._drone.imag, self._lead.imag, area.height / zoom / 2, height)
        return Camera.on(complex(x, y), area, zoom)


def _focus(drone: float, lead: float, reach: float, extent: float) -> float:
    """Along one axis. `reach` is from the middle of the view to its edge."""
    if extent + 2 * OVERRUN_M <= 2 * reach:
        return extent / 2
    most = 0.55 * reach
    return min(max(drone + most * math.tanh(lead / most), reach - OVERRUN_M), extent + OVERRUN_M - reach)
