"""A level's rock in flat colours, quick enough to draw in every frame while the level is being changed.

Nothing is cut or joined. Rock fills the world, tunnels are painted over it, and terrain over them.
"""

from functools import lru_cache

import numpy as np
import shapely

from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.facets import triangulated
from alight.app.drawing.looks import look_of
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, mixed, rgb
from alight.sim.level_format import Level, Rock, Tunnel
from alight.sim.state import Array

# A tunnel's shape is kept in runs of this many points, so that moving one point makes one run again.
RUN = 24
ROW = 2


def draft(canvas: Canvas, rect: Rect, camera: Camera, level: Level) -> None:
    """Fill `rect`."""
    look = look_of(level)
    air, rock = rgb(look.haze[1]), mixed(look.deep, look.lit, 0.2)
    with canvas.clipped(rect):
        _fill(canvas, np.array([[rect.x, rect.y, rect.right, rect.bottom]]), rock if level.tunnel else air)
        if level.tunnel:
            corners = camera.of(np.concatenate([_bored(tunnel) for tunnel in level.tunnel]))
            canvas.quads(corners[_touching(corners, rect)], air, opaque=True)
        if level.terrain:
            outlines = [_outline(each) for each in level.terrain]
            edges = camera.of(np.concatenate(outlines))
            owner = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
            _fill(canvas, _spans(edges, owner, rect), rock)
            starts, ends = edges[_touching(edges, rect)].T
            canvas.segments(starts, ends, look.rim, 1)
        floor = min(rect.bottom, camera.origin.imag)
        _fill(canvas, np.array([[rect.x, floor, rect.right, rect.bottom]]), look.deep)


@lru_cache(maxsize=4096)
def _bored(tunnel: Tunnel) -> Array:
    """Quads that fill a tunnel, [quads, 4]."""
    points = np.array(tunnel.points, float) @ np.array([1, 1j])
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
    points = np.array(rock.points, float) @ np.array([1, 1j])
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
