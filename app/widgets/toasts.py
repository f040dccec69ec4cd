"""Messages that show for a few seconds over whatever is on the screen."""

from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, Canvas
from alight.app.drawing.rect import Rect

MOST_TOASTS, MOST_LINES, WIDTH, LINE = 3, 6, 640, 23


class Toasts:
    def __init__(self) -> None:
        self.showing: dict[tuple[str, bool], float] = {}  # seconds left, by the text and whether it is a problem

    def add(self, text: str, problem: bool) -> None:
        self.showing[text[:1000], problem] = min(12, 2.5 + 2 * problem + len(text) / 25)
        self.showing = dict(list(self.showing.items())[-MOST_TOASTS:])

    def update(self, seconds: float) -> None:
        self.showing = {toast: left - seconds for toast, left in self.showing.items() if left > seconds}

    def draw(self, canvas: Canvas) -> None:
        y = 92.0
        for text, problem in self.showing:
            lines, colour = canvas.wrap(text, WIDTH)[:MOST_LINES], theme.BAD if problem else theme.GOOD
            width = max(map(canvas.measure, lines)) + 68
            card = Rect(canvas.rect.centre[0] - width / 2, y, width, LINE * len(lines) + 22)
            canvas.box(card, theme.CARD, 12)
            canvas.box(card, colour, 12, 1.5)
            canvas.circle(card.x + 26, card.centre[1], 11, colour)
            canvas.text("!" if problem else "i", card.x + 26, card.centre[1], theme.SMALL, theme.NIGHT, CENTRE, True)
            for at, line in enumerate(lines):
                canvas.text(line, card.x + 48, card.y + 11 + LINE * (at + 0.5))
            y = card.bottom + 8
