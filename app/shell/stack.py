"""The stack of scenes, and the way that each event takes to the top one."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from alight.app.shell.keyboard import Keyboard
from alight.app.widgets.event import Event
from alight.app.widgets.ui import Host, Ui
from alight.app.widgets.view import View


class SceneStack:
    def __init__(self, host: Host, keyboard: Keyboard, reporting: Callable[[], AbstractContextManager[None]]) -> None:
        self._host, self._keyboard, self._reporting = host, keyboard, reporting
        self.scenes: list[View] = []
        self.uis: dict[View, Ui] = {}
        self._entered: View | None = None
        self._keyed: View | None = None  # the scene that had the last key
        self._drag: tuple[View, Event] | None = None  # the scene that had a press, and the latest of its drag

    def push(self, scene: View) -> None:
        self.scenes.append(scene)
        self.uis[scene] = Ui(self._host)

    def remove(self, scene: View) -> None:
        if scene in self.uis:
            self.scenes.remove(scene)
            del self.uis[scene]
            with self._reporting():
                scene.close()

    def settle(self) -> bool:
        """Tell a scene that has come to the top. Returns whether there is one."""
        while self.scenes and self.scenes[-1] is not self._entered:
            self._entered = top = self.scenes[-1]
            self._keyboard.clear()
            with self._reporting():
                self._end_drag()
                top.enter()
        return bool(self.scenes)

    def in_sight(self) -> dict[View, Ui]:
        """The top scene that covers the window, and all that float over it."""
        solid = max((at for at, scene in enumerate(self.scenes) if not scene.floats), default=0)
        return {scene: self.uis[scene] for scene in self.scenes[solid:]}

    def draw(self, event: Event | None = None) -> bool:
        """Draw the scenes in sight, offering an event to the top one's widgets. Returns whether they took it."""
        self._host.clear_canvas()
        top = self.scenes[-1]
        ui = self.uis[top]
        for scene, each in self.in_sight().items():
            with self._reporting():
                each.run(scene.draw, event if scene is top else None, scene is top)
        return ui.event is None

    def handle(self, event: Event) -> None:
        top = self.scenes[-1]
        match event.kind:
            case "key":
                self._keyboard.press(event.name)
                self._keyed = top
                if not event.ctrl:  # else it has just come as a shortcut
                    self.key(event)
            case "shortcut":
                self.key(event)
            case "lift":
                self._keyboard.release(event.name)
                self._keyed = None
            case "text":
                if self._keyed in (top, None):  # the key that opens a dialog types nothing
                    self.draw(event)
                self._keyed = None
            case "blur":
                self._keyboard.clear()
                self._end_drag()
                top.blur()
            case "drop":
                top.drop(Path(event.name))
            case _:
                self._point(top, event)

    def key(self, event: Event) -> None:
        top = self.scenes[-1]
        if not self.uis[top].live:  # it has not been drawn since it came to the top, so its focus is not known
            self.draw()
        taken = (not self.uis[top].types(event.name) and top.on_key(event.name)) or self.draw(event)
        if not taken and event.name == "ESCAPE":
            top.back()

    def _point(self, top: View, event: Event) -> None:
        if event.kind == "wheel":
            if not self.draw(event):
                top.on_wheel(event._replace(shift=self._keyboard.shift, ctrl=self._keyboard.ctrl))
        elif self._drag:
            scene, last = self._drag
            if event.kind == "drag":
                by = event.at[0] - last.at[0], event.at[1] - last.at[1]
                self._drag = scene, event._replace(button=last.button, by=by)
                scene.on_drag(self._drag[1])
            elif event.kind == "release" and event.button == last.button:
                self._drag = scene, event
                self._end_drag()
        elif event.kind != "drag":
            taken = event.button == "left" and self.draw(event)
            if event.kind == "press" and not taken:
                self._drag = top, event
                top.on_press(event)

    def _end_drag(self) -> None:
        drag, self._drag = self._drag, None
        if drag and drag[0] in self.uis:
            drag[0].on_release(drag[1]._replace(kind="release"))
