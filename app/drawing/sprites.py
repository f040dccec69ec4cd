"""The drone, its flame, the parcel, a level's fittings and the medals, painted for the atlas."""

import numpy as np
from PIL import Image, ImageDraw

from alight.app.drawing.theme import NIGHT, WHITE, Colour, mixed, rgb
from alight.sim.state import Array

# The drone's picture is a little larger than its body, in metres.
DRONE_PICTURE_M = (0.44, 0.24)
OVERSAMPLE = 4


def drone(width: int, colour: Colour = WHITE) -> Array:
    """Drawn in centimetres from the centre, with y down."""
    height = round(width * DRONE_PICTURE_M[1] / DRONE_PICTURE_M[0])
    image = Image.new("RGBA", (width * OVERSAMPLE, height * OVERSAMPLE))
    pen, unit = ImageDraw.Draw(image), image.width / (100 * DRONE_PICTURE_M[0])

    def at(*points: float) -> list[float]:
        return [value * unit + image.size[index % 2] / 2 for index, value in enumerate(points)]

    def slab(left: float, top: float, right: float, bottom: float, radius: float, fill: str) -> None:
        pen.rounded_rectangle(at(min(left, right), top, max(left, right), bottom), radius * unit, fill)

    slab(-17, -4, 17, -1, 1, "#aeb4e4")
    pen.polygon(at(-2.6, 3, 2.6, 3, 4, 7.6, -4, 7.6), "#8a8fc4")
    for side in (-1, 1):
        pen.line(at(6 * side, 2, 11 * side, 9), "#cfd3f5", max(1, round(1.7 * unit)))
        slab(8 * side, 8.4, 14.5 * side, 10, 0.8, "#f4f1ff")
        slab(15.4 * side, 0, 18.6 * side, 3.8, 0.6, "#8a8fc4")
        slab(14 * side, -8, 20 * side, 2, 2.6, _ink(colour))
        slab(14 * side, -4.2, 20 * side, -1.8, 0, "#ff9442" if colour == WHITE else "#ffffff")
    slab(-10.5, -10, 10.5, 4.5, 6.5, _ink(mixed(colour, rgb(0x4B58D4), 0.3)))
    slab(-10.5, -10, 10.5, 2.6, 6.2, _ink(colour))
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


def broken_parcel() -> Array:
    """Twice as wide as a whole one: two crushed halves, and what has spilled between them."""
    image = Image.new("RGBA", (160, 80))
    pen = ImageDraw.Draw(image)
    pen.polygon([(56, 79), (70, 56), (84, 64), (96, 54), (110, 79)], "#fff0d2")
    pen.polygon([(4, 44), (44, 24), (42, 42), (58, 46), (52, 60), (68, 79), (20, 79)], "#e2a566", "#8d5528", 4)
    pen.polygon([(156, 54), (122, 32), (118, 50), (104, 52), (108, 66), (94, 79), (146, 79)], "#cf9052", "#8d5528", 4)
    pen.line([(14, 62), (46, 47)], "#fff0d2", 8)
    pen.line([(149, 67), (116, 54)], "#fff0d2", 8)
    return np.asarray(image.reduce(2))


def pump() -> Array:
    """A fuel pump, three wide by four high."""
    image = Image.new("RGBA", (144, 192), "#ff944200")
    pen = ImageDraw.Draw(image)
    pen.line([(100, 70), (128, 84), (132, 150), (116, 160), (104, 136)], "#cfd3f5", 9, "curve")
    pen.rounded_rectangle((12, 4, 104, 191), 18, "#ff9442")
    pen.rectangle((2, 174, 114, 191), "#8a8fc4")
    pen.rounded_rectangle((28, 22, 88, 66), 8, "#191b47")
    pen.polygon([(58, 84), (76, 124), (40, 124)], "#ffffff")
    pen.ellipse((38, 112, 78, 152), "#ffffff")
    return np.asarray(image.reduce(3))


def flag() -> Array:
    """The chequered flag of a mission's last pad, three wide by four high."""
    image = Image.new("RGBA", (48, 64), "#cfd3f500")
    pen = ImageDraw.Draw(image)
    for across, down in np.ndindex(4, 3):
        left, top = 4 + 10 * across, 2 + 9 * down + across % 2
        pen.rectangle((left, top, left + 9, top + 8), "#191b47" if (across + down) % 2 else "#ffffff")
    pen.rectangle((1, 0, 3, 63), "#cfd3f5")
    return np.asarray(image)


def fan_housing() -> Array:
    image = Image.new("RGBA", (384, 384), "#8a8fc400")
    ImageDraw.Draw(image).ellipse((4, 4, 379, 379), "#12143a", "#8a8fc4", 20)
    return np.asarray(image.reduce(3))


def rotor() -> Array:
    image = Image.new("RGBA", (384, 384), "#7db8ff00")
    pen = ImageDraw.Draw(image)
    for start in range(0, 360, 72):
        pen.pieslice((38, 38, 345, 345), start, start + 38, "#7db8ff")
    pen.ellipse((156, 156, 227, 227), "#cfd3f5", "#12143a", 10)
    return np.asarray(image.reduce(3))


def arrow() -> Array:
    """It points to the right."""
    image = Image.new("RGBA", (192, 192), "#0b0d2600")
    ImageDraw.Draw(image).polygon([(184, 96), (16, 180), (60, 96), (16, 12)], "#ffffff", "#0b0d26", 12)
    return np.asarray(image.reduce(4))


def medal(side: int, metal: Colour, rays: int) -> Array:
    """A disc on a ribbon. Its star has more `rays` the better it is, so that colour is not the only sign."""
    size = side * OVERSAMPLE
    image = Image.new("RGBA", (size, size), _ink(metal) + "00")
    pen, centre = ImageDraw.Draw(image), 0.5 + 0.62j

    def shape(points: Array, colour: Colour) -> None:
        pen.polygon([(point.real * size, point.imag * size) for point in points], _ink(colour))

    ribbon = np.array([0.16, 0.4, 0.62 + 0.4j, 0.38 + 0.4j])
    shape(1 - ribbon.conj(), rgb(0x4A55B8))
    shape(ribbon, rgb(0x7482FF))
    circle = np.exp(2j * np.pi * np.arange(64) / 64)
    shape(centre + 0.37 * circle, mixed(metal, NIGHT, 0.35))
    shape(centre - 0.012j + 0.355 * circle, mixed(metal, WHITE, 0.4))
    shape(centre + 0.3 * circle, mixed(metal, NIGHT, 0.3))
    shape(centre + 0.012j + 0.288 * circle, metal)
    star = -1j * np.exp(1j * np.pi * np.arange(2 * rays) / rays) * np.tile([0.23, 0.1], rays)
    shape(centre + 0.03j + star, mixed(metal, NIGHT, 0.4))
    shape(centre + 0.01j + star, mixed(metal, WHITE, 0.75))
    return np.asarray(image.reduce(OVERSAMPLE))


def _ink(colour: Colour) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour[:3]).hex()
