"""Turns pyglet's events into a queue of the game's own, with keys by name and places in canvas units."""

from collections import deque
from typing import Any

from alight.app.drawing.canvas import Canvas
from alight.app.widgets.ui import NOWHERE, Event

SAME_KEYS = {"RETURN": "ENTER", "NUM_ENTER": "ENTER"}
# X11 gives Shift+Tab a symbol that pyglet has no name for, so it arrives as the key's code.
X11_TAB_CODE = 23
LEFT_BUTTON = 1


class Inbox:
    def __init__(self, native: Any, canvas: Canvas) -> None:
        from pyglet.window import key

        self._native, self._canvas, self._key = native, canvas, key
        self.events: deque[Event] = deque()
        self.mouse = NOWHERE
        native.push_handlers(self)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        key, name = self._key, self._name(symbol)
        if symbol in (key.TAB, key.user_key(X11_TAB_CODE)) and modifiers & key.MOD_SHIFT:
            name = "BACKTAB"
        elif modifiers & key.MOD_ACCEL and name in ("A", "U", "V"):
            self.events.append(Event("shortcut", f"CTRL+{name}"))
        self.events.append(Event("key", name))
        return True  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.events.append(Event("lift", self._name(symbol)))

    def on_text(self, text: str) -> None:
        self.events.append(Event("text", text))

    def on_deactivate(self) -> None:
        # pyglet would take the next press of a key that was released elsewhere for a repeat, and drop it.
        getattr(self._native, "pressed_keys", set()).clear()
        self.events.append(Event("blur"))

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        (width, height), whole = self._native.get_size(), self._canvas.rect
        self.mouse = x / width * whole.width, (1 - y / height) * whole.height

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button == LEFT_BUTTON:
            self.events.append(Event("press", at=self.mouse))

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self.events.append(Event("release", at=self.mouse))

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        self.events.append(Event("wheel", at=self.mouse, wheel=up))

    def _name(self, symbol: int) -> str:
        name = self._key.symbol_string(symbol).lstrip("_")
        return SAME_KEYS.get(name, name)
