"""Messages that show for a few seconds, in room that the screen can spare."""

from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, Canvas
from alight.app.drawing.rect import Rect

MOST_TOASTS, MOST_LINES, WIDEST, MARK = 3, 6, 760, 62
UNDER_THE_GAUGES = 92
Toast = tuple[str, bool]  # its text, and whether it is a problem


class Toasts:
    def __init__(self) -> None:
        self.showing: dict[Toast, float] = {}  # seconds left

    def add(self, text: str, problem: bool) -> None:
        toast = text[:1000], problem
        self.showing.pop(toast, None)
        self.showing[toast] = min(12, 2.5 + 2 * problem + len(text) / 25)
        self.showing = dict(list(self.showing.items())[-MOST_TOASTS:])

    def update(self, seconds: float) -> None:
        self.showing = {toast: left - seconds for toast, left in self.showing.items() if left > seconds}

    def draw(self, canvas: Canvas, room: Rect | None) -> None:
        """The newest, and any problem before it. They fill `room`, and run over its bottom only if they must."""
        spare = room or Rect(canvas.rect.centre[0] - WIDEST / 2, UNDER_THE_GAUGES, WIDEST, 44)
        widest, y = spare.width - MARK, None
        for text, problem in [toast for age, toast in enumerate(reversed(self.showing)) if toast[1] or not age]:
            size = theme.BODY if canvas.measure(text) <= widest else theme.SMALL
            lines, step = canvas.wrap(text, widest, size)[:MOST_LINES] or ("",), 1.3 * size
            width = room.width if room else max(canvas.measure(line, size) for line in lines) + MARK
            height = step * len(lines) + 18
            y = max(4.0, spare.centre[1] - height / 2) if y is None else y
            card = Rect(spare.centre[0] - width / 2, y, width, height)
            colour = theme.BAD if problem else theme.GOOD
            canvas.box(card, theme.CARD, 12)
            canvas.box(card, colour, 12, 1.5)
            canvas.circle(card.x + 24, card.centre[1], 11, colour)
            canvas.text("!" if problem else "i", card.x + 24, card.centre[1], theme.SMALL, theme.NIGHT, CENTRE, True)
            for at, line in enumerate(lines):
                canvas.text(line, card.x + 45, card.y + 9 + step * (at + 0.5), size)
            y = card.bottom + 6
