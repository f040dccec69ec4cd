"""Measuring, shortening and wrapping text. Sizes and widths are in pixels."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from alight.app.drawing.atlas import metrics


@lru_cache(maxsize=2048)
def pen_places(text: str, pixels: int, bold: bool) -> tuple[float, ...]:
    """Where each letter starts, and where the last one ends."""
    return (0.0, *accumulate(metrics(letter, pixels, bold)[4] for letter in text))


def shortened(text: str, pixels: int, bold: bool, width: float) -> str:
    places = pen_places(text, pixels, bold)
    if places[-1] <= width + 1:
        return text
    return text[: max(0, bisect_right(places, width - metrics("…", pixels, bold)[4]) - 1)].rstrip() + "…"


@lru_cache(maxsize=256)
def wrapped(text: str, pixels: int, bold: bool, width: float) -> tuple[str, ...]:
    """Lines break at spaces, and inside a word only if it is wider than the line."""
    lines = []
    for rest in text.split("\n"):
        while (fits := max(1, bisect_right(pen_places(rest, pixels, bold), width) - 1)) < len(rest):
            space = rest.rfind(" ", 0, fits + 1)
            end = space if space > 0 else fits
            lines.append(rest[:end])
            rest = rest[end:].lstrip(" ")
        lines.append(rest)
    return tuple(lines)
