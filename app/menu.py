"""The main menu. It is up at once, and loads the other screens while the player reads it."""

from importlib import import_module
from typing import TYPE_CHECKING

from alight.app import widgets as w
from alight.app.drawing import emblems, scenery, theme
from alight.app.drawing.camera import Camera
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window

if TYPE_CHECKING:
    from alight.app.play.campaign import Campaign

# The module and class of each screen, and a few words on it.
SCREENS = {
    "Fly": ("play.levels_scene", "FlyLevelsScene", "Choose a level"),
    "Watch": ("play.levels_scene", "WatchLevelsScene", "See a pilot land it"),
    "Train": ("train.train_scene", "TrainScene", "Grow your own pilot"),
    "Editor": ("editor.editor_scene", "EditorScene", "Draw a cave of your own"),
    "Hangar": ("hangar.hangar_scene", "HangarScene", "Look after your pilots"),
    "Lab": ("lab.lab_scene", "LabScene", "Lessons and experiments"),
    "Replays": ("play.replays_scene", "ReplaysScene", "Your flights again"),
    "Settings": ("shell.preferences_scene", "SettingsScene", "Keys, speed and sound"),
}
# One is imported in each frame, in portions small enough not to jolt the ornament.
LOADED_AHEAD = ["chardet", "filelock", "shapely", "scipy.ndimage", "scipy.sparse.csgraph"]
LOADED_AHEAD += ["alight.models.store", "alight.sim.world", "alight.models.pilot"]
LOADED_AHEAD += [f"alight.app.{module}" for module, _, _ in SCREENS.values()]
WIDTH, ITEM_HEIGHT = 360, 42


class MenuScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._seconds, self._unloaded, self._shown = 0.0, list(LOADED_AHEAD), False
        self._campaign: Campaign | None = None
        self._onward, self._activity = ("Continue", ""), ""
        window.on_drop = lambda path: import_module("alight.app.opening").open_file(window, path)
        window.on_edit = lambda level: self._open(*SCREENS["Editor"][:2], level)

    def enter(self) -> None:
        self._campaign = None

    def update(self, seconds: float) -> None:
        self._seconds += 0 if self.window.preferences.reduced_motion else seconds
        if self._shown and self._unloaded:
            import_module(self._unloaded.pop(0))
        elif self._shown:
            from alight.app.train.training import training_of

            self._read_campaign()
            self._activity = training_of(self.window).activity

    def back(self) -> None:
        self.window.ui.focus = "Quit"

    def draw(self, ui: w.Ui) -> None:
        canvas, whole, self._shown = ui.canvas, ui.rect, True
        canvas.layer(
            "menu",
            whole,
            lambda: scenery.landscape(canvas, whole, Camera.fitting(whole.inset(0, 24)), moon=True),
        )
        column = Rect(max(64, whole.width / 2 - 520), whole.height / 2 - 330, WIDTH, 660)
        stand = Rect((column.right + whole.width) / 2 - 20, whole.height / 2, 0, 0).inset(-150, -160)
        emblems.drone(canvas, stand, theme.pilot_colour(""), self._seconds, whole.bottom - 24)
        stack = Stack(column, 7)
        w.label(ui, stack.take(84).moved(-2, 0), "Alight", 76, bold=True)
        w.label(ui, stack.take(24), "Land a drone. Then teach one to.", 19, theme.ACCENT)
        stack.take(10)
        if self._item(ui, stack.take(ITEM_HEIGHT), "Continue", *self._onward):
            self._continue()
        for name, (module, scene, about) in SCREENS.items():
            if self._item(ui, stack.take(ITEM_HEIGHT), name, name, about):
                self._open(module, scene)
        self._foot(ui, stack.take(38))
        if self._activity:
            notice = Rect(stand.centre[0], stand.bottom + 50, 0, 0).inset(-210, -theme.ROW / 2)
            if w.button(ui, notice, self._activity, name="Run"):
                self._open(*SCREENS["Train"][:2])

    def _foot(self, ui: w.Ui, rect: Rect) -> None:
        files, credits, leave = rect.columns(3, 7)
        if self._item(ui, files, "Open a file"):
            import_module("alight.app.shell.file_chooser").choose_file(self.window)
        if self._item(ui, credits, "Credits"):
            self._open("play.credits_scene", "CreditsScene")
        if self._item(ui, leave, "Quit"):
            self.window.quit()

    def _item(self, ui: w.Ui, rect: Rect, name: str, title: str = "", about: str = "") -> bool:
        """Without a title it is a small one, which shows its name."""
        touch = ui.touch(name, rect)
        ui.canvas.box(rect, theme.ACCENT if touch.focused else theme.HOVER if touch.hovered else theme.PANEL, 12)
        colour = theme.NIGHT if touch.focused else theme.TEXT
        if title:
            named, rest = rect.inset(18, 0).cut_left(100)
            w.label(ui, named, title, 20, colour, bold=True)
            w.label(ui, rest, about, theme.SMALL, theme.NIGHT if touch.focused else theme.MUTED, RIGHT)
        else:
            w.label(ui, rect, name, 15, colour, CENTRE)
        return touch.fired

    def _open(self, module: str, scene: str, *arguments: object) -> None:
        self.window.push(getattr(import_module(f"alight.app.{module}"), scene)(self.window, *arguments))

    def _read_campaign(self) -> Campaign:
        from alight.app.play.campaign import Campaign
        from alight.app.play.logbook import Logbook

        if self._campaign is None:
            self._campaign = campaign = Campaign(Logbook())
            if campaign.complete:
                self._onward = "Ending", "Every mission is flown"
            else:
                self._onward = "Continue" if campaign.begun else "Start", campaign.upcoming().title
        return self._campaign

    def _continue(self) -> None:
        from alight.app.play.ending_scene import EndingScene
        from alight.app.play.fly_scene import FlyScene

        campaign = self._read_campaign()
        self.window.push(EndingScene(self.window) if campaign.complete else FlyScene(self.window, campaign.upcoming()))
