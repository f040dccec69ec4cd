"""Rock as a mesh of flat facets, bright at the surface and dark within.

The facets are those of one jittered lattice, cut exactly to the rock's outline. They are made a patch at a time and
kept, so a picture costs what is in view, whatever the size of the level. Points are metres, as x + yj with y up.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from alight.app.drawing.camera import Bounds, Camera
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.looks import Look
from alight.app.drawing.theme import faded, mixed
from alight.sim.state import Array
from alight.sim.terrain import outline

FINEST_M = 0.45  # the side of a cell, which holds two facets
CELLS = 8  # along a patch's side
NOISE = np.random.default_rng(11).random((5, 64, 64))
TOWARDS_LIGHT = np.exp(2j)
LAMP_REACH_M = 2.0


class Patch(NamedTuple):
    corners: Array  # [facets, 4]; a triangle repeats its last corner
    colours: Array  # [facets, 4]
    gloss: Array  # [facets]: how much of a lamp's light each gives back
    trim: Array  # [quads, 4]: what lies on the floors, hangs from the ceilings and glints within
    trim_colours: Array
    lines: Array  # [lines, 2]: veins, then the outline
    line_colours: Array
    glints: Array


class Facets:
    def __init__(self, rock: Geometry, look: Look, cell: float, has_floor: bool) -> None:
        self._rock = shapely.simplify(rock, cell / 90, preserve_topology=False)
        self._look, self._cell = look, cell
        # The outline is not simplified, so rock that is too thin to fill still shows.
        starts, ends = edges_of(shapely.segmentize(rock, 0.6 * cell))
        shown = has_floor | (np.maximum(starts.imag, ends.imag) > 0)
        self._edges = np.array([starts[shown], ends[shown]]).T
        self._middles = self._edges.mean(axis=1)
        self._patches: dict[tuple[int, int], Patch] = {}
        self._joined: tuple[list[tuple[int, int]], Patch] | None = None

    def draw(self, canvas: Canvas, camera: Camera, seen: Bounds, lamp: complex | None = None) -> None:
        wanted = self._covering(seen, 0.5 * self._cell)
        if self._joined is None or self._joined[0] != wanted:
            self._joined = wanted, Patch(*map(np.concatenate, zip(*map(self._patch, wanted), strict=True)))
        mesh = self._joined[1]
        facets, lines = (_in_sight(each, seen) for each in (mesh.corners, mesh.lines))
        corners, colours = mesh.corners[facets], mesh.colours[facets]
        if lamp is not None:
            light = mesh.gloss[facets] / (1 + (np.abs(corners[:, 0] - lamp) / LAMP_REACH_M) ** 4)
            colours += light[:, None] * faded(self._look.rim, 0)
        canvas.quads(camera.of(corners), colours, opaque=True)
        canvas.glows(camera.of(mesh.glints), 0.3 * camera.zoom, faded(self._look.ore, 0.35))
        canvas.quads(camera.of(mesh.trim), mesh.trim_colours)
        starts, ends = camera.of(mesh.lines[lines]).T
        canvas.segments(starts, ends, mesh.line_colours[lines], 2 if camera.zoom > 40 else 1)

    def prepare(self, seen: Bounds) -> None:
        """Make one patch that is about to come into view, so that no frame has to make several."""
        for place in self._covering(seen, 0.6 * CELLS * self._cell):
            if place not in self._patches:
                self._patch(place)
                return

    def _covering(self, seen: Bounds, margin: float) -> list[tuple[int, int]]:
        side = CELLS * self._cell
        across, up = (
            range(math.floor((low - margin) / side), math.floor((high + margin) / side) + 1)
            for low, high in (seen[::2], seen[1::2])
        )
        return list(product(across, up))

    def _patch(self, place: tuple[int, int]) -> Patch:
        if place not in self._patches:
            self._patches[place] = self._make(*place)
        return self._patches[place]

    def _make(self, column: int, row: int) -> Patch:
        look, cell, side = self._look, self._cell, CELLS * self._cell
        triangles, luck = _lattice(column, row)
        triangles, middle, fade = triangles * cell, complex(column + 0.5, row + 0.5) * side, max(0.75, 0.6 * cell)
        centres, apart = triangles.mean(axis=1), self._middles - middle
        outside = np.maximum(np.abs(apart.real), np.abs(apart.imag)) - side / 2

        # From each facet to the nearest air. Edges are thinned out first, since some rock has thousands in a patch.
        near = self._middles[outside < 4 * fade]
        near = np.append(near[np.unique((near * 4 / cell).round(), return_index=True)[1]], middle + 1e4)
        offsets: Array = near - centres[:, None]
        nearest: Array = np.abs(offsets).argmin(axis=1)
        outward = near[nearest] - centres
        depth = np.abs(outward) + 1e-9
        surface = (np.exp(-depth / fade) - math.exp(-4)).clip(0)
        shade = surface * (0.72 + 0.22 * (outward / depth / TOWARDS_LIGHT).real + 0.42 * (luck - 0.5)) + 0.07 * luck
        colours = look.deep + shade[:, None] * np.subtract(look.lit, look.deep)
        gloss = surface**0.6 * (0.12 + 0.2 * luck)

        whole, shards, owner = _cut(triangles, depth < 1.4 * cell, self._piece(middle))
        facet = np.append(np.flatnonzero(whole), owner)
        corners = np.concatenate([triangles[whole], shards])[:, [0, 1, 2, 2]]

        gems = centres[whole & (depth > cell) & (depth < 3 * fade) & (luck * 97 % 1 < look.gems * FINEST_M / cell)]
        seamed = whole & (look.veins * surface > 0.01)
        veins, through = _veins(triangles[seamed])
        vein_colours = tinted(look.ore, (1.5 * look.veins * surface[seamed][through] ** 0.6).clip(0, 1))
        edges = self._edges[outside <= 0]
        upward = _upward(edges)
        rim = look.lit + (0.72 + 0.28 * upward)[:, None] * np.subtract(look.rim, look.lit)
        lines = np.concatenate([veins, edges]), np.concatenate([vein_colours, rim])
        return Patch(corners, colours[facet], gloss[facet], *_trim(edges, upward, gems, look), *lines, gems)

    def _piece(self, middle: complex) -> Geometry:
        """The rock under one patch. The odd margin keeps the cut off any line that a level is likely to have."""
        reach = (CELLS / 2 + 0.4137) * self._cell * (1 + 1j)
        low, high = middle - reach, middle + reach
        piece = shapely.clip_by_rect(self._rock, low.real, low.imag, high.real, high.imag)
        return shapely.MultiPolygon(list(polygons_in(shapely.make_valid(piece))))


def polygons_in(shape: Geometry) -> Array:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return np.asarray(parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)])


def edges_of(shape: Geometry) -> tuple[Array, Array]:
    """The starts and ends of a shape's edges, each with the shape on its left."""
    starts, ends = outline(shapely.orient_polygons(shape))
    return starts[starts != ends], ends[starts != ends]


def triangulated(shapes: Array) -> tuple[Array, Array]:
    """Triangles that fill the shapes, [triangles, 3], and the index of the shape that each belongs to."""
    triangles, owner = shapely.get_parts(shapely.constrained_delaunay_triangles(shapes), return_index=True)
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    return corners[..., 0] + 1j * corners[..., 1], owner


def _in_sight(corners: Array, seen: Bounds) -> Array:
    """The indices of those shapes, [shapes, corners], that do not lie wholly beyond one side of `seen`."""
    (left, bottom, right, top), x, y = seen, corners.real.T.copy(), corners.imag.T.copy()
    return np.flatnonzero((x.max(0) > left) & (x.min(0) < right) & (y.max(0) > bottom) & (y.min(0) < top))


def _lattice(column: int, row: int) -> tuple[Array, Array]:
    """A patch's triangles in cells, [triangles, 3], and a number from 0 to 1 for each."""
    i, j = np.ogrid[column * CELLS : (column + 1) * CELLS + 1, row * CELLS : (row + 1) * CELLS + 1]
    noise = NOISE[:, i % 64, j % 64]
    # With a jitter below a quarter of a cell each way, no triangle can turn over.
    points = i + 1j * j + 0.49 * (noise[0] - 0.5 + 1j * (noise[1] - 0.5))
    cells = np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], axis=-1)
    cells = np.where(noise[2, :-1, :-1, None] < 0.5, cells, np.roll(cells, 1, axis=-1)).reshape(-1, 4)
    return np.concatenate([cells[:, [0, 1, 2]], cells[:, [2, 3, 0]]]), noise[3:, :-1, :-1].ravel()


def _cut(triangles: Array, doubtful: Array, rock: Geometry) -> tuple[Array, Array, Array]:
    """Which triangles lie wholly in the rock; then the shards of the others, and the index of each one's triangle."""
    shapely.prepare(rock)
    centres, near = triangles.mean(axis=1), np.flatnonzero(doubtful)
    outlines = np.asarray(shapely.polygons(triangles[near].view(float).reshape(-1, 3, 2)))
    crossed = shapely.intersects(rock, outlines) & ~shapely.contains(rock, outlines)
    whole = np.asarray(shapely.contains_xy(rock, centres.real, centres.imag))
    whole[near[crossed]] = False
    shards, owner = triangulated(shapely.intersection(outlines[crossed], rock))
    return whole, shards, near[crossed][owner]


def _veins(triangles: Array) -> tuple[Array, Array]:
    """Where a rough field is zero, as [lines, 2], and which triangles they cross. Neighbours' lines meet."""
    x, y = triangles.real, triangles.imag
    field = np.sin(1.1 * x + 1.6 * np.sin(0.6 * y)) + np.sin(0.8 * y + 1.3 * np.sin(0.5 * x)) + 0.5 * np.sin(47 * x * y)
    after = np.roll(field, -1, axis=1)
    crossed = (field > 0) != (after > 0)
    share = field[crossed] / (field - after)[crossed]
    points = triangles[crossed] + share * (np.roll(triangles, -1, axis=1) - triangles)[crossed]
    return points.reshape(-1, 2), crossed.any(axis=1)


def _upward(edges: Array) -> Array:
    """1 for a floor, 0 for a wall and -1 for a ceiling."""
    along = edges[:, 1] - edges[:, 0]
    return np.asarray(-along.real / np.abs(along))


def _trim(edges: Array, upward: Array, gems: Array, look: Look) -> tuple[Array, Array]:
    floors, middles = edges[upward > 0.5], edges.mean(axis=1)
    thickness = look.cover_m * (1 + 0.35 * np.sin(9 * floors.real) * np.sin(2.3 * floors.real))
    luck = (np.sin(91 * middles.real + 57 * middles.imag) * 4375) % 1
    length = (0.05 + 0.09 * (luck * 13 % 1))[:, None]
    tufts, drips = (upward > 0.7) & (luck < look.tufts), (upward < -0.7) & (luck < look.drips)
    spike = np.array([-0.25, 0.25, 1j, 1j])
    blades = [middles[tufts, None] + length[tufts] * spike * np.exp(lean * 1j) for lean in (-0.6, 0, 0.5)]
    facet = np.array([0.075j, -0.045, -0.075j, 0]) * np.exp(5j * gems.real)[:, None]
    parts = [
        (np.hstack([floors, (floors - 1j * thickness)[:, ::-1]]), look.cover),
        (np.concatenate(blades), look.cover),
        (middles[drips, None] - 1.3 * length[drips] * spike + 0.02j, mixed(look.lit, look.rim, 0.3)),
        (gems[:, None] + facet, look.ore),
        (gems[:, None] - facet, mixed(look.ore, look.deep, 0.4)),
    ]
    colours = [np.tile(colour, (len(quads), 1)) for quads, colour in parts]
    return np.concatenate([quads for quads, _ in parts]), np.concatenate(colours)
