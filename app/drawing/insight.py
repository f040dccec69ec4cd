"""What a pilot senses and expects, drawn over the world."""

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.rect import Rect
from alight.app.drawing.scenery import Camera, rock
from alight.sim.level_format import Level
from alight.sim.state import Array, State
from alight.sim.terrain import RAY_DIRECTIONS, REACH_M, terrain_of

# Lightness rises all the way, so the map reads without telling hues apart.
RAMP = np.array([theme.rgb(code) for code in (0x0A0620, 0x45217A, 0x2A6F9E, 0x2FAF93, 0xD3D96C)])
OPACITY = 0.82


def heat_colours(shares: Array) -> Array:
    return np.stack([np.interp(shares, np.linspace(0, 1, len(RAMP)), channel) for channel in RAMP.T], axis=-1)


def heat_map(canvas: Canvas, camera: Camera, level: Level, points: Array, shares: Array) -> None:
    """`points` on the canvas and their `shares` of the range of values are [rows, columns]. The rock stays clear."""
    colours = heat_colours(shares)
    colours[..., 3] = OPACITY
    canvas.quads(_cells(points), _cells(colours))
    corner, size = points[-1, 0], points[0, -1] - points[-1, 0]
    with canvas.clipped(Rect(corner.real, corner.imag, size.real, size.imag).inset(-1, 0)):
        rock(canvas, camera, level.terrain)


def heat_scale(canvas: Canvas, rect: Rect) -> None:
    shares = np.linspace(0, 1, len(RAMP)) + np.zeros((2, 1))
    points = rect.x + shares * rect.width + 1j * np.array([[rect.y], [rect.bottom]])
    canvas.quads(_cells(points), _cells(heat_colours(shares)))
    canvas.box(rect.inset(-1), theme.MUTED, 1, 1)


def range_finders(canvas: Canvas, camera: Camera, level: Level, state: State) -> None:
    ranges = terrain_of(level.terrain).ranges(state.x, state.y)[:, 0]
    starts, ends = (
        camera.at(state.x + reach * RAY_DIRECTIONS[:, 0], state.y + reach * RAY_DIRECTIONS[:, 1])
        for reach in (np.minimum(ranges, 0.25), ranges)
    )
    canvas.segments(starts, ends, tinted(theme.TEXT, 0.9 - 0.6 * ranges / REACH_M), 1)
    canvas.dots(ends[ranges < 0.999 * REACH_M], 3.5, theme.TEXT)


def _cells(grid: Array) -> Array:
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    return corners.reshape(-1, *corners.shape[2:])
