"""Windows."""

import ctypes
from typing import Any

from pyglet.libs.win32 import _user32, constants
from pyglet.window.win32 import Win32EventHandler

from alight.app.shell.systems.native import KEY_EVENTS, Native, symbol_of
from alight.app.shell.systems.positions import SCAN_CODES

SCAN_CODE_TO_KEY, SHIFT_STATES, KEEP_DEAD_KEYS = 1, 256, 4
# What Windows calls a key that the layout has no code for. Some senders say 0, on which pyglet raises.
NO_KEY = 0xFF


class SystemWindow(Native):
    _position: str | None = None  # of the key whose message is being handled

    def layout(self) -> dict[str, str]:
        text, nothing_held, typed = ctypes.create_unicode_buffer(8), (ctypes.c_ubyte * SHIFT_STATES)(), {}
        for code, name in SCAN_CODES.items():
            virtual = _user32.MapVirtualKeyW(code, SCAN_CODE_TO_KEY)
            length = _user32.ToUnicode(virtual, code, nothing_held, text, len(text), KEEP_DEAD_KEYS)
            typed[name] = text.value[: abs(length)]
        return typed

    def monitor(self) -> Any:
        return self.get_window_screen()

    def dispatch_event(self, *event: Any) -> None:
        if event[0] in KEY_EVENTS and self._position:
            event = event[0], symbol_of(self._position), event[2]
        super().dispatch_event(*event)

    @Win32EventHandler(constants.WM_KEYDOWN)
    @Win32EventHandler(constants.WM_KEYUP)
    @Win32EventHandler(constants.WM_SYSKEYDOWN)
    @Win32EventHandler(constants.WM_SYSKEYUP)
    def _event_key(self, message: int, virtual: int, details: int) -> Any:
        # The ninth bit marks an extended key: the keypad's slash has the scan code of the main one.
        self._position = SCAN_CODES.get(details >> 16 & 0x1FF)
        try:
            return super()._event_key(message, virtual or NO_KEY, details)
        finally:
            self._position = None
