"""What lies behind a level: a sky with its hills, or the back of a cavern. It is painted once and then copied."""

from itertools import pairwise

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.looks import DUSK, ICE, MINE, SKY_STOPS, STORM, VOLCANO, Look
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour, faded, mixed, rgb
from alight.sim.state import Array

# Height and roughness in metres, from far to near.
HILLS = ((1.25, 0.6), (0.75, 0.42), (0.32, 0.24))
CLEAR_SKY = 92


def landscape(canvas: Canvas, rect: Rect, camera: Camera, moon: bool = False, look: Look = DUSK) -> None:
    """`camera` is that of a world of one screen, whatever the size of the level in front."""
    ground, zoom = camera.origin.imag, camera.zoom
    height = ground - rect.y
    canvas.box(rect, rgb(look.sky[0]))
    for (start, upper), (end, lower) in pairwise(zip(SKY_STOPS, look.sky, strict=True)):
        canvas.gradient(
            Rect(rect.x, rect.y + start * height, rect.width, (end - start) * height), rgb(upper), rgb(lower)
        )
    across, down, size = np.random.default_rng(7).random((3, int(rect.width * height / zoom**2 * 3) % 600))
    stars = rect.x + across * rect.width + 1j * (rect.y + 0.65 * down * height)
    # The top is left clear, where a star among the words would read as a full stop.
    brightness = look.stars * (1 - down) * (0.25 + 0.5 * size) * (stars.imag > CLEAR_SKY)
    canvas.dots(stars, 0.7 + size**4 * zoom / 100, tinted(theme.TEXT, brightness))
    if moon:
        _moon(canvas, camera)
    canvas.glows(camera.at(np.array([2.2]), 0.7), 3.4 * zoom, look.light)
    left, _, right, _ = camera.bounds(rect)
    x = np.arange(left // 0.08, right / 0.08 + 1) * 0.08
    if landmark := LANDMARKS.get(look.name):
        landmark(canvas, camera, x)
    tall = 1.7 if look is ICE else 1
    for number, ((level, rough), (crest, foot)) in enumerate(zip(HILLS, look.hills, strict=True)):
        _hill(canvas, camera.at(x, tall * (level + rough * ridge(x, number))), ground, rgb(crest), rgb(foot))
    soil = rgb(0x15153A) if look is DUSK else mixed(look.deep, look.lit, 0.15)
    canvas.gradient(Rect(rect.x, ground, rect.width, rect.bottom - ground + 1), soil, theme.NIGHT)
    canvas.box(Rect(rect.x, ground, rect.width, 2), faded(look.rim, 0.55))


def cavern(canvas: Canvas, rect: Rect, look: Look) -> None:
    """Ranks of stalactites and stalagmites that fade into a glowing haze."""
    top, middle, bottom = map(rgb, look.haze)
    upper, lower = rect.rows(2, 0)
    canvas.box(rect, middle)
    canvas.gradient(upper, top, middle)
    canvas.gradient(lower, middle, bottom)
    random, height = np.random.default_rng(5), rect.height
    across = np.arange(0.3 * height, rect.width + 0.3 * height, 0.75 * height)
    depths = rect.y + height * random.uniform(0.45, 0.7, len(across))
    canvas.glows(rect.x + across + 1j * depths, 0.55 * height, look.light)
    x = np.arange(0, rect.width + 8, 8)
    for rank in range(3):
        for edge, inward, air in ((rect.y, 1, top), (rect.bottom, -1, bottom)):
            count = int(rect.width / height * (13 - 3 * rank)) + 2
            where, length = random.random((2, count, 1))
            spikes = length**1.5 * (1 - np.abs(x - where * rect.width) / (height * (0.03 + 0.06 * length))).clip(0) ** 2
            reach = 0.25 - 0.085 * rank + 0.06 * ridge(5 * x / height, rank + inward) + 0.27 * spikes.max(axis=0)
            base = mixed(air, look.deep, 0.1 + 0.1 * rank)
            tip = faded(mixed(middle, base, 0.7), 0.45 + 0.2 * rank)
            _hill(canvas, rect.x + x + 1j * (edge + inward * height * reach), edge, tip, base)
    specks = rect.x + rect.width * random.random(40) + 1j * (rect.y + height * random.beta(0.6, 0.6, 40))
    canvas.glows(specks, height / 60, faded(look.ore, 0.25))
    canvas.dots(specks, height / 700, faded(look.ore, 0.4))
    if look is MINE:
        _trestle(canvas, rect, faded(mixed(middle, look.deep, 0.5), 0.4))


def ridge(x: Array, seed: int) -> Array:
    """A jagged skyline, from about -1 to 1."""
    peaks = sum(np.abs((x * 0.17 * 1.9**wave + 0.37 * seed * (wave + 1)) % 1 - 0.5) / 1.9**wave for wave in range(4))
    return np.asarray(2.4 * peaks - 1.15)


def _hill(canvas: Canvas, skyline: Array, ground: float, crest: Colour, foot: Colour) -> None:
    base = skyline.real + 1j * ground
    corners = np.array([skyline[:-1], skyline[1:], base[1:], base[:-1]]).T
    rise = np.abs(ground - corners.imag)
    share = (rise / rise.max())[..., None]
    colours = np.array(foot) * (1 - share) + np.array(crest) * share
    canvas.quads(corners, colours)
    if crest[3] == 1:
        canvas.line(skyline, colours[:, 0], 1)


def _moon(canvas: Canvas, camera: Camera) -> None:
    at, zoom = camera.at(np.array([6.6]), 4.9), camera.zoom
    canvas.glows(at, 1.5 * zoom, rgb(0xC9B8FF, 0.22))
    canvas.circle(at[0].real, at[0].imag, min(0.26 * zoom, 60), rgb(0x8C84C4))
    craters = at + zoom * np.array([-0.08 - 0.07j, 0.1 + 0.05j, -0.03 + 0.13j])
    canvas.dots(craters, zoom * np.array([0.06, 0.045, 0.03]), rgb(0x7D75B6))


def _aurora(canvas: Canvas, camera: Camera, x: Array) -> None:
    x = np.append(x[0] - 0.5, x)
    for number, colour in enumerate((rgb(0x4DF5B5, 0.36), rgb(0x7FA0FF, 0.24))):
        hem = 3.3 + 0.8 * number + 0.45 * np.sin(0.7 * x + 2 * number) + 0.15 * np.sin(1.9 * x + number)
        strength = (0.6 + 0.4 * np.sin(0.9 * x + 4 * number)) * (0.85 + 0.15 * np.sin(9 * x) * np.sin(3.7 * x))
        low, bright = camera.at(x, hem), np.array([strength[:-1], strength[1:], 0 * x[1:], 0 * x[1:]]).T
        for reach in (1.6, -0.14):
            high = camera.at(x + 0.2 * reach, hem + reach)
            canvas.quads(np.array([low[:-1], low[1:], high[1:], high[:-1]]).T, tinted(colour, bright))


def _volcano(canvas: Canvas, camera: Camera, x: Array) -> None:
    random, crater, zoom = np.random.default_rng(2), 5.6 + 3.1j, camera.zoom
    rise = np.linspace(0, 1, 36)
    smoke = crater + 3.2j * rise + 2.6 * rise**2 + (0.1 + 0.4 * rise) * (random.normal(size=(36, 2)) @ [1, 0.4j])
    canvas.glows(camera.of(smoke), zoom * (0.5 + 1.2 * rise), rgb(0x1B0B10, 0.5))
    canvas.glows(camera.of(np.array([crater] * 2)), zoom * np.array([2.2, 0.8]), rgb(0xFF7A2A, 0.6))
    slope = crater.imag * np.exp(-(np.abs(x - crater.real) - 0.36).clip(0) / 2.2) + 0.05 * ridge(6 * x, 1)
    _hill(canvas, camera.at(x, slope), camera.origin.imag, rgb(0x35111A), rgb(0x932E1F))
    for lean in (-0.9, -0.15, 0.6):
        flow = crater + lean * (0.25 + rise**1.5) - 0.05j - 1.7j * rise + 0.012 * random.normal(size=36).cumsum()
        canvas.line(camera.of(flow), tinted(rgb(0xFF7A2A, 0.7), 1 - rise[1:]), zoom / 45)


def _clouds(canvas: Canvas, camera: Camera, x: Array) -> None:
    random = np.random.default_rng(4)
    for rank, (belly, body) in enumerate(((0x5C7894, 0x354A66), (0x48607E, 0x273850), (0x344660, 0x141C2C))):
        middles = np.arange(x[0] - 1, x[-1] + 1, 0.75)[:, None]
        shift, radius = random.uniform(0.4, 1, (2, *middles.shape))
        billows = np.sqrt((radius**2 - (x - middles - shift) ** 2).clip(0)).max(axis=0)
        underside = 3.4 + 0.95 * rank - 0.6 * billows + 0.3 * np.sin(0.6 * x + 2 * rank)
        _hill(canvas, camera.at(x, underside), float(camera.at(0, 6.6).imag), rgb(belly), rgb(body))


def _trestle(canvas: Canvas, rect: Rect, colour: Colour) -> None:
    """A far railway on its timbers."""
    bay = rect.height / 9
    deck = rect.x + np.arange(-0.5, rect.width / bay + 1) * bay + 1j * (rect.y + 0.6 * rect.height)
    canvas.line(deck, colour, bay / 16)
    canvas.segments(deck, deck + 3j * bay, tinted(colour, np.tile([1, 0, 0, 1], (len(deck), 1))), bay / 20)
    for side in (-1, 1):
        canvas.segments(deck + 0.5j * bay, deck + 0.5 * side * bay, colour, bay / 36)
    canvas.glows(deck[::3] - 0.08j * bay, 0.4 * bay, rgb(0xFFC877, 0.4))
    canvas.dots(deck[::3] - 0.08j * bay, bay / 45, rgb(0xFFDFA8, 0.7))


LANDMARKS = {ICE.name: _aurora, VOLCANO.name: _volcano, STORM.name: _clouds}
