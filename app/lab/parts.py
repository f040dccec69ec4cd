"""What the Lab's screens share."""

from collections.abc import Mapping

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.lab.experiment import Experiment
from alight.app.shell.window import Window
from alight.app.train.swarm_view import SwarmView
from alight.models.pilot import Pilot
from alight.models.store import Store

TALLEST_BAR_ROW = 28


class Swarms:
    """Draws an experiment's swarms. The experiment says when they set off."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._views = [SwarmView(lapse) for lapse in experiment.lapses]

    def update(self, seconds: float) -> None:
        if self._views[0].lapse is not self._experiment.lapses[0]:
            self._views = [SwarmView(lapse) for lapse in self._experiment.lapses]
        for view in self._views:
            view.update(seconds, hold=True)

    def draw(self, ui: w.Ui, rect: Rect, which: int, waiting: str, note: str = "") -> None:
        view = self._views[which]
        view.draw(ui, rect, note if view.lapse.swarm else waiting)


def bars(
    ui: w.Ui, rect: Rect, title: str, values: Mapping[str, float], colours: Mapping[str, Colour], shown: str = "{:z.1f}"
) -> None:
    """A labelled bar for each value, to either side of zero."""
    heading, rect = rect.cut_top(20, 4)
    w.label(ui, heading, title, theme.SMALL, theme.MUTED)
    low, high = min([0.0, *values.values()]), max([0.0, *values.values()])
    names = max((ui.canvas.measure(name, theme.SMALL) for name in values), default=0) + 2
    rows = rect.cut_top(min(rect.height, TALLEST_BAR_ROW * len(values)))[0].rows(len(values), 0)
    for row, (name, value) in zip(rows, values.items(), strict=True):
        words, rest = row.cut_left(names)
        number, track = rest.cut_right(48, 4)
        unit = track.width / ((high - low) or 1)
        ui.canvas.box(Rect(track.x - low * unit, row.y, 1, row.height), theme.RULE)
        bar = Rect(track.x + (min(0, value) - low) * unit, row.centre[1] - 5, max(2, abs(value) * unit), 10)
        ui.canvas.box(bar, colours.get(name, theme.FAINT))
        w.label(ui, words, name, theme.SMALL, colours.get(name, theme.TEXT))
        w.label(ui, number, shown.format(value), theme.SMALL, align=RIGHT)


def term_bars(ui: w.Ui, rect: Rect, title: str, terms: Mapping[str, float], colour: Colour) -> None:
    """The largest terms that there is room for, with the best paid in colour."""
    largest = sorted(terms, key=lambda term: -abs(terms[term]))[: max(1, int(rect.height - 24) // 20)]
    shown = {term.replace("_", " "): terms[term] for term in sorted(largest, key=lambda term: -terms[term])}
    bars(ui, rect, title, shown, {name: colour for name in list(shown)[:1] if shown[name] > 0})


def offer_to_keep(window: Window, pilot: Pilot, stem: str) -> None:
    """Ask for a name, and add the pilot to the player's own. A name that is taken is refused."""
    store = Store()

    def keep(name: str) -> None:
        window.toast(f"{store.add(name, pilot).name} is in the hangar.")

    window.push(w.Prompt(window, "Keep this pilot as", store.free_name(stem), keep))
