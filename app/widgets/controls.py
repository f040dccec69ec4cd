"""Controls of one row. Each is known by its label, or by `name` if the label changes, and returns its new value."""

from collections.abc import Sequence

from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect
from alight.app.widgets.text import bar, label
from alight.app.widgets.ui import Touch, Ui

PADDING = 14


def button(ui: Ui, rect: Rect, text: str, primary: bool = False, enabled: bool = True, name: str = "") -> bool:
    touch = ui.touch(name or text, rect) if enabled else Touch()
    if primary and enabled:
        ui.canvas.box(rect, theme.rgb(0xFFD48A) if touch.hovered else theme.ACCENT, theme.RADIUS)
        if touch.focused:
            ui.canvas.box(rect.inset(-4), theme.TEXT, theme.RADIUS + 4, 2)
    else:
        plate(ui, rect, touch)
    colour = theme.FAINT if not enabled else theme.NIGHT if primary else theme.TEXT
    label(ui, rect.inset(6, 0), text, colour=colour, align=CENTRE, bold=primary)
    return touch.fired


def toggle(ui: Ui, rect: Rect, text: str, on: bool) -> bool:
    touch = ui.touch(text, rect)
    on ^= touch.fired
    switch, word = _labelled(ui, rect, text, touch, 80).cut_right(42, 8)
    switch = switch.centred(42, 22)
    label(ui, word, "On" if on else "Off", theme.SMALL, theme.MUTED, RIGHT)
    ui.canvas.box(switch, theme.GOOD if on else theme.NIGHT, 11)
    ui.canvas.circle(
        switch.right - 11 if on else switch.x + 11, switch.centre[1], 8, theme.NIGHT if on else theme.MUTED
    )
    return on


def chooser(ui: Ui, rect: Rect, text: str, options: Sequence[str], index: int) -> int:
    """Left and right step through the options. Enter, or a click on the value, lists them all."""
    touch = ui.touch(text, rect)
    field = _labelled(ui, rect, text, touch, _field_width(ui, rect, text))
    if not options:
        return index
    (less, _), (more, _) = field.cut_left(18), field.cut_right(18)
    index = int(ui.memory.pop(f"{text} picked", index)) % len(options)
    step = _step(ui, touch)
    if touch.pressed:
        step = more.inset(-PADDING, 0).holds(*ui.mouse) - less.inset(-8, 0).holds(*ui.mouse)
    if touch.fired and not step:
        ui.window.pick(text, options, index, lambda at: ui.memory.update({f"{text} picked": at}))
    index = (index + step) % len(options)
    for side, arrow in ((less, -1), (more, 1)):
        _chevron(ui, complex(*side.centre), arrow)
    label(ui, field.inset(20, 0), options[index], align=CENTRE)
    return index


def slider(
    ui: Ui, rect: Rect, text: str, value: float, low: float, high: float, step: float, shown: str = "{:g}"
) -> float:
    """`shown` formats the value, which is returned unchanged until the player moves it."""
    touch = ui.touch(text, rect, fires=False)
    number, track = _labelled(ui, rect, text, touch, min(280, 0.58 * rect.width)).cut_right(58, 12)
    wanted = value + step * _step(ui, touch)
    if touch.pressed:
        ui.memory["on track"] = track.inset(-12, 0).holds(*ui.mouse)
    if touch.dragged and ui.memory["on track"]:
        wanted = low + (high - low) * (ui.mouse[0] - track.x) / track.width
    if wanted != value:
        value = round(min(high, max(low, low + round((wanted - low) / step) * step)), 10)
    share = min(1.0, max(0.0, (value - low) / ((high - low) or 1)))
    bar(ui, track.centred(track.width, 6), share, theme.ACCENT)
    ui.canvas.circle(track.x + share * track.width, track.centre[1], 8, theme.TEXT)
    label(ui, number, shown.format(value), align=RIGHT)
    return value


def entry(ui: Ui, rect: Rect, text: str, value: str, longest: int = 40, wide: bool = False) -> str:
    """Typed text. Ctrl+V pastes, and Ctrl+A or Ctrl+U clears. Enter is left for the scene to take."""
    touch = ui.touch(text, rect, fires=False)
    field = _labelled(ui, rect, text, touch, _field_width(ui, rect, text, 1 if wide else 0.5))
    caret = len(value)
    if touch.focused:
        if ui.typist == ui.focus and not touch.pressed:
            caret -= min(caret, ui.memory.get("after caret", 0))
        ui.typist = ui.focus
        value, caret = _edited(ui, value, caret, longest)
        ui.memory["after caret"] = len(value) - caret
    ui.canvas.box(field.inset(-6, 6), theme.faded(theme.NIGHT, 0.6), 6)
    before = ui.canvas.measure(value[:caret])
    x = field.x + 2 - (max(0, before + 8 - field.width) if touch.focused else 0)
    with ui.canvas.clipped(field):
        ui.canvas.text(value, x, field.centre[1])
        if touch.focused:
            ui.canvas.box(Rect(x + before, field.centre[1] - 10, 2, 20), theme.ACCENT)
    return value


def fold(ui: Ui, rect: Rect, text: str, opened: bool) -> bool:
    """A heading that opens and closes. The caller draws what is under it."""
    touch = ui.touch(text, rect)
    opened ^= touch.fired
    if touch.focused or touch.hovered:
        plate(ui, rect, touch)
    _chevron(ui, complex(rect.x + PADDING + 4, rect.centre[1]), 1j if opened else 1)
    label(ui, rect.cut_left(PADDING + 20, 0)[1], text, colour=theme.MUTED)
    return opened


def plate(ui: Ui, rect: Rect, touch: Touch) -> None:
    """What a control stands on. The focus shows as an outline."""
    ui.canvas.box(rect, theme.HOVER if touch.hovered or touch.focused else theme.CONTROL, theme.RADIUS)
    if touch.focused:
        ui.canvas.box(rect, theme.ACCENT, theme.RADIUS, 2)


def _labelled(ui: Ui, rect: Rect, text: str, touch: Touch, width: float) -> Rect:
    plate(ui, rect, touch)
    field, words = rect.inset(PADDING, 0).cut_right(width, 8)
    if text:
        label(ui, words, text, colour=theme.TEXT if touch.focused else theme.MUTED)
    return field


def _field_width(ui: Ui, rect: Rect, text: str, share: float = 0.5) -> float:
    if not text:
        return rect.width - 2 * PADDING
    return min(max(220, rect.width * share), rect.width - ui.canvas.measure(text) - 3 * PADDING)


def _step(ui: Ui, touch: Touch) -> int:
    key = touch.focused and ui.pressed("LEFT", "RIGHT")
    if key:
        ui.window.sound.play("tick")
    return (key == "RIGHT") - (key == "LEFT")


def _chevron(ui: Ui, at: complex, way: complex) -> None:
    ui.canvas.line([at + way * (-3 - 6j), at + way * 3, at + way * (-3 + 6j)], theme.ACCENT)


def _edited(ui: Ui, value: str, caret: int, longest: int) -> tuple[str, int]:
    key = ui.event.name if ui.event and ui.event.kind in ("key", "shortcut") else ""
    if key == "CTRL+V" or (ui.event and ui.event.kind == "text"):
        typed = event.name if (event := ui.take("text")) else ui.window.clipboard()
        ui.event = None
        added = "".join(filter(str.isprintable, typed))[: max(0, longest - len(value))]
        return value[:caret] + added + value[caret:], caret + len(added)
    before = max(0, caret - 1)
    edits = {
        "BACKSPACE": (value[:before] + value[caret:], before),
        "DELETE": (value[:caret] + value[caret + 1 :], caret),
        "LEFT": (value, before),
        "RIGHT": (value, min(len(value), caret + 1)),
        "CTRL+U": ("", 0),
        "CTRL+A": ("", 0),
        "HOME": (value, 0),
        "END": (value, len(value)),
    }
    if key in edits:
        ui.event = None
    return edits.get(key, (value, caret))
