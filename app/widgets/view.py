"""Whatever a window can stack: a scene, or a dialog over one."""

from pathlib import Path

from alight.app.widgets.event import Event
from alight.app.widgets.ui import Host, Ui


class View:
    """An AlightError or OSError raised in any of these methods is shown as a message, and the game goes on."""

    floats = False  # whether the view under it shows round it

    def __init__(self, window: Host) -> None:
        self.window = window

    def enter(self) -> None:
        """It has come to the top: when it is opened, and again whenever a view over it closes."""

    def update(self, seconds: float) -> None:
        """Let time pass. Only the top view is updated."""

    def draw(self, ui: Ui) -> None:
        """Cover the whole window. It runs once a frame, and once more for each event that is offered to its widgets."""

    def on_key(self, key: str) -> bool:
        """A key, or a shortcut such as "CTRL+S". Returns whether it was taken; if not, the widgets are offered it.

        Keys that type go straight to a text entry that has the focus.
        """
        return False

    def on_press(self, event: Event) -> None:
        """A mouse button has gone down, and no widget took it."""

    def on_drag(self, event: Event) -> None:
        """The mouse has moved since `on_press`."""

    def on_release(self, event: Event) -> None:
        """It follows every `on_press`, wherever the mouse has gone."""

    def on_wheel(self, event: Event) -> None:
        """The wheel has turned, and no widget took it."""

    def back(self) -> None:
        """Escape was pressed, and nothing took it."""
        self.window.remove(self)

    def blur(self) -> None:
        """The window has lost the keyboard."""

    def drop(self, file: Path) -> None:
        """A file has been dropped on the window."""
        self.window.on_drop(file)

    def may_quit(self) -> bool:
        """To ask first, open a question whose answers call `window.quit` again, and return False."""
        return True

    def close(self) -> None:
        """It has left the stack, or the window is closing."""
