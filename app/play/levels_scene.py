"""Choosing a level, to fly or to watch."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.drawing.world import WorldView
from alight.app.play.flight import start_of
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import STAR_SCORES, Entry, Logbook, best, conditions, daily_level, daily_seed, stars
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.preferences_scene import setting
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.level import campaign, own_levels
from alight.sim.level_format import Level
from alight.sim.state import State


@dataclass
class Choice:
    level: Level
    title: str
    seed: int | None = None
    best: Entry | None = None

    @cached_property
    def start(self) -> State:
        return start_of(self.level, self.seed or 0)


class LevelsScene(Scene):
    """A list on the left. On the right a picture of the level, and what a subclass has to add."""

    title = ""
    columns: tuple[w.Column, ...]
    row = -1  # until the list is first drawn

    def enter(self) -> None:
        self.shipped, (own, problems) = campaign(), own_levels()
        self.choices = [Choice(level, level.title) for level in (*self.shipped, *own)]
        for problem in problems:
            self.window.toast(problem, problem=True)

    def suggests(self, choice: Choice) -> bool:
        """The first that it suggests is selected at first."""
        raise NotImplementedError

    def about(self) -> str:
        raise NotImplementedError

    def cells(self, choice: Choice) -> list[str]:
        raise NotImplementedError

    def details(self, ui: w.Ui, first: Rect, second: Rect, choice: Choice) -> None:
        raise NotImplementedError

    def start(self, choice: Choice) -> None:
        raise NotImplementedError

    def draw(self, ui: w.Ui) -> None:
        if self.row < 0:
            self.row = next((at for at, choice in enumerate(self.choices) if self.suggests(choice)), 0)
        room = w.page(ui, self.title, self.about())
        left, right = room.cut_left(0.4 * room.width, 14)
        self.row, opened = w.table(ui, w.panel(ui, left), "levels", self.columns, self.choices, self.cells, self.row)
        choice = self.choices[self.row]
        below, picture = right.cut_bottom(262, 14)
        WorldView(choice.level).draw(ui.canvas, picture, choice.start)
        ui.canvas.box(picture.inset(-3), theme.CONTROL, 8, 4)
        stack = Stack(w.panel(ui, below), 8)
        w.label(ui, stack.take(28), choice.level.title, theme.HEADING, bold=True)
        w.paragraph(ui, stack.take(48), choice.level.about)
        self.details(ui, stack.take(theme.ROW), stack.take(theme.ROW), choice)
        if w.button(ui, stack.take(42), self.title, primary=True, name="Start") or opened:
            self.start(choice)


class FlyLevelsScene(LevelsScene):
    title = "Fly"
    columns = (w.Column("Level", 3), w.Column("Stars", 1.3), w.Column("Best", 0.8, RIGHT))

    def enter(self) -> None:
        super().enter()
        today, entries = date.today(), Logbook().entries()
        self.choices.insert(
            len(self.shipped), Choice(daily_level(today, self.shipped), "Daily challenge", daily_seed(today))
        )
        for choice in self.choices:
            choice.best = best(entries, choice.level, choice.seed)

    def suggests(self, choice: Choice) -> bool:
        return not choice.best

    def about(self) -> str:
        earned = sum(
            stars(choice.best.header.score).count("★") for choice in self.choices[: len(self.shipped)] if choice.best
        )
        return f"{earned} of {len(STAR_SCORES) * len(self.shipped)} stars"

    def cells(self, choice: Choice) -> list[str]:
        score = choice.best.header.score if choice.best else None
        return [choice.title, stars(score), "" if score is None else f"{score:.0f}"]

    def details(self, ui: w.Ui, first: Rect, second: Rect, choice: Choice) -> None:
        if choice.best:
            header = choice.best.header
            text = f"Your best: {header.score:.0f}, at {conditions(header.speed, header.assist)}"
        elif choice.seed:
            text = f"The same start for everyone on {date.today():%d %B}."
        else:
            text = "Land for one star. Score {1} for two, and {2} for three.".format(*STAR_SCORES)
        w.label(ui, first, text)
        setting(ui, second, "ghost")

    def start(self, choice: Choice) -> None:
        self.window.push(FlyScene(self.window, choice.level, choice.seed))


class WatchLevelsScene(LevelsScene):
    title = "Watch"
    columns = (w.Column(), w.Column("", 0.7, RIGHT))

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._results = {record.name: record.results for record in Store().records()[0]}
        self._pilots = [ACE, *self._results]
        self._pilot = self._pilots.index(selected) if (selected := Store().selected()) in self._pilots else 0

    def suggests(self, choice: Choice) -> bool:
        return choice.level.name == "classic"

    def about(self) -> str:
        return "Choose a level and a pilot"

    def cells(self, choice: Choice) -> list[str]:
        if (name := self._pilots[self._pilot]) == ACE:
            return [choice.title, ""]
        result = self._results[name].get(choice.level.name)
        return [choice.title, f"lands {result.landing_rate:.1%}" if result else "untried"]

    def details(self, ui: w.Ui, first: Rect, second: Rect, choice: Choice) -> None:
        self._pilot = w.chooser(ui, first, "Pilot", self._pilots, self._pilot)
        setting(ui, second, "speed")

    def start(self, choice: Choice) -> None:
        self.window.push(WatchScene(self.window, Store().load(self._pilots[self._pilot]), choice.level))
