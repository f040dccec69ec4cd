"""The hangar: every pilot with its results and generations, and all that can be done with one."""

from collections.abc import Callable, Mapping
from pathlib import Path

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.hangar.hangar import Hangar
from alight.app.jobs.following import FollowedRun
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.clock import Chore
from alight.app.shell.file_chooser import ask_what_to_open, ask_where_to_save
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.run_scene import RunScene, duration
from alight.app.train.swarm_scenes import TimeLapseScene
from alight.app.train.train_scene import TrainScene
from alight.models import runs
from alight.models.record import Generation, Record
from alight.models.store import Store
from alight.sim.level_format import Level

REFRESH_EVERY_S = 0.5
PILOTS = [w.Column("Pilot", 1.6), w.Column("Algorithm", 1, RIGHT)]
RESULTS = [w.Column("Level", 2.3), w.Column("Lands", 1.2, RIGHT), w.Column("Score", 0.9, RIGHT)]
GENERATIONS = [w.Column("Generation", 1.7), w.Column("After", 1.6, RIGHT), w.Column("Landed", 1.1, RIGHT)]
Actions = Mapping[str, tuple[bool, Callable[[], object]]]  # by label: whether it is enabled, and what it does


def open_pilot(window: Window, path: Path) -> None:
    """Take in a pilot file, and show it in the hangar. If its name is taken, it gets another."""
    name = Store().import_file(path).name
    if isinstance(window.scene, HangarScene):
        window.scene.hangar.refresh()
        window.scene.hangar.pick(name)
    else:
        window.push(HangarScene(window, name))
    window.toast(f"Imported as {name}.")


class HangarScene(Scene):
    def __init__(self, window: Window, pilot: str | None = None) -> None:
        super().__init__(window)
        self.store = Store()
        self.hangar = Hangar(self.store)
        if pilot:
            self.hangar.pick(pilot)
        self._refresh = Chore(REFRESH_EVERY_S)

    def enter(self) -> None:
        self.hangar.refresh()

    def update(self, seconds: float) -> None:
        if self._refresh.due(seconds):
            self.hangar.refresh()
        self.hangar.collect()

    def drop(self, path: Path) -> None:
        record = self.store.import_file(path)
        self._show(record, f"Imported as {record.name}.")

    def close(self) -> None:
        self.hangar.close()

    def draw(self, ui: w.Ui) -> None:
        hangar, room = self.hangar, w.page(ui, "Hangar", "Your pilots, and every generation that they have kept")
        left, right = room.cut_left(max(264, 0.25 * room.width), 14)
        below, rows = w.panel(ui, left).cut_bottom(theme.ROW)
        was = hangar.pilots.index(hangar.record)
        at, opened = w.table(ui, rows, "Pilots", PILOTS, hangar.pilots, self._pilot_cells, was)
        if at != was:
            hangar.pick(hangar.pilots[at].name)
        if opened:
            self._watch()
        _buttons(ui, below, {"Import": (True, self._import)})
        if hangar.record.generations:
            self._pilot(ui, w.panel(ui, right))
        else:
            below, words = w.panel(ui, right).cut_bottom(theme.ROW)
            w.paragraph(
                ui, words, f"This pilot cannot be read. {hangar.problems[hangar.record.name]}", colour=theme.BAD
            )
            _buttons(ui, below.columns(4)[-1], {"Delete": (True, self._delete)})

    def _pilot(self, ui: w.Ui, room: Rect) -> None:
        hangar, record, own = self.hangar, self.hangar.record, self.hangar.is_own
        free = own and not hangar.in_training
        heading, room = room.cut_top(50, 6)
        name, about = heading.cut_top(30, 0)
        choose, name = name.cut_right(130)
        w.label(ui, name, record.name, theme.HEADING, bold=True)
        life = f"{duration(record.seconds)} of training · {record.flights:,} flights" if own else "Ships with the game"
        if any(result.generation != record.best for result in record.results.values()):
            life += " · * another generation's result"
        w.label(ui, about, "In training now · " * hangar.in_training + life, theme.SMALL, theme.MUTED)
        selected = record.name == hangar.selected
        if own and w.button(ui, choose, "★ Selected" if selected else "Select", name="Select"):
            self.store.select(record.name)
            hangar.refresh()

        actions, room = room.cut_bottom(theme.ROW, 20)
        ui.canvas.box(Rect(actions.x, actions.y - 10, actions.width, 1), theme.RULE)
        (measure, results), (picked, generations) = (half.cut_bottom(theme.ROW) for half in room.columns(2, 16))
        hangar.level, opened = w.table(ui, results, "Results", RESULTS, hangar.levels, self._result_cells, hangar.level)
        measuring = hangar.measuring and hangar.measuring[0] == record.name
        text = "Measuring…" if measuring else "Measure every level"
        if w.button(ui, measure, text, enabled=not hangar.in_training, name="Measure") and not measuring:
            hangar.measure()
        kept = record.generations[::-1]
        at = [generation.number for generation in kept].index(hangar.generation)
        at, watched = w.table(ui, generations, "Generations", GENERATIONS, kept, self._generation_cells, at)
        hangar.generation = kept[at].number
        if opened or watched:
            self._watch()
        other = free and (hangar.generation != record.best or record.best != record.latest)
        _buttons(
            ui,
            picked,
            {"Watch": (True, self._watch), "Go back": (other, self._go_back), "Export": (True, self._export)},
        )
        whole = {
            "Train": (True, self._train),
            "Time-lapse": (len(kept) > 1, self._time_lapse),
            "Runs": (own, self._runs),
            "Rename": (own, self._rename),
            "Copy": (True, self._copy),
            "Delete": (own, self._delete),
        }
        _buttons(ui, actions, whole)

    def _pilot_cells(self, record: Record) -> list[str]:
        return ["★ " * (record.name == self.hangar.selected) + record.name, record.algorithm or "damaged"]

    def _result_cells(self, level: Level) -> list[str]:
        record = self.hangar.record
        if not (result := record.results.get(level.name)):
            return [level.title, "-", "-"]
        earlier = " *" * (result.generation != record.best)
        return [level.title + earlier, f"{result.landing_rate:.1%}", f"{result.score:.0f}"]

    def _generation_cells(self, generation: Generation) -> list[str]:
        return [
            str(generation.number) + " ★ best" * (generation.number == self.hangar.record.best),
            duration(generation.seconds) if generation.seconds else "-",
            "-" if generation.landing_rate is None else f"{generation.landing_rate:.0%}",
        ]

    @property
    def _level(self) -> Level:
        return self.hangar.levels[self.hangar.level]

    def _show(self, record: Record, message: str) -> None:
        self.hangar.refresh()
        self.hangar.pick(record.name)
        self.window.toast(message)

    def _watch(self) -> None:
        self.window.push(WatchScene(self.window, self.store.load(self.hangar.reference), self._level))

    def _train(self) -> None:
        self.window.push(TrainScene(self.window, self.hangar.record.name, self._level.name))

    def _time_lapse(self) -> None:
        self.window.push(TimeLapseScene(self.window, self.store, self.hangar.record, self._level))

    def _runs(self) -> None:
        name = self.hangar.record.name
        logs = [log for log in map(runs.RunLog, runs.run_files(self.store.folder(name))[::-1]) if log.start]

        def show(at: int) -> None:
            self.window.push(RunScene(self.window, FollowedRun(self.store, name, log=logs[at])))

        if logs:
            self.window.push(w.Picker(self.window, f"The runs of {name}", list(map(_describe, logs)), 0, show))
        else:
            self.window.toast(f"{name} has had no run here yet.")

    def _go_back(self) -> None:
        record, number = self.hangar.record, self.hangar.generation

        def go_back(train: bool) -> None:
            self._show(self.store.go_back(record.name, number), f"{record.name} now flies as generation {number}.")
            if train:
                self._train()

        text = f"It is then the one that flies, and training goes on from there. Generation {record.best} is kept."
        answers = {"Cancel": None, "Go back": lambda: go_back(False), "Go back and train": lambda: go_back(True)}
        self.window.push(w.Question(self.window, f"Go back to generation {number}?", text, answers))

    def _rename(self) -> None:
        name = self.hangar.record.name

        def accept(typed: str) -> None:
            record = self.store.rename(name, typed)
            self._show(record, f"{name} is now {record.name}.")

        self.window.push(w.Prompt(self.window, f"Rename {name}", name, accept))

    def _copy(self) -> None:
        name = self.hangar.record.name
        # The folder of a pilot in training keeps changing, so only its best generation can be taken.
        source = f"{name}@{self.hangar.record.best}" if self.hangar.in_training else name

        def accept(typed: str) -> None:
            record = self.store.copy(source, typed)
            self._show(record, f"{record.name} is a copy of {source}.")

        self.window.push(w.Prompt(self.window, f"Copy {name} as", self.store.free_name(f"{name[:29]}-copy"), accept))

    def _delete(self) -> None:
        name = self.hangar.record.name
        text = "All its generations and runs go with it. This cannot be undone."
        self.window.confirm(f"Delete {name}?", text, "Delete", lambda: self.store.delete(name))

    def _export(self) -> None:
        pilot = self.store.load(self.hangar.reference)
        title, name = f"Export generation {self.hangar.generation} as", pilot.name.replace("@", "-") + ".onnx"
        ask_where_to_save(self.window, title, name, lambda path: self.store.export(pilot, path))

    def _import(self) -> None:
        ask_what_to_open(self.window, "Import an .onnx file (or drop one on the hangar)", "pilot.onnx", self.drop)


def _buttons(ui: w.Ui, rect: Rect, actions: Actions) -> None:
    """A row in which each button is as wide as its label needs, and they share what is left."""
    widths = [ui.canvas.measure(text) for text in actions]
    spare = (rect.width + theme.GAP - sum(widths)) / len(actions) - theme.GAP
    for width, (text, (enabled, action)) in zip(widths, actions.items(), strict=True):
        cell, rect = rect.cut_left(width + spare)
        if w.button(ui, cell, text, enabled=enabled):
            action()


def _describe(log: runs.RunLog) -> str:
    levels = log.start["levels"]
    ground = levels[0] if len(levels) == 1 else f"{len(levels)} levels"
    return f"Run {int(log.path.stem)}: {log.start['algorithm']}, {ground}, {duration(log.latest['seconds'])}"
