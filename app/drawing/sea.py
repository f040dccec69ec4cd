"""What only the open storm has: the sea where the ground would be, a ship under a pad that moves, and a beacon."""

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.camera import Bounds, Camera
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.theme import faded, rgb
from alight.sim.constants import PAD_HEIGHT_M

# From far to near: the height of each swell's middle in metres, and its colour.
SWELLS = ((0.1, rgb(0x3B6A80)), (-0.2, rgb(0x29516A)), (-0.55, rgb(0x1A3A52)), (-0.9, rgb(0x11283C)))
WAVE_M, FOAM = 0.07, rgb(0xDCF0F5, 0.6)
HULL, KEEL, LAMP = rgb(0x8E3B3F), rgb(0x3A2233), rgb(0xFFE9A8)
# A pad that moves any higher than this is held up by its jets.
HIGHEST_DECK_M = 2.5
BEAM_M = 16


def water(canvas: Canvas, camera: Camera, seen: Bounds, seconds: float) -> None:
    left, bottom, right, _ = seen
    if bottom > SWELLS[0][0] + 2 * WAVE_M:
        return
    step = max(0.15, 4 / camera.zoom)
    x = np.arange(left // step, right / step + 1) * step
    for rank, (height, colour) in enumerate(SWELLS):
        swell = 1 - 2 * np.abs(np.sin(1.3 * x + (1.1 + 0.3 * rank) * seconds + 2 * rank))
        crest = camera.at(x, height + WAVE_M * (swell + 0.5 * np.sin(0.9 * x - seconds + rank)))
        foot = camera.at(x, bottom if rank == len(SWELLS) - 1 else SWELLS[rank + 1][0] - 2 * WAVE_M)
        canvas.quads(np.array([crest[:-1], crest[1:], foot[1:], foot[:-1]]).T, colour, opaque=True)
        canvas.line(crest, tinted(faded(FOAM, 1 - rank / len(SWELLS)), 0.6 + 0.4 * swell[1:]), 1.5)


def ship(canvas: Canvas, camera: Camera, deck: complex, width: float) -> None:
    """A hull from the underside of a pad, whose centre is `deck`, down to the water."""
    top, half = deck.imag - PAD_HEIGHT_M / 2, width / 2
    outline = deck.real + np.array([-half + 1j * top, half + 1j * top, 0.7 * half - 0.05j, -0.88 * half - 0.05j])
    canvas.quads(camera.of(outline)[None], np.array([[HULL, HULL, KEEL, KEEL]]))
    canvas.line(
        camera.of(outline[:2] + 0.12 * (outline[:1:-1] - outline[:2])), faded(theme.TEXT, 0.7), camera.zoom / 25
    )
    portholes = camera.at(deck.real + np.linspace(-0.55, 0.5, 4) * half, 0.6 * top)
    canvas.dots(portholes, 0.06 * camera.zoom, LAMP)


def beacon(canvas: Canvas, camera: Camera, at: complex, seconds: float) -> None:
    """Two beams that sweep round a point, slowly enough not to flash."""
    reach = BEAM_M * (0.65 + 0.35 * np.cos(0.9 * seconds))
    beams = at + np.array([[1], [-1]]) * np.array([0.08j, reach + 1.5j, reach - 1.5j, -0.08j])
    canvas.quads(camera.of(beams), tinted(LAMP, np.array([[0.55, 0, 0, 0.55]] * 2)))
    canvas.glows(camera.of(np.array([at, at])), camera.zoom * np.array([2.6, 0.9]), faded(LAMP, 0.6))
