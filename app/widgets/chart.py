"""A live line chart. However long a curve grows, it is drawn with a bounded number of points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.widgets.text import label
from alight.app.widgets.ui import Ui
from alight.sim.state import Array

MOST_POINTS = 120


class Curve(NamedTuple):
    """Points that are not finite are left out. Arrays are cheaper to draw than lists."""

    x: Sequence[float] | Array
    y: Sequence[float] | Array
    name: str = ""
    colour: Colour | None = None
    low: Sequence[float] | Array | None = None  # with `high`, a faint band round the curve
    high: Sequence[float] | Array | None = None


def chart(
    ui: Ui,
    rect: Rect,
    title: str,
    curves: Sequence[Curve],
    low: float | None = None,
    high: float | None = None,
    shown: str = "{:.3g}",
    x_shown: str = "",
    x_range: tuple[float, float] | None = None,
    numbered: bool = True,
) -> Rect:
    """`shown` formats values, and `x_shown`, if given, the ends of the x axis. Returns the plot's own rectangle.

    A single curve has its last value in the heading. Several have a legend, and `numbered` ones a badge each.
    """
    canvas = ui.canvas
    heading, plot = rect.cut_top(20, 8)
    label(ui, heading.cut_right(64 if len(curves) == 1 else 0, 0)[1], title, theme.SMALL, theme.MUTED)
    colours = [curve.colour or theme.SERIES[at % len(theme.SERIES)] for at, curve in enumerate(curves)]
    if len(curves) > 1:
        plot = _legend(ui, plot, curves, colours, numbered)
    axis, plot = plot.cut_bottom(16 if x_shown else 0, 6)
    lines = [_points(curve) for curve in curves]
    bands = [_band(curve) for curve in curves]
    every = np.concatenate([np.zeros(0, complex), *lines, *(band.ravel() for band in bands)])
    seen = every if len(every) else np.array([0, 1 + 1j])
    low, high = _limits(seen.imag.min() if low is None else low, seen.imag.max() if high is None else high)
    first, last = x_range or (seen.real.min(), seen.real.max())
    scale, plot = plot.cut_left(max(34, *(canvas.measure(shown.format(end), 12) for end in (low, high))), 6)
    for share in (0, 0.5, 1) if plot.height > 50 else (0, 1):
        y = plot.bottom - share * plot.height
        canvas.box(Rect(plot.x, y, plot.width, 1), theme.RULE)
        if share != 0.5:
            canvas.text(shown.format(high if share else low), scale.right, y, 12, theme.FAINT, RIGHT)
    if x_shown and len(every):
        canvas.text(x_shown.format(first), plot.x, axis.centre[1], 12, theme.FAINT)
        canvas.text(x_shown.format(last), plot.right, axis.centre[1], 12, theme.FAINT, RIGHT)

    def placed(values: Array) -> Array:
        across = plot.x + ((values.real - first) / ((last - first) or 1)).clip(0, 1) * plot.width
        return np.asarray(across + 1j * (plot.bottom - ((values.imag - low) / (high - low)).clip(0, 1) * plot.height))

    for band, colour in zip(bands, colours, strict=True):
        if len(band):
            canvas.quads(placed(band), theme.faded(colour, 0.16))
    badges: dict[int, complex] = {}
    for number, (line, colour) in enumerate(zip(lines, colours, strict=True), 1):
        if not len(line):
            continue
        points = placed(line)
        canvas.line(points, colour)
        if len(curves) == 1:
            canvas.dots(points[-1:], 3, colour)
            label(ui, heading, shown.format(line[-1].imag), theme.SMALL, colour, RIGHT, bold=True)
        elif numbered:
            badges[number] = _clear_place(points, list(badges.values()))
    for number, at in badges.items():
        _badge(ui, at.real, at.imag, number, colours[number - 1])
    return plot


def _clear_place(points: Array, taken: list[complex]) -> complex:
    """The last place along a line where a badge hides no other, or else its end."""
    across = np.arange(points[-1].real, points[0].real, -3)
    places = across + 1j * np.interp(across, points.real, points.imag)
    clear = places[(np.abs(np.subtract.outer(places, taken)) > 16).all(axis=1)]
    return complex(clear[0] if len(clear) else points[-1])


def _legend(ui: Ui, plot: Rect, curves: Sequence[Curve], colours: Sequence[Colour], numbered: bool) -> Rect:
    x, y = plot.x, plot.y + 2
    for number, (curve, colour) in enumerate(zip(curves, colours, strict=True), 1):
        width = 32 + ui.canvas.measure(curve.name, theme.SMALL)
        if x > plot.x and x + width > plot.right + 12:
            x, y = plot.x, y + 20
        if numbered:
            _badge(ui, x + 8, y, number, colour)
        else:
            ui.canvas.box(Rect(x, y - 2, 15, 4), colour, 2)
        ui.canvas.text(curve.name, x + 20, y, theme.SMALL, colour, width=plot.width - 20)
        x += width
    return plot.cut_top(y + 22 - plot.y, 0)[1]


def _badge(ui: Ui, x: float, y: float, number: int, colour: Colour) -> None:
    ui.canvas.circle(x, y, 8, colour)
    ui.canvas.text(str(number), x, y, 11, theme.NIGHT, 0.5, bold=True)


def _points(curve: Curve) -> Array:
    """The curve as x + yj. A long one is averaged in stretches, and keeps its last point."""
    x, y = np.asarray(curve.x, float), np.asarray(curve.y, float)
    finite = np.isfinite(x) & np.isfinite(y)
    points = x[finite] + 1j * y[finite]
    if len(points) <= MOST_POINTS:
        return np.asarray(points)
    stretch = math.ceil(len(points) / MOST_POINTS)
    whole = (len(points) - 1) // stretch * stretch
    return np.concatenate([points[:whole].reshape(-1, stretch).mean(axis=1), points[-1:]])


def _band(curve: Curve) -> Array:
    """Quads [n, 4] between the curve's `low` and `high`."""
    if curve.low is None or curve.high is None:
        return np.zeros((0, 4), complex)
    known = np.isfinite(curve.low) & np.isfinite(curve.high)
    low, high = (_points(Curve(curve.x, np.where(known, edge, np.nan))) for edge in (curve.low, curve.high))
    return np.stack([high[:-1], high[1:], low[1:], low[:-1]], axis=1)


def _limits(low: float, high: float) -> tuple[float, float]:
    """Round ends, so that the axis holds still while a curve grows."""
    if high - low <= 1e-9 * max(1, abs(high)):
        low, high = low - max(0.5, abs(low) / 2), high + max(0.5, abs(high) / 2)
    step = 10 ** math.floor(math.log10(high - low)) / 2
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
