"""A comparison as a PNG: landing rate against time and against decisions, over a table that is also the legend."""

import io
import math
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from alight.agents.lab.comparison import HEADINGS, Axis, Comparison
from alight.app.drawing import theme
from alight.app.drawing.theme import Colour, faded
from alight.assets import ASSETS
from alight.sim.state import Array

WIDTH, ROW = 1400, 30
PLOT_WIDTH, PLOT_TOP, PLOT_BOTTOM = 580, 140, 520
TABLE_TOP = 610
COLUMN_ENDS = (440, 620, 880, 1110, 1350)
OVERSAMPLING = 2  # Pillow's lines have no smooth edges of their own


class Sheet:
    def __init__(self, height: int) -> None:
        self._image = Image.new("RGB", (WIDTH * OVERSAMPLING, height * OVERSAMPLING), _ink(theme.NIGHT))
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def text(self, x: float, y: float, text: str, colour: Colour, anchor: str = "lm", size: int = theme.BODY) -> None:
        self._draw.text((x * OVERSAMPLING, y * OVERSAMPLING), text, _ink(colour), _font(size), anchor)

    def line(self, x: Array | list[float], y: Array | list[float], colour: Colour, width: float = 1) -> None:
        self._draw.line(_points(x, y), _ink(colour), round(width * OVERSAMPLING), joint="curve")

    def area(self, x: Array, low: Array, high: Array, colour: Colour) -> None:
        self._draw.polygon(_points(np.r_[x, x[::-1]], np.r_[low, high[::-1]]), _ink(colour))

    def png(self) -> bytes:
        content = io.BytesIO()
        self._image.reduce(OVERSAMPLING).save(content, "PNG")
        return content.getvalue()


def picture(comparison: Comparison) -> bytes:
    sheet = Sheet(TABLE_TOP + ROW * (len(comparison.begun) + 2))
    colours = {name: theme.SERIES[at % len(theme.SERIES)] for at, name in enumerate(comparison.algorithms)}
    sheet.text(40, 46, f"Landing rate on {comparison.level}", theme.TEXT, size=theme.TITLE)
    about = f"{comparison.seconds:g} s for each run. A line is the median over the seeds, and its band is their range."
    sheet.text(40, 88, about, theme.MUTED)
    _plot(sheet, comparison, colours, 90, "seconds", "Seconds of training")
    _plot(sheet, comparison, colours, 770, "decisions", "Decisions")

    rows = [list(HEADINGS), *(summary.cells() for summary in comparison.summaries())]
    for at, (name, *cells) in enumerate(rows):
        y, colour = TABLE_TOP + ROW * at, theme.TEXT if at else theme.MUTED
        if at:
            sheet.line([90, 120], [y, y], colours[name], 5)
        sheet.text(134, y, name, colour)
        for end, cell in zip(COLUMN_ENDS, cells, strict=True):
            sheet.text(end, y, cell, colour, "rm")
    return sheet.png()


def _plot(sheet: Sheet, comparison: Comparison, colours: dict[str, Colour], left: int, axis: Axis, title: str) -> None:
    bands = {name: comparison.band(name, axis) for name in comparison.begun}
    longest = max((band.x[-1] for band in bands.values()), default=0) or 1

    def across(x: Array) -> Array:
        return np.asarray(left + PLOT_WIDTH * x / longest)

    def up(rate: Array) -> Array:
        return np.asarray(PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * rate)

    rates, ticks = np.linspace(0, 1, 5), np.arange(0, longest * 1.0001, _round_step(longest / 6))
    for rate, y in zip(rates, up(rates), strict=True):
        sheet.line([left, left + PLOT_WIDTH], [y, y], theme.RULE)
        sheet.text(left - 10, y, f"{rate:.0%}", theme.MUTED, "rm", theme.SMALL)
    for tick, x in zip(ticks, across(ticks), strict=True):
        sheet.line([x, x], [PLOT_TOP, PLOT_BOTTOM + 5], theme.RULE)
        sheet.text(x, PLOT_BOTTOM + 18, _short(tick), theme.MUTED, "mm", theme.SMALL)
    sheet.text(left + PLOT_WIDTH / 2, PLOT_BOTTOM + 46, title, theme.TEXT, "mm")
    for name, band in bands.items():
        sheet.area(across(band.x), up(band.low), up(band.high), faded(colours[name], 0.14))
    for name, band in bands.items():
        sheet.line(across(band.x), up(band.median), colours[name], 2.5)


def _round_step(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * each for each in (1, 2, 5, 10) if unit * each >= least)


def _short(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e4 else f"{value:g}"


def _points(x: Array | list[float], y: Array | list[float]) -> list[float]:
    return list((np.column_stack([x, y]) * OVERSAMPLING).flat)


def _ink(colour: Colour) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in colour)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    weight = "Bold" if size == theme.TITLE else "Medium"
    return ImageFont.truetype(ASSETS / "fonts" / f"Inter-{weight}.otf", size * OVERSAMPLING)
