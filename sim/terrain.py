"""Array geometry over a level's polygons: range finders, and clearance from the rock."""

from functools import lru_cache

import numpy as np

from alight.sim.level_format import Rock
from alight.sim.state import Array

RAYS = 16
REACH_M = 3.0
# Ray 0 points straight down and the rest follow counter-clockwise. They keep their directions as the drone tilts.
RAY_DIRECTIONS = np.array([(np.sin(turn), -np.cos(turn)) for turn in np.arange(RAYS) * 2 * np.pi / RAYS])
GROUND = ((-20.0, 0.0), (30.0, 0.0))
LARGEST_BLOCK = 1 << 18


class Terrain:
    def __init__(self, rocks: tuple[Rock, ...]) -> None:
        self._rocks = [np.array(rock.edges) for rock in rocks]  # each [edges, 2 ends, 2]
        edges = np.concatenate([np.array([GROUND]), *self._rocks])
        (x, y), (ex, ey) = edges.mean(axis=1).T, (edges[:, 1] - edges[:, 0]).T / 2
        # A line p + t d meets an edge m + u e, |u| <= 1, at t = (m - p) x e / (d x e) and u = (m - p) x d / (d x e).
        # Each cross product is linear in (p, 1) or in (d, p x d), so matrix products serve every drone, edge and line.
        self._apart = np.array([-ey, ex, x * ey - y * ex], np.float32).T
        self._crosses = np.concatenate([[ey, -ex, 0 * x], [-y, x, 0 * x - 1]], axis=1, dtype=np.float32).T

    def ranges(self, x: Array, y: Array) -> Array:
        """[RAYS, drones]: metres to the rock or the ground along each fixed ray, up to REACH_M."""
        nearness = self.nearness(x, y, *RAY_DIRECTIONS[: RAYS // 2].T[..., None])
        return np.asarray(1 / np.maximum(nearness.reshape(RAYS, -1), 1 / REACH_M))

    def nearness(self, x: Array, y: Array, dx: Array, dy: Array) -> Array:
        """[2, lines, drones]: 1 / metres to the rock or the ground, along unit vectors and against them. 0 for none."""
        points = np.array([x, y, np.ones_like(x)], np.float32)
        lines = np.empty((3, len(dx), len(x)), np.float32)
        lines[0], lines[1] = dx, dy
        lines[2] = points[0] * lines[1] - points[1] * lines[0]
        block = max(1, LARGEST_BLOCK // (len(self._crosses) * len(dx)))
        parts = (slice(at, at + block) for at in range(0, len(x), block))
        return np.concatenate([self._nearness(points[:, part], lines[..., part]) for part in parts], axis=-1)

    def _nearness(self, points: Array, lines: Array) -> Array:
        slant, off_middle = (self._crosses @ lines.reshape(3, -1)).reshape(2, -1, *lines.shape[1:])
        slant *= np.abs(off_middle, out=off_middle) <= np.abs(slant) + np.float32(1e-5)
        slant *= (1 / (self._apart @ points + np.float32(1e-20)))[:, None]
        return np.maximum([slant.max(axis=0), -slant.min(axis=0)], 0)

    def clearance(self, x: Array, y: Array) -> Array:
        """Metres from each point to the nearest rock, and 0 inside it."""
        nearest = np.full(len(x), np.inf)
        for edges in self._rocks:
            ax, ay = edges[:, 0].T[..., None]
            ex, ey = (edges[:, 1] - edges[:, 0]).T[..., None]
            px, py = x - ax, y - ay
            share = np.clip((px * ex + py * ey) / (ex * ex + ey * ey + 1e-30), 0, 1)
            squared = ((px - share * ex) ** 2 + (py - share * ey) ** 2).min(axis=0)
            crossings = ((py < 0) != (py < ey)) & ((px * ey < py * ex) == (ey > 0))
            nearest = np.minimum(nearest, np.where(crossings.sum(axis=0) % 2, 0, squared))
        return np.asarray(np.sqrt(nearest))


@lru_cache(maxsize=64)
def terrain_of(rocks: tuple[Rock, ...]) -> Terrain:
    return Terrain(rocks)
