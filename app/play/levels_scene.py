"""Choosing a level, to fly or to watch."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.drawing.world import WorldView
from alight.app.play import cards
from alight.app.play.campaign import Campaign, daily_challenge
from alight.app.play.exporting import export_level
from alight.app.play.flight import start_of
from alight.app.play.fly_scene import FlyScene
from alight.app.play.ghosts import ace_on
from alight.app.play.logbook import Logbook
from alight.app.play.records import STAR_SCORES, award, clock, reading
from alight.app.play.watch_scene import WatchScene
from alight.app.shell.preferences_scene import preference
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.level import own_levels
from alight.sim.level_format import Level
from alight.sim.state import State

TABLE = "levels"


@dataclass
class Choice:
    level: Level

    @cached_property
    def start(self) -> State:
        return start_of(self.level, 0)


class LevelsScene(Scene):
    """A tab for each chapter, and one for the rest. Below are its levels, a picture, and what a subclass adds."""

    title = ""
    columns: tuple[w.Column, ...]

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.tab, self.row = -1, 0

    @property
    def choice(self) -> Choice:
        return self.tabs[self.tab][self.row]

    def enter(self) -> None:
        self.logbook = Logbook()
        self.campaign, (own, problems) = Campaign(self.logbook), own_levels()
        groups = [*(chapter.levels for chapter in self.campaign.chapters), (daily_challenge(date.today()), *own)]
        self.tabs = [[Choice(level) for level in levels] for levels in groups]
        if self.tab < 0:
            first = self.suggestion()
            self.tab, self.row = next((at, each.index(first)) for at, each in enumerate(groups) if first in each)
        self.row = min(self.row, len(self.tabs[self.tab]) - 1)
        for problem in problems:
            self.window.toast(problem, problem=True)

    def suggestion(self) -> Level:
        """The level of the campaign that is selected at first."""
        raise NotImplementedError

    def about(self) -> str:
        raise NotImplementedError

    def cells(self, choice: Choice) -> list[str]:
        raise NotImplementedError

    def details(self, ui: w.Ui, first: Rect, second: Rect, level: Level) -> None:
        raise NotImplementedError

    def lock(self, level: Level) -> str:
        """Why a level cannot be started yet."""
        return ""

    def start(self, level: Level) -> None:
        raise NotImplementedError

    def on_key(self, key: str) -> bool:
        if key not in ("LEFT", "RIGHT") or self.window.ui.focus != TABLE:
            return False
        self._open_tab((self.tab + (1 if key == "RIGHT" else -1)) % len(self.tabs))
        return True

    def draw(self, ui: w.Ui) -> None:
        tabs, room = w.page(ui, self.title, self.about()).cut_top(62, 12)
        self._tabs(ui, tabs)
        left, right = room.cut_left(max(440, 0.4 * room.width), 14)
        hint, left = w.panel(ui, left).cut_bottom(20, 2)
        self.row, opened = w.table(ui, left, TABLE, self.columns, self.tabs[self.tab], self.cells, self.row)
        w.label(ui, hint, "← and → change the chapter", theme.SMALL, theme.FAINT, CENTRE)
        level, lock = self.choice.level, self.lock(self.choice.level)
        below, picture = right.cut_bottom(300, 14)
        WorldView(level).draw(ui.canvas, picture, self.choice.start)
        ui.canvas.box(picture.inset(-3), theme.CONTROL, 8, 4)
        stack = Stack(w.panel(ui, below), 8)
        w.label(ui, stack.take(26), level.title, theme.HEADING, bold=True)
        w.paragraph(ui, stack.take(46), lock or level.about, 16, theme.ACCENT if lock else theme.MUTED)
        self.details(ui, stack.take(80), stack.take(theme.ROW), level)
        start, edit, export = stack.take(42).columns(3)
        if w.button(ui, start, self.title, primary=True, enabled=not lock, name="Start") or (opened and not lock):
            self.start(level)
        if w.button(ui, edit, "Edit"):
            self.window.on_edit(level)
        if w.button(ui, export, "Export…"):
            export_level(self.window, level)

    def _open_tab(self, tab: int) -> None:
        self.tab, self.row = tab, 0
        self.window.sound.play("tick")

    def _tabs(self, ui: w.Ui, rect: Rect) -> None:
        campaign = self.campaign
        for at, place in enumerate(rect.columns(len(self.tabs), 8)):
            chapter = campaign.chapters[at] if at < len(campaign.chapters) else None
            title = chapter.title if chapter else "Your levels"
            touch = ui.touch(title, place, focusable=False)
            if touch.fired:
                self._open_tab(at)
            ui.canvas.box(place, theme.HOVER if at == self.tab or touch.hovered else theme.PANEL, 12)
            above, below = place.inset(8, 7).rows(2, 0)
            w.label(ui, above, title, colour=theme.ACCENT if at == self.tab else theme.TEXT, align=CENTRE, bold=True)
            if chapter is None or self.lock(chapter.levels[0]):
                w.label(ui, below, "Locked" if chapter else "and today's cave", theme.SMALL, theme.MUTED, CENTRE)
            elif chapter.number:
                cells = below.centred(min(below.width, 24 * len(chapter.levels)), 0).columns(len(chapter.levels), 0)
                for cell, level in zip(cells, chapter.levels, strict=True):
                    cards.medal(ui, *cell.centre, 22, campaign.medal(level))
            else:
                stars = f"★ {campaign.stars} of {len(STAR_SCORES) * len(chapter.levels)}"
                w.label(ui, below, stars, theme.SMALL, theme.MUTED, CENTRE)


class FlyLevelsScene(LevelsScene):
    title = "Fly"
    columns = (w.Column("Level", 2.6), w.Column("Won", 1.15), w.Column("Best", 1.1, RIGHT))

    def update(self, seconds: float) -> None:
        if self.choice.level.is_mission:
            ace_on(self.choice.level).prepare()

    def suggestion(self) -> Level:
        return self.campaign.upcoming()

    def about(self) -> str:
        missions = self.campaign.missions
        return f"Medals on {sum(self.campaign.medal(level) > 0 for level in missions)} of {len(missions)} missions"

    def cells(self, choice: Choice) -> list[str]:
        level, best = choice.level, self.logbook.best(choice.level)
        return [level.title, award(level, best.header if best else None), reading(level, best.header) if best else ""]

    def details(self, ui: w.Ui, first: Rect, second: Rect, level: Level) -> None:
        records, targets = first.cut_left(0.4 * first.width)
        for row, assist in zip(records.inset(0, 12).rows(2, 0), (True, False), strict=True):
            best = self.logbook.best(level, assist=assist)
            w.label(ui, row, "With assist" if assist else "No assist", 15, theme.MUTED)
            w.label(ui, row.inset(8, 0), reading(level, best.header) if best else "-", 15, align=RIGHT, bold=True)
        if level.is_mission:
            cards.medal_times(ui, targets.inset(0, 6), level)
        else:
            for cell, (stars, least) in zip(targets.columns(3), enumerate(STAR_SCORES, 1), strict=True):
                above, below = cell.inset(0, 12).rows(2, 0)
                w.label(ui, above, stars * "★", 20, theme.ACCENT, CENTRE)
                w.label(ui, below, f"Score {least}" if least else "Land", theme.SMALL, theme.MUTED, CENTRE)
        preference(self.window, ui, second, "ghost")

    def lock(self, level: Level) -> str:
        return self.campaign.lock(level) if level in self.campaign.levels else ""

    def start(self, level: Level) -> None:
        self.window.push(FlyScene(self.window, level))


class WatchLevelsScene(LevelsScene):
    title = "Watch"
    columns = (w.Column(), w.Column("", 1, RIGHT))

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._records = {record.name: record for record in Store().records()[0]}
        self._pilots = [ACE, *self._records]
        self._pilot = self._pilots.index(selected) if (selected := Store().selected()) in self._pilots else 0

    def suggestion(self) -> Level:
        return next(level for level in self.campaign.levels if level.name == "classic")

    def about(self) -> str:
        return "Choose a level and a pilot"

    def cells(self, choice: Choice) -> list[str]:
        level, record = choice.level, self._records.get(self._pilots[self._pilot])
        if record is None:
            return [level.title, ""]
        if (result := record.result_on(level)) is None:
            return [level.title, "edited since" if record.outdated_on(level) else "untried"]
        time = f", {clock(result.fixed_seconds)}" if result.fixed_seconds else ""
        return [level.title, f"lands {result.landing_rate:.1%}{time}"]

    def details(self, ui: w.Ui, first: Rect, second: Rect, level: Level) -> None:
        self._pilot = w.chooser(ui, first.cut_bottom(theme.ROW)[0], "Pilot", self._pilots, self._pilot)
        preference(self.window, ui, second, "speed")

    def start(self, level: Level) -> None:
        self.window.push(WatchScene(self.window, Store().load(self._pilots[self._pilot]), level))
