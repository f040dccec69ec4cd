"""What every screen is."""

from alight.app.shell.window import Window
from alight.app.widgets.view import View


class Scene(View):
    """A view that knows the whole window: its preferences, keyboard, sound and services."""

    window: Window

    def __init__(self, window: Window) -> None:
        super().__init__(window)
