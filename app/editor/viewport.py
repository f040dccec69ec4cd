"""The part of the world that the editor shows."""

from alight.app.drawing.camera import Camera
from alight.app.drawing.rect import Rect
from alight.app.editor.things import clamped
from alight.sim.level_format import Level

LEAST_ZOOM, MOST_ZOOM, ZOOM_PER_NOTCH = 4, 400, 1.2


class Viewport:
    """It shows the whole level, whatever its size and the window's, until the player pans or zooms."""

    def __init__(self) -> None:
        self._own: tuple[complex, float] | None = None  # the place in the middle, and the zoom
        self._area, self._size = Rect(0, 0, 1, 1), 1 + 1j

    @property
    def camera(self) -> Camera:
        if self._own is None:
            return Camera.framing(self._area, 0j, self._size)
        return Camera.on(self._own[0], self._area, self._own[1])

    def lay_out(self, area: Rect, level: Level) -> None:
        self._area, self._size = area, complex(*level.size)

    def place(self, at: tuple[float, float]) -> complex:
        return complex(*self.camera.metres(*at))

    def fit(self) -> None:
        self._own = None

    def pan(self, across: float, down: float) -> None:
        """Move the picture by canvas units."""
        camera = self.camera
        self._look_at(camera.focus(self._area) - complex(across, -down) / camera.zoom, camera.zoom)

    def zoom(self, notches: float, at: tuple[float, float] | None = None) -> None:
        """The place under `at` stays there."""
        camera, fixed = self.camera, self.place(at or self._area.centre)
        zoom = min(MOST_ZOOM, max(LEAST_ZOOM, camera.zoom * ZOOM_PER_NOTCH**notches))
        self._look_at(fixed + (camera.focus(self._area) - fixed) * camera.zoom / zoom, zoom)

    def _look_at(self, place: complex, zoom: float) -> None:
        self._own = clamped(place, 0j, self._size), zoom
