"""A pilot's career: its drone, its medals beside the player's, and who is ahead on each level."""

from collections.abc import Sequence

from alight.app import widgets as w
from alight.app.drawing import emblems, theme
from alight.app.drawing.canvas import RIGHT
from alight.app.drawing.rect import Rect
from alight.app.drawing.theme import Colour
from alight.app.hangar.actions import Actions
from alight.app.hangar.career import Line, Showing
from alight.app.hangar.hangar import Hangar
from alight.app.play.records import MEDALS

PORTRAIT, NAME_WIDTH, MEDAL_SIZE = 170, 36, 34


def draw_showcase(ui: w.Ui, room: Rect, hangar: Hangar, act: Actions, seconds: float) -> None:
    """The drone sways as `seconds` go by."""
    name, career = hangar.record.name, hangar.career
    colour = theme.pilot_colour(name)
    top, rows = room.cut_top(PORTRAIT, 8)
    portrait, won = top.cut_left(PORTRAIT + 20, 20)
    ui.canvas.box(portrait, theme.NIGHT, 12)
    with ui.canvas.clipped(portrait):
        emblems.drone(ui.canvas, portrait.inset(4), colour, seconds)
    its, yours, against = won.rows(3, 6)
    _shelf(ui, its, "It", colour, [line.its for line in career])
    _shelf(ui, yours, "You", theme.TEXT, [line.yours for line in career])
    races, levels = against.columns(2)
    leads, tally = [line.lead for line in career], hangar.tally
    w.figure(ui, races, "Races won", _score(tally.lost, tally.won) if tally.won or tally.lost else "No races yet")
    w.figure(ui, levels, "Levels led", _score(leads.count(1), leads.count(-1)))

    def cells(line: Line) -> list[str]:
        its = "…" if line.its == Showing() and hangar.is_measuring else line.its.text
        return [line.level.title, its, line.yours.text, {1: name, -1: "You", 0: ""}[line.lead]]

    columns = [
        w.Column("Level", 1.6),
        w.Column(name, 1.5, RIGHT),
        w.Column("You", 1.5, RIGHT),
        w.Column("Ahead", 1, RIGHT),
    ]
    hangar.row, opened = w.table(ui, rows, "Career", columns, career, cells, hangar.row)
    if opened:
        act.race()


def _score(its: int, yours: int) -> str:
    return f"It {its}, you {yours}"


def _shelf(ui: w.Ui, rect: Rect, name: str, colour: Colour, showings: Sequence[Showing]) -> None:
    words, rect = rect.cut_left(NAME_WIDTH)
    w.label(ui, words, name, colour=colour, bold=True)
    for medal, cell in zip(range(len(MEDALS) - 1, 0, -1), rect.columns(len(MEDALS) - 1, 4), strict=True):
        count, kind = sum(showing.medal == medal for showing in showings), MEDALS[medal].lower()
        picture, words = cell.cut_left(MEDAL_SIZE, 2)
        emblems.medal(ui.canvas, *picture.centre, MEDAL_SIZE, kind if count else None)
        w.label(ui, words.moved(0, 4), f"{count} {kind}", 15, theme.TEXT if count else theme.FAINT, bold=count > 0)
