"""The instruments along the top of a flight. Every warning is a word or a mark as well as a colour."""

import math

from alight.app.drawing import theme
from alight.app.drawing.camera import from_pad
from alight.app.drawing.canvas import CENTRE, RIGHT, Canvas
from alight.app.drawing.rect import Rect
from alight.sim.constants import SAFE_SPEED, SAFE_TILT, THRUSTERS
from alight.sim.level_format import Level
from alight.sim.state import POWER, State

WIDTH, SPACING, LOW_FUEL = 136, 20, 0.2
# On a mission, speed and tilt are warned of only this near the next pad. Elsewhere they win the race.
APPROACH_M = 3.0


def gauges(canvas: Canvas, rect: Rect, level: Level, state: State) -> Rect:
    """Fill `rect` from the right, and return what is left of it."""
    speed, tilt, fuel = float(state.speed[0]), float(state.tilt[0]), float(state.fuel[0]) / level.fuel
    landing = not level.is_mission or from_pad(state) < APPROACH_M

    cell, rect = rect.cut_right(WIDTH, SPACING)
    steep = landing and abs(tilt) > SAFE_TILT
    track = _gauge(canvas, cell, "Too tilted" if steep else "Tilt", f"{abs(math.degrees(tilt)):.0f}°", steep)
    _fill(canvas, track, 0.5, 0.5 - tilt / SAFE_TILT / 4, steep, (0.25, 0.75))

    cell, rect = rect.cut_right(WIDTH, SPACING)
    fast = landing and speed > SAFE_SPEED
    track = _gauge(canvas, cell, "Too fast" if fast else "Speed", f"{speed:.1f} m/s", fast)
    _fill(canvas, track, 0, speed / SAFE_SPEED / 2, fast, (0.5,))

    cell, rect = rect.cut_right(WIDTH, SPACING)
    low = fuel < LOW_FUEL
    track = _gauge(canvas, cell, "No fuel" if fuel <= 0 else "Low fuel" if low else "Fuel", f"{state.fuel[0]:.0f}", low)
    _fill(canvas, track, 0, fuel, low)

    if level.wind:
        cell, rect = rect.cut_right(WIDTH - 26, SPACING)
        wind = float(state.wind[0])
        track = _gauge(canvas, cell, "Wind", f"{'←' if wind < 0 else '→'} {abs(wind):.1f}", False)
        _fill(canvas, track, 0.5, 0.5 + wind / 10, False)
    return rect


def fault(state: State) -> str:
    """Which thruster has failed, if any."""
    power = state.table[POWER, 0]
    weakest = int(power.argmin())
    return f"{THRUSTERS[weakest].capitalize()} thruster at {power[weakest]:.0%}" if power[weakest] < 1 else ""


def _gauge(canvas: Canvas, cell: Rect, name: str, reading: str, warning: bool) -> Rect:
    y = cell.centre[1] - 8
    canvas.text(name, cell.x, y, theme.SMALL, theme.BAD if warning else theme.MUTED)
    canvas.text(reading, cell.right, y, theme.BODY, theme.BAD if warning else theme.TEXT, RIGHT, bold=True)
    track = Rect(cell.x, y + 15, cell.width, 6)
    canvas.box(track, theme.RULE, 3)
    return track


def _fill(canvas: Canvas, track: Rect, start: float, end: float, warning: bool, limits: tuple[float, ...] = ()) -> None:
    left, right = sorted(round(track.width * min(1, max(0, share))) for share in (start, end))
    canvas.box(track._replace(x=track.x + left, width=right - left), theme.BAD if warning else theme.GOOD, 3)
    for limit in limits:
        canvas.text("|", track.x + limit * track.width, track.centre[1], 11, align=CENTRE, bold=True)
