"""One texture for all that is drawn: letters, corners and sprites, each painted at the size at which it is shown."""

from collections.abc import Callable, Hashable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from alight.assets import ASSETS
from alight.sim.state import Array

SIDE = 2048
# Left, top, right and bottom, in texels.
Region = tuple[int, int, int, int]
Painter = Callable[..., Array]


class Atlas:
    """Packs pictures on shelves. `pending` holds those that the graphics card has not been given yet."""

    def __init__(self) -> None:
        self.pending: list[tuple[int, int, Array]] = []
        self.full = False
        self._regions: dict[Hashable, Region] = {}
        self._x = self._y = self._shelf = 0
        left, top, _, _ = self.region(solid)
        self.white = (left + 1, top + 1, left + 1, top + 1)

    def region(self, paint: Painter, *arguments: Hashable) -> Region:
        """Where `paint(*arguments)` is: bytes [height, width, 4], or [height, width] for the opacity of white."""
        key = paint, arguments
        if key not in self._regions:
            self._regions[key] = self._add(paint(*arguments))
        return self._regions[key]

    def _add(self, picture: Array) -> Region:
        height, width = picture.shape[:2]
        if self._x + width + 2 > SIDE:
            self._x, self._y, self._shelf = 0, self._y + self._shelf, 0
        if self._y + height + 2 > SIDE or width + 2 > SIDE:
            self.full = True
            return 0, 0, 0, 0
        # A clear border keeps the neighbours from bleeding in.
        framed = np.full((height + 2, width + 2, 4), (255, 255, 255, 0), np.uint8)
        framed[1:-1, 1:-1, 3 if picture.ndim == 2 else slice(None)] = picture
        x, y = self._x, self._y
        self.pending.append((x, y, framed))
        self._x, self._shelf = x + width + 2, max(self._shelf, height + 2)
        return x + 1, y + 1, x + 1 + width, y + 1 + height


def solid(height: int = 2) -> Array:
    return np.full((height, 2), 255, np.uint8)


def disc(radius: int, rim: int = 0) -> Array:
    """A disc, or only its rim, with two straight texels across the middle that stretch into a rounded box."""
    away = (np.abs(np.arange(2 * radius + 2) - radius - 0.5) - 1).clip(0)
    depth = radius - np.hypot(away, away[:, None])
    cover = (depth + 0.5).clip(0, 1) - (rim > 0) * (depth - rim + 0.5).clip(0, 1)
    return np.asarray(255 * cover, np.uint8)


def dot(radius: int) -> Array:
    away = np.arange(2 * radius) + 0.5 - radius
    return np.asarray(255 * (radius + 0.3 - np.hypot(away, away[:, None])).clip(0, 1), np.uint8)


def glow() -> Array:
    away = np.linspace(-1, 1, 96)
    return np.asarray(255 * (1 - np.hypot(away, away[:, None])).clip(0, 1) ** 2, np.uint8)


@lru_cache(maxsize=32)
def font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    path = ASSETS / "fonts" / ("Inter-Bold.otf" if bold else "Inter-Medium.otf")
    return ImageFont.truetype(path, pixels, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=8192)
def metrics(letter: str, pixels: int, bold: bool) -> tuple[int, int, int, int, float]:
    """The letter's left, top, right and bottom from its place on the baseline, and how far it moves the pen."""
    left, top, right, bottom = map(int, font(pixels, bold).getbbox(letter, anchor="ls"))
    return left, top, right, bottom, font(pixels, bold).getlength(letter)


def glyph(letter: str, pixels: int, bold: bool) -> Array:
    left, top, right, bottom, _ = metrics(letter, pixels, bold)
    image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(image).text((-left, -top), letter, 255, font(pixels, bold), "ls")
    return np.asarray(image)
