"""The end of the campaign: the player's best flights once more, and all that they won."""

import math
from itertools import cycle

import numpy as np

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.drawing.world import WorldView
from alight.app.play import cards
from alight.app.play.campaign import Campaign
from alight.app.play.credits_scene import CreditsScene
from alight.app.play.logbook import Entry, Logbook
from alight.app.play.playback import Playback
from alight.app.play.records import MEDALS, STAR_SCORES, clock
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.sim.constants import FRAME_S
from alight.sim.replay import load_replay

FLIGHT_S, LINGER_S, TRAIL_DOTS = 5.0, 2.0, 160


class EndingScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._campaign = campaign = Campaign(Logbook())
        self._bests = [campaign.bests[level.name] for level in campaign.missions if level.name in campaign.bests]
        self._flights = cycle(self._bests[-1:] + self._bests[:-1])
        self._shown: tuple[Entry, Playback] | None = None
        self._seconds = math.inf
        window.sound.play("unlock")

    def update(self, seconds: float) -> None:
        """The finale comes first. With reduced motion it is the only one, and is shown whole and still."""
        still = self.window.preferences.reduced_motion
        self._seconds += 0 if still else seconds
        if self._bests and self._seconds > FLIGHT_S + LINGER_S:
            self._seconds, best = 0.0, next(self._flights)
            self._shown = best, Playback(load_replay(best.path).states)
        if self._shown:
            best, playback = self._shown
            playback.seek(playback.last * (1 if still else self._seconds / FLIGHT_S))
            self.window.sound.ambience(best.level.look)

    def draw(self, ui: w.Ui) -> None:
        room = w.page(ui, "Alight at last", "From the first hop to the far side of the storm")
        below, picture = room.cut_bottom(250, 14)
        self._flight(ui, picture)
        medals, words = below.columns(2, 14)
        self._medals(ui, Stack(w.panel(ui, medals), 4))
        buttons, words = w.panel(ui, words).cut_bottom(theme.ROW)
        heading, words = words.cut_top(30, 6)
        w.label(ui, heading, "You have finished the campaign", theme.HEADING, theme.ACCENT, bold=True)
        w.paragraph(ui, words, self._farewell())
        credits = w.Action(lambda: self.window.push(CreditsScene(self.window)), primary=True)
        w.button_row(ui, buttons, {"Credits": credits, "Done": w.Action(self.back)})

    def _farewell(self) -> str:
        campaign = self._campaign
        minutes, seconds = divmod(round(sum(best.header.seconds for best in self._bests)), 60)
        golds = sum(campaign.medal(level) == len(MEDALS) - 1 for level in campaign.missions)
        flown, missions = len(self._bests), len(campaign.missions)
        return (
            f"You flew {'all' if flown == missions else f'{flown} of the'} {missions} missions in {minutes} min "
            f"{seconds} s{f', and won gold on {golds}' if golds else ''}. Beyond gold there is ace, and beyond ace "
            "there is a pilot that you train yourself. A new cave opens every day."
        )

    def _flight(self, ui: w.Ui, rect: Rect) -> None:
        if not self._shown:
            return
        best, playback = self._shown
        history = playback.history
        view, every = WorldView(best.level), max(1, playback.last // TRAIL_DOTS)
        view.draw(ui.canvas, rect, playback.shown)
        view.path(ui.canvas, np.array([history.x, history.y])[:, ::every][:, ::-1], theme.ACCENT)
        ui.canvas.box(rect.inset(-3), theme.CONTROL, 8, 4)
        ui.canvas.caption(f"{best.level.title} · {clock(playback.position * FRAME_S)}", rect.centre[0], rect.y + 20)

    def _medals(self, ui: w.Ui, stack: Stack) -> None:
        campaign = self._campaign
        height = stack.rest.height / len(campaign.chapters) - 4
        for chapter in campaign.chapters:
            row = stack.take(height)
            w.label(ui, row, chapter.title)
            if not chapter.number:
                stars = f"★ {campaign.stars} of {len(STAR_SCORES) * len(chapter.levels)}"
                w.label(ui, row, stars, colour=theme.ACCENT, align=RIGHT, bold=True)
                continue
            for back, level in enumerate(reversed(chapter.levels)):
                cards.medal(ui, row.right - 16 - 36 * back, row.centre[1], 32, campaign.medal(level))
