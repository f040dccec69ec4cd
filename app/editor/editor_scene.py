"""The editor's screen: it turns keys and the mouse into edits, and leads to flying, trying and training."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect
from alight.app.editor import panels, properties
from alight.app.editor.document import Document
from alight.app.editor.editing import TOOLS, Editor
from alight.app.editor.filing import Filing
from alight.app.editor.map_view import REACH, MapView
from alight.app.editor.survey import Survey, Surveyor
from alight.app.editor.things import PAD, START
from alight.app.editor.trainee import Trainee
from alight.app.editor.trying import TryScene
from alight.app.editor.viewport import Viewport
from alight.app.play.fly_scene import FlyScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.run_scene import RunScene
from alight.app.train.training import training_of
from alight.sim.level_format import Level

MAP = "Map"
TOP, BOTTOM, PALETTE, SHEET, STRIP = 56, 62, 88, 330, 50
ARROWS = {"LEFT": -1 + 0j, "RIGHT": 1 + 0j, "UP": 1j, "DOWN": -1j}
PAN_STEP = 40
# The trainer starts to warm up once the route has had the processor for this long.
WARM_AFTER_S = 1.0


class EditorScene(Scene):
    """With no level it starts an empty cave. A shipped or generated level is edited as a copy."""

    def __init__(self, window: Window, level: Level | Document | None = None) -> None:
        super().__init__(window)
        self.filing = Filing(window, level if isinstance(level, Document) else Document.of(level))
        self.viewport, self.surveyor, self.sheet_open = Viewport(), Surveyor(), False
        self.training = training_of(window)
        self.trainee = Trainee(self.training)
        self._offer: Callable[[], None] | None = partial(self.filing.offer_recovery, of_any_level=level is None)
        self._shown, self._seconds, self._panning = self.editor, 0.0, False
        self._trial: tuple[Level, TryScene] | None = None
        self._map = self._strip = Rect(0, 0, 0, 0)

    @property
    def editor(self) -> Editor:
        return self.filing.editor

    @property
    def survey(self) -> Survey | None:
        """It may be a moment behind the level."""
        return self.surveyor.answer[1] if self.surveyor.answer else None

    def enter(self) -> None:
        offer, self._offer = self._offer, None
        if offer:
            offer()

    def update(self, seconds: float) -> None:
        if self.editor is not self._shown:
            self._shown, self._trial, self.surveyor.answer = self.editor, None, None
            self.viewport.fit()
            self.trainee.forget()
        self.surveyor.ask(self.editor.level)
        self._seconds += seconds if self.survey else 0
        if self._seconds > WARM_AFTER_S:
            self.training.keep_warm()
        self._show_the_run()
        self.filing.update(seconds)

    def back(self) -> None:
        self.window.ui.focus = MAP
        if self.editor.cancel():
            return
        if self.sheet_open:
            self.sheet_open = False
        elif self.editor.selected:
            self.editor.select(None)
        else:
            self._leave()

    def may_quit(self) -> bool:
        def quit_now() -> None:
            self.window.remove(self)
            if self.window.scenes:
                self.window.quit()

        if unsaved := self.filing.document.unsaved:
            self.filing.leave(quit_now)
        return not unsaved

    def close(self) -> None:
        self.surveyor.close()
        self.filing.close()

    def drop(self, file: Path) -> None:
        if file.suffix.lower() == ".toml":
            self.filing.open_file(file)
        else:
            self.filing.keep_now()
            super().drop(file)

    def on_key(self, key: str) -> bool:
        editor, on_map = self.editor, self.window.ui.focus == MAP
        if action := self._actions().get(key):
            action()
        elif key in ARROWS and on_map and editor.selected:
            editor.nudge(ARROWS[key])
        elif key in ARROWS and on_map:
            self.viewport.pan(-PAN_STEP * ARROWS[key].real, PAN_STEP * ARROWS[key].imag)
        elif key == "ENTER" and editor.outline:
            editor.finish()
        else:
            return key == "SPACE" and on_map
        return True

    def on_press(self, event: w.Event) -> None:
        if self._on_map(event.at):
            self.window.ui.focus = MAP
            self._panning = event.button != "left" or "SPACE" in self.window.keyboard.held
            if not self._panning:
                self.editor.press(self.viewport.place(event.at), REACH / self.viewport.camera.zoom, event.shift)

    def on_drag(self, event: w.Event) -> None:
        if self._panning:
            self.viewport.pan(*event.by)
        else:
            self.editor.drag(self.viewport.place(event.at))

    def on_release(self, event: w.Event) -> None:
        self._panning = False
        self.editor.drag(self.viewport.place(event.at))
        self.editor.release()

    def on_wheel(self, event: w.Event) -> None:
        if event.shift:
            self.editor.widen(0.2 * event.wheel)
        elif self._on_map(event.at):
            self.viewport.zoom(event.wheel, event.at)

    def draw(self, ui: w.Ui) -> None:
        ui.touch(MAP, Rect(0, 0, 0, 0), fires=False)
        top, room = ui.rect.cut_top(TOP, 0)
        bottom, room = room.cut_bottom(BOTTOM, 0)
        palette, room = room.cut_left(PALETTE, 0)
        sheet, self._map = room.cut_right(SHEET if self.sheet_open else 0, 0)
        self._draw_map(ui)
        for bar in top, bottom, palette, sheet:
            ui.canvas.box(bar, theme.CARD)
        self._draw_top(ui, top.inset(8))
        if tool := panels.palette(ui, palette.inset(8, 4), self.editor.tool):
            self.editor.choose(tool)
        if self.sheet_open:
            panels.sheet(
                ui,
                self.window,
                sheet.cut_bottom(STRIP + 12, 0)[1].inset(10, 6),
                properties.of_level(self.editor, self.survey),
            )
        self._draw_strip(ui, room)
        self._draw_bottom(ui, bottom.inset(14, 2))

    def _draw_map(self, ui: w.Ui) -> None:
        editor, (advice, room) = self.editor, self._map.cut_top(44, 0)
        self.viewport.lay_out(room.cut_bottom(STRIP + 14, 0)[1].inset(14, 0), editor.level)
        tried, trial = self._trial or (None, None)
        crashes = trial.crashes if trial and tried == editor.document.level else np.zeros(0, complex)
        mouse = self.viewport.place(ui.mouse) if self._on_map(ui.mouse) and not self._panning else None
        MapView(ui.canvas, self._map, self.viewport.camera, editor).draw(self.survey, crashes, mouse)
        text = panels.advice(editor, self.survey)
        size = theme.BODY if ui.canvas.measure(text) + 48 < advice.width else theme.SMALL
        slip = advice.centred(min(advice.width - 8, ui.canvas.measure(text, size) + 32), 32)
        ui.canvas.box(slip, theme.faded(theme.NIGHT, 0.8), 16)
        w.label(ui, slip.inset(8, 0), text, size, align=CENTRE)

    def _draw_strip(self, ui: w.Ui, rect: Rect) -> None:
        editor = self.editor
        room, deletes = rect.inset(6).cut_bottom(STRIP)[0], editor.selected not in (None, START, PAD)
        self._strip, deleted = panels.strip(ui, self.window, room, [*properties.of_selection(editor)], deletes)
        if deleted:
            editor.corner = None
            editor.delete()

    def _draw_top(self, ui: w.Ui, rect: Rect) -> None:
        document, survey = self.filing.document, self.survey
        buttons = [("New", "CTRL+N"), ("Open", "CTRL+O"), ("Save", "CTRL+S"), ("Export", "CTRL+E")]
        buttons += [("Level", "L"), ("Fly", "F"), ("Try", "P"), ("Train", "T")]
        lit = {"Level": self.sheet_open, "Train": bool(survey and not survey.problem)}
        chosen = None
        for text, key in buttons[::-1]:
            shown = key if len(key) == 1 else ""
            cell, rect = rect.cut_right(92 if shown else 72, 20 if text in ("Level", "Fly") else 6)
            chosen = key if panels.key_button(ui, cell, text, shown, lit.get(text, False)) else chosen
        title = rect._replace(width=min(rect.width, ui.canvas.measure(document.title, 20, True) + 40))
        touch = ui.touch("Rename", title, focusable=False)
        if touch.hovered:
            ui.canvas.box(title, theme.CONTROL, theme.RADIUS)
        dot, name = title.inset(8, 0).cut_right(12, 6)
        w.label(ui, name, document.title, 20, bold=True)
        if document.unsaved:
            ui.canvas.circle(*dot.centre, 4, theme.ACCENT)
        if touch.fired:
            panels.ask(self.window, properties.title_of(self.editor))
        elif chosen:
            with self.window.reporting():
                self.on_key(chosen)

    def _draw_bottom(self, ui: w.Ui, rect: Rect) -> None:
        line, keys = rect.cut_top(28, 0)
        activity = "Saving the last run…" if self.trainee.waiting else self.training.activity
        note, line = line.cut_right(min(300, ui.canvas.measure(activity, theme.SMALL)))
        text, colour = panels.status(self.editor, self.survey)
        if self.surveyor.failed:
            text, colour = "The route could not be worked out. The next change tries again.", theme.BAD
        w.label(ui, line, text, 15, colour)
        w.label(ui, note, activity, theme.SMALL, theme.MUTED)
        snap = "Snap is on" if self.editor.snap else "Snap is off"
        offers = [("CTRL+Z", "Undo"), ("CTRL+Y", "Redo"), ("G", snap), ("0", "Show all"), ("ESCAPE", "Back")]
        mouse, keys = keys.cut_right(270)
        w.label(ui, mouse, "The wheel zooms. Right-drag pans.", theme.SMALL, theme.FAINT, RIGHT)
        if (key := w.hints(ui, keys, offers, 0)) == "ESCAPE":  # Only a click comes this far.
            self._leave()
        elif key:
            self.on_key(key)

    def _actions(self) -> dict[str, Callable[[], object]]:
        editor, filing, viewport = self.editor, self.filing, self.viewport
        return {
            **{str(key): partial(editor.choose, tool) for key, tool in enumerate(TOOLS, 1)},
            "CTRL+N": filing.new,
            "CTRL+O": filing.open,
            "CTRL+S": filing.save,
            "CTRL+E": filing.export,
            "CTRL+Z": editor.undo,
            "CTRL+Y": editor.redo,
            "CTRL+SHIFT+Z": editor.redo,
            "CTRL+D": editor.duplicate,
            "DELETE": editor.delete,
            "BACKSPACE": editor.delete,
            "BRACKETLEFT": partial(editor.widen, -0.2),
            "BRACKETRIGHT": partial(editor.widen, 0.2),
            "MINUS": partial(viewport.zoom, -1),
            "EQUAL": partial(viewport.zoom, 1),
            "0": viewport.fit,
            "G": self._toggle_snap,
            "L": self._toggle_sheet,
            "F": self._fly,
            "P": self._try,
            "T": self._train,
            "ESCAPE": self.back,
        }

    def _on_map(self, at: tuple[float, float]) -> bool:
        return self._map.holds(*at) and not self._strip.holds(*at)

    def _toggle_snap(self) -> None:
        self.editor.snap = not self.editor.snap

    def _toggle_sheet(self) -> None:
        self.editor.cancel()
        self.sheet_open = not self.sheet_open

    def _leave(self) -> None:
        self.filing.leave(partial(self.window.remove, self))

    def _to_fly(self) -> Level:
        """The editor gets no time while another screen is on top, so its draft is written first."""
        self.editor.cancel()
        document = self.filing.document
        if document.make_loadable():
            self.window.toast("Made room to start and to land.")
        with self.window.reporting():
            self.filing.keep_now()
        return document.named()

    def _fly(self) -> None:
        self.window.push(FlyScene(self.window, self._to_fly()))

    def _try(self) -> None:
        pilot = self._trial[1].pilot if self._trial else self.trainee.name
        scene = TryScene(self.window, self._to_fly(), pilot)
        self._trial = self.editor.level, scene
        self.window.push(scene)

    def _train(self) -> None:
        self.trainee.train(self._to_fly(), afresh=self.window.keyboard.shift)
        self._trial = None
        self._show_the_run()

    def _show_the_run(self) -> None:
        if run := self.trainee.poll():
            self.window.push(RunScene(self.window, run))
