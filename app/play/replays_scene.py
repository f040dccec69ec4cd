"""The list of kept flights."""

import time

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.play.exporting import offer_export
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import MOST_RECENT, Entry, Logbook
from alight.app.play.records import award, clock, flier_of
from alight.app.play.replay_scene import PlayerScene
from alight.app.shell.file_chooser import choose_file
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.replay import load_replay
from alight.sim.state import Outcome

COLUMNS = [
    w.Column("Level", 2.2),
    w.Column("Flown by", 1.4),
    w.Column("When", 1.8),
    w.Column("Result", 1.9),
    w.Column("Score", 0.8, RIGHT),
    w.Column("Time", 1.3, RIGHT),
    w.Column("Speed", 0.9, RIGHT),
    w.Column("Assist", 0.85, RIGHT),
]
FILTERS = ("All flights", "Bests", "Friends")
JUDGE = "Judged by"
JUDGE_EXPLAINED = "Press V in a replay to see how this pilot rates the flight's chances at each moment."


class ReplaysScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._logbook, self._pilots = Logbook(), [ACE, *Store().names()]
        self._row = self._filter = self._judge = 0

    def enter(self) -> None:
        entries, self._bests = self._logbook.entries(), set(self._logbook.bests())
        bests, friends = [each for each in entries if each in self._bests], [each for each in entries if not each.mine]
        self._lists = entries, bests, friends
        for problem in self._logbook.problems:
            self.window.toast(problem, problem=True)

    def draw(self, ui: w.Ui) -> None:
        room = w.panel(ui, w.page(ui, "Replays", f"Your bests, your last {MOST_RECENT} flights, and your friends'"))
        choosers, room = room.cut_bottom(theme.ROW)
        buttons, room = room.cut_bottom(theme.ROW)
        line, room = room.cut_bottom(22)
        entries = self._lists[self._filter]
        empty = "Nothing here yet. Every flight that you finish in Fly is kept, and so is every replay that you open."
        self._row, opened = w.table(ui, room, "replays", COLUMNS, entries, self._cells, self._row, empty)
        entry = entries[self._row] if entries else None
        self._buttons(ui, buttons, entry, opened)
        show, judge = choosers.columns(2)
        self._filter = w.chooser(ui, show, "Show", FILTERS, self._filter)
        self._judge = w.chooser(ui, judge, JUDGE, self._pilots, self._judge)
        if ui.focus == JUDGE or ui.hovers(judge):
            w.label(ui, line.inset(12, 0), JUDGE_EXPLAINED, theme.SMALL, theme.ACCENT)
        elif entry:
            w.label(ui, line.inset(12, 0), str(entry.path), theme.SMALL, theme.FAINT)

    def _buttons(self, ui: w.Ui, rect: Rect, entry: Entry | None, opened: bool) -> None:
        play, race, export, delete, add = rect.columns(5)
        window, enabled = self.window, entry is not None
        if (w.button(ui, play, "Play", primary=True, enabled=enabled) or opened) and entry:
            judge = self._pilots[self._judge]
            window.push(PlayerScene(window, load_replay(entry.path), lambda: Store().load(judge)))
        if w.button(ui, race, "Race it", enabled=enabled) and entry:
            replay = load_replay(entry.path)
            window.push(FlyScene(window, replay.level, rival=replay))
        if w.button(ui, export, "Export…", enabled=enabled) and entry:
            offer_export(window, load_replay(entry.path))
        if (w.button(ui, delete, "Delete", enabled=enabled) or ui.pressed("DELETE")) and entry:
            loss = "It cannot be brought back."
            if entry in self._bests:
                loss = "It is a personal best, and its stars or its medal go with it."
            window.confirm("Delete this replay?", loss, "Delete", lambda: entry.path.unlink(missing_ok=True))
        if w.button(ui, add, "Open a file…"):
            choose_file(window)

    def _cells(self, entry: Entry) -> list[str]:
        header, level = entry.header, entry.level
        if entry.landed:
            result = award(level, header) + (" · best" if entry in self._bests else "")
        else:
            result = "Crashed" if Outcome(header.outcome).crashed else "Not landed"
        return [
            level.title or level.name,
            flier_of(header),
            time.strftime("%d %b, %H:%M", time.localtime(header.flown_at)) if header.flown_at else "",
            result,
            f"{header.score:.0f}" if entry.landed and not level.is_mission else "",
            clock(header.seconds),
            f"{header.speed:.0%}",
            "On" if header.assist else "Off",
        ]
