"""The widget kit. See `ui` for how it works."""

from alight.app.widgets.buttons import Action, button_row
from alight.app.widgets.chart import Curve, chart
from alight.app.widgets.controls import button, chooser, entry, fold, plate, slider, toggle
from alight.app.widgets.dialogs import Picker, Prompt, Question, dialog
from alight.app.widgets.event import Event
from alight.app.widgets.keys import key_cap
from alight.app.widgets.lists import Column, scrolling, table
from alight.app.widgets.text import bar, figure, hints, label, page, panel, paragraph, paragraph_height, sentence
from alight.app.widgets.ui import Ui

__all__ = [
    "Action",
    "Column",
    "Curve",
    "Event",
    "Picker",
    "Prompt",
    "Question",
    "Ui",
    "bar",
    "button",
    "button_row",
    "chart",
    "chooser",
    "dialog",
    "entry",
    "figure",
    "fold",
    "hints",
    "key_cap",
    "label",
    "page",
    "panel",
    "paragraph",
    "paragraph_height",
    "plate",
    "scrolling",
    "sentence",
    "slider",
    "table",
    "toggle",
]
