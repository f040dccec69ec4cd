"""The window: what every scene can reach, and what happens in a frame."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from alight.app.drawing.canvas import Canvas, Step
from alight.app.shell.clock import Chore
from alight.app.shell.display import open_native
from alight.app.shell.events import Inbox
from alight.app.shell.icon import set_icon
from alight.app.shell.keyboard import Keyboard
from alight.app.shell.loop import Loop
from alight.app.shell.preferences import Preferences, load_preferences, store_preferences
from alight.app.shell.sound import Sound
from alight.app.shell.stack import SceneStack
from alight.app.widgets.dialogs import Picker, Question
from alight.app.widgets.event import Event
from alight.app.widgets.toasts import Toasts
from alight.app.widgets.ui import Ui
from alight.app.widgets.view import View
from alight.sim.errors import AlightError, explain

if TYPE_CHECKING:
    from alight.sim.level_format import Level

LONGEST_STEP_S = 0.1
LAYOUT_EVERY_S = 0.5


class Service(Protocol):
    """Work that goes on whichever scene is on top."""

    def update(self, seconds: float) -> None: ...

    def close(self) -> None: ...


class Window:
    def __init__(self, width: int = 1280, height: int = 720) -> None:
        self.native = open_native(width, height)
        from alight.app.drawing.gpu import Gpu

        self.native.set_minimum_size(640, 480)
        set_icon(self.native)
        self.native.push_handlers(on_expose=self._exposed)
        self.canvas, self.gpu = Canvas(), Gpu()
        self.inbox = Inbox(self.native, self.canvas)
        self.keyboard, self.toasts, self.sound = Keyboard(), Toasts(), Sound()
        self._stack = SceneStack(self, self.keyboard, self.reporting)
        self.scenes = self._stack.scenes
        self.services: dict[type, Service] = {}
        self.closed = False
        self.on_quit: Callable[[Window], None] = Window.close
        self.on_drop: Callable[[Path], object] = lambda file: None
        self.on_edit: Callable[[Level], object] = lambda level: None
        self._objection: View | None = None  # what a scene opened when it would not quit
        self._layout = Chore(LAYOUT_EVERY_S)
        self._shown: list[Step] = []
        self.preferences = Preferences()
        with self.reporting():
            self.preferences = load_preferences()

    @property
    def scene(self) -> View:
        return self.scenes[-1]

    @property
    def ui(self) -> Ui:
        return self._stack.uis[self.scene]

    @property
    def mouse(self) -> tuple[float, float]:
        return self.inbox.mouse

    def push(self, scene: View) -> None:
        self._stack.push(scene)

    def pop(self) -> None:
        self.remove(self.scene)

    def replace(self, scene: View) -> None:
        """Put a scene in the place of the top one."""
        self.pop()
        self.push(scene)

    def remove(self, scene: View) -> None:
        self._stack.remove(scene)

    def back(self) -> None:
        self.scene.back()

    def toast(self, text: str, problem: bool = False) -> None:
        self.toasts.add(text, problem)

    def confirm(self, title: str, text: str, verb: str, action: Callable[[], object]) -> None:
        self.push(Question(self, title, text, {"Cancel": None, verb: action}))

    def pick(self, title: str, options: Sequence[str], index: int, picked: Callable[[int], object]) -> None:
        self.push(Picker(self, title, options, index, picked))

    def clipboard(self) -> str:
        return str(self.native.get_clipboard_text())

    def clear_canvas(self) -> None:
        self.canvas.begin(*self.native.get_framebuffer_size())

    def change_preferences(self, **changes: Any) -> None:
        """Changes hold in this window even if they cannot be stored."""
        if replace(self.preferences, **changes) != self.preferences:
            self.preferences = replace(self.preferences, **changes)
            with self.reporting():
                store_preferences(**changes)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error that the player can put right, and go on."""
        try:
            yield
        except (AlightError, OSError) as error:
            text = explain(error)
            self.toast(text[:1].upper() + text[1:] if text.split(" ")[0].isalpha() else text, problem=True)

    def quit(self) -> None:
        """The player wants to leave. Each scene may ask something first, and then `on_quit`."""
        if self._objection in self.scenes:
            return
        try:
            top = self.scene
            if all(scene.may_quit() for scene in self.scenes[::-1]):
                self.on_quit(self)
            elif self.scene is not top:
                self._objection = self.scene
        except (AlightError, OSError) as error:
            self.push(Question(self, "Before you go", explain(error), {"Quit anyway": self.close, "Stay": None}))

    def close(self) -> None:
        self.closed = True

    def run(self) -> None:
        try:
            Loop(self.native, self._advance).run()
        finally:
            self.destroy()

    def frame(self, seconds: float) -> None:
        """One frame without the loop, for a caller that keeps the time itself."""
        self.native.dispatch_events()
        self._advance(seconds)

    def destroy(self) -> None:
        while self.scenes:
            self.pop()
        while self.services:
            with self.reporting():
                self.services.popitem()[1].close()
        self.sound.close()
        self.native.close()

    def _advance(self, seconds: float) -> bool:
        """Act on the events that have come, let `seconds` pass and show the result. Returns whether to go on."""
        seconds = min(seconds, LONGEST_STEP_S)
        self.native.switch_to()
        if self.preferences.full_screen != self.native.fullscreen:
            self.native.fill_screen(self.preferences.full_screen)
            set_icon(self.native)  # the system's window has been made anew
        if self._layout.due(seconds):
            self.inbox.read_layout()
        while self.inbox.events and self._open():
            with self.reporting():
                self._handle(self.inbox.events.popleft())
        if self._open() and (key := self.keyboard.repeat(seconds)):
            with self.reporting():
                self._stack.key(Event("key", key))
        self.toasts.update(seconds)
        for running in [*self.services.values(), self.scene] if self._open() else []:
            with self.reporting():
                running.update(seconds)
        if self._open():
            self._show()
        self.sound.update(self.preferences.volume, seconds)
        return not self.closed

    def _open(self) -> bool:
        self.closed |= not self._stack.settle()
        return not self.closed

    def _handle(self, event: Event) -> None:
        if event.kind == "quit":
            self.quit()
        elif (event.kind, event.name) == ("key", "F11"):
            self.change_preferences(full_screen=not self.preferences.full_screen)
        else:
            self._stack.handle(event)

    def _show(self) -> None:
        backdrop, *_ = self._stack.in_sight().values()
        self._stack.draw()
        self.toasts.draw(self.canvas, backdrop.toast_room)
        # A screen on which nothing moves leaves the processor to the trainer.
        if self.canvas.steps != self._shown:
            self._shown = self.canvas.steps
            self.native.switch_to()  # a scene may have filmed a clip in a context of its own
            self.gpu.show(self.canvas)
            self.native.flip()

    def _exposed(self) -> None:
        self._shown = []
