"""A swarm that plays a pilot's generations, in any rectangle."""

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.camera import is_large
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.drawing.world import WorldView
from alight.app.shell.clock import Clock, blend
from alight.app.train.swarm import STORY_SEED, TimeLapse
from alight.app.train.words import colour_of_rate
from alight.sim.constants import HEIGHT_M, MARGIN_M
from alight.sim.starts import Starts
from alight.sim.state import Array

SHADE = theme.faded(theme.NIGHT, 0.6)  # under words that drones may fly behind
MARK_RADIUS, STRIP_HEIGHT = 28, 52


class SwarmView:
    """Plays a time-lapse in real time."""

    def __init__(self, lapse: TimeLapse, colour: Colour | None = None) -> None:
        self.lapse, self._clock = lapse, Clock()
        self._view = WorldView(lapse.levels[0])
        if colour:
            self._view.colour = colour
        self._waiting = Starts(lapse.levels[0], STORY_SEED).take(1)

    def update(self, seconds: float, hold: bool = False) -> None:
        for _ in range(self._clock.frames(seconds)):
            self.lapse.step(hold)

    def draw_world(self, ui: w.Ui, rect: Rect, area: Rect) -> None:
        """Fill `rect`, with the whole level in `area`, up to the ceiling at which flights are lost."""
        swarm = self.lapse.swarm
        self._view.level = swarm.level if swarm else self.lapse.levels[0]
        if not is_large(self._view.level):
            area = area.cut_top(area.height * MARGIN_M / (HEIGHT_M + MARGIN_M), 0)[1]
        state = blend(swarm.before, swarm.state, self._clock.share) if swarm else self._waiting
        self._view.draw(ui.canvas, rect, state, area)

    def mark(self, ui: w.Ui, places: Array) -> None:
        """A glow on each of `places`, [points, 2] in metres, so that it is brightest where they crowd."""
        ui.canvas.glows(self._view.camera.at(*places.T), MARK_RADIUS, theme.faded(theme.BAD, 0.3))

    def mark_blockage(self, ui: w.Ui, at: tuple[float, float]) -> None:
        self._view.blocked(ui.canvas, *at)

    def draw(self, ui: w.Ui, rect: Rect, note: str = "") -> None:
        """`note` stands under the generation's number."""
        lapse, swarm = self.lapse, self.lapse.swarm
        strip, below = rect.cut_top(STRIP_HEIGHT, 0)
        self.draw_world(ui, rect, below.inset(0, 8))
        if swarm is None:
            if text := lapse.problem or note:
                height = min(rect.height, w.paragraph_height(ui, rect.width - 28, text) + 20)
                strip = rect.cut_top(height)[0]
                ui.canvas.box(strip, SHADE)
                w.paragraph(ui, strip.inset(14, 10), text, colour=theme.TEXT, align=CENTRE)
        else:
            colour = theme.TEXT if swarm.flying else colour_of_rate(swarm.landed / len(swarm.state))
            ui.canvas.box(strip, SHADE)
            upper, lower = strip.inset(14, 5).rows(2, 0)
            w.label(ui, upper, f"Generation {swarm.pilot.card.generation}", bold=True)
            w.label(ui, upper, f"{swarm.landed} of {len(swarm.state)} landed", colour=colour, align=RIGHT)
            w.label(ui, lower, note, theme.SMALL, theme.MUTED)
            w.label(ui, lower, swarm.level.title, theme.SMALL, theme.MUTED, RIGHT)
        ui.canvas.box(rect, theme.RULE, 0, 1)
