"""The window's icon: the drone over its pad at dusk."""

from typing import Any

import numpy as np
import pyglet
from PIL import Image, ImageDraw

from alight.app.drawing import sprites

SIDE = 256
SIZES = (32, 48, 128)
SKY = ((24, 26, 84), (226, 110, 104))


def picture() -> Image.Image:
    sky = np.linspace(*SKY, SIDE).astype(np.uint8)[:, None].repeat(SIDE, axis=1)
    image, outline = Image.fromarray(sky).convert("RGBA"), Image.new("L", (2 * SIDE, 2 * SIDE))
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 220, SIDE, SIDE), "#0b0d26")
    pen.rounded_rectangle((52, 208, 204, 226), 8, "#5eead4")
    image.alpha_composite(Image.fromarray(sprites.flame()).resize((64, 92)), (96, 126))
    image.alpha_composite(Image.fromarray(sprites.drone(240)), (8, 24))
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, *outline.size), 104, 255)
    image.putalpha(outline.reduce(2))
    return image


def set_icon(native: Any) -> None:
    whole = picture()
    images = [whole.resize((side, side), Image.Resampling.LANCZOS) for side in SIZES]
    native.set_icon(*(pyglet.image.ImageData(*each.size, "RGBA", each.tobytes(), -4 * each.width) for each in images))
