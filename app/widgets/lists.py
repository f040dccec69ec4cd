"""Things that scroll: a table that draws only the rows in sight, and a column of any widgets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, LEFT
from alight.app.drawing.rect import Rect, Stack
from alight.app.widgets.text import label, paragraph
from alight.app.widgets.ui import Ui

ROW_HEIGHT, HEADING_HEIGHT, BAR_WIDTH = 36, 26, 12


class Column(NamedTuple):
    heading: str = ""
    weight: float = 1.0  # its share of the width
    align: float = LEFT


def table[T](
    ui: Ui,
    rect: Rect,
    name: str,
    columns: Sequence[Column],
    items: Sequence[T],
    cells: Callable[[T], Sequence[str]],
    index: int,
    empty: str = "",
    one_click: bool = False,
    passive: bool = False,
) -> tuple[int, bool]:
    """Returns the selected row, and whether it was opened: by Enter, or by a click when it was already selected.

    `cells` is asked only for the rows in sight. A `passive` table takes no keys, and -1 selects none of its rows.
    """
    if not items:
        paragraph(ui, rect.centred(min(440, rect.width - 20), 72), empty, align=CENTRE)
        return -1 if passive else 0, False
    if any(column.heading for column in columns):
        heading, rect = rect.cut_top(HEADING_HEIGHT, 2)
        for column, cell in zip(columns, _cells(heading, columns), strict=True):
            label(ui, cell, column.heading, theme.SMALL, theme.FAINT, column.align)
    fit, last = max(1, int(rect.height / ROW_HEIGHT)), len(items) - 1
    offset, followed = ui.memory.get(f"{name} scroll", (0.0, None))
    offset = _scrolled(ui, rect, name, offset, (len(items) - fit) * ROW_HEIGHT)
    top = round(offset / ROW_HEIGHT)
    touch = ui.touch(name, rect, focusable=not passive)
    index, opened = min(last, max(-1 if passive else 0, index)), touch.fired
    pointed = top + int((ui.mouse[1] - rect.y) / ROW_HEIGHT) if touch.hovered else -1
    if touch.pressed:
        on_row = pointed <= min(last, top + fit - 1)
        index, opened = pointed if on_row else index, on_row and (one_click or pointed == index)
    # At either end the arrow is left alone, and moves the focus on.
    moves = {"UP": -1, "DOWN": 1, "PAGEUP": -fit, "PAGEDOWN": fit, "HOME": -last, "END": last}
    places = {key: min(last, max(0, index + move)) for key, move in moves.items()}
    if touch.focused and (key := ui.pressed(*(key for key, place in places.items() if place != index))):
        index = places[key]
        ui.window.sound.play("tick")
    if index != followed:
        top = max(0, min(index, max(top, index - fit + 1)))
        offset = top * ROW_HEIGHT
    ui.memory[f"{name} scroll"] = offset, index
    for at in range(top, min(len(items), top + fit)):
        row = Rect(rect.x, rect.y + (at - top) * ROW_HEIGHT, rect.width, ROW_HEIGHT)
        if at in (index, pointed):
            plate = row.cut_right(BAR_WIDTH if len(items) > fit else 0, 0)[1].inset(0, 1)
            ui.canvas.box(plate, theme.HOVER if at == index else theme.CONTROL, 8)
            if at == index and (touch.focused or passive):
                ui.canvas.box(plate, theme.ACCENT, 8, 2)
        for number, (column, cell, text) in enumerate(
            zip(columns, _cells(row, columns), cells(items[at]), strict=True)
        ):
            colour = theme.ACCENT if text[:1] in ("★", "☆") else theme.MUTED if number and at != index else theme.TEXT
            label(ui, cell, text, colour=colour, align=column.align)
    return index, opened


@contextmanager
def scrolling(ui: Ui, rect: Rect, name: str, gap: float = theme.GAP) -> Iterator[Stack]:
    """Rows taken from the stack scroll inside `rect`, by the wheel, by the bar, or to follow the focus."""
    offset, height, followed = ui.memory.get(f"{name} scroll", (0.0, 0.0, None))
    offset = _scrolled(ui, rect, name, offset, height - rect.height)
    earlier = set(ui.places)
    stack = Stack(Rect(rect.x, rect.y - offset, rect.width - (BAR_WIDTH if height > rect.height else 0), 1e6), gap)
    with ui.canvas.clipped(rect.inset(-4)):
        yield stack
    height = stack.rest.y - gap + offset - rect.y
    if ui.focus != followed and ui.focus in ui.places.keys() - earlier:
        place = ui.places[ui.focus]
        offset += max(0, place.bottom + theme.ROW - rect.bottom) + min(0, place.y - theme.ROW - rect.y)
    if key := ui.pressed("PAGEUP", "PAGEDOWN"):
        offset += rect.height * (0.8 if key == "PAGEDOWN" else -0.8)
    ui.memory[f"{name} scroll"] = offset, height, ui.focus


def _scrolled(ui: Ui, rect: Rect, name: str, offset: float, most: float) -> float:
    """Draw the scroll bar, and return the offset after the wheel and dragging."""
    if most <= 0:
        return 0.0
    track = rect.cut_right(BAR_WIDTH)[0]
    length = max(28, rect.height**2 / (rect.height + most))
    travel = max(1, rect.height - length)
    if ui.touch(f"{name} bar", track, focusable=False, fires=False).dragged:
        offset = (ui.mouse[1] - rect.y - length / 2) / travel * most
    offset = min(most, max(0, offset - 2 * ROW_HEIGHT * ui.wheel(rect)))
    ui.canvas.box(Rect(track.right - 5, rect.y + offset / most * travel, 5, length), theme.FAINT, 2.5)
    return offset


def _cells(row: Rect, columns: Sequence[Column]) -> Iterator[Rect]:
    x, unit = row.x + 12, (row.width - 20) / sum(column.weight for column in columns)
    for column in columns:
        yield Rect(x, row.y, column.weight * unit - 12, row.height)
        x += column.weight * unit
