"""The game's own picture of one flight: world, effects and instruments. Windows, clips and Gymnasium all show this."""

from alight.app.drawing import gauges, theme
from alight.app.drawing.canvas import Canvas
from alight.app.drawing.effects import Effects
from alight.app.drawing.rect import Rect
from alight.app.drawing.world import WorldView
from alight.sim.level_format import Level
from alight.sim.state import Outcome, State

TOP, BOTTOM = 60, 52
WRECK = theme.rgb(0x7A5A66)


class Stage:
    def __init__(self, level: Level) -> None:
        self.level, self.view, self.effects = level, WorldView(level), Effects(level)

    def draw(self, canvas: Canvas, state: State, title: str, note: str) -> None:
        """The whole picture. A scene with overlays calls the three parts itself."""
        self.scenery(canvas)
        self.flight(canvas, state)
        self.instruments(canvas, state, title, note)

    def scenery(self, canvas: Canvas, aside: float = 0) -> Rect:
        """Returns the area of the world, which leaves `aside` free on the right."""
        area = Rect(0, TOP, canvas.rect.width - aside, canvas.rect.height - TOP - BOTTOM)
        self.view.scenery(canvas, canvas.rect, area)
        return area

    def flight(self, canvas: Canvas, state: State, moving: bool = True) -> None:
        view = self.view
        view.wind(canvas, state, moving)
        view.pad(canvas, state)
        with canvas.clipped(canvas.rect.cut_bottom(BOTTOM, 0)[1]):
            view.drones(canvas, state, WRECK if Outcome(int(state.outcome[0])).crashed else theme.WHITE)
            self.effects.draw(canvas, view.camera)
        if not state.outcome[0] and (fault := gauges.fault(state)):
            view.tag(canvas, state, fault, theme.BAD)

    def instruments(self, canvas: Canvas, state: State, title: str, note: str) -> None:
        bar = Rect(theme.MARGIN, 4, canvas.rect.width - 2 * theme.MARGIN, TOP - 4)
        words = gauges.gauges(canvas, bar, self.level, state)
        canvas.text(title, words.x, words.y + 17, 20, bold=True, width=words.width)
        canvas.text(note, words.x, words.y + 40, theme.SMALL, theme.MUTED, width=words.width)
