"""The list of kept flights."""

import time

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.play.logbook import MOST_RECENT, Entry, Logbook, bests, stars
from alight.app.play.replay_scene import PlayerScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.models.store import ACE, Store
from alight.sim.constants import FRAME_S
from alight.sim.replay import load_replay
from alight.sim.state import Outcome

COLUMNS = [
    w.Column("Level", 2.2),
    w.Column("Flown", 1.9),
    w.Column("Result", 2.2),
    w.Column("Score", 0.8, RIGHT),
    w.Column("Time", 1, RIGHT),
    w.Column("Speed", 1, RIGHT),
    w.Column("Assist", 0.9, RIGHT),
]
FILTERS = ("All flights", "Bests")


class ReplaysScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._logbook, self._pilots = Logbook(), [ACE, *Store().names()]
        self._row = self._filter = self._critic = 0

    def enter(self) -> None:
        self._entries = self._logbook.entries()
        self._bests = bests(self._entries)
        for problem in self._logbook.problems:
            self.window.toast(problem, problem=True)

    def draw(self, ui: w.Ui) -> None:
        room = w.panel(ui, w.page(ui, "Replays", f"Your bests and your last {MOST_RECENT} flights"))
        controls, room = room.cut_bottom(theme.ROW)
        place, room = room.cut_bottom(22)
        entries = [entry for entry in self._entries if entry in self._bests] if self._filter else self._entries
        empty = "Nothing here yet. Every flight that you finish in Fly is kept as a replay."
        self._row, opened = w.table(ui, room, "replays", COLUMNS, entries, self._cells, self._row, empty)
        entry = entries[self._row] if entries else None
        buttons, choosers = controls.cut_left(260)
        (play, delete), (show, critic) = buttons.columns(2), choosers.columns(2)
        opened |= w.button(ui, play, "Play", primary=True, enabled=bool(entry))
        deleting = w.button(ui, delete, "Delete", enabled=bool(entry)) or ui.pressed("DELETE")
        self._filter = w.chooser(ui, show, "Show", FILTERS, self._filter)
        self._critic = w.chooser(ui, critic, "Critic", self._pilots, self._critic)
        if entry is None:
            return
        w.label(ui, place.inset(12, 0), str(entry.path), theme.SMALL, theme.FAINT)
        if opened:
            name = self._pilots[self._critic]
            self.window.push(PlayerScene(self.window, load_replay(entry.path), lambda: Store().load(name)))
        elif deleting:
            loss = (
                "It is a personal best, and its score and stars go with it."
                if entry in self._bests
                else "It cannot be brought back."
            )
            self.window.confirm("Delete this replay?", loss, "Delete", lambda: entry.path.unlink(missing_ok=True))

    def _cells(self, entry: Entry) -> list[str]:
        header = entry.header
        failure = "Crashed" if Outcome(header.outcome).crashed else "Not landed"
        return [
            entry.level.title + f" ({header.flier})" * bool(header.flier),
            time.strftime("%d %b, %H:%M", time.localtime(header.flown_at)),
            stars(header.score) + "  Best" * (entry in self._bests) if entry.landed else failure,
            f"{header.score:.0f}" if entry.landed else "",
            f"{(header.frames - 1) * FRAME_S:.1f} s",
            f"{header.speed:.0%}",
            "On" if header.assist else "Off",
        ]
