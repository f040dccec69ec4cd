"""What a pilot senses and expects, drawn over the world."""

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.ground import ground_of
from alight.app.drawing.looks import look_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.stage import BOTTOM, TOP
from alight.sim.constants import MARGIN_M
from alight.sim.level_format import Level
from alight.sim.rays import RAY_DIRECTIONS, REACH_M, ranges
from alight.sim.state import Array, State

# Lightness rises all the way, so the map reads without telling hues apart.
RAMP = np.array([theme.rgb(code) for code in (0x0A0620, 0x45217A, 0x2A6F9E, 0x2FAF93, 0xD3D96C)])
OPACITY, BANDS, BAND_TEXELS = 0.72, 12, 90


def heat_colours(shares: Array) -> Array:
    return np.stack([np.interp(shares, np.linspace(0, 1, len(RAMP)), channel) for channel in RAMP.T], axis=-1)


def bands() -> Array:
    """The ramp in steps, with a pale line between one and the next."""
    colours = np.repeat(heat_colours(np.linspace(0, 1, BANDS)), BAND_TEXELS, axis=0)
    colours[BAND_TEXELS::BAND_TEXELS] = 0.5 * colours[BAND_TEXELS::BAND_TEXELS] + 0.5
    return np.asarray(255 * colours[None], np.uint8)


def heat_map(canvas: Canvas, camera: Camera, level: Level, points: Array, shares: Array) -> None:
    """Contours in the open air. `points` on the canvas and their `shares` of the range are [rows upwards, columns]."""
    points, shares = (np.pad(grid, 1, "edge") for grid in (points, shares.clip(0, 1)))
    # The outermost values fade out towards where a flight is lost.
    margin = MARGIN_M * camera.zoom
    points[:, [0, -1]] += [-margin, margin]
    points[-1] -= 1j * margin
    opacity = np.full(shares.shape, OPACITY)
    opacity[:, [0, -1]] = opacity[-1] = 0
    with canvas.clipped(_between_the_bars(canvas)):
        canvas.banded(_cells(points), _cells(shares), canvas.atlas.region(bands), tinted(theme.WHITE, _cells(opacity)))
        ground_of(level).draw(canvas, camera, canvas.visible, look_of(level))


def heat_scale(canvas: Canvas, rect: Rect) -> None:
    shares = np.array([[0.0, 1.0]] * 2)
    points = rect.x + shares * rect.width + 1j * np.array([[rect.y], [rect.bottom]])
    canvas.banded(_cells(points), _cells(shares), canvas.atlas.region(bands), theme.WHITE)
    canvas.box(rect.inset(-1), theme.MUTED, 1, 1)


def range_finders(canvas: Canvas, camera: Camera, level: Level, state: State) -> None:
    found = ranges(level, state.x, state.y)[:, 0]
    starts, ends = (camera.of(state.x + 1j * state.y + far * RAY_DIRECTIONS) for far in (found.clip(0, 0.25), found))
    with canvas.clipped(_between_the_bars(canvas)):
        canvas.segments(starts, ends, tinted(theme.TEXT, 0.9 - 0.6 * found / REACH_M), 1)
        canvas.dots(ends[found < 0.999 * REACH_M], 3.5, theme.TEXT)


def _between_the_bars(canvas: Canvas) -> Rect:
    return canvas.rect.cut_top(TOP, 0)[1].cut_bottom(BOTTOM, 0)[1]


def _cells(grid: Array) -> Array:
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    return corners.reshape(-1, *corners.shape[2:])
