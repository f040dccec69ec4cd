"""Rectangles for laying out a screen. The origin is at the top left, and y runs down."""

from typing import NamedTuple

from alight.app.drawing.theme import GAP


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def inset(self, across: float, down: float | None = None) -> Rect:
        down = across if down is None else down
        return Rect(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def moved(self, across: float, down: float) -> Rect:
        return Rect(self.x + across, self.y + down, self.width, self.height)

    def centred(self, width: float, height: float) -> Rect:
        return self.inset((self.width - width) / 2, (self.height - height) / 2)

    def within(self, other: Rect) -> Rect:
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Rect(x, y, max(0, min(self.right, other.right) - x), max(0, min(self.bottom, other.bottom) - y))

    def cut_top(self, height: float, gap: float = GAP) -> tuple[Rect, Rect]:
        """The strip that is cut off, then what is left. The other three cuts answer in the same order."""
        x, y, width, whole = self
        return Rect(x, y, width, height), Rect(x, y + height + gap, width, whole - height - gap)

    def cut_bottom(self, height: float, gap: float = GAP) -> tuple[Rect, Rect]:
        return self.cut_top(self.height - height - gap, gap)[::-1]

    def cut_left(self, width: float, gap: float = GAP) -> tuple[Rect, Rect]:
        x, y, whole, height = self
        return Rect(x, y, width, height), Rect(x + width + gap, y, whole - width - gap, height)

    def cut_right(self, width: float, gap: float = GAP) -> tuple[Rect, Rect]:
        return self.cut_left(self.width - width - gap, gap)[::-1]

    def columns(self, count: int, gap: float = GAP) -> list[Rect]:
        step = (self.width + gap) / max(count, 1)
        return [Rect(self.x + at * step, self.y, step - gap, self.height) for at in range(count)]

    def rows(self, count: int, gap: float = GAP) -> list[Rect]:
        step = (self.height + gap) / max(count, 1)
        return [Rect(self.x, self.y + at * step, self.width, step - gap) for at in range(count)]


class Stack:
    """Hands out rows from the top of a rectangle downwards."""

    def __init__(self, rect: Rect, gap: float = GAP) -> None:
        self.rest, self._gap = rect, gap

    def take(self, height: float) -> Rect:
        row, self.rest = self.rest.cut_top(height, self._gap)
        return row
