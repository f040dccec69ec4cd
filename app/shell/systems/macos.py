"""macOS."""

import signal
from ctypes import byref, c_bool, c_uint16, c_ulong, c_void_p
from typing import Any

import pyglet
from pyglet.app import cocoa
from pyglet.libs.darwin import cocoapy

from alight.app.shell.systems.native import KEY_EVENTS, Native, symbol_of
from alight.app.shell.systems.positions import MAC_CODES

TERMINATE_CANCEL = 0

quartz = cocoapy.quartz
quartz.CGEventCreateKeyboardEvent.restype = c_void_p
quartz.CGEventCreateKeyboardEvent.argtypes = [c_void_p, c_uint16, c_bool]
quartz.CGEventKeyboardGetUnicodeString.argtypes = [c_void_p, c_ulong, c_void_p, c_void_p]


class SystemWindow(Native):
    types_before_key = True
    # Cocoa's own loop looks at pyglet's clock from a timer, which would otherwise fire 10,000 times a second.
    loop_interval_s = 0.002

    def layout(self) -> dict[str, str]:
        typed, length, character = {}, c_ulong(), c_uint16()
        for code, name in MAC_CODES.items():
            press = c_void_p(quartz.CGEventCreateKeyboardEvent(None, code, True))
            quartz.CGEventKeyboardGetUnicodeString(press, 1, byref(length), byref(character))
            cocoapy.cf.CFRelease(press)
            typed[name] = chr(character.value) if length.value else ""
        return typed

    def prepare_loop(self) -> None:
        """Cmd+Q, the Dock's Quit and Ctrl-C would end the process on the spot, with nothing asked or saved."""

        def applicationShouldTerminate_(delegate: object, sender: object) -> int:
            self.dispatch_event("on_close")
            return TERMINATE_CANCEL

        cocoa._AppDelegate_Implementation._AppDelegate.method("Q@")(applicationShouldTerminate_)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: pyglet.app.exit())

    def monitor(self) -> Any:
        number = self._nswindow.screen().deviceDescription().objectForKey_(cocoapy.get_NSString("NSScreenNumber"))
        screens: list[Any] = self.display.get_screens()
        return next((each for each in screens if each._cg_display_id == number.unsignedIntValue()), self.screen)

    def dispatch_event(self, *event: Any) -> None:
        if event[0] in KEY_EVENTS:
            current = cocoa.NSApplication.sharedApplication().currentEvent()
            if current.type() in (cocoapy.NSKeyDown, cocoapy.NSKeyUp) and current.keyCode() in MAC_CODES:
                event = event[0], symbol_of(MAC_CODES[current.keyCode()]), event[2]
        elif event[0] == "on_mouse_scroll":
            # pyglet turns the wheel's deltaY over as it does the mouse's, though it already counts upwards.
            event = *event[:4], -event[4]
        super().dispatch_event(*event)
