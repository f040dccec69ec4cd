"""Coming back: the few things that the background trainer has changed, and a race on any of them."""

from alight.app import widgets as w
from alight.app.drawing import emblems, theme
from alight.app.drawing.rect import Stack
from alight.app.play.fly_scene import FlyScene
from alight.app.shell.clock import Chore
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.news import News
from alight.app.train.swarm_scenes import BeforeAndAfterScene
from alight.app.widgets.lists import ROW_HEIGHT

REFRESH_EVERY_S = 0.5
WIDTH, PORTRAIT, MOST_CHANGES, MOST_REMARKS, MOST_WORDS = 660, 96, 5, 3, 130


class NewsScene(Scene):
    floats = True

    def __init__(self, window: Window, news: News) -> None:
        super().__init__(window)
        self.news, self._stopping, self._refresh = news, False, Chore(REFRESH_EVERY_S)
        self._row = 0

    def update(self, seconds: float) -> None:
        if self.news.running and self._refresh.due(seconds):
            if self._stopping:  # One that is only just starting does not hear the first time.
                self.news.stop()
            self.news.refresh()

    def on_key(self, key: str) -> bool:
        if races := key == "R" and bool(self.news.changes):
            self._race()
        return races

    def back(self) -> None:
        super().back()
        self.news.dismiss()

    def draw(self, ui: w.Ui) -> None:
        news, changes = self.news, self.news.changes[:MOST_CHANGES]
        remarks = [*map(w.sentence, news.remarks[-MOST_REMARKS:])]
        if others := len(news.changes) - len(changes):
            remarks.insert(0, f"And {others} more, under Before and after.")
        words = f"Background training ended early: {news.error}" if news.error else " ".join(remarks)
        size, colour = (theme.BODY, theme.BAD) if news.error else (theme.SMALL, theme.MUTED)
        heights = [
            PORTRAIT if news.pilot else 0,
            ROW_HEIGHT * len(changes),
            min(MOST_WORDS, w.paragraph_height(ui, WIDTH, words, size)) if words else 0,
        ]
        stack = Stack(w.dialog(ui, "While you were away", WIDTH, sum(heights) + 3 * theme.GAP + theme.ROW))
        about, listed, below = map(stack.take, heights)
        if news.pilot:
            portrait, about = about.cut_left(PORTRAIT, 16)
            emblems.drone(ui.canvas, portrait, theme.pilot_colour(news.pilot))
            w.paragraph(ui, about.inset(0, 12), self._headline(), colour=theme.TEXT)
        if changes:
            self._row, opened = w.table(
                ui, listed, "Changes", [w.Column()], changes, lambda each: [str(each)], self._row
            )
            if opened:
                self._race()
        w.paragraph(ui, below, words, size, colour)
        w.button_row(ui, stack.take(theme.ROW), self._actions())

    def _actions(self) -> dict[str, w.Action]:
        actions = {}
        if self.news.changes:
            actions["Race it"] = w.Action(self._race, label=f"Race it ({w.key_cap('R')})", primary=True)
            actions["Before and after"] = w.Action(self._before_and_after)
        actions["Close"] = w.Action(self.back)
        if self.news.running:
            actions["Stop training"] = w.Action(self._stop, label="Saving…" if self._stopping else "")
        return actions

    def _headline(self) -> str:
        news, name = self.news, self.news.pilot
        grown = f"It has gone from generation {news.before} to {news.after}." if news.after > news.before else ""
        if grown and not news.changes:
            grown += " No level's figures have changed by much."
        if news.running:
            doing = (
                "is resting until the computer is plugged in" if news.resting else "is still training in the background"
            )
            return f"{name} {doing}. {grown or 'No new generation has beaten its best yet.'}"
        return f"{name} has been training. {grown or 'No new generation beat its best, so it flies as before.'}"

    def _race(self) -> None:
        news = self.news
        level = news.changes[min(self._row, len(news.changes) - 1)].level
        self.window.push(FlyScene(self.window, level, rival=news.store.load(news.pilot)))

    def _before_and_after(self) -> None:
        self.window.push(BeforeAndAfterScene(self.window, self.news, self._row))

    def _stop(self) -> None:
        self._stopping = True
        self.news.stop()
