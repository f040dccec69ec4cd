"""Words, and the surfaces that they stand on."""

from collections.abc import Sequence

from alight.app.drawing import scenery, theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import CENTRE, LEFT
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.widgets.keys import key_cap
from alight.app.widgets.ui import Ui

WIDEST_PAGE = 1400


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def label(
    ui: Ui,
    rect: Rect,
    text: str,
    size: float = theme.BODY,
    colour: Colour = theme.TEXT,
    align: float = LEFT,
    bold: bool = False,
) -> None:
    """One line, shortened to fit."""
    ui.canvas.text(text, rect.x + align * rect.width, rect.centre[1], size, colour, align, bold, rect.width)


def paragraph(
    ui: Ui, rect: Rect, text: str, size: float = theme.BODY, colour: Colour = theme.MUTED, align: float = LEFT
) -> float:
    """Wrapped text from the top of `rect`, as much as fits. Returns the height used."""
    lines, step = ui.canvas.wrap(text, rect.width, size), size * theme.LINE_SPACING
    shown = min(len(lines), max(1, int(rect.height / step + 0.01)))
    for at in range(shown):
        line = lines[at] if at < shown - 1 else " ".join(lines[at:])
        label(ui, Rect(rect.x, rect.y + at * step, rect.width, step), line, size, colour, align)
    return shown * step


def paragraph_height(ui: Ui, width: float, text: str, size: float = theme.BODY) -> float:
    return len(ui.canvas.wrap(text, width, size)) * size * theme.LINE_SPACING


def figure(ui: Ui, rect: Rect, caption: str, value: str, colour: Colour = theme.TEXT, align: float = LEFT) -> None:
    """A number under its caption, about 48 high."""
    above, below = rect.cut_top(0.42 * rect.height, 0)
    label(ui, above, caption, theme.SMALL, theme.MUTED, align)
    label(ui, below, value, theme.HEADING, colour, align, bold=True)


def bar(ui: Ui, rect: Rect, share: float, colour: Colour = theme.GOOD) -> None:
    ui.canvas.box(rect, theme.RULE, rect.height / 2)
    ui.canvas.box(rect._replace(width=round(rect.width * min(1.0, max(0.0, share)))), colour, rect.height / 2)


def panel(ui: Ui, rect: Rect, colour: Colour = theme.PANEL) -> Rect:
    """Returns the room inside."""
    ui.canvas.box(rect, colour, 14)
    ui.canvas.box(rect, theme.RULE, 14, 1)
    return rect.inset(16)


def page(ui: Ui, title: str, about: str = "") -> Rect:
    """The backdrop and heading of a screen, with its way back. Returns the room below them."""
    canvas, whole = ui.canvas, ui.rect

    def paint() -> None:
        scenery.landscape(canvas, whole, Camera.fitting(whole.inset(0, 8)))
        canvas.box(whole, theme.faded(theme.NIGHT, 0.5))

    canvas.layer("page", whole, paint)
    heading, room = whole.inset(max(theme.MARGIN, (whole.width - WIDEST_PAGE) / 2), 20).cut_top(44, 14)
    back, heading = heading.cut_right(100)
    named, rest = heading.cut_left(min(heading.width, canvas.measure(title, theme.TITLE, True)), 20)
    label(ui, named, title, theme.TITLE, bold=True)
    ui.toast_room = rest.inset(-6, 0) if rest.width > 360 else heading
    if about and rest.width > 60:
        label(ui, rest.moved(0, 5), about, colour=theme.MUTED)
    if hints(ui, back, [("ESCAPE", "Back")], 1.0):
        ui.window.back()
    return room


def hints(ui: Ui, rect: Rect, offers: Sequence[tuple[str, str]], align: float = CENTRE) -> str | None:
    """A line of keys and what they do. Returns the key that was pressed, or whose hint was clicked."""
    canvas, chosen, middle = ui.canvas, None, rect.centre[1]
    caps = [max(24.0, canvas.measure(key_cap(key), theme.SMALL, True) + 14) for key, _ in offers]
    widths = [cap + 7 + canvas.measure(action, theme.SMALL) for cap, (_, action) in zip(caps, offers, strict=True)]
    gap = min(22.0, (rect.width - sum(widths)) / max(1, len(offers) - 1))
    x = rect.x + align * (rect.width - sum(widths) - gap * (len(offers) - 1))
    for (key, action), cap, width in zip(offers, caps, widths, strict=True):
        touch = ui.touch(action, Rect(x - 4, middle - 16, width + 8, 32), focusable=False)
        canvas.box(Rect(x, middle - 12, cap, 24), theme.HOVER if touch.hovered else theme.CONTROL, 6)
        canvas.text(key_cap(key), x + cap / 2, middle, theme.SMALL, theme.TEXT, CENTRE, True)
        canvas.text(action, x + cap + 7, middle, theme.SMALL, theme.TEXT if touch.hovered else theme.MUTED)
        if touch.fired or ui.pressed(key):
            chosen = key
        x += width + gap
    return chosen
