"""What the game asks of a pyglet window, beyond what pyglet offers."""

from typing import Any

from pyglet import window
from pyglet.window import key

USUAL_RATE = 60.0
KEY_EVENTS = ("on_key_press", "on_key_release")


def symbol_of(name: str) -> int:
    return int(getattr(key, f"_{name}" if name.isdigit() else name))


class Native(window.Window):  # type: ignore[misc]
    """Its key events carry the symbol that a US keyboard has in the key's place."""

    types_before_key = False
    loop_interval_s: float | None = None

    def layout(self) -> dict[str, str]:
        """What each key types by itself, by the key's name."""
        raise NotImplementedError

    def prepare_loop(self) -> None:
        """pyglet's event loop is about to start."""

    def draw(self, dt: float) -> None:
        """pyglet would flip the buffers here. The game does so itself, when the picture has changed."""

    def monitor(self) -> Any:
        """The one that shows most of the window."""
        (x, y), (width, height) = self.get_location(), self.get_framebuffer_size()

        def shown(screen: Any) -> int:
            across = min(x + width, screen.x + screen.width) - max(x, screen.x)
            down = min(y + height, screen.y + screen.height) - max(y, screen.y)
            return int(max(0, across) * max(0, down))

        return max(self.display.get_screens(), key=shown)

    def refresh_rate(self) -> float:
        """Virtual displays and some built-in panels state none."""
        mode = self.monitor().get_mode()
        return float(mode.rate) if mode and mode.rate >= 24 else USUAL_RATE

    def fill_screen(self, full: bool) -> None:
        self.set_fullscreen(full, self.monitor() if full else None)
