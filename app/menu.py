"""The main menu. It is up at once, and loads the other screens while the player reads it."""

import math
from importlib import import_module

from alight.app import widgets as w
from alight.app.drawing import scenery, theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.drawing.world import WorldView
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.level_format import Level
from alight.sim.state import POWER, State

# The module and class of each screen, and a few words on it.
SCREENS = {
    "Fly": ("play.levels_scene", "FlyLevelsScene", "Land it yourself"),
    "Watch": ("play.levels_scene", "WatchLevelsScene", "See a pilot land it"),
    "Train": ("train.train_scene", "TrainScene", "Grow your own pilot"),
    "Hangar": ("hangar.hangar_scene", "HangarScene", "Look after your pilots"),
    "Lab": ("lab.lab_scene", "LabScene", "Lessons and experiments"),
    "Replays": ("play.replays_scene", "ReplaysScene", "Your flights again"),
    "Settings": ("shell.preferences_scene", "SettingsScene", "Keys, speed and sound"),
}
# One is imported in each frame, in portions small enough not to jolt the ornament.
LOADED_AHEAD = ["alight.models.store", "alight.sim.world", "alight.models.pilot", "charset_normalizer", "filelock"]
LOADED_AHEAD += [f"alight.app.{module}" for module, _, _ in SCREENS.values()]
WIDTH = 340


class MenuScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._view, self._clock = WorldView(Level()), 0.0
        self._unloaded, self._shown = list(LOADED_AHEAD), False

    def update(self, seconds: float) -> None:
        self._clock += 0 if self.window.settings.reduced_motion else seconds
        if self._shown and self._unloaded:
            import_module(self._unloaded.pop(0))

    def back(self) -> None:
        self.window.ui.focus = "Quit"

    def draw(self, ui: w.Ui) -> None:
        canvas, whole, self._shown = ui.canvas, ui.rect, True
        canvas.layer(
            "menu",
            whole,
            lambda: scenery.landscape(canvas, whole, scenery.Camera.fitting(whole.inset(0, 24)), moon=True),
        )
        column = Rect(max(64, whole.width / 2 - 520), whole.height / 2 - 312, WIDTH, 600)
        self._hover(ui, complex((column.right + whole.width) / 2 - 20, whole.height / 2 + 130))
        stack = Stack(column, 8)
        w.label(ui, stack.take(84).moved(-2, 0), "Alight", 76, bold=True)
        w.label(ui, stack.take(24), "Land a drone. Then teach one to.", 19, theme.ACCENT)
        stack.take(16)
        for name, (module, scene, about) in SCREENS.items():
            if self._item(ui, stack.take(48), name, about):
                self.window.push(getattr(import_module(f"alight.app.{module}"), scene)(self.window))
        if self._item(ui, stack.take(48), "Quit", ""):
            self.window.quit()

    def _item(self, ui: w.Ui, rect: Rect, name: str, about: str) -> bool:
        touch = ui.touch(name, rect)
        ui.canvas.box(rect, theme.ACCENT if touch.focused else theme.HOVER if touch.hovered else theme.PANEL, 12)
        words = rect.inset(18, 0)
        w.label(ui, words, name, 20, theme.NIGHT if touch.focused else theme.TEXT, bold=True)
        w.label(ui, words, about, theme.SMALL, theme.NIGHT if touch.focused else theme.MUTED, RIGHT)
        return touch.fired

    def _hover(self, ui: w.Ui, pad: complex) -> None:
        """An ornament: a large drone that sways over its pad."""
        clock, state = self._clock, State.zeros(1)
        state.x[...], state.y[...] = 0.16 * math.sin(0.7 * clock), 0.8 + 0.06 * math.sin(1.3 * clock)
        state.angle[...], state.frame[...] = 0.14 * math.sin(0.7 * clock + 0.6), 20 * clock
        state.table[POWER], state.main[...] = 1, 1
        state.left[...], state.right[...] = math.sin(0.7 * clock) < -0.9, math.sin(0.7 * clock) > 0.9
        self._view.camera = scenery.Camera(pad, 270)
        self._view.pad(ui.canvas, state)
        self._view.drones(ui.canvas, state)
