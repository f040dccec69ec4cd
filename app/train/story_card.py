"""The card beside a run's swarm. Every figure on it is that of the generation in view."""

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, RIGHT
from alight.app.drawing.rect import Rect, Stack
from alight.app.train.story import Story
from alight.app.train.swarm import Swarm
from alight.app.train.words import colour_of_rate, duration

PADDING, LINE = 16, 24
WAITING = "Each generation is the pilot at one moment of its training. A hundred drones will fly each in turn."


def draw_card(ui: w.Ui, rect: Rect, story: Story) -> None:
    """It hangs from the top of `rect`, as long as its content needs."""
    swarm, width = story.lapse.swarm, rect.width - 2 * PADDING
    about = _about(story, swarm) if swarm else story.lapse.problem or ("" if story.run.over else WAITING)
    notices = " ".join(map(w.sentence, story.notices[-2:]))
    about_height = w.paragraph_height(ui, width, about, theme.SMALL)
    notices_height = w.paragraph_height(ui, width, notices, theme.SMALL) + 12 if notices else 0
    listed = LINE * len(story.told) + 12 if story.told else 0
    height = min(rect.height, 2 * PADDING + (142 if swarm else 0) + about_height + listed + notices_height)
    if not (about or notices):
        return
    stack = Stack(w.panel(ui, rect._replace(height=height)), 0)
    if swarm:
        _count(ui, stack, story, swarm)
    w.paragraph(ui, stack.take(about_height), about, theme.SMALL)
    if story.told:
        stack.take(12)
    for milestone in story.told:
        seconds = duration(milestone.seconds)
        when, name = stack.take(LINE).cut_right(ui.canvas.measure(seconds, theme.SMALL) + 1, 4)
        ui.canvas.circle(name.x + 4, name.centre[1], 4, theme.ACCENT)
        w.label(ui, name.cut_left(16, 0)[1], milestone.name, theme.SMALL, bold=True)
        w.label(ui, when, seconds, theme.SMALL, theme.MUTED, RIGHT)
    if notices:
        stack.take(12)
        w.paragraph(ui, stack.rest, notices, theme.SMALL, theme.ACCENT)


def draw_announcement(ui: w.Ui, area: Rect, story: Story) -> None:
    if milestone := story.announced:
        width = ui.canvas.measure(milestone.name, theme.TITLE, True) + 64
        banner = area.cut_top(60)[0].centred(width, 60)
        ui.canvas.box(banner, theme.faded(theme.NIGHT, 0.8), 30)
        ui.canvas.box(banner, theme.ACCENT, 30, 2)
        w.label(ui, banner, milestone.name, theme.TITLE, theme.ACCENT, CENTRE, bold=True)


def _count(ui: w.Ui, stack: Stack, story: Story, swarm: Swarm) -> None:
    lapse, drones = story.lapse, len(swarm.state)
    heading = stack.take(28)
    w.label(ui, heading, f"Generation {lapse.generation}", 20, bold=True)
    newest = "The best" if story.run.log and story.run.log.end else "The newest"
    note = newest if lapse.caught_up else "Time-lapse"
    w.label(
        ui, stack.take(20), f"{note} · {swarm.level.title}" if len(story.levels) > 1 else note, theme.SMALL, theme.MUTED
    )
    row, colour = stack.take(56), theme.TEXT if swarm.flying else colour_of_rate(swarm.landed / drones)
    number, words = row.cut_left(ui.canvas.measure(str(swarm.landed), 44, True), 8)
    w.label(ui, number, str(swarm.landed), 44, colour, bold=True)
    w.label(ui, words.moved(0, 9), f"of {drones} landed", colour=theme.MUTED)
    bar, lost = stack.take(8), drones - swarm.landed - swarm.flying
    w.bar(ui, bar, swarm.landed / drones)
    ui.canvas.box(bar.cut_right(round(bar.width * lost / drones))[0], theme.BAD, 4)
    w.label(ui, stack.take(30), f"{swarm.flying} flying, {lost} lost", theme.SMALL, theme.MUTED)


def _about(story: Story, swarm: Swarm) -> str:
    check = story.check
    if check and check["flights"]:
        about = f"After {duration(check['seconds'])} of training and {check['flights']:,} practice flights."
    elif story.lapse.generation:
        about = "As it flew when this run began."
    else:
        about = "Before any training."
    return about + (" This level has one start, so the drones are spread round it." if swarm.nudged else "")
