"""Array geometry over a level's polygons: range finders, and clearance from the rock."""

from functools import lru_cache

import numpy as np

from alight.sim.level import Rock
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
        start, along = edges[:, 0], edges[:, 1] - edges[:, 0]
        # A ray p + t d meets an edge a + u e at t = (a - p) x e / (d x e) and u = (a - p) x d / (d x e).
        # Both are linear in p, so one matrix product serves every drone, edge and pair of opposite rays.
        direction = RAY_DIRECTIONS[: RAYS // 2]
        cross = direction[:, 0] * along[:, 1:] - direction[:, 1] * along[:, :1]  # [edges, RAYS / 2]
        parallel = np.abs(cross) < 1e-9
        cross[parallel] = 1

        def crossed_with(x: Array, y: Array) -> Array:
            terms = np.broadcast_arrays(-y, x, start[:, :1] * y - start[:, 1:] * x, cross)[:3]
            return np.asarray(np.stack(terms, axis=-1) / cross[..., None])

        distance = crossed_with(along[:, :1], along[:, 1:])
        share = crossed_with(direction[:, 0], direction[:, 1]) - (0, 0, 0.5)
        share[parallel] = (0, 0, 9)
        self._hits = np.array([distance, share], np.float32).reshape(-1, 3)

    def ranges(self, x: Array, y: Array) -> Array:
        """[RAYS, drones]: metres to the rock or the ground along each ray, up to REACH_M."""
        points = np.array([x, y, np.ones_like(x)], np.float32)
        block = max(1, LARGEST_BLOCK // len(self._hits))
        return np.concatenate([self._ranges(points[:, at : at + block]) for at in range(0, len(x), block)], axis=1)

    def _ranges(self, points: Array) -> Array:
        distance, off_middle = (self._hits @ points).reshape(2, -1, RAYS // 2, points.shape[1])
        # As reciprocals, the nearest hit ahead is the largest, the nearest behind is the smallest, and a miss is 0.
        nearness = (np.abs(off_middle) <= 0.50001) / (distance + np.float32(1e-20))
        nearest = np.concatenate([nearness.max(axis=0), -nearness.min(axis=0)])
        return np.asarray(1 / np.maximum(nearest, 1 / REACH_M))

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
