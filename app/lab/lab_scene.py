"""The Lab's hub."""

from collections.abc import Callable
from functools import partial

from alight.agents.lab.lessons import LESSONS
from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.rect import Rect, Stack
from alight.app.lab.compare_scene import CompareScene
from alight.app.lab.lesson_scene import LessonScene
from alight.app.lab.reward_scene import RewardScene
from alight.app.lab.teach_scene import TeachScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window

EXPERIMENTS: dict[str, tuple[Callable[[Window], Scene], str]] = {
    "Your own reward": (RewardScene, "Set what each term pays, see whether landing still wins, then train on it."),
    "Teach by flying": (TeachScene, "Clone a pilot from your own flights, then let it improve on you."),
    "Compare": (CompareScene, "Give algorithms or their settings equal budgets, and see which learns first."),
}
CARD_HEIGHT = 140


class LabScene(Scene):
    def draw(self, ui: w.Ui) -> None:
        stack = Stack(w.page(ui, "Lab", "Nothing here changes your pilots"), 14)
        w.label(ui, stack.take(28), "Lessons: a real bug beside its fix", theme.HEADING, bold=True)
        cards = [card for _ in range(2) for card in stack.take(CARD_HEIGHT).columns(2, 14)]
        for rect, lesson in zip(cards, LESSONS.values(), strict=True):
            self._card(ui, rect, lesson.title, lesson.summary, partial(LessonScene, lesson=lesson), lesson.broken.line)
        w.label(ui, stack.take(28), "Experiments", theme.HEADING, bold=True)
        for rect, (title, (scene, about)) in zip(
            stack.take(CARD_HEIGHT).columns(3, 14), EXPERIMENTS.items(), strict=True
        ):
            self._card(ui, rect, title, about, scene)
        hint = f"To see what a pilot thinks as it flies, open Watch and press {w.key_cap('V')}."
        w.label(ui, stack.take(20), hint, theme.SMALL)

    def _card(
        self, ui: w.Ui, rect: Rect, title: str, about: str, scene: Callable[[Window], Scene], line: str = ""
    ) -> None:
        touch = ui.touch(title, rect)
        w.plate(ui, rect, touch)
        heading, words = rect.inset(20, 16).cut_top(28, 4)
        w.label(ui, heading, title, 20, bold=True)
        w.paragraph(ui, words, about)
        if line:
            code = words.cut_bottom(36)[0]
            ui.canvas.box(code, theme.faded(theme.NIGHT, 0.6), 8)
            w.label(ui, code.inset(12, 0), line, colour=theme.BAD)
        if touch.fired:
            self.window.push(scene(self.window))
