"""A row of buttons, each with what it does."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.widgets.controls import button
from alight.app.widgets.ui import Ui


class Action(NamedTuple):
    do: Callable[[], object]
    enabled: bool = True
    label: str = ""  # if that is not always its name
    primary: bool = False


def button_row(ui: Ui, rect: Rect, actions: Mapping[str, Action]) -> None:
    """Each button is as wide as its name needs, and they share what is left."""
    widths = [ui.canvas.measure(name) for name in actions]
    spare = (rect.width + theme.GAP - sum(widths)) / len(actions) - theme.GAP
    for width, (name, action) in zip(widths, actions.items(), strict=True):
        cell, rect = rect.cut_left(width + spare)
        if button(ui, cell, action.label or name, action.primary, action.enabled, name):
            action.do()
