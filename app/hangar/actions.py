"""All that the player can do with the picked pilot."""

from alight.app import widgets as w
from alight.app.hangar.hangar import Hangar
from alight.app.jobs.following import FollowedRun
from alight.app.play.fly_scene import FlyScene
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.file_chooser import ask_where_to_save
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.run_scene import RunScene
from alight.app.train.story import flyable
from alight.app.train.swarm_scenes import TimeLapseScene
from alight.app.train.train_scene import TrainScene
from alight.app.train.words import duration
from alight.models import runs
from alight.models.record import Record
from alight.sim.level_format import Level


class Actions:
    def __init__(self, window: Window, hangar: Hangar) -> None:
        self.window, self.hangar, self.store = window, hangar, hangar.store

    def select(self) -> None:
        self.store.select(self._name)
        self.hangar.refresh()

    def race(self) -> None:
        self._open(FlyScene(self.window, self._level, rival=self.store.load(self.hangar.reference)))

    def watch(self) -> None:
        self._open(WatchScene(self.window, self.store.load(self.hangar.reference), self._level))

    def train(self) -> None:
        level = self.hangar.level
        self._open(TrainScene(self.window, self._name, level if isinstance(level, Level) else level.name))

    def time_lapse(self) -> None:
        self._open(TimeLapseScene(self.window, self.store, self.hangar.record, self._level))

    def runs(self) -> None:
        name = self._name
        logs = [log for log in map(runs.RunLog, runs.run_files(self.store.folder(name))[::-1]) if log.start]

        def show(at: int) -> None:
            self._open(RunScene(self.window, FollowedRun(self.store, name, log=logs[at])))

        if logs:
            self.window.pick(f"The runs of {name}", list(map(_describe, logs)), 0, show)
        else:
            self.window.toast(f"{name} has had no run here yet.")

    def stop_rehearsing(self) -> None:
        name, level = self._name, self.hangar.level

        def forget() -> None:
            self.store.forget(name, level.identity)
            self.hangar.refresh()

        text = f"Training then spends no time on it, and {name} may lose the knack. Train on it again to bring it back."
        self.window.confirm(f"Stop rehearsing {level.title}?", text, "Stop rehearsing", forget)

    def go_back(self) -> None:
        record, number = self.hangar.record, self.hangar.generation

        def go_back(train: bool) -> None:
            self._show(self.store.go_back(record.name, number), f"{record.name} now flies as generation {number}.")
            if train:
                self.train()

        text = f"It is then the one that flies, and training goes on from there. Generation {record.best} is kept."
        answers = {"Cancel": None, "Go back": lambda: go_back(False), "Go back and train": lambda: go_back(True)}
        self.window.push(w.Question(self.window, f"Go back to generation {number}?", text, answers))

    def rename(self) -> None:
        name = self._name

        def accept(typed: str) -> None:
            record = self.store.rename(name, typed)
            self._show(record, f"{name} is now {record.name}.")

        self.window.push(w.Prompt(self.window, f"Rename {name}", name, accept))

    def copy(self) -> None:
        name = self._name
        # The folder of a pilot in training keeps changing, so only its best generation can be taken.
        source = f"{name}@{self.hangar.record.best}" if self.hangar.in_training else name

        def accept(typed: str) -> None:
            record = self.store.copy(source, typed)
            self._show(record, f"{record.name} is a copy of {source}.")

        self.window.push(w.Prompt(self.window, f"Copy {name} as", self.store.free_name(f"{name[:29]}-copy"), accept))

    def delete(self) -> None:
        name = self._name

        def delete() -> None:
            self.store.delete(name)
            self.hangar.pick(self.store.selected() or "")

        text = "All its generations and runs go with it. This cannot be undone."
        self.window.confirm(f"Delete {name}?", text, "Delete", delete)

    def export(self) -> None:
        pilot = self.store.load(self.hangar.reference)
        title, name = f"Export generation {self.hangar.generation} as", pilot.name.replace("@", "-") + ".onnx"
        ask_where_to_save(self.window, title, name, lambda path: self.store.export(pilot, path))

    @property
    def _name(self) -> str:
        return self.hangar.record.name

    @property
    def _level(self) -> Level:
        return flyable([self.hangar.level])[0]

    def _open(self, scene: Scene) -> None:
        """The other screen needs the processor."""
        self.hangar.stop_measuring()
        self.window.push(scene)

    def _show(self, record: Record, message: str) -> None:
        self.hangar.pick(record.name)
        self.window.toast(message)


def _describe(log: runs.RunLog) -> str:
    levels = log.start["levels"]
    flown = levels[0] if len(levels) == 1 else f"{len(levels)} levels"
    return f"Run {int(log.path.stem)}: {log.start['algorithm']}, {flown}, {duration(log.latest['seconds'])}"
