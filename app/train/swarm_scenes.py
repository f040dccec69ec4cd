"""Screens that only show swarms: a pilot's time-lapse, and two of its generations side by side."""

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.news import News
from alight.app.train.swarm import TimeLapse
from alight.app.train.swarm_view import SwarmView
from alight.app.train.words import duration
from alight.models.record import Record
from alight.models.store import Store
from alight.sim.level_format import Level


class TimeLapseScene(Scene):
    def __init__(self, window: Window, store: Store, record: Record, level: Level) -> None:
        super().__init__(window)
        self.record = record
        story = [generation.number for generation in record.generations]
        self.lapse = TimeLapse(lambda number: store.load(f"{record.name}@{number}"), [level], story, record.best)
        self.lapse.next()
        self._view = SwarmView(self.lapse, theme.pilot_colour(record.name))

    def update(self, seconds: float) -> None:
        self._view.update(seconds)

    def on_key(self, key: str) -> bool:
        if action := {"ENTER": self.lapse.next, "R": self.lapse.replay, "END": self.lapse.skip}.get(key):
            action()
        return action is not None

    def draw(self, ui: w.Ui) -> None:
        lapse = self.lapse
        keys, room = w.page(ui, "Time-lapse", f"How {self.record.name} learned to fly").cut_bottom(32)
        seconds = 0.0 if lapse.generation is None else self.record.generation(lapse.generation).seconds
        note = (
            "The best" if lapse.caught_up else f"After {duration(seconds)} of training" if seconds else "At the start"
        )
        self._view.draw(ui, room, note)
        if key := w.hints(ui, keys, [("ENTER", "Next"), ("R", "From the start"), ("END", "Skip to the best")]):
            self.on_key(key)


class BeforeAndAfterScene(Scene):
    """Both generations fly from the same starts."""

    def __init__(self, window: Window, news: News, at: int = 0) -> None:
        super().__init__(window)
        self.news, self.changes = news, news.changes
        self._generations = news.before, news.after
        self._show(min(at, len(self.changes) - 1))

    def update(self, seconds: float) -> None:
        hold = not all(view.lapse.wave_is_over for view in self.views)
        for view in self.views:
            view.update(seconds, hold)

    def draw(self, ui: w.Ui) -> None:
        room = w.page(ui, "Before and after", f"What {self.news.pilot} learned while you were away")
        height = min(room.height - 110, 0.85 * room.width / 2)
        views, below = room.centred(room.width, height + 110).cut_top(height, 16)
        for view, rect, note in zip(self.views, views.columns(2, 14), ("Before", "After"), strict=True):
            view.draw(ui, rect, note)
        words, choice = below.cut_top(36)
        w.label(ui, words, str(self.changes[self._at]), theme.HEADING, align=CENTRE, bold=True)
        titles = [change.level.title for change in self.changes]
        if (at := w.chooser(ui, choice.centred(400, theme.ROW), "Level", titles, self._at)) != self._at:
            self._show(at)

    def _show(self, at: int) -> None:
        self._at, store, pilot = at, self.news.store, self.news.pilot
        levels, colour = [self.changes[at].level], theme.pilot_colour(pilot)
        self.views = [
            SwarmView(TimeLapse(lambda number: store.load(f"{pilot}@{number}"), levels, final=each), colour)
            for each in self._generations
        ]
