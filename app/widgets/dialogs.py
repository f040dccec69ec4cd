"""Small views that float over a scene: a question, a line of text to type, a list to pick from."""

from collections.abc import Callable, Mapping, Sequence

from alight.app.drawing import theme
from alight.app.drawing.rect import Rect
from alight.app.widgets.controls import button, entry
from alight.app.widgets.lists import ROW_HEIGHT, Column, table
from alight.app.widgets.text import label, panel, paragraph, paragraph_height
from alight.app.widgets.ui import Host, Ui
from alight.app.widgets.view import View


def dialog(ui: Ui, title: str, width: float, height: float) -> Rect:
    """A card in the middle of a dimmed window. Returns the room under its title, `width` by `height`."""
    ui.canvas.box(ui.rect, theme.faded(theme.NIGHT, 0.66))
    card = ui.rect.centred(width + 48, height + 92)
    heading, room = panel(ui, card, theme.CARD).inset(8).cut_top(30, 14)
    label(ui, heading, title, theme.HEADING, bold=True)
    if ui.event and ui.event.kind == "press" and not ui.hovers(card):
        ui.take("press")
        ui.window.back()
    return room


class Question(View):
    """`answers` maps each button to what it does, or to None. The first has the focus; Escape does nothing."""

    floats = True

    def __init__(self, window: Host, title: str, text: str, answers: Mapping[str, Callable[[], object] | None]) -> None:
        super().__init__(window)
        self.title, self.text, self.answers = title, text, answers

    def draw(self, ui: Ui) -> None:
        width = max(460, 180 * len(self.answers))
        height = min(480, paragraph_height(ui, width, self.text))
        buttons, words = dialog(ui, self.title, width, height + 20 + theme.ROW).cut_bottom(theme.ROW, 20)
        paragraph(ui, words, self.text)
        for rect, (answer, action) in zip(buttons.columns(len(self.answers)), self.answers.items(), strict=True):
            if button(ui, rect, answer):
                self.window.remove(self)
                if action:
                    action()


class Prompt(View):
    """Asks for a line of text. If `accept` raises an AlightError, the dialog stays and the text can be put right."""

    floats = True

    def __init__(
        self, window: Host, title: str, value: str, accept: Callable[[str], object], longest: int = 40
    ) -> None:
        super().__init__(window)
        self.title, self.value, self.accept, self.longest = title, value, accept, longest

    def draw(self, ui: Ui) -> None:
        field, buttons = dialog(ui, self.title, 520, 2 * theme.ROW + 20).rows(2, 20)
        self.value = entry(ui, field, "", self.value, self.longest)
        cancel, agree = buttons.columns(2)
        if button(ui, cancel, "Cancel"):
            self.back()
        elif button(ui, agree, "OK", primary=True) or ui.pressed("ENTER"):
            self.accept(self.value)
            self.window.remove(self)


class Picker(View):
    floats = True

    def __init__(
        self, window: Host, title: str, options: Sequence[str], index: int, pick: Callable[[int], object]
    ) -> None:
        super().__init__(window)
        self.title, self.options, self.index, self.pick = title, options, index, pick

    def draw(self, ui: Ui) -> None:
        room = dialog(ui, self.title, 400, ROW_HEIGHT * min(13, len(self.options)))
        self.index, opened = table(
            ui, room, "options", [Column()], self.options, lambda text: [text], self.index, one_click=True
        )
        if opened:
            self.window.remove(self)
            self.pick(self.index)
