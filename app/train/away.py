"""Training between visits: the question on quitting, and the news on the next launch."""

from alight.agents.catalogue import ALGORITHMS
from alight.app import widgets as w
from alight.app.jobs import background as background_trainer
from alight.app.shell.window import Window
from alight.models import background
from alight.models.store import Store


def on_launch(window: Window) -> None:
    """Only a launch with news pays for the screens that tell it."""
    store = Store()
    with window.reporting():
        if background_trainer.has_run(store) or any(map(store.baseline, store.names())):
            from alight.app.train.news import gather
            from alight.app.train.news_scene import NewsScene

            for news in gather(store):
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
    window: Window

    def __init__(self, window: Window) -> None:
        minutes = window.preferences.background_minutes
        text = (
            f"{_trainee(Store()) or 'A new pilot'} can practise every level while the game is closed, for up to "
            f"{minutes} minute{'s' if minutes > 1 else ''}. It uses one core at the lowest priority, and rests on "
            "battery. You are asked only once, and Settings changes the answer."
        )
        answers = {"Just quit": lambda: self._answer("no"), "Quit and train": lambda: self._answer("yes")}
        super().__init__(window, "Go on training while you are away?", text, answers)

    def _answer(self, answer: str) -> None:
        self.window.change_preferences(train_while_closed=answer)
        self.window.quit()
