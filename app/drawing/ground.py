"""A level's rock as it is drawn, which goes on past the edges of the world so that no window shows its end."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely
from PIL import Image, ImageDraw
from shapely import Geometry

from alight.app.drawing.camera import Camera, is_large
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.facets import FINEST_M, Facets, edges_of, polygons_in
from alight.app.drawing.looks import Look, is_at_sea
from alight.app.drawing.rect import Rect
from alight.sim.constants import MARGIN_M
from alight.sim.level_format import Level, per_level
from alight.sim.state import Array
from alight.sim.terrain import rock_of

FAR_M = 250.0
# The least that a facet may measure on the canvas before those of twice the size take over.
LEAST_FACET = 16


class Ground:
    def __init__(self, level: Level) -> None:
        self.level = level
        # On one screen of open sky, the landscape supplies the floor.
        self.has_floor = is_large(level) or bool(level.tunnel)
        self._facets: dict[tuple[str, int], Facets] = {}

    @cached_property
    def rock(self) -> Geometry:
        (width, height), rock = self.level.size, rock_of(self.level)
        left, right, top = -MARGIN_M, width + MARGIN_M, height + MARGIN_M
        beyond = [shapely.box(-FAR_M, -FAR_M, FAR_M, 0)] if self.has_floor else []
        for x, far in ((left, -FAR_M), (right, FAR_M)):
            for _, low, _, high in _cuts(rock, (x, 0), (x, top)):
                beyond.append(shapely.box(x, low, far, FAR_M if high >= top else high))
        beyond += [shapely.box(start, top, end, FAR_M) for start, _, end, _ in _cuts(rock, (left, top), (right, top))]
        if not self.level.tunnel:
            rock = shapely.intersection(rock, shapely.box(left, -FAR_M, right, top))
        whole = shapely.union_all([*polygons_in(rock), *beyond])
        whole = shapely.MultiPolygon(list(polygons_in(whole)))
        shapely.prepare(whole)
        return whole

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        return edges_of(self.rock)

    @cached_property
    def extent(self) -> tuple[complex, complex]:
        """The lower left and the upper right corner of what a map must show. Solid rock round a cave is left off."""
        size = np.array(self.level.size, float)
        if not (self.level.tunnel and is_large(self.level)):
            return 0j, complex(*size)
        rims = [np.add(each.points, side * (each.width / 2 + 1)) for each in self.level.tunnel for side in (-1, 1)]
        corners = np.concatenate(rims).clip(-1, size + 1)
        return complex(*corners.min(axis=0)), complex(*corners.max(axis=0))

    def facets(self, look: Look, zoom: float) -> Facets:
        coarseness = max(0, math.ceil(math.log2(LEAST_FACET / (FINEST_M * zoom))))
        if (key := (look.name, coarseness)) not in self._facets:
            dry = self.has_floor and not is_at_sea(replace(self.level, look=look.name))
            self._facets[key] = Facets(self.rock, look, FINEST_M * 2**coarseness, dry)
        return self._facets[key]

    def draw(self, canvas: Canvas, camera: Camera, rect: Rect, look: Look, lamp: complex | None = None) -> None:
        if self.has_floor or self.level.terrain:
            shown = rect if self.has_floor else rect._replace(height=camera.origin.imag - rect.y).within(rect)
            with canvas.clipped(shown):
                self.facets(look, camera.zoom).draw(canvas, camera, camera.bounds(shown), lamp)

    def holds(self, points: Array) -> Array:
        return np.asarray(shapely.contains_xy(self.rock, points.real, points.imag))

    def floor_under(self, x: float, y: float) -> float:
        """The height of the rock or the ground straight below a point. Inside rock it is `y`."""
        starts, ends = self._edges
        crossing = (starts.real <= x) != (ends.real <= x)
        start, along = starts[crossing], ends[crossing] - starts[crossing]
        heights = start.imag + (x - start.real) * along.imag / along.real
        # Each edge above is a way into the rock or out of it.
        return y if (heights > y).sum() % 2 else float(heights[heights <= y].max(initial=0))

    def chart(self, width: int, height: int) -> Array:
        """The opacity of the air within `extent`, [height, width], for the small map."""
        low, high = self.extent
        image, scale = Image.new("L", (3 * width, 3 * height), 255), 3 * width / (high - low).real
        pen = ImageDraw.Draw(image)
        shapes = polygons_in(shapely.simplify(rock_of(self.level), 1 / scale, preserve_topology=False))
        # An island lies within a larger shape's hole, so it is drawn after it.
        for shape in sorted(shapes, key=lambda each: -each.envelope.area):
            for ring in (shape.exterior, *shape.interiors):
                corners = (shapely.get_coordinates(ring) - [low.real, high.imag]) * [scale, -scale]
                pen.polygon(corners.ravel().tolist(), 0 if ring == shape.exterior else 255)
        return np.asarray(image.reduce(3))


ground_of = per_level(Ground)


def _cuts(rock: Geometry, start: tuple[float, float], end: tuple[float, float]) -> list[list[float]]:
    """The bounds of each stretch of a line that lies in rock."""
    stretches = shapely.get_parts(shapely.intersection(rock, shapely.LineString([start, end])))
    return list(shapely.bounds(stretches[shapely.length(stretches) > 0]).tolist())
