"""A level's rock as one shape, and a grid of distances to it. A look-up costs the same however many corners it has."""

from functools import lru_cache
from threading import Lock

import numpy as np
import shapely
from shapely import Geometry

from alight.sim.constants import MARGIN_M
from alight.sim.level_format import BEYOND_M, Level, Point, Rock, per_level
from alight.sim.state import Array

CELL_M = 0.1
BORDER_M = 1.0  # of grid, round the world
# Within this many cells of the outline, the grid holds exact distances.
EXACT_CELLS = 5
# Rock that encloses nothing is still solid, and gets this thickness.
HAIR_M = 1e-6
# A long tunnel is bored in runs of this many points, and shapes are remembered, so that an edit makes few anew.
RUN, SHAPES_CACHED = 48, 4096
# GEOS keeps scratch space in a prepared shape, so threads must take turns with it.
_asking = Lock()


@per_level
def rock_of(level: Level) -> Geometry:
    """All of the rock, with the tunnels cut out and the terrain put back."""
    width, height = level.size
    parts = [part for rock in level.terrain for part in _solid(rock)]
    if level.tunnel:
        runs = [(each, first) for each in level.tunnel for first in range(0, max(1, len(each.points) - 1), RUN)]
        air = shapely.union_all([_bore(each.points[first : first + RUN + 1], each.width) for each, first in runs])
        parts.append(shapely.box(-BEYOND_M, -BEYOND_M, width + BEYOND_M, height + BEYOND_M).difference(air))
    rock = shapely.union_all(parts) if parts else shapely.Polygon()
    shapely.prepare(rock)
    return rock


@lru_cache(SHAPES_CACHED)
def _bore(points: tuple[Point, ...], width: float) -> Geometry:
    return shapely.buffer(shapely.linestrings(points * 2 if len(points) < 2 else points), width / 2, quad_segs=6)


@lru_cache(SHAPES_CACHED)
def _solid(rock: Rock) -> list[Geometry]:
    """A typed outline may cross itself, or run back along itself."""
    parts = shapely.get_parts(shapely.make_valid(shapely.Polygon(rock.points)))
    return [part if part.area else part.buffer(HAIR_M, quad_segs=1) for part in parts]


def outline(shape: Geometry) -> tuple[Array, Array]:
    """Where each edge starts and ends, as x + yj."""
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shape)), return_index=True)
    corners, joined = points[:, 0] + 1j * points[:, 1], ring[1:] == ring[:-1]
    return corners[:-1][joined], corners[1:][joined]


def near_rock(level: Level, x: Array, y: Array, metres: float) -> Array:
    """Whether each point is in the rock, or within `metres` of it."""
    with _asking:
        return np.asarray(shapely.dwithin(rock_of(level), shapely.points(x, y), metres))


def hits_rock(level: Level, place: Array, angle: Array, half: complex) -> Array:
    """[frames, drones]: whether a box has touched rock in a frame, or has passed through it.

    `place`, as x + yj, and `angle` are [frames + 1, drones]. `half` leads from the box's centre to a corner.
    """
    step = place[1:] - place[:-1]
    middle, distances = place[1:] - step / 2, distances_of(level)
    gap = distances.metres.take(distances.cell(middle.real, middle.imag))
    hits: Array = gap < np.abs(step) + (abs(half) + CELL_M / 2**0.5)
    frame, drone = hits.nonzero()
    if len(frame):
        # One line draws the box where it now is, and the tracks of two opposite corners.
        corners = np.array([half, half, -half.conjugate(), -half, half.conjugate(), half, -half, -half])
        pose = frame[:, None] + np.array([0, 1, 1, 1, 1, 1, 1, 0]), drone[:, None]
        points = place[pose] + corners * np.exp(1j * angle[pose])
        lines = shapely.linestrings(points.view(float).reshape(-1, 8, 2))
        with _asking:
            hits[frame, drone] = shapely.intersects(rock_of(level), lines)
    return hits


def clearance(level: Level, x: Array, y: Array) -> Array:
    """About how many metres each point is from rock, the ground or the edge of the world. Negative beyond them."""
    distances = distances_of(level)
    return np.asarray(distances.metres.take(distances.cell(x, y)))


class Distances:
    """Signed distances to all that ends a flight, [columns, rows], and the direction that leads away from it."""

    def __init__(self, level: Level) -> None:
        from scipy.ndimage import distance_transform_edt

        width, height = level.size
        self.shape = columns, rows = tuple(round((side + 2 * BORDER_M) / CELL_M) + 1 for side in level.size)
        air = shapely.box(-MARGIN_M, 0, width + MARGIN_M, height + MARGIN_M).difference(rock_of(level))
        # From here on, lengths are in cells.
        start, end = ((each + BORDER_M * (1 + 1j)) / CELL_M for each in outline(air.segmentize(CELL_M / 2)))
        column, row = np.rint(start.real).astype(int), np.rint(start.imag).astype(int)
        samples = np.zeros(self.shape, np.complex64)
        samples[column, row] = start
        across, up = distance_transform_edt(samples == 0, return_distances=False, return_indices=True)
        centres = np.arange(columns, dtype=np.float32)[:, None] + 1j * np.arange(rows, dtype=np.float32)
        cells = np.abs(samples[across, up] - centres)
        off_across, off_up = (start.real - column).astype(np.float32), (start.imag - row).astype(np.float32)
        reach = np.arange(-EXACT_CELLS, EXACT_CELLS + 1)
        squared_up = np.square(reach.astype(np.float32) - off_up[:, None])
        for shift in reach.tolist():
            nearby = ((column + shift) * rows + row)[:, None] + reach
            lengths = np.sqrt(squared_up + np.square(shift - off_across)[:, None])
            np.minimum.at(cells.ravel(), nearby.ravel(), lengths.ravel())
        self.metres: Array = np.where(_inside(start, end, self.shape), cells, -cells) * np.float32(CELL_M)
        self.away: Array = np.array(np.gradient(self.metres, CELL_M), np.float32).reshape(2, -1)

    def cell(self, x: Array, y: Array) -> Array:
        """The flat index of the nearest cell."""
        columns, rows = self.shape
        first = BORDER_M / CELL_M + 0.5
        column = (x * (1 / CELL_M) + first).clip(0, columns - 1).astype(np.intp)
        return np.asarray(column * rows + (y * (1 / CELL_M) + first).clip(0, rows - 1).astype(np.intp))


distances_of = per_level(Distances)


def _inside(start: Array, end: Array, shape: tuple[int, ...]) -> Array:
    """Which cells an outline encloses, by the even-odd rule. No edge may be as long as a cell."""
    low, high = np.ceil(np.minimum(start.imag, end.imag)), np.ceil(np.maximum(start.imag, end.imag))
    crosses = low < high
    start, step, row = start[crosses], (end - start)[crosses], low[crosses]
    across = start.real + (row - start.imag) * step.real / step.imag
    crossings = np.zeros(shape, np.uint8)
    np.add.at(crossings, (np.ceil(across).astype(int), row.astype(int)), 1)
    return np.asarray(np.cumsum(crossings, axis=0, dtype=np.uint8) & 1, bool)
