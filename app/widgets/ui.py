"""Input and focus for one scene.

Widgets are functions that are called in every frame: each draws itself, takes the event if it is meant for it, and
returns its value. A scene is drawn once for each event, so a widget never sees two at a time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from alight.app.drawing.canvas import Canvas
from alight.app.drawing.rect import Rect
from alight.app.widgets.event import NOWHERE, Event

DIRECTIONS = {"LEFT": -1 + 0j, "RIGHT": 1 + 0j, "UP": -1j, "DOWN": 1j}
NOT_TYPED = {*DIRECTIONS, "ESCAPE", "ENTER", "TAB", "BACKTAB", "PAGEUP", "PAGEDOWN"}
EDITING = {"LEFT", "RIGHT", "CTRL+A", "CTRL+U", "CTRL+V"}


class Speaker(Protocol):
    def play(self, name: str) -> None: ...


class Host(Protocol):
    """What widgets and dialogs need of their window."""

    canvas: Canvas
    on_drop: Callable[[Path], object]

    @property
    def sound(self) -> Speaker: ...

    @property
    def mouse(self) -> tuple[float, float]: ...

    def clear_canvas(self) -> None: ...

    def clipboard(self) -> str: ...

    def back(self) -> None: ...

    def remove(self, scene: Any) -> None: ...

    def pick(self, title: str, options: Sequence[str], index: int, picked: Callable[[int], object]) -> None: ...


@dataclass(frozen=True)
class Touch:
    """How a widget stands. `pressed` is the mouse going down on it; `fired` is that, or Enter or Space."""

    focused: bool = False
    hovered: bool = False
    pressed: bool = False
    dragged: bool = False
    fired: bool = False


class Ui:
    def __init__(self, window: Host) -> None:
        self.window, self.canvas = window, window.canvas
        self.focus: str | None = None
        self.memory: dict[str, Any] = {}
        self.places: dict[str, Rect] = {}  # every widget, by its name
        self.event: Event | None = None
        self.mouse = NOWHERE
        self.typist: str | None = None  # the text entry that last had the focus
        self.live = False
        self.toast_room: Rect | None = None  # where a message hides nothing that matters
        self._order: list[str] = []
        self._grabbed: str | None = None

    @property
    def rect(self) -> Rect:
        return self.canvas.rect

    def run(self, draw: Callable[[Ui], None], event: Event | None, live: bool) -> None:
        """Draw a scene, then move the focus if no widget wanted the key. A scene under a dialog is not `live`."""
        self.event, self.live, self.places, self._order = event, live, {}, []
        self.mouse = event.at if event and event.at != NOWHERE else self.window.mouse if live else NOWHERE
        draw(self)
        if not live or (event and event.kind == "release"):
            self._grabbed = None
        if self.focus not in self._order:
            self.focus = next(iter(self._order), None)
        if self.focus and (key := self.pressed("TAB", "BACKTAB", *DIRECTIONS)):
            self.focus = self._neighbour(self.focus, key)
            self.window.sound.play("tick")

    def take(self, kind: str) -> Event | None:
        event = self.event
        if event is None or event.kind != kind:
            return None
        self.event = None
        return event

    def pressed(self, *keys: str) -> str | None:
        """Take the event if it is one of these keys. Keys that type belong to a text entry that has the focus."""
        event = self.event
        if event is None or event.kind not in ("key", "shortcut") or event.name not in keys:
            return None
        if self.types(event.name) and event.name not in NOT_TYPED:
            return None
        self.event = None
        return event.name

    def types(self, key: str) -> bool:
        """Whether a text entry has the focus, and a use for this key."""
        typing = self.focus is not None and self.typist == self.focus
        return typing and (key in EDITING or not (key in NOT_TYPED or key.startswith("CTRL+")))

    def hovers(self, rect: Rect) -> bool:
        return rect.holds(*self.mouse) and self.canvas.visible.holds(*self.mouse)

    def wheel(self, rect: Rect) -> float:
        return event.wheel if self.hovers(rect) and (event := self.take("wheel")) else 0.0

    def touch(self, name: str, rect: Rect, focusable: bool = True, fires: bool = True) -> Touch:
        """Enter a widget in this frame. Widgets that share a name are told apart by their order."""
        while name in self.places:
            name += "'"
        self.places[name] = rect
        hovered = self.hovers(rect)
        pressed = hovered and self.take("press") is not None
        if pressed:
            self._grabbed = name
        if focusable:
            self._order.append(name)
            if pressed or self.focus is None:
                self.focus = name
        focused = self.live and self.focus == name
        fired = pressed or (fires and focused and self.pressed("ENTER", "SPACE") is not None)
        if fired and fires:
            self.window.sound.play("click")
        return Touch(focused, hovered, pressed, self._grabbed == name, fired)

    def _neighbour(self, name: str, key: str) -> str:
        """The nearest widget in an arrow's direction. Up and down wrap round, as Tab does."""
        step = 1 if key in ("TAB", "DOWN") else -1
        in_order = self._order[(self._order.index(name) + step) % len(self._order)]
        if key not in DIRECTIONS:
            return in_order
        here, costs = self.places[name], {}
        for other in self._order:
            there = self.places[other]
            apart = (complex(*there.centre) - complex(*here.centre)) / DIRECTIONS[key]
            across = max(there.x - here.right, here.x - there.right)
            down = max(there.y - here.bottom, here.y - there.bottom)
            ahead, aside = (down, across) if key in ("UP", "DOWN") else (across, down)
            if apart.real > 0 and ahead > -1:
                costs[other] = ahead + (1000 + 3 * aside if aside >= 0 else 0) + abs(apart.imag) / 1000
        return min(costs, key=costs.__getitem__, default=in_order if key in ("UP", "DOWN") else name)
