"""What stands round the map: the tools, the rows of properties, and the words that teach them."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import sprites, theme
from alight.app.drawing.canvas import CENTRE, RIGHT, Canvas
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.editor import editing
from alight.app.editor.editing import TOOLS, Editor
from alight.app.editor.properties import Choice, Note, Number, Property, Switch, Words
from alight.app.editor.survey import Survey
from alight.app.shell.window import Window
from alight.app.widgets.text import sentence
from alight.sim.state import Array

HOW_TO = {
    editing.TUNNEL: "Drag to dig a tunnel, or click for a room. Shift digs straight.",
    editing.ROCK: "Drag round a rock, or click its corners one by one. Shift drags a box.",
    editing.SELECT: "Click a thing, and drag it or its corners. A dot between corners adds one.",
    editing.ERASE: "Click a tunnel, a rock, a stop or a fan to take it away.",
    editing.PLACE_START: "Click where the drone starts.",
    editing.STOP: "Click to add a stop. The drone lands on each in turn, and then on the pad.",
    editing.PLACE_PAD: "Click where the flight ends.",
    editing.FAN: "Drag the box in which a fan blows.",
}
# Lines in a square from -1-1j to 1+1j, with y down.
WAVE = np.linspace(-1, 1, 13) - 0.3j * np.sin(np.linspace(-np.pi, np.pi, 13))
ICONS: dict[str, list[Array | list[complex]]] = {
    editing.TUNNEL: [WAVE - 0.4j, WAVE + 0.4j],
    editing.ROCK: [[-1 + 0.7j, -0.6 - 0.3j, -0.1 - 0.8j, 0.6 - 0.4j, 1 + 0.7j, -1 + 0.7j]],
    editing.SELECT: [
        [-0.5 - 0.9j, -0.5 + 0.6j, -0.1 + 0.25j, 0.2 + 0.9j, 0.45 + 0.75j, 0.15 + 0.15j, 0.7 + 0.15j, -0.5 - 0.9j]
    ],
    editing.ERASE: [[-0.65 - 0.65j, 0.65 + 0.65j], [-0.65 + 0.65j, 0.65 - 0.65j]],
    editing.STOP: [[-1 + 0.7j, 1 + 0.7j], [-0.9j, 0.25j], [-0.4 - 0.15j, 0.25j, 0.4 - 0.15j]],
    editing.PLACE_PAD: [[-1 + 0.7j, 1 + 0.7j], [-0.2 + 0.7j, -0.2 - 0.9j, 0.7 - 0.5j, -0.2 - 0.1j]],
    editing.FAN: [np.array([-0.7 + 0.2j, -0.3j, 0.7 + 0.2j]) + shift for shift in (-0.55j, 0, 0.55j)],
}
STROKES = {tool: np.array([pair for line in lines for pair in pairwise(line)]).T for tool, lines in ICONS.items()}
WIDTHS: dict[type, float] = {Number: 260, Switch: 90, Choice: 210}


def palette(ui: w.Ui, rect: Rect, chosen: str) -> str | None:
    """Returns the tool that is clicked."""
    clicked = None
    for key, (tool, cell) in enumerate(
        zip(TOOLS, rect.cut_top(min(rect.height, 540))[0].rows(len(TOOLS), 6), strict=True), 1
    ):
        touch = ui.touch(tool, cell, focusable=False)
        ui.canvas.box(cell, theme.ACCENT if tool == chosen else theme.HOVER if touch.hovered else theme.CONTROL, 10)
        colour = theme.NIGHT if tool == chosen else theme.TEXT
        _icon(ui.canvas, tool, complex(cell.centre[0], cell.centre[1] - 9), colour)
        w.label(ui, cell.cut_bottom(26)[0], tool, theme.SMALL, colour, CENTRE)
        ui.canvas.text(str(key), cell.x + 7, cell.y + 11, 12, theme.NIGHT if tool == chosen else theme.FAINT)
        clicked = tool if touch.fired else clicked
    return clicked


def key_button(ui: w.Ui, rect: Rect, text: str, key: str = "", lit: bool = False) -> bool:
    """A button that shows its key, and leaves the focus on the map."""
    touch, canvas, cap = ui.touch(text, rect, focusable=False), ui.canvas, w.key_cap(key) if key else ""
    plain = theme.HOVER if touch.hovered else theme.CONTROL
    canvas.box(rect, (theme.rgb(0xFFD48A) if touch.hovered else theme.ACCENT) if lit else plain, theme.RADIUS)
    room = rect.inset(10, 0)
    if cap:
        corner, room = room.cut_right(20, 4)
        canvas.box(corner.centred(20, 20), theme.faded(theme.NIGHT, 0.2 if lit else 0.6), 5)
        w.label(ui, corner, cap, 12, theme.NIGHT if lit else theme.MUTED, CENTRE, bold=True)
    w.label(ui, room.inset(-4, 0), text, 16, theme.NIGHT if lit else theme.TEXT, CENTRE, bold=lit)
    return touch.fired


def sheet(ui: w.Ui, window: Window, rect: Rect, properties: Iterable[Property]) -> None:
    """One under another."""
    with w.scrolling(ui, rect, "properties", 6) as stack:
        for each in properties:
            noted = isinstance(each, Note) and w.paragraph_height(ui, stack.rest.width - 20, each.text, theme.SMALL)
            _control(ui, window, stack.take(noted or 38), each)


def strip(ui: w.Ui, window: Window, room: Rect, properties: list[Property], deletes: bool) -> tuple[Rect, bool]:
    """Side by side, in the middle of `room`. Returns the room taken, and whether Delete is clicked."""
    widths = [WIDTHS[type(each)] for each in properties] + ([84] if deletes else [])
    if not widths:
        return Rect(0, 0, 0, 0), False
    spare = room.width - 6 * (len(widths) + 1)
    widths = [width * min(1, spare / sum(widths)) for width in widths]
    card = room.centred(sum(widths) + 6 * (len(widths) + 1), room.height)
    ui.canvas.box(card, theme.PANEL, 14)
    rest = card.inset(6)
    for each, width in zip(properties, widths, strict=False):
        cell, rest = rest.cut_left(width, 6)
        if not isinstance(each, Switch):
            _control(ui, window, cell, each)
        elif key_button(ui, cell, each.label, lit=each.value):
            each.put(not each.value)
    return card, deletes and key_button(ui, rest, "Delete")


def ask(window: Window, words: Words) -> None:
    window.push(w.Prompt(window, words.label, words.value, words.put, words.longest))


def advice(editor: Editor, survey: Survey | None) -> str:
    if editor.outline:
        return "Click the next corner. Enter, or a click on the first, closes the rock."
    if editor.tool == editing.TUNNEL and not editor.level.tunnel:
        return "The first tunnel turns the sky into rock. Drag from the drone to the flag."
    if editor.tool == editing.TUNNEL and survey and survey.beyond and not editor.document.can_undo:
        return "Hold the mouse button and dig a winding way from the drone to the flag."
    return HOW_TO[editor.tool]


def status(editor: Editor, survey: Survey | None) -> tuple[str, Colour]:
    level = editor.level
    if survey is None:
        return "Looking for the way…", theme.MUTED
    if survey.beyond and not (editor.document.can_undo or editor.document.source.digest):
        return "The route is drawn as you dig. The red mark is where it meets the rock.", theme.MUTED
    if survey.problem:
        return sentence(survey.problem.text), theme.BAD
    if not level.is_mission:
        return f"The way is open, and {survey.metres:.0f} m long.", theme.GOOD
    text = f"The way is open: {survey.metres:.0f} m. "
    if level.fuel < survey.fuel / 2 and not any(stop.refuel for stop in level.stop):
        return text + f"A person needs about {survey.fuel:,} fuel, and the tank holds {level.fuel:,}.", theme.ACCENT
    return text + "Bronze {:g} s, silver {:g} s, gold {:g} s.".format(*level.medals or survey.medals), theme.GOOD


def _control(ui: w.Ui, window: Window, rect: Rect, each: Property) -> None:
    value: float
    match each:
        case Note():
            w.paragraph(ui, rect.inset(10, 0), each.text, theme.SMALL)
        case Words():
            touch = ui.touch(each.label, rect)
            w.plate(ui, rect, touch)
            name, field = rect.inset(14, 0).cut_left(56)
            w.label(ui, name, each.label, colour=theme.MUTED)
            w.label(ui, field, each.value or "…", align=RIGHT)
            if touch.fired:
                ask(window, each)
        case Number(label, value, put, low, high, step, shown):
            if (value := w.slider(ui, rect, label, value, low, high, step, shown)) != each.value:
                with window.reporting():
                    put(value)
        case Switch():
            if w.toggle(ui, rect, each.label, each.value) != each.value:
                with window.reporting():
                    each.put(not each.value)
        case Choice():
            if (at := w.chooser(ui, rect, each.label, each.options, each.value)) != each.value:
                with window.reporting():
                    each.put(at)


def _icon(canvas: Canvas, tool: str, at: complex, colour: Colour) -> None:
    if tool == editing.PLACE_START:
        width, height = (70 * side for side in sprites.DRONE_PICTURE_M)
        canvas.sprites(canvas.atlas.region(sprites.drone, 96), np.array([at]), width, height, theme.WHITE)
    else:
        starts, ends = at + 13 * STROKES[tool]
        canvas.segments(starts, ends, colour, 2)
