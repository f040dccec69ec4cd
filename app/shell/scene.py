"""What every screen is."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alight.app.shell.window import Window
    from alight.app.widgets.ui import Ui


class Scene:
    """An AlightError or OSError raised in any of these methods is shown as a message, and the game goes on."""

    floats = False  # whether the scene under it shows round it

    def __init__(self, window: "Window") -> None:
        self.window = window

    def enter(self) -> None:
        """It has come to the top: when it is opened, and again whenever a scene over it closes."""

    def update(self, seconds: float) -> None:
        """Let time pass. Only the top scene is updated."""

    def draw(self, ui: "Ui") -> None:
        """Cover the whole window and act on the widgets. It runs once a frame and once more for each event."""

    def back(self) -> None:
        """Escape was pressed, and no widget took it."""
        self.window.remove(self)

    def blur(self) -> None:
        """The window has lost the keyboard."""

    def drop(self, file: Path) -> None:
        """A file has been dropped on the window."""

    def close(self) -> None:
        """It has left the stack, or the window is closing."""
