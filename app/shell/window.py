"""The window: a stack of scenes, the events that reach the top one, and the loop that runs them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from alight.app.drawing.canvas import Canvas, Step
from alight.app.shell.display import open_native
from alight.app.shell.events import Inbox
from alight.app.shell.keyboard import Keyboard
from alight.app.shell.preferences import Settings, load_settings, store_settings
from alight.app.shell.scene import Scene
from alight.app.shell.sound import Sound
from alight.app.widgets.dialogs import Question
from alight.app.widgets.toasts import Toasts
from alight.app.widgets.ui import Event, Ui
from alight.sim.constants import FRAME_S
from alight.sim.errors import AlightError, explain

LONGEST_STEP_S = 0.1


class Service(Protocol):
    """Work that goes on whichever scene is on top."""

    def update(self, seconds: float) -> None: ...

    def close(self) -> None: ...


class Window:
    def __init__(self, width: int = 1280, height: int = 720) -> None:
        self.native = open_native(width, height)
        from alight.app.drawing.gpu import Gpu

        self.native.set_minimum_size(640, 480)
        self.native.push_handlers(self)
        self.canvas, self.gpu = Canvas(), Gpu()
        self.inbox = Inbox(self.native, self.canvas)
        self.keyboard, self.toasts, self.sound = Keyboard(), Toasts(), Sound()
        self.scenes: list[Scene] = []
        self.services: dict[type, Service] = {}
        self.closed = False
        self.on_quit: Callable[[Window], None] = Window.close
        self._uis: dict[Scene, Ui] = {}
        self._entered: Scene | None = None
        self._keyed: Scene | None = None
        self._shown: list[Step] = []
        self.settings = Settings()
        with self.reporting():
            self.settings = load_settings()

    @property
    def scene(self) -> Scene:
        return self.scenes[-1]

    @property
    def ui(self) -> Ui:
        return self._uis[self.scene]

    def push(self, scene: Scene) -> None:
        self.scenes.append(scene)
        self._uis[scene] = Ui(self)

    def pop(self) -> None:
        self.remove(self.scene)

    def replace(self, scene: Scene) -> None:
        """Put a scene in the place of the top one."""
        self.pop()
        self.push(scene)

    def remove(self, scene: Scene) -> None:
        if scene in self._uis:
            self.scenes.remove(scene)
            del self._uis[scene]
            with self.reporting():
                scene.close()

    def toast(self, text: str, problem: bool = False) -> None:
        self.toasts.add(text, problem)

    def confirm(self, title: str, text: str, verb: str, action: Callable[[], object]) -> None:
        self.push(Question(self, title, text, {"Cancel": None, verb: action}))

    def change_settings(self, **changes: Any) -> None:
        """Changes hold in this window even if they cannot be stored."""
        if replace(self.settings, **changes) != self.settings:
            self.settings = replace(self.settings, **changes)
            with self.reporting():
                store_settings(**changes)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show an error that the player can put right, and go on."""
        try:
            yield
        except (AlightError, OSError) as error:
            text = explain(error)
            self.toast(text[:1].upper() + text[1:] if text.split(" ")[0].isalpha() else text, problem=True)

    def quit(self) -> None:
        """The player wants to leave. `on_quit` may ask something first."""
        try:
            self.on_quit(self)
        except (AlightError, OSError) as error:
            self.push(Question(self, "Before you go", explain(error), {"Quit anyway": self.close, "Stay": None}))

    def close(self) -> None:
        self.closed = True

    def run(self) -> None:
        last = due = time.perf_counter()
        try:
            while not self.closed:
                now = time.perf_counter()
                self.frame(now - last)
                last, due = now, max(due + FRAME_S, now)
                time.sleep(max(0.0, due - time.perf_counter()))
        finally:
            self.destroy()

    def destroy(self) -> None:
        while self.scenes:
            self.pop()
        while self.services:
            with self.reporting():
                self.services.popitem()[1].close()
        self.sound.close()
        self.native.close()

    def frame(self, seconds: float) -> None:
        """Take the events that have come, let `seconds` pass and show the result."""
        seconds = min(seconds, LONGEST_STEP_S)
        self.native.switch_to()
        self.native.dispatch_events()
        if self.settings.full_screen != self.native.fullscreen:
            self.native.set_fullscreen(self.settings.full_screen)
        while self.inbox.events and self._settle() and not self.closed:
            self._handle(self.inbox.events.popleft())
        if key := self.keyboard.repeat(seconds):
            self._draw(Event("key", key))
        self.toasts.update(seconds)
        for running in [*self.services.values(), self.scene] if self._settle() else []:
            with self.reporting():
                running.update(seconds)
        self._draw(None)
        # A screen on which nothing moves leaves the processor to the trainer.
        if self.canvas.steps != self._shown and not self.closed:
            self._shown = self.canvas.steps
            self.gpu.show(self.canvas)
            self.native.flip()
        self.sound.update(self.settings.volume, seconds)

    def _handle(self, event: Event) -> None:
        if event.kind == "key":
            self.keyboard.press(event.name)
            self._keyed = self.scene
        if event.kind == "lift":
            self.keyboard.release(event.name)
        elif event.kind == "blur":
            self.keyboard.clear()
            with self.reporting():
                self.scene.blur()
        elif event.kind != "text" or self._keyed in (self.scene, None):  # the key that opens a dialog types nothing
            self._draw(event)
        if event.kind == "text":
            self._keyed = None

    def _settle(self) -> bool:
        """Tell a scene that has come to the top. Returns whether there is one."""
        while self.scenes and self.scene is not self._entered:
            self._entered = self.scene
            self.keyboard.clear()
            with self.reporting():
                self.scene.enter()
        self.closed |= not self.scenes
        return bool(self.scenes)

    def _draw(self, event: Event | None) -> None:
        if not self._settle():
            return
        self.canvas.begin(*self.native.get_framebuffer_size())
        top, ui = self.scene, self.ui
        solid = max((at for at, scene in enumerate(self.scenes) if not scene.floats), default=0)
        for scene, each in [(scene, self._uis[scene]) for scene in self.scenes[solid:]]:
            with self.reporting():
                each.run(scene.draw, event if scene is top else None, scene is top)
        with self.reporting():
            if ui.pressed("ESCAPE"):
                top.back()
            elif ui.pressed("F11"):
                self.change_settings(full_screen=not self.settings.full_screen)
        self.toasts.draw(self.canvas)

    def on_file_drop(self, x: float, y: float, paths: list[str]) -> None:
        for path in paths if self.scenes else ():
            with self.reporting():
                self.scene.drop(Path(path))

    def on_expose(self) -> None:
        self._shown = []

    def on_close(self) -> bool:
        self.quit()
        return True
