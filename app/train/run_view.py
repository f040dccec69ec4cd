"""Pictures of learning, for any rectangle: a swarm that plays generations, and a run with its curves."""

from collections.abc import Sequence

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect
from alight.app.drawing.world import WorldView
from alight.app.jobs.following import FollowedRun
from alight.app.shell.clock import Clock, blend
from alight.app.train.swarm import STORY_SEED, TimeLapse, story_of
from alight.models.runs import RunLog
from alight.sim.level_format import Level
from alight.sim.starts import Starts

SHADE = theme.faded(theme.NIGHT, 0.6)  # under words that drones may fly behind
# The title, colour, limits and number format of each figure's chart.
CHARTS = {
    "landing_rate": ("Landing rate", theme.GOOD, 0, 1, "{:.0%}"),
    "score": ("Score", theme.ACCENT, 0, 100, "{:.0f}"),
    "return": ("Return", theme.TEXT, None, None, "{:.3g}"),
    "actor_loss": ("Actor loss", theme.BLUE, None, None, "{:.2g}"),
    "critic_loss": ("Critic loss", theme.BAD, None, None, "{:.2g}"),
    "entropy": ("Entropy", theme.VIOLET, None, None, "{:.2f}"),
}


class SwarmView:
    """Plays a time-lapse in real time."""

    def __init__(self, lapse: TimeLapse) -> None:
        self.lapse, self._clock = lapse, Clock()
        self._view = WorldView(lapse.levels[0])
        self._waiting = Starts(lapse.levels[0], STORY_SEED).take(1)

    def update(self, seconds: float, hold: bool = False) -> None:
        for _ in range(self._clock.frames(seconds)):
            self.lapse.step(hold)

    def draw(self, ui: w.Ui, rect: Rect, note: str = "") -> None:
        """`note` stands under the generation's number."""
        lapse, swarm = self.lapse, self.lapse.swarm
        if swarm is None:
            self._view.draw(ui.canvas, rect, self._waiting)
            if text := lapse.problem or note:
                height = min(rect.height, w.paragraph_height(ui, rect.width - 28, text) + 20)
                strip = rect.cut_bottom(height)[0]
                ui.canvas.box(strip, SHADE)
                w.paragraph(ui, strip.inset(14, 10), text, colour=theme.TEXT, align=CENTRE)
        else:
            self._view.level = swarm.level
            self._view.draw(ui.canvas, rect, blend(swarm.before, swarm.state, self._clock.share))
            strip = rect.cut_top(52)[0]
            ui.canvas.box(strip, SHADE)
            upper, lower = strip.inset(14, 5).rows(2, 0)
            w.label(ui, upper, f"Generation {swarm.pilot.card.generation}", bold=True)
            w.label(ui, upper, f"{swarm.landed} of {len(swarm.state)} landed", colour=theme.GOOD, align=RIGHT)
            w.label(ui, lower, note, theme.SMALL, theme.MUTED)
            w.label(ui, lower, swarm.level.title, theme.SMALL, theme.MUTED, RIGHT)
        ui.canvas.box(rect, theme.RULE, 0, 1)


class RunView:
    """Follows a run's log. Until there is one, leave `log` as None: the view shows the empty level and `waiting`."""

    def __init__(self, run: FollowedRun, levels: Sequence[Level]) -> None:
        self.run, self.waiting = run, "Warming up…"
        self.lapse = TimeLapse(lambda number: run.store.load(f"{run.pilot}@{number}"), levels)
        self._swarm = SwarmView(self.lapse)

    @property
    def log(self) -> RunLog | None:
        return self.run.log

    def update(self, seconds: float) -> None:
        if self.log:
            self._follow(self.log)
        self._swarm.update(seconds)

    def draw_swarm(self, ui: w.Ui, rect: Rect) -> None:
        """It looks best at 4:3."""
        final = "The best" if self.log and self.log.end else "The newest"
        note = self.waiting if not self.lapse.swarm else final if self.lapse.caught_up else "Time-lapse"
        self._swarm.draw(ui, rect, note)

    def draw_curves(self, ui: w.Ui, rect: Rect) -> None:
        cells = [cell for row in rect.rows(len(CHARTS) // 2, 16) for cell in row.columns(2, 20)]
        span = 0, max(1.0, float(np.ceil(self.log.latest["seconds"] if self.log else 0)))
        for cell, (name, (title, colour, low, high, shown)) in zip(cells, CHARTS.items(), strict=True):
            curve = self.curve(name)._replace(colour=colour)
            plot = w.chart(ui, cell, title, [curve], low, high, shown, "{:.0f} s", span)
            if not len(curve.x) and self.log and self.log.progress and len(self.log.checks) > 1:
                w.label(ui, plot.cut_top(plot.height / 2)[0], "None in this run", theme.SMALL, theme.FAINT, CENTRE)

    def curve(self, name: str) -> w.Curve:
        """One figure of the log against seconds."""
        return w.Curve(*self.run.curve(name))

    def _follow(self, log: RunLog) -> None:
        if log.checks:
            self.lapse.story = story_of((check["generation"], check["landing_rate"]) for check in log.checks)
            self.lapse.final = log.checks[-1]["best" if log.end else "generation"]
