"""Opens pyglet windows, and says what to do where there can be none."""

import os
import sys
from importlib import import_module
from typing import Any

import pyglet

from alight.sim.errors import AlightError

SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "x11")
WITHOUT_A_WINDOW = "These need no window: alight train, evaluate, compare, lab, record, export, pilots and levels."


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def open_native(width: int, height: int, visible: bool = True) -> Any:
    """A window with an OpenGL 3.3 context. A hidden one needs no display: it then draws through EGL."""
    if not has_display():
        if visible:
            raise AlightError(f"there is no display to open a window on. {WITHOUT_A_WINDOW}")
        pyglet.options.headless = True
    pyglet.options.shadow_window = pyglet.options.debug_gl = False
    pyglet.options.dpi_scaling = "stretch"
    pyglet.options.osx_alt_loop = True  # Cocoa's own loop: pyglet's polling of it loses events after a while
    try:
        from pyglet import gl, window

        config = gl.Config(double_buffer=True, major_version=3, minor_version=3, red_size=8, green_size=8, blue_size=8)  # type: ignore[abstract]
        kind = import_module(f"alight.app.shell.systems.{SYSTEM}").SystemWindow if visible else window.Window
        return kind(width, height, "Alight", resizable=True, visible=visible, file_drops=True, config=config)
    except Exception as error:  # pyglet's errors for a missing display, library or driver share no base class
        advice = WITHOUT_A_WINDOW if visible else "On Linux without a display, install libegl1 and libgl1-mesa-dri."
        raise AlightError(f"cannot draw with OpenGL 3.3 here ({str(error).rstrip('.')}). {advice}") from error
