"""The drone, its flame and the parcel, painted for the atlas."""

import numpy as np
from PIL import Image, ImageDraw

from alight.sim.state import Array

# The drone's picture is a little larger than its body, in metres.
DRONE_PICTURE_M = (0.44, 0.24)
OVERSAMPLE = 4


def drone(width: int) -> Array:
    """Drawn in centimetres from the centre, with y down."""
    height = round(width * DRONE_PICTURE_M[1] / DRONE_PICTURE_M[0])
    image = Image.new("RGBA", (width * OVERSAMPLE, height * OVERSAMPLE))
    pen, unit = ImageDraw.Draw(image), image.width / (100 * DRONE_PICTURE_M[0])

    def at(*points: float) -> list[float]:
        return [value * unit + image.size[index % 2] / 2 for index, value in enumerate(points)]

    def slab(left: float, top: float, right: float, bottom: float, radius: float, colour: str) -> None:
        pen.rounded_rectangle(at(min(left, right), top, max(left, right), bottom), radius * unit, colour)

    slab(-17, -4, 17, -1, 1, "#aeb4e4")
    pen.polygon(at(-2.6, 3, 2.6, 3, 4, 7.6, -4, 7.6), "#8a8fc4")
    for side in (-1, 1):
        pen.line(at(6 * side, 2, 11 * side, 9), "#cfd3f5", max(1, round(1.7 * unit)))
        slab(8 * side, 8.4, 14.5 * side, 10, 0.8, "#f4f1ff")
        slab(15.4 * side, 0, 18.6 * side, 3.8, 0.6, "#8a8fc4")
        slab(14 * side, -8, 20 * side, 2, 2.6, "#f4f1ff")
        slab(14 * side, -4.2, 20 * side, -1.8, 0, "#ff9442")
    slab(-10.5, -10, 10.5, 4.5, 6.5, "#c9cdf2")
    slab(-10.5, -10, 10.5, 2.6, 6.2, "#ffffff")
    slab(-7.2, -6.8, 7.2, -0.6, 3, "#191b47")
    for side in (-1, 1):
        slab(1.6 * side, -5.2, 4.4 * side, -2.2, 1.3, "#5eead4")
    return np.asarray(image.reduce(OVERSAMPLE))


def flame() -> Array:
    """A tongue that points down: white at the nozzle, then amber, then red."""
    down, across = np.linspace(0, 1, 64)[:, None], np.linspace(-1, 1, 32)
    girth = (0.55 + 2.2 * down) * (1 - down) ** 1.15 + 1e-3
    heat = (1 - (across / girth) ** 2).clip(0, 1) * (1 - 0.65 * down)
    ramp = ([255, 255, 255, 255], [70, 130, 205, 255], [70, 50, 100, 240], [0, 215, 255, 255])
    return np.stack([np.interp(heat, [0, 0.3, 0.6, 0.9], values) for values in ramp], axis=-1).astype(np.uint8)


def parcel() -> Array:
    image = Image.new("RGBA", (40, 40), "#b9773f")
    pen = ImageDraw.Draw(image)
    pen.rectangle((2, 2, 37, 37), "#e2a566")
    pen.rectangle((17, 0, 22, 39), "#fff0d2")
    pen.rectangle((0, 17, 39, 22), "#fff0d2")
    return np.asarray(image)
