"""Range finders: exact distances along rays, to the rock or the ground. Points and directions are x + yj."""

import numpy as np
import shapely

from alight.sim.level_format import Level, per_level
from alight.sim.state import Array
from alight.sim.terrain import outline, rock_of

RAYS = 16
REACH_M = 3.0
# Ray 0 points straight down and the rest follow counter-clockwise. They keep their directions as the drone tilts.
RAY_DIRECTIONS = -1j * np.exp(2j * np.pi * np.arange(RAYS) / RAYS)
GROUND_BEYOND_M = 20, 22
FAR_M = 1024.0  # beyond any world
BRANCHES = 8


def ranges(level: Level, x: Array, y: Array) -> Array:
    """[RAYS, drones]: metres along each fixed ray, up to REACH_M."""
    return np.asarray(np.minimum(_slabs(level).ranges(x + 1j * y), REACH_M))


def nearness(level: Level, x: Array, y: Array, directions: Array) -> Array:
    """[rays, drones]: 1 / metres along unit vectors of that shape, or 0 where a ray meets nothing."""
    origins = np.broadcast_to(x + 1j * y, directions.shape)
    return _circles(level).nearness(origins.ravel(), directions.ravel()).reshape(directions.shape)


def _edges(level: Level) -> tuple[Array, Array]:
    """Those above the ground, and the ground's own. No two cross."""
    ground = shapely.box(-GROUND_BEYOND_M[0], -FAR_M, level.size[0] + GROUND_BEYOND_M[1], 0)
    start, end = outline(shapely.union(ground, rock_of(level)))
    above = np.minimum(start.imag, end.imag) >= 0
    return start[above], end[above]


class Slabs:
    """Slab decomposition (Dobkin and Lipton, 1976), once for each pair of opposite rays.

    Lines through the corners, parallel to a ray, cut the world into slabs. Within one, the edges lie in a fixed order,
    so two binary searches find the edges just ahead of a point and just behind it.
    """

    def __init__(self, level: Level) -> None:
        # Turned so that the ray runs along the real axis, and shifted so that no two directions share a slab.
        self._turns, self._shifts = RAY_DIRECTIONS[: RAYS // 2, None].conj(), FAR_M * np.arange(RAYS // 2)[:, None]
        start, end = ((each * self._turns + 1j * self._shifts).ravel() for each in _edges(level))
        self._cuts = cuts = np.unique([start.imag, end.imag])
        first, last = np.sort(cuts.searchsorted([start.imag, end.imag], "right"), axis=0)
        counts = last - first
        edge = np.repeat(np.arange(len(start)), counts)
        slab = np.arange(len(edge)) - np.repeat(counts.cumsum() - counts - first, counts)
        start, step = start[edge], (end - start)[edge]
        slope = step.real / step.imag
        entry = start.real + slope * (cuts[slab - 1] - start.imag)
        middle = entry + slope * (cuts[slab] - cuts[slab - 1]) / 2
        # Every slab is closed by two far edges.
        slabs = np.tile(np.arange(len(cuts) + 1), 2)
        far = np.repeat([-FAR_M, FAR_M], len(cuts) + 1)
        slab = np.concatenate([slab, slabs])
        order = np.lexsort([np.concatenate([middle, far]), slab])
        self._entry, self._slope = np.concatenate([entry, far])[order], np.concatenate([slope, 0 * far])[order]
        self._first = slab[order].searchsorted(np.arange(len(cuts) + 2))
        self._halvings = int(np.diff(self._first).max() - 2).bit_length()

    def ranges(self, points: Array) -> Array:
        turned = points * self._turns
        along, across = turned.real, turned.imag + self._shifts
        slab = self._cuts.searchsorted(across, "right")
        across -= self._cuts.take(slab - 1)

        def ahead(edge: Array) -> Array:
            return np.asarray(self._entry.take(edge) + self._slope.take(edge) * across - along)

        low, high = self._first.take(slab), self._first.take(slab + 1) - 1
        for _ in range(self._halvings):
            middle = (low + high) >> 1
            beyond = ahead(middle) > 0
            low, high = low + (middle - low) * ~beyond, high + (middle - high) * beyond
        return np.concatenate([ahead(high), -ahead(low)])


class Circles:
    """A tree of circles round runs of edges, for rays in any direction."""

    def __init__(self, level: Level) -> None:
        self._start, self._end = _edges(level)
        centres, radii = (self._start + self._end) / 2, np.abs(self._end - self._start) / 2
        self._tiers: list[tuple[Array, Array]] = []  # from the root down, each [parents, children]
        while not self._tiers or len(centres) > 1:
            width = len(centres) if len(centres) <= 2 * BRANCHES else BRANCHES
            spare = -len(centres) % width
            centres = np.pad(centres, (0, spare), "edge").reshape(-1, width)
            radii = np.pad(radii + 1e-4, (0, spare), constant_values=-1).reshape(-1, width)
            self._tiers.insert(0, (centres.astype(np.complex64), radii.astype(np.float32)))
            middles = centres.mean(axis=1)
            apart: Array = np.abs(centres - middles[:, None])
            centres, radii = middles, (apart + radii).max(axis=1)

    def nearness(self, origins: Array, directions: Array) -> Array:
        turns = directions.conj()
        rough_origins, rough_turns = origins.astype(np.complex64)[:, None], turns.astype(np.complex64)[:, None]
        ray, node = np.arange(len(origins)), np.zeros(len(origins), int)
        for centres, radii in self._tiers:
            seen, reach = (
                (centres.take(node, 0) - rough_origins.take(ray, 0)) * rough_turns.take(ray, 0),
                radii.take(node, 0),
            )
            parent, child = np.divmod(
                np.flatnonzero((np.abs(seen.imag) <= reach) & (seen.real > -reach)), radii.shape[1]
            )
            ray, node = ray.take(parent), node.take(parent) * radii.shape[1] + child
        start, end = ((each.take(node) - origins.take(ray)) * turns.take(ray) for each in (self._start, self._end))
        crossed = (start.imag <= 0) != (end.imag <= 0)
        near = (end.imag - start.imag) * crossed / (start.real * end.imag - start.imag * end.real + 1e-20)
        nearest = np.zeros(len(origins))
        np.maximum.at(nearest, ray, near)
        return nearest


_slabs, _circles = per_level(Slabs), per_level(Circles)
