"""What stands still: the evening sky, the hills, the ground and a level's rock."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded, rgb
from alight.sim.constants import HEIGHT_M, MARGIN_M, WIDTH_M
from alight.sim.level_format import Point, Rock
from alight.sim.state import Array

# From the top of the picture (0) to the ground (1).
SKY = ((0, 0x0E1235), (0.3, 0x1F2158), (0.55, 0x43307A), (0.72, 0x83448A), (0.85, 0xD06C80), (1, 0xF7A572))
# Height and roughness in metres, then the colours at the crest and at the foot.
HILLS = ((1.25, 0.6, 0x6A3F85, 0xA55A88), (0.75, 0.42, 0x46306F, 0x68407E), (0.32, 0.24, 0x2C2456, 0x382A62))
FAR_M, CLEAR_SKY = 30.0, 92
ROCK_TOP, ROCK_FOOT, ROCK_EDGE = rgb(0x2A2552), rgb(0x13132F), rgb(0xD0968F)


@dataclass(frozen=True)
class Camera:
    """Maps metres to canvas units. Points on the canvas are written x + yj."""

    origin: complex
    zoom: float

    @classmethod
    def fitting(cls, area: Rect) -> "Camera":
        """The whole world, as large as it goes, standing on the bottom of `area`."""
        zoom = max(1.0, min(area.width / (WIDTH_M + MARGIN_M), area.height / HEIGHT_M))
        return cls(complex(area.centre[0] - zoom * WIDTH_M / 2, area.bottom), zoom)

    def at(self, x: Array | float, y: Array | float) -> Array:
        return np.asarray(self.origin + self.zoom * (x - 1j * y))

    def metres(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.origin.real) / self.zoom, (self.origin.imag - y) / self.zoom


def landscape(canvas: Canvas, rect: Rect, camera: Camera, moon: bool = False) -> None:
    ground, zoom = camera.origin.imag, camera.zoom
    height = ground - rect.y
    canvas.box(rect, rgb(SKY[0][1]))
    for (start, upper), (end, lower) in pairwise(SKY):
        canvas.gradient(
            Rect(rect.x, rect.y + start * height, rect.width, (end - start) * height), rgb(upper), rgb(lower)
        )
    across, down, size = np.random.default_rng(7).random((3, int(rect.width * height / zoom**2 * 3) % 600))
    stars = rect.x + across * rect.width + 1j * (rect.y + 0.65 * down * height)
    # The top is left clear, where a star among the words would read as a full stop.
    brightness = (1 - down) * (0.25 + 0.5 * size) * (stars.imag > CLEAR_SKY)
    canvas.dots(stars, 0.7 + size**4 * zoom / 100, tinted(theme.TEXT, brightness))
    if moon:
        at = camera.at(np.array([6.6]), 4.9)
        canvas.glows(at, 1.5 * zoom, rgb(0xC9B8FF, 0.22))
        canvas.circle(at[0].real, at[0].imag, min(0.26 * zoom, 60), rgb(0x8C84C4))
        canvas.dots(
            at + zoom * np.array([-0.08 - 0.07j, 0.1 + 0.05j, -0.03 + 0.13j]),
            zoom * np.array([0.06, 0.045, 0.03]),
            rgb(0x7D75B6),
        )
    canvas.glows(camera.at(np.array([2.2]), 0.7), 3.4 * zoom, rgb(0xFFC58A, 0.5))
    x = np.arange(camera.metres(rect.x, 0)[0] // 0.08, camera.metres(rect.right, 0)[0] / 0.08 + 1) * 0.08
    for number, (level, rough, crest, foot) in enumerate(HILLS):
        peaks = sum(
            np.abs((x * 0.17 * 1.9**wave + 0.37 * number * (wave + 1)) % 1 - 0.5) / 1.9**wave for wave in range(4)
        )
        _hill(canvas, camera.at(x, level + rough * (2.4 * np.asarray(peaks) - 1.15)), ground, rgb(crest), rgb(foot))
    canvas.gradient(Rect(rect.x, ground, rect.width, rect.bottom - ground + 1), rgb(0x15153A), theme.NIGHT)
    canvas.box(Rect(rect.x, ground, rect.width, 2), faded(ROCK_EDGE, 0.55))


def bounds(canvas: Canvas, camera: Camera) -> None:
    """Dashes where a flight is lost."""
    heights = np.arange(0.1, HEIGHT_M, 0.2)
    for x in (-MARGIN_M, WIDTH_M + MARGIN_M):
        canvas.segments(camera.at(x, heights), camera.at(x, heights + 0.08), faded(theme.TEXT, 0.16), 1)


def rock(canvas: Canvas, camera: Camera, terrain: tuple[Rock, ...]) -> None:
    if terrain:
        x, y, edges = _shape_of(terrain)
        share = (y / HEIGHT_M).clip(0, 1)[..., None]
        canvas.quads(camera.at(x, y), np.array(ROCK_FOOT) * (1 - share) + np.array(ROCK_TOP) * share)
        canvas.segments(camera.at(*edges[:, 0].T), camera.at(*edges[:, 1].T), ROCK_EDGE, 2)


@lru_cache(maxsize=4)
def _shape_of(terrain: tuple[Rock, ...]) -> tuple[Array, Array, Array]:
    """The strips that fill the rock, and the edges that show, [edges, 2 ends, 2]."""
    outlines = [np.array([piece for edge in each.edges for piece in pairwise(_pushed_out(*edge))]) for each in terrain]
    x, y = map(np.concatenate, zip(*map(trapezoids, outlines), strict=True))
    edges = np.concatenate(outlines)
    return x, y, edges[edges[..., 1].max(axis=1) > 0]


def trapezoids(edges: Array) -> tuple[Array, Array]:
    """Any polygon as upright strips: x and y, each [strips, 4]. Between two corners, the edges pair off."""
    (ax, ay), (bx, by) = edges[:, 0].T, edges[:, 1].T
    xs, ys = [np.zeros((0, 4))], [np.zeros((0, 4))]
    for left, right in pairwise(sorted(set(ax))):
        spans = (np.minimum(ax, bx) <= left) & (np.maximum(ax, bx) >= right)
        slope = (by - ay)[spans] / (bx - ax)[spans]
        heights = ay[spans] + slope * (np.array([[left], [right]]) - ax[spans])
        on_left, on_right = heights[:, np.argsort(heights.sum(axis=0))]
        ys.append(np.array([on_left[1::2], on_right[1::2], on_right[::2], on_left[::2]]).T)
        xs.append(np.broadcast_to([left, right, right, left], ys[-1].shape))
    return np.concatenate(xs), np.concatenate(ys)


def _pushed_out(a: Point, b: Point) -> list[Point]:
    """An edge that lies where no flight can go is moved out of sight, so that a wide window shows no end to a wall."""
    if max(a[0], b[0]) <= -MARGIN_M or min(a[0], b[0]) >= WIDTH_M + MARGIN_M:
        far = FAR_M if a[0] > 0 else -FAR_M
        return [a, (far, a[1]), (far, b[1]), b]
    if min(a[1], b[1]) >= HEIGHT_M + MARGIN_M:
        return [a, (a[0], FAR_M), (b[0], FAR_M), b]
    return [a, b]


def _hill(canvas: Canvas, skyline: Array, ground: float, crest: Colour, foot: Colour) -> None:
    base = skyline.real + 1j * ground
    corners = np.array([skyline[:-1], skyline[1:], base[1:], base[:-1]]).T
    share = ((ground - corners.imag) / (ground - skyline.imag.min()))[..., None]
    colours = np.array(foot) * (1 - share) + np.array(crest) * share
    canvas.quads(corners, colours)
    canvas.line(skyline, colours[:, 0], 1)
