"""Turns pyglet's events into a queue of the game's own, with keys by name and places in canvas units."""

from collections import deque
from typing import Any

from alight.app.drawing.canvas import Canvas
from alight.app.widgets.event import NOWHERE, Event, Kind
from alight.app.widgets.keys import set_layout, shortcut_letter

SAME_KEYS = {"RETURN": "ENTER", "NUM_ENTER": "ENTER", "QUOTELEFT": "GRAVE"}
BUTTONS = {1: "left", 2: "middle", 4: "right"}


class Inbox:
    def __init__(self, native: Any, canvas: Canvas) -> None:
        from pyglet.window import key

        self._native, self._canvas, self._key = native, canvas, key
        self.events: deque[Event] = deque()
        self.mouse = NOWHERE
        native.push_handlers(self)
        self.read_layout()

    def read_layout(self) -> None:
        set_layout(self._native.layout())

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        if symbol is not None:
            text_came_first = self._native.types_before_key and self.events and self.events[-1].kind == "text"
            text = [self.events.pop()] if text_came_first else []
            self.events.extend([*self._presses(self._event("key", modifiers, name=self._name(symbol))), *text])
        return True  # or pyglet would close the window on Escape

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        if symbol is not None:
            self.events.append(Event("lift", self._name(symbol)))

    def on_text(self, text: str) -> None:
        self.events.append(Event("text", text))

    def on_deactivate(self) -> None:
        self.events.append(Event("blur"))

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        (width, height), whole = self._native.get_size(), self._canvas.rect
        self.mouse = x / max(1, width) * whole.width, (1 - y / max(1, height)) * whole.height

    def on_mouse_drag(self, x: float, y: float, across: float, up: float, buttons: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self.events.append(self._event("drag", modifiers, at=self.mouse))

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._click("press", x, y, button, modifiers)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._click("release", x, y, button, modifiers)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        if up:
            self.events.append(Event("wheel", at=self.mouse, wheel=up))

    def on_file_drop(self, x: float, y: float, paths: list[str]) -> None:
        self.events.extend(Event("drop", path) for path in paths)

    def on_close(self) -> bool:
        self.events.append(Event("quit"))
        return True

    def _presses(self, event: Event) -> list[Event]:
        if event.name == "TAB" and event.shift:
            return [event._replace(name="BACKTAB")]
        # Windows reports AltGr, which types, as Ctrl with Alt.
        if event.ctrl and not event.alt:
            self.read_layout()
            if len(letter := shortcut_letter(event.name)) == 1:
                return [Event("shortcut", f"CTRL+SHIFT+{letter}" if event.shift else f"CTRL+{letter}"), event]
        return [event._replace(ctrl=False)]

    def _click(self, kind: Kind, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button in BUTTONS:
            self.events.append(self._event(kind, modifiers, at=self.mouse, button=BUTTONS[button]))

    def _event(self, kind: Kind, modifiers: int, **details: Any) -> Event:
        masks = {"shift": self._key.MOD_SHIFT, "ctrl": self._key.MOD_ACCEL, "alt": self._key.MOD_ALT}
        held: dict[str, Any] = {name: bool(modifiers & mask) for name, mask in masks.items()}
        return Event(kind, **details, **held)

    def _name(self, symbol: int) -> str:
        name = self._key.symbol_string(symbol).lstrip("_").upper()
        return SAME_KEYS.get(name, name)
