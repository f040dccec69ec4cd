"""The hangar: the list of pilots, beside the career or the details of the one that is picked."""

from functools import partial
from pathlib import Path

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.hangar.actions import Actions
from alight.app.hangar.details import draw_details
from alight.app.hangar.hangar import Hangar
from alight.app.hangar.showcase import draw_showcase
from alight.app.shell.clock import Chore
from alight.app.shell.file_chooser import ask_what_to_open
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.words import duration
from alight.models.record import Record
from alight.models.store import Store

REFRESH_EVERY_S = 0.5
PILOTS = [w.Column("Pilot", 1.6), w.Column("Algorithm", 1.2, RIGHT)]


def open_pilot(window: Window, path: Path) -> None:
    """Take in a pilot file, and show it in the hangar. If its name is taken, it gets another."""
    name = Store().import_file(path).name
    hangars = [scene for scene in window.scenes if isinstance(scene, HangarScene)]
    # A dialog, such as the file chooser, may be over the hangar.
    if hangars and all(scene.floats for scene in window.scenes[window.scenes.index(hangars[-1]) + 1 :]):
        hangars[-1].hangar.pick(name)
    else:
        window.push(HangarScene(window, name))
    window.toast(f"Imported as {name}.")


class HangarScene(Scene):
    def __init__(self, window: Window, pilot: str | None = None) -> None:
        super().__init__(window)
        self.hangar = Hangar(Store(), pilot)
        self.details = False
        self._act, self._refresh, self._seconds = Actions(window, self.hangar), Chore(REFRESH_EVERY_S), 0.0

    def enter(self) -> None:
        self.hangar.reread()

    def update(self, seconds: float) -> None:
        self._seconds += 0 if self.window.preferences.reduced_motion else seconds
        if self._refresh.due(seconds):
            self.hangar.refresh()
        self.hangar.keep_measuring()

    def on_key(self, key: str) -> bool:
        if races := key == "R" and bool(self.hangar.record.generations):
            self._act.race()
        return races

    def back(self) -> None:
        if self.details:
            self._turn_over()
        else:
            super().back()

    def drop(self, file: Path) -> None:
        if file.suffix.lower() == ".onnx":
            open_pilot(self.window, file)
        else:
            super().drop(file)

    def close(self) -> None:
        self.hangar.stop_measuring()

    def draw(self, ui: w.Ui) -> None:
        hangar, room = self.hangar, w.page(ui, "Hangar", "Your pilots, and what they have won")
        left, right = room.cut_left(max(250, 0.24 * room.width), 14)
        below, rows = w.panel(ui, left).cut_bottom(theme.ROW)
        was = hangar.pilots.index(hangar.record)
        at, opened = w.table(ui, rows, "Pilots", PILOTS, hangar.pilots, self._pilot_cells, was)
        if at != was:
            hangar.pick(hangar.pilots[at].name)
        if opened:
            self._act.watch()
        w.button_row(ui, below, {"Import": w.Action(self._import)})
        buttons, room = w.panel(ui, right).cut_bottom(theme.ROW, 20)
        if not hangar.record.generations:
            w.paragraph(ui, room, f"This pilot cannot be read. {hangar.problems[hangar.record.name]}", colour=theme.BAD)
            w.button_row(ui, buttons.columns(4)[-1], {"Delete": w.Action(self._act.delete)})
            return
        heading, room = room.cut_top(50, 8)
        self._heading(ui, heading)
        if self.details:
            draw_details(ui, room, hangar, self._act)
        else:
            draw_showcase(ui, room, hangar, self._act, self._seconds)
        ui.canvas.box(Rect(buttons.x, buttons.y - 10, buttons.width, 1), theme.RULE)
        w.button_row(ui, buttons, self._actions())

    def _heading(self, ui: w.Ui, rect: Rect) -> None:
        hangar, record = self.hangar, self.hangar.record
        name, about = rect.cut_top(30, 0)
        turn, name = name.cut_right(100)
        choose, name = name.cut_right(130)
        w.label(ui, name, record.name, theme.HEADING, theme.pilot_colour(record.name), bold=True)
        life = [f"Generation {record.best}", f"{duration(record.seconds)} of training", f"{record.flights:,} flights"]
        life = ["In training now", *life] if hangar.in_training else life if hangar.is_own else ["Ships with the game"]
        w.label(
            ui, about, hangar.trouble or " · ".join(life), theme.SMALL, theme.BAD if hangar.trouble else theme.MUTED
        )
        text = "★ Selected" if record.name == hangar.selected else "Select"
        if hangar.is_own and w.button(ui, choose, text, name="Select"):
            self._act.select()
        if w.button(ui, turn, "Career" if self.details else "Details", name="Details"):
            self._turn_over()

    def _actions(self) -> dict[str, w.Action]:
        act, own = self._act, self.hangar.is_own
        if not self.details:
            return {
                "Race it": w.Action(act.race, label=f"Race it ({w.key_cap('R')})", primary=True),
                "Watch": w.Action(act.watch),
                "Train": w.Action(act.train),
                "Export": w.Action(act.export),
            }
        return {
            "Train": w.Action(act.train),
            "Time-lapse": w.Action(act.time_lapse, len(self.hangar.record.generations) > 1),
            "Runs": w.Action(act.runs, own),
            "Rename": w.Action(act.rename, own),
            "Copy": w.Action(act.copy),
            "Delete": w.Action(act.delete, own),
        }

    def _pilot_cells(self, record: Record) -> list[str]:
        name = f"★ {record.name}" if record.name == self.hangar.selected else record.name
        return [name, record.algorithm or "damaged"]

    def _turn_over(self) -> None:
        """The career is that of the best generation, whichever was picked among the details."""
        self.details, self.hangar.generation = not self.details, self.hangar.record.best

    def _import(self) -> None:
        ask_what_to_open(self.window, "Import a pilot", "pilot.onnx", partial(open_pilot, self.window))
