"""See inside: the overlays that show what a pilot thinks of a flight."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import insight as overlays
from alight.app.drawing import theme
from alight.app.drawing.camera import Bounds, Camera
from alight.app.drawing.canvas import RIGHT, Canvas
from alight.app.drawing.rect import Rect, Stack
from alight.app.play.insight import Insight, grade, grid_over, insight, value_map, value_range
from alight.sim.constants import THRUSTERS
from alight.sim.level_format import Level
from alight.sim.state import Array, State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

MAP, VALUE, RANGES, KEYS = "1", "3", "5", tuple("12345")
TITLES = dict(zip(KEYS, ("Value map", "Thrusters", "Critic", "Reward by term", "Range finders"), strict=True))
WIDTH = 292
LINE = 19


class Inside:
    """`find_pilot` is called only when an overlay is first wanted, so a plain flight loads no pilot."""

    def __init__(self, find_pilot: Callable[[], AnyPilot]) -> None:
        self._find_pilot = find_pilot
        self.pilot: AnyPilot | None = None
        self.shown: set[str] = set()
        self.insight: Insight | None = None
        self.values: Array | None = None
        self._grid, self._range = np.zeros((2, 0, 0)), (0.0, 0.0)
        self._read: object = None

    def toggle(self, key: str) -> None:
        """One overlay by its key; any other key opens or closes them all."""
        self.pilot = self.pilot or self._find_pilot()
        self.shown = self.shown ^ {key} if key in KEYS else set() if self.shown else set(KEYS)

    def read(self, level: Level, history: State, seen: Bounds) -> None:
        """Ask the pilot again if the flight has come to another decision."""
        if not (self.shown and self.pilot):
            return
        every = 1 if history.outcome[-1] else self.pilot.card.frames_per_decision
        now = history[(len(history) - 1) // every * every]
        sight = tuple(round(edge) for edge in seen)
        if (moment := (level, now.table.tobytes(), MAP in self.shown, sight)) != self._read:
            self._read = moment
            self.insight = insight(self.pilot, level, history)
            self._grid = grid_over(level, seen)
            self.values = value_map(self.pilot, level, now, self._grid) if MAP in self.shown else None
            if self.values is not None:
                self._range = value_range(level, self._grid, self.values)

    def draw_over_world(self, canvas: Canvas, camera: Camera, level: Level, state: State) -> None:
        if MAP in self.shown and self.values is not None:
            low, high = self._range
            shares = (self.values - low) / max(high - low, 1e-6)
            overlays.heat_map(canvas, camera, level, camera.at(*self._grid), shares)
            canvas.glows(camera.at(state.x, state.y), 0.55 * camera.zoom, theme.NIGHT)
        if RANGES in self.shown and self._senses_rock():
            overlays.range_finders(canvas, camera, level, state)

    def draw_panel(self, ui: w.Ui, rect: Rect) -> None:
        if not (self.pilot and self.insight):
            return
        w.label(ui, Rect(rect.x, rect.y, rect.width, 24), f"Inside {self.pilot.name}", bold=True)
        stack = Stack(rect.cut_top(30, 0)[1], 2)
        sections = dict(zip(KEYS, (self._map, self._wants, self._value, self._reward, self._ranges), strict=True))
        for key, section in sections.items():
            heading = stack.take(28)
            if w.hints(ui, heading, [(key, TITLES[key])], 0):
                self.toggle(key)
            elif key not in self.shown:
                w.label(ui, heading, "off", theme.SMALL, theme.FAINT, RIGHT)
            elif key in (MAP, VALUE) and not self.pilot.has_critic:
                w.label(ui, stack.take(LINE), "This pilot has no critic.", theme.SMALL, theme.ACCENT)
            else:
                section(ui, heading, stack, self.insight)
            stack.take(3)

    def _map(self, ui: w.Ui, heading: Rect, stack: Stack, seen: Insight) -> None:
        if self.values is not None:
            w.label(ui, heading, "at this speed and tilt", 12, theme.FAINT, RIGHT)
            row = stack.take(LINE)
            overlays.heat_scale(ui.canvas, row.inset(46, 5))
            for align, value in enumerate(self._range):
                w.label(ui, row, f"{value:.1f}", theme.SMALL, align=align)

    def _wants(self, ui: w.Ui, heading: Rect, stack: Stack, seen: Insight) -> None:
        for name, share in zip(THRUSTERS, seen.probabilities.tolist(), strict=True):
            row = stack.take(LINE - 2)
            w.label(ui, row, name.capitalize(), theme.SMALL)
            w.bar(ui, row.inset(48, 5), share, theme.FLAME)
            w.label(ui, row, f"{share:.0%}", theme.SMALL, align=RIGHT)

    def _value(self, ui: w.Ui, heading: Rect, stack: Stack, seen: Insight) -> None:
        if self.pilot is None or seen.values is None or seen.errors is None:
            return
        # The value of an ended flight is 0 by definition, and says nothing of the critic.
        judged = len(seen.values) - (len(seen.values) > 1 and seen.values[-1] == 0)
        w.label(ui, heading, grade(self.pilot, seen.values[judged - 1]), theme.SMALL, theme.TEXT, RIGHT, bold=True)
        span = seen.seconds[0], max(seen.seconds[-1], seen.seconds[0] + 2)
        reach = float(np.abs(seen.errors).max(initial=0.1))
        value, error = (
            w.Curve(seen.seconds[:judged], seen.values[:judged]),
            w.Curve(seen.seconds[1:], seen.errors, colour=theme.ACCENT),
        )
        w.chart(ui, stack.take(76).cut_bottom(6, 0)[1], "Value", [value], shown="{:.2f}", x_range=span)
        w.chart(ui, stack.take(70), "TD error", [error], -reach, reach, "{:+.2f}", x_range=span)

    def _reward(self, ui: w.Ui, heading: Rect, stack: Stack, seen: Insight) -> None:
        def row(rect: Rect, now: str, whole: str, colour: theme.Colour) -> None:
            w.label(ui, rect.cut_right(62, 0)[1], now, theme.SMALL, colour, RIGHT)
            w.label(ui, rect, whole, theme.SMALL, colour, RIGHT)

        row(heading, "now", "flight", theme.FAINT)
        # Where there is no room for every term, those that have paid the least give way.
        largest = sorted(seen.paid, key=lambda name: -abs(seen.paid[name][1]))[: int(stack.rest.height - 32) // LINE]
        for name, (now, whole) in seen.paid.items():
            if name in largest:
                line, colour = stack.take(LINE - 2), theme.TEXT if now else theme.MUTED
                w.label(ui, line, name.replace("_", " ").capitalize(), theme.SMALL)
                row(line, f"{now:+.2f}" if now else "0", f"{whole:+.2f}" if whole else "0", colour)

    def _ranges(self, ui: w.Ui, heading: Rect, stack: Stack, seen: Insight) -> None:
        w.label(ui, heading, "on" if self._senses_rock() else "it has none", theme.SMALL, theme.FAINT, RIGHT)

    def _senses_rock(self) -> bool:
        return self.pilot is not None and any(name.startswith("range_") for name in self.pilot.card.fields)
