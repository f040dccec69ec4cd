"""The canvas turns drawing calls into a list of textured quads. It needs no window; `gpu` shows the list.

Places are in units, of which a window is at least 960 wide and 720 high, whatever its pixels. Boxes and text are
remembered by their arguments, so drawing the same thing in the next frame costs a look-up.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from alight.app.drawing import theme, typeset
from alight.app.drawing.atlas import Atlas, Region, disc, dot, glow, glyph, metrics, solid
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.sim.state import Array

LEAST_WIDTH, LEAST_HEIGHT = 960, 720
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
MOST_LAYERS = 4
# A smaller box is not worth a change of shader.
LARGE_PIXELS = 40_000
CAPITAL_HEIGHT = 0.727
# Picks a quad's corners, clockwise from the top left, out of left, top, right and bottom.
CORNERS = np.array([[0, 1], [2, 1], [2, 3], [0, 3]])
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
Colours = Colour | Array


class Plain(bytes):
    """Quads that need no texture, which software GL fills much faster."""


class Opaque(bytes):
    """Plain quads that hide what is behind them, which is faster again."""


@dataclass(eq=False)
class Layer:
    """An opaque picture that the graphics card paints once and then copies."""

    region: Region
    steps: list[Step]


@dataclass(frozen=True)
class Copy:
    """Fills `target` from a layer, starting `left` and `top` pixels in from the layer's corner."""

    layer: Layer
    target: Region
    left: int = 0
    top: int = 0


# Quads (four corners of x, y, u, v and a colour, as float32), a region to clip to from now on, or a copy.
Step = bytes | Region | Copy


class Canvas:
    def __init__(self) -> None:
        self.pixels = (0, 0)
        self.begin(LEAST_WIDTH, LEAST_HEIGHT)

    def begin(self, width: int, height: int) -> None:
        """Start a new picture of this many pixels."""
        # A minimised window may have no size at all.
        width, height = max(width, LEAST_WIDTH // 5), max(height, LEAST_HEIGHT // 5)
        if (width, height) != self.pixels or self.atlas.full:
            self.pixels = width, height
            self.scale = min(width / LEAST_WIDTH, height / LEAST_HEIGHT)
            self.rect = Rect(0, 0, width / self.scale, height / self.scale)
            self.atlas: Atlas = Atlas()
            self.layers: dict[Hashable, Layer] = {}
            self._box, self._text = lru_cache(1024)(self._build_box), lru_cache(1024)(self._build_text)
        self.steps: list[Step] = []
        self.texts: list[str] = []
        self.visible = self.rect

    def box(self, rect: Rect, colour: Colour, radius: float = 0, rim: float = 0) -> None:
        """A filled box, or with `rim` only its outline."""
        self.steps += self._box(rect, colour, radius, rim)

    def circle(self, x: float, y: float, radius: float, colour: Colour, rim: float = 0) -> None:
        size = self._whole(2 * radius) / self.scale
        self.box(Rect(x - size / 2, y - size / 2, size, size), colour, radius, rim)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float = theme.BODY,
        colour: Colour = theme.TEXT,
        align: float = LEFT,
        bold: bool = False,
        width: float = np.inf,
    ) -> None:
        """One line whose capitals are centred on `y`. Past `width` it ends in an ellipsis."""
        self.texts.append(text)
        self.steps.append(self._text(text, x, y, size, colour, align, bold, width))

    def caption(self, text: str, x: float, y: float, colour: Colour = theme.TEXT, width: float = np.inf) -> None:
        """Small centred text on a dark slip, which reads over anything."""
        slip = Rect(x, y, 0, 0).centred(min(width, self.measure(text, theme.SMALL)) + 18, 22)
        self.box(slip, theme.faded(theme.NIGHT, 0.7), 11)
        self.text(text, x, y, theme.SMALL, colour, CENTRE, width=width)

    def measure(self, text: str, size: float = theme.BODY, bold: bool = False) -> float:
        return typeset.pen_places(text, self._whole(size), bold)[-1] / self.scale

    def wrap(self, text: str, width: float, size: float = theme.BODY, bold: bool = False) -> tuple[str, ...]:
        return typeset.wrapped(text, self._whole(size), bold, width * self.scale)

    def quads(self, corners: Array, colours: Colours, region: Region | None = None, opaque: bool = False) -> None:
        """`corners` is [quads, 4], as x + yj. `colours` is one colour, [quads, 4] or, by corner, [quads, 4, 4]."""
        packed = _packed(corners * self.scale, np.array(region or self.atlas.white)[CORNERS], colours)
        self.steps.append(packed if region else Opaque(packed) if opaque else Plain(packed))

    def banded(self, corners: Array, shares: Array, ramp: Region, colours: Colours) -> None:
        """Quads coloured from a picture one texel high, by `shares` of its width that run smoothly between corners."""
        left, top, right, _ = ramp
        texels = np.stack([left + 0.5 + shares * (right - left - 1), np.full_like(shares, top + 0.5)], axis=-1)
        self.steps.append(_packed(corners * self.scale, texels, colours))

    def gradient(self, rect: Rect, top: Colour, bottom: Colour) -> None:
        corners = complex(*rect.centre) + SQUARE.real * rect.width + 1j * SQUARE.imag * rect.height
        self.quads(corners[None], np.array([[top, top, bottom, bottom]]))

    def sprites(
        self,
        region: Region,
        at: Array,
        width: Array | float,
        height: Array | float,
        colours: Colours,
        turn: Array | complex = 1,
    ) -> None:
        """Copies of a picture centred on `at`, [sprites] as x + yj, each multiplied by the unit number `turn`."""
        shape = np.multiply.outer(width, SQUARE.real) + 1j * np.multiply.outer(height, SQUARE.imag)
        self.quads(at[:, None] + shape * np.asarray(turn)[..., None], colours, region)

    def glows(self, at: Array, radius: Array | float, colours: Colours) -> None:
        self.sprites(self.atlas.region(glow), at, 2 * radius, 2 * radius, colours)

    def dots(self, at: Array, radius: Array | float, colours: Colours) -> None:
        typical = min(32, self._whole(float(np.max(radius, initial=0))) + 1)
        self.sprites(self.atlas.region(dot, typical), at, 2 * radius, 2 * radius, colours)

    def segments(self, starts: Array, ends: Array, colours: Colours, width: float = 2) -> None:
        """Smooth straight lines between points given as x + yj."""
        thick = self._whole(width)
        left, top, _, bottom = self.atlas.region(solid, thick)
        along = ends - starts
        across = along * (0.5j * (thick + 2) / self.scale) / (np.abs(along) + 1e-9)
        corners = np.array([starts - across, ends - across, ends + across, starts + across]).T
        self.quads(corners, colours, (left + 1, top - 1, left + 1, bottom + 1))

    def line(self, points: Array | Sequence[complex], colours: Colours, width: float = 2) -> None:
        path = np.asarray(points)
        self.segments(path[:-1], path[1:], colours, width)

    @contextmanager
    def clipped(self, rect: Rect) -> Iterator[None]:
        outer, self.visible = self.visible, rect.within(self.visible)
        self.steps.append(self._snapped(self.visible))
        try:
            yield
        finally:
            self.visible = outer
            self.steps.append(self._snapped(outer))

    def layer(self, key: Hashable, rect: Rect, paint: Callable[[], None]) -> None:
        """Fill `rect` with what `paint` draws. It is called again only for another key or place."""
        layer = self._layer(key, rect, paint)
        self.steps.append(Copy(layer, layer.region))

    def part_of_layer(self, key: Hashable, whole: Rect, paint: Callable[[], None], shift: complex, rect: Rect) -> None:
        """Fill `rect` from a larger layer, starting `shift` in from its top left corner."""
        left, top = round(shift.real * self.scale), round(shift.imag * self.scale)
        self.steps.append(Copy(self._layer(key, whole, paint), self._snapped(rect), left, top))

    def _layer(self, key: Hashable, rect: Rect, paint: Callable[[], None]) -> Layer:
        layer = self.layers.pop((key, rect), None)
        if layer is None:
            layer = Layer(self._snapped(rect), [])
            outer = self.steps, self.visible
            self.steps, self.visible = layer.steps, rect
            try:
                paint()
            finally:
                self.steps, self.visible = outer
        self.layers[key, rect] = layer
        if len(self.layers) > MOST_LAYERS:
            del self.layers[next(iter(self.layers))]
        return layer

    def _whole(self, units: float) -> int:
        return max(1, round(units * self.scale))

    def _snapped(self, rect: Rect) -> Region:
        scale = self.scale
        return round(rect.x * scale), round(rect.y * scale), round(rect.right * scale), round(rect.bottom * scale)

    def _build_box(self, rect: Rect, colour: Colour, radius: float, rim: float) -> list[bytes]:
        left, top, right, bottom = place = self._snapped(rect)
        if right <= left or bottom <= top:
            return []
        large = (right - left) * (bottom - top) > LARGE_PIXELS
        corner = min(round(max(radius, rim) * self.scale), (right - left) // 2, (bottom - top) // 2)
        if corner < 1:
            return [(Plain if large else bytes)(_upright([(*place, *self.atlas.white)], colour))]
        u0, v0, u1, v1 = self.atlas.region(disc, corner, rim and self._whole(rim))
        across, down = _slices(left, right, u0, u1, corner), _slices(top, bottom, v0, v1, corner)
        pieces = [(x[0], y[0], x[1], y[1], x[2], y[2], x[3], y[3]) for y in down for x in across]
        middle = _upright([pieces.pop(4)], colour)
        return [_upright(pieces, colour), b"" if rim else Plain(middle) if large else middle]

    def _build_text(
        self, text: str, x: float, y: float, size: float, colour: Colour, align: float, bold: bool, width: float
    ) -> bytes:
        pixels = self._whole(size)
        text = typeset.shortened(text.replace("\n", " "), pixels, bold, width * self.scale)
        places = typeset.pen_places(text, pixels, bold)
        start, base = round(x * self.scale - align * places[-1]), round(y * self.scale + pixels * CAPITAL_HEIGHT / 2)
        letters = []
        for letter, place in zip(text, places, strict=False):
            if letter != " ":
                left, top, right, bottom, _ = metrics(letter, pixels, bold)
                pen, region = start + round(place), self.atlas.region(glyph, letter, pixels, bold)
                letters.append((pen + left, base + top, pen + right, base + bottom, *region))
        return _upright(letters, colour)


def _slices(start: int, end: int, first: int, last: int, corner: int) -> list[Region]:
    """A side of a rounded box in three parts, each as its two ends in pixels and then in texels."""
    middle = first + corner + 1
    return [
        (start, start + corner, first, first + corner),
        (start + corner, end - corner, middle, middle),
        (end - corner, end, last - corner, last),
    ]


def _upright(pieces: Sequence[Sequence[int]], colour: Colour) -> bytes:
    """Quads from rows of a region in pixels and a region of the atlas."""
    vertices = np.empty((len(pieces), 4, 8), np.float32)
    vertices[..., :4] = np.array(pieces, np.float32).reshape(-1, 8)[:, _CORNERS_OF_BOTH]
    vertices[..., 4:] = colour
    return vertices.tobytes()


def _packed(corners: Array, texels: Array, colours: Colours) -> bytes:
    vertices, tints = np.empty((len(corners), 4, 8), np.float32), np.asarray(colours)
    vertices[..., 0], vertices[..., 1], vertices[..., 2:4] = corners.real, corners.imag, texels
    vertices[..., 4:] = tints[:, None] if tints.ndim == 2 else tints
    return vertices.tobytes()


def tinted(colour: Colour, opacities: Array) -> Array:
    """One colour at many opacities, [..., 4]."""
    colours = np.empty((*opacities.shape, 4))
    colours[..., :3], colours[..., 3] = colour[:3], colour[3] * opacities
    return colours


_CORNERS_OF_BOTH = np.hstack([CORNERS, CORNERS + 4])
