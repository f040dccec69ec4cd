"""A level's rock in flat colours, quick enough to draw in every frame while the level is being changed.

Nothing is cut or joined. Rock fills the world, tunnels are painted over it, and terrain over them.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely

from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.facets import triangulated
from alight.app.drawing.looks import Look, look_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, mixed, rgb
from alight.sim.level_format import Level, Rock, Tunnel
from alight.sim.state import Array

# A tunnel's shape is kept in runs of this many points, so that moving one point makes one run again.
RUN = 24
ROW, FLOOR = 2, 2.5
# Lighting the floors paints every tunnel twice, so it is left out above this many triangles.
MOST_LIT = 4000


def draft(canvas: Canvas, rect: Rect, camera: Camera, level: Level) -> None:
    """Fill `rect`."""
    look = look_of(level)
    with canvas.clipped(rect):
        _fill(
            canvas, np.array([[rect.x, rect.y, rect.right, rect.bottom]]), _rock(look) if level.tunnel else _air(look)
        )
        _tunnels(canvas, rect, camera, look, level.tunnel, FLOOR)
        _rocks(canvas, rect, camera, look, level.terrain)
        _ground(canvas, rect, camera, look)


def draft_over(canvas: Canvas, rect: Rect, camera: Camera, level: Level, shape: Tunnel | Rock) -> None:
    """Add one of a level's shapes to a draft of all the others."""
    look = look_of(level)
    if isinstance(shape, Tunnel):
        corners, radius = camera.of(_points(shape)), camera.zoom * shape.width / 2
        left, top = corners.real.min() - radius, corners.imag.min() - radius
        rect = Rect(left, top, corners.real.max() + radius - left, corners.imag.max() + radius - top).within(rect)
    with canvas.clipped(rect):
        _tunnels(canvas, rect, camera, look, [shape] if isinstance(shape, Tunnel) else [], 0)
        _rocks(canvas, rect, camera, look, level.terrain if isinstance(shape, Tunnel) else [shape])
        _ground(canvas, rect, camera, look)


def _air(look: Look) -> Colour:
    return rgb(look.haze[1])


def _rock(look: Look) -> Colour:
    return mixed(look.deep, look.lit, 0.2)


def _tunnels(canvas: Canvas, rect: Rect, camera: Camera, look: Look, tunnels: Sequence[Tunnel], floor: float) -> None:
    """`floor` is the thickness of the light that lies along their floors."""
    if tunnels:
        corners = camera.of(np.concatenate([_bored(tunnel) for tunnel in tunnels]))
        corners = corners[_touching(corners, rect)]
        if floor and len(corners) < MOST_LIT:
            canvas.quads(corners + 1j * floor, look.cover, opaque=True)
        canvas.quads(corners, _air(look), opaque=True)


def _rocks(canvas: Canvas, rect: Rect, camera: Camera, look: Look, rocks: Sequence[Rock]) -> None:
    if rocks:
        outlines = [_outline(each) for each in rocks]
        edges = camera.of(np.concatenate(outlines))
        owner = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
        _fill(canvas, _spans(edges, owner, rect), _rock(look))
        starts, ends = edges[_touching(edges, rect)].T
        canvas.segments(starts, ends, look.cover, 1)


def _ground(canvas: Canvas, rect: Rect, camera: Camera, look: Look) -> None:
    _fill(canvas, np.array([[rect.x, min(rect.bottom, camera.origin.imag), rect.right, rect.bottom]]), look.deep)


def _points(shape: Tunnel | Rock) -> Array:
    return np.asarray(np.array(shape.points, float) @ np.array([1, 1j]))


@lru_cache(maxsize=4096)
def _bored(tunnel: Tunnel) -> Array:
    """Quads that fill a tunnel, [quads, 4]."""
    points = _points(tunnel)
    runs = (points[first : first + RUN + 1] for first in range(0, max(1, len(points) - 1), RUN))
    # Measured from its first point, a run is the same wherever the tunnel is dragged.
    return np.concatenate([run[0] + _run(((run - run[0]).round(4) + 0).tobytes(), tunnel.width) for run in runs])


@lru_cache(maxsize=4096)
def _run(points: bytes, width: float) -> Array:
    corners = np.frombuffer(points).reshape(-1, 2)
    line = shapely.LineString(np.vstack([corners, corners[-1]]))
    shape = shapely.simplify(shapely.buffer(line, width / 2, quad_segs=6), 0.01)
    return triangulated(np.array([shape]))[0][:, [0, 1, 2, 2]]


@lru_cache(maxsize=4096)
def _outline(rock: Rock) -> Array:
    """[edges, 2]"""
    points = _points(rock)
    return np.array([points, np.roll(points, -1)]).T


def _spans(edges: Array, owner: Array, rect: Rect) -> Array:
    """Boxes that fill outlines row by row, [boxes, 4]. Along a row, each outline's crossings pair off."""
    rows = np.ceil((edges.imag.clip(rect.y - ROW, rect.bottom + ROW)) / ROW).astype(int)
    first, counts = rows.min(axis=1), np.ptp(rows, axis=1)
    edge = np.repeat(np.arange(len(edges)), counts)
    y = ROW * (first[edge] + np.arange(len(edge)) - (counts.cumsum() - counts)[edge])
    start, along = edges[edge, 0], edges[edge, 1] - edges[edge, 0]
    x = start.real + (y - start.imag) * along.real / along.imag
    order = np.lexsort((x, y, owner[edge]))
    x, y = x[order], y[order]
    boxes = np.array([x[::2], y[::2] - ROW / 2, x[1::2], y[::2] + ROW / 2]).T
    return np.asarray(boxes[(boxes[:, 2] > rect.x) & (boxes[:, 0] < rect.right)])


def _fill(canvas: Canvas, boxes: Array, colour: Colour) -> None:
    """`boxes` holds left, top, right and bottom."""
    canvas.quads(boxes[:, [0, 2, 2, 0]] + 1j * boxes[:, [1, 1, 3, 3]], colour, opaque=True)


def _touching(corners: Array, rect: Rect) -> Array:
    x, y = np.ascontiguousarray(corners.real.T), np.ascontiguousarray(corners.imag.T)
    return np.asarray((x.max(0) > rect.x) & (x.min(0) < rect.right) & (y.max(0) > rect.y) & (y.min(0) < rect.bottom))
