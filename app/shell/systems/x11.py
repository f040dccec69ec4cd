"""X11, and Wayland through XWayland."""

import ctypes
import re
from typing import Any

from pyglet.display.xlib import XlibScreen
from pyglet.libs.x11 import xlib
from pyglet.window import key

from alight.app.shell.systems.native import Native, symbol_of
from alight.app.shell.systems.positions import X11_CODES

# Shift+Tab has a symbol of its own, which pyglet does not know.
SYMBOLS = {23: key.TAB} | {code: symbol_of(name) for code, name in X11_CODES.items()}
CORE_KEYBOARD, STATE_BYTES, GROUP_SHIFT = 0x100, 32, 13


def _dpi(screen: Any) -> int:
    """pyglet's own reading takes whole numbers only, and desktops with fractional scaling write 120.5."""
    resources = xlib.XResourceManagerString(screen.display._display) or b""
    stated = re.search(rb"^Xft\.dpi:\s*(\d+\.?\d*)", resources, re.MULTILINE)
    return round(float(stated[1])) or 96 if stated else 96


XlibScreen.get_dpi = _dpi  # type: ignore[method-assign, assignment]


class SystemWindow(Native):
    _x_display: Any
    _x_ic: Any
    pressed_keys: set[int]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._down: dict[int, int] = {}
        super().__init__(*arguments, **options)

    def layout(self) -> dict[str, str]:
        state = (ctypes.c_ubyte * STATE_BYTES)()  # an XkbStateRec, which begins with the layout's number
        xlib._lib.XkbGetState(self._x_display, CORE_KEYBOARD, state)
        press = xlib.XKeyEvent(type=xlib.KeyPress, display=self._x_display, state=state[0] << GROUP_SHIFT)
        text, typed = ctypes.create_string_buffer(16), {}
        for press.keycode, name in X11_CODES.items():
            length = xlib.Xutf8LookupString(self._x_ic, press, text, len(text), None, None)
            typed[name] = text.raw[:length].decode(errors="ignore")
        return typed

    def on_deactivate(self) -> None:
        # pyglet would take the next press of a key that was released elsewhere for a repeat, and drop it.
        self.pressed_keys = set()
        self._down.clear()

    def _event_text_symbol(self, event: Any) -> tuple[str | None, int]:
        """A key goes up under the symbol that it went down with, whatever has happened to the layout since."""
        text, symbol = super()._event_text_symbol(event)
        if not (code := event.xkey.keycode):
            return text, symbol
        symbol = SYMBOLS.get(code, symbol)
        if event.type == xlib.KeyPress:
            return text, self._down.setdefault(code, symbol)
        return text, self._down.pop(code, symbol)
