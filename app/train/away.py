"""Training between visits: the question on quitting, and the news on the next launch."""

from alight.agents.catalogue import ALGORITHMS
from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Stack
from alight.app.jobs import background as background_trainer
from alight.app.shell.clock import Chore
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train.news import News, gather
from alight.models import background
from alight.models.store import Store

REFRESH_EVERY_S = 0.5
WIDTH, LINE, MOST_LINES = 600, 28, 12


def on_launch(window: Window) -> None:
    with window.reporting():
        for news in gather(Store()):
            window.push(NewsScene(window, news))


def on_quit(window: Window) -> None:
    if window.preferences.train_while_closed != "ask":
        _leave(window)
    elif isinstance(window.scene, QuitQuestion):
        window.close()
    else:
        window.push(QuitQuestion(window))


def _leave(window: Window) -> None:
    store = Store()
    if window.preferences.train_while_closed == "yes" and not background.status(store)["running"]:
        from alight.agents.plan import Request
        from alight.app.train.training import training_of

        training = training_of(window)
        pilot = _trainee(store) or (training.run.pilot if training.run else store.free_name())
        # This window's own run is about to save and let go. Another's is left in peace.
        ours = training.run and training.busy and store.folder(training.run.pilot) == store.folder(pilot)
        if ours or not store.in_training(pilot):
            seconds = 60 * window.preferences.background_minutes
            background_trainer.start(store, Request(pilot, level="all", seconds=seconds))
    window.close()


def _trainee(store: Store) -> str | None:
    """The selected pilot, or another if that one was imported and can only fly."""
    able = [record.name for record in store.records()[0] if record.algorithm in ALGORITHMS]
    selected = store.selected()
    return selected if selected in able else next(iter(able), None)


class QuitQuestion(w.Question):
    def __init__(self, window: Window) -> None:
        minutes = window.preferences.background_minutes
        text = (
            f"{_trainee(Store()) or 'A new pilot'} can practise every level while the game is closed, for up to "
            f"{minutes} minute{'s' * (minutes > 1)}. It uses one core at the lowest priority, and rests on battery. "
            "You are asked only once, and Settings changes the answer."
        )
        answers = {"Just quit": lambda: self._answer("no"), "Quit and train": lambda: self._answer("yes")}
        super().__init__(window, "Go on training while you are away?", text, answers)

    def _answer(self, answer: str) -> None:
        self.window.change_preferences(train_while_closed=answer)
        self.window.quit()


class NewsScene(Scene):
    floats = True

    def __init__(self, window: Window, news: News) -> None:
        super().__init__(window)
        self.news, self._stopping, self._refresh = news, False, Chore(REFRESH_EVERY_S)

    def update(self, seconds: float) -> None:
        if self.news.running and self._refresh.due(seconds):
            if self._stopping:  # One that is only just starting does not hear the first time.
                self.news.stop()
            self.news.refresh()

    def back(self) -> None:
        super().back()
        self.news.dismiss()

    def draw(self, ui: w.Ui) -> None:
        news, text = self.news, self._headline()
        trouble = f"Background training ended early: {news.error}" if news.error else ""
        heights = [min(150, w.paragraph_height(ui, WIDTH, each)) if each else 0 for each in (text, trouble)]
        listed = LINE * min(MOST_LINES, len(news.changes))
        room = w.dialog(ui, "While you were away", WIDTH, sum(heights) + listed + 3 * theme.GAP + theme.ROW)
        stack = Stack(room)
        w.paragraph(ui, stack.take(heights[0]), text)
        w.paragraph(ui, stack.take(heights[1]), trouble, colour=theme.BAD)
        with w.scrolling(ui, stack.take(listed).moved(0, -theme.GAP * (not trouble)), "changes", 0) as lines:
            for change in news.changes:
                w.label(ui, lines.take(LINE), str(change), colour=theme.GOOD if change.gain > 0.02 else theme.MUTED)
        buttons = iter(stack.take(theme.ROW).columns(1 + bool(news.changes) + news.running))
        if news.changes and w.button(ui, next(buttons), "Before and after", primary=True):
            from alight.app.train.swarm_scenes import BeforeAndAfterScene

            self.window.push(BeforeAndAfterScene(self.window, news))
        close = next(buttons)
        if w.button(ui, close, "Close"):
            self.back()
        elif news.running and w.button(
            ui, next(buttons), "Saving…" if self._stopping else "Stop training", name="Stop"
        ):
            self._stopping = True
            news.stop()

    def _headline(self) -> str:
        news, name = self.news, self.news.pilot or "Your pilot"
        grown = f"It has gone from generation {news.before} to {news.after}." if news.after > news.before else ""
        if news.running:
            doing = (
                "is resting until the computer is plugged in" if news.resting else "is still training in the background"
            )
            return f"{name} {doing}. {grown or 'No new generation has beaten its best yet.'}"
        if not news.pilot:
            return ""
        return f"{name} has been training. {grown or 'No new generation beat its best, so it flies as before.'}"
