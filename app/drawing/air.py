"""What moves through the air: the weather of a look, the wind, and the draught of a fan."""

import numpy as np

from alight.app.drawing import sprites, theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import Canvas, tinted
from alight.app.drawing.ground import Ground
from alight.app.drawing.looks import Weather
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import faded
from alight.sim.level_format import Fan

STREAKS = np.random.default_rng(3).random((3, 120))
MOTES = np.random.default_rng(6).random((3, 200))
# Canvas units for a metre, at the depth of the drone.
WEATHER_ZOOM = 76
LIGHTNING_EVERY_S, LIGHTNING_S = 7.0, 0.3
HEAD_FIRST = np.array([0, 1, 1, 0])


def weather(canvas: Canvas, rect: Rect, kind: Weather, seconds: float, focus: complex, blown: float) -> None:
    """The nearer a mote, the larger and the faster. `blown` is how far the wind has carried the air, in metres."""
    across, down, nearness = MOTES[:, : kind.count]
    travel = kind.velocity * seconds + WEATHER_ZOOM * (0.5 * blown - focus.conjugate())
    at = travel * (0.55 + 0.6 * nearness) + kind.sway * np.sin((0.5 + down) * seconds + 40 * across)
    room = rect.inset(-20)
    x, y = (at.real + across * room.width) % room.width, (at.imag + down * room.height) % room.height
    at = room.x + x + 1j * (room.y + y)
    if kind.streak_s:
        tails = at - kind.velocity * kind.streak_s * (0.6 + nearness)
        canvas.segments(tails, at, tinted(kind.colour, (0.4 + 0.6 * nearness)[:, None] * HEAD_FIRST), 1)
    else:
        twinkle = 0.75 + 0.25 * np.sin(3 * seconds * (0.5 + across) + 30 * down)
        canvas.dots(at, kind.radius * (0.5 + nearness**2), tinted(kind.colour, twinkle * (0.4 + 0.6 * nearness)))
    strike, since = divmod(seconds + 3, LIGHTNING_EVERY_S)
    if kind.lightning and since < LIGHTNING_S:
        _lightning(canvas, rect, int(strike), 1 - since / LIGHTNING_S)


def wind(
    canvas: Canvas, camera: Camera, middle: complex, size: complex, strength: float, blown: float, ground: Ground
) -> None:
    """Streaks that drift with the wind and lengthen with it, in a box of metres that wraps round."""
    across, up, pace = STREAKS[:, : min(120, round(0.66 * size.real * size.imag))]
    corner = middle - size / 2
    x = (across * size.real + blown * (0.7 + 0.6 * pace) - corner.real) % size.real
    y = corner.imag + (up * size.imag - corner.imag) % size.imag
    opacity = min(0.55, 0.15 + 0.12 * abs(strength)) * (0.5 + 0.5 * pace) * np.minimum(x, size.real - x).clip(0, 1)
    points = corner.real + x + 1j * y
    opacity, heads = opacity * ~ground.holds(points), camera.of(points)
    tails = heads - strength * (0.12 + 0.12 * pace) * camera.zoom
    canvas.segments(tails, heads, tinted(theme.TEXT, opacity[:, None] * HEAD_FIRST), 1.6)


def fan(canvas: Canvas, camera: Camera, blower: Fan, seconds: float, ground: Ground) -> None:
    """A rotor on the back wall, and streaks and chevrons wherever it blows."""
    (left, right), (bottom, top), push = blower.x, blower.y, complex(*blower.push)
    width, height, zoom = right - left, top - bottom, camera.zoom
    corner = complex(camera.at(left, top))
    seen = Rect(corner.real, corner.imag, width * zoom, height * zoom).within(canvas.visible)
    if not (push and seen.width and seen.height):
        return

    heading, middle = push / abs(push), complex(left + right, bottom + top) / 2
    across, up, pace = STREAKS[:, : int(np.clip(2.2 * width * height, 10, 120))]
    travel = heading * (1.2 + 0.35 * abs(push)) * (0.7 + 0.6 * pace) * seconds
    x, y = (across * width + travel.real) % width, (up * height + travel.imag) % height
    points = left + x + 1j * (bottom + y)
    to_edge = np.min([x, width - x, y, height - y], axis=0)
    fade = (3 * to_edge).clip(0, 1) * ~ground.holds(points)
    heads, way = camera.of(points), heading.conjugate()
    tails = heads - way * zoom * (0.3 + 0.04 * abs(push)) * (0.6 + pace)
    canvas.segments(tails, heads, tinted(faded(theme.TEXT, 0.5), fade[:, None] * HEAD_FIRST), 1.4)
    for wing in (1 + 1j, 1 - 1j):
        barb = way * wing * max(2.5, 0.07 * zoom)
        canvas.segments(heads[::4] - barb, heads[::4], tinted(faded(theme.BLUE, 0.9), fade[::4]), 1.6)

    radius = min(0.6, 0.4 * width, 0.4 * height)
    reach = min(width / 2 / (abs(heading.real) + 1e-9), height / 2 / (abs(heading.imag) + 1e-9)) - 1.2 * radius
    places = middle + heading * np.linspace(-reach, reach, 24)
    hub = camera.of(places[~ground.holds(places) & ~ground.holds(places - radius * heading)][:1])
    size = 2 * radius * zoom
    canvas.sprites(canvas.atlas.region(sprites.fan_housing), hub, size, size, faded(theme.WHITE, 0.42))
    canvas.sprites(canvas.atlas.region(sprites.rotor), hub, size, size, faded(theme.WHITE, 0.42), np.exp(9j * seconds))


def _lightning(canvas: Canvas, rect: Rect, strike: int, strength: float) -> None:
    """One far bolt that fades. Nothing flickers, and the screen as a whole does not flash."""
    random = np.random.default_rng(strike)
    steps = rect.height / 22 * (1j + 0.6 * random.normal(size=14))
    bolt = complex(rect.x + rect.width * random.uniform(0.1, 0.9), rect.y) + np.append(0, steps).cumsum()
    canvas.glows(bolt[2:3], 0.24 * rect.height, theme.rgb(0xCFE0FF, 0.5 * strength))
    canvas.line(bolt, tinted(theme.rgb(0xEAF2FF, strength), np.linspace(1, 0.2, 14)), 2.2)
    canvas.line(bolt[5] + np.append(0, steps[8:] * (0.5 - 0.4j)).cumsum(), theme.rgb(0xEAF2FF, 0.5 * strength), 1)
