"""The pictures of a clip: a replay and its rival, at a speed that makes it short enough to share."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from alight.app.drawing import theme
from alight.app.drawing.camera import is_large
from alight.app.drawing.canvas import CENTRE, Canvas
from alight.app.drawing.stage import BOTTOM, Stage
from alight.app.shell.clock import state_at
from alight.sim.constants import FRAME_S
from alight.sim.replay import Replay
from alight.sim.state import Array, Outcome

SIZE = (800, 600)
PICTURE_S, LINGER_S = 0.04, 1.0
# The usual speed, and the most seconds that a flight may take in a clip. A world that scrolls makes a far larger file.
ONE_SCREEN, MISSION = (0.5, 31.0), (1.0, 20.0)
# The same fine grain in every picture hides the steps in a still sky, and costs nothing where nothing moves.
GRAIN = np.tile(np.array([[0, 4], [6, 2]], np.uint8), (SIZE[1] // 2, SIZE[0] // 2))[..., None].repeat(3, axis=2)
Develop = Callable[[Canvas], Array]


def speed_of(replay: Replay) -> float:
    usual, longest = MISSION if replay.level.is_mission else ONE_SCREEN
    return max(usual, len(replay.states) * FRAME_S / longest)


def pictures_in(replay: Replay) -> int:
    return round((len(replay.states) * FRAME_S / speed_of(replay) + LINGER_S) / PICTURE_S)


def film(replays: Sequence[Replay], canvas: Canvas, develop: Develop) -> Iterator[Image.Image]:
    """Pictures that share one palette, which is taken from a few across the first flight."""
    first = replays[0]
    samples = np.concatenate([develop(canvas) for _ in shots(first, canvas, 9, len(first.states) * FRAME_S / 8.5)])
    palette = Image.fromarray(samples[::3, ::3]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    for replay in replays:
        for _ in shots(replay, canvas, pictures_in(replay), PICTURE_S * speed_of(replay)):
            picture = develop(canvas) if is_large(replay.level) else np.minimum(develop(canvas), 249) + GRAIN
            yield Image.fromarray(picture).quantize(palette=palette, dither=Image.Dither.NONE)


def shots(replay: Replay, canvas: Canvas, count: int, seconds: float, size: tuple[int, int] = SIZE) -> Iterator[None]:
    """Draw on `canvas` `count` times, `seconds` of game time apart."""
    stage, states, rival, speed = Stage(replay.level), replay.states, replay.rival, speed_of(replay)
    stage.view.colour, last, ending = theme.pilot_colour(replay.flier), len(states) - 1, _ending(replay)
    note = f"Flown by {replay.flier or replay.owner or 'you'}"
    note += f", at {speed:.1f} times the speed" if speed > 1.05 else ""
    for before, now in pairwise(np.arange(count + 1) * seconds / FRAME_S):
        for frame in range(int(before), min(int(now), last)):
            stage.effects.follow(states[frame], states[frame + 1])
        stage.effects.update(seconds)
        canvas.begin(*size)
        state = state_at(states, now)
        stage.scenery(canvas, state=state)
        if rival:
            stage.ghost(canvas, state_at(rival.states, now), _name(rival), theme.pilot_colour(_name(rival)))
        stage.flight(canvas, state)
        stage.instruments(canvas, state, replay.level.title, note)
        if now >= last:
            canvas.text(ending, *canvas.rect.cut_bottom(BOTTOM)[0].centre, theme.HEADING, align=CENTRE, bold=True)
        yield


def _ending(replay: Replay) -> str:
    """With the rival's figure, if it landed."""
    words = f"Landed in {_figure(replay)}" if replay.level.is_mission else f"Landed. Score {_figure(replay)}"
    if replay.outcome != Outcome.LANDED:
        words = replay.outcome.reason
    if (rival := replay.rival) and rival.outcome == Outcome.LANDED:
        words += f" · {_name(rival)}: {_figure(rival)}"
    return words


def _figure(landing: Replay) -> str:
    return f"{landing.summary.seconds:.2f} s" if landing.level.is_mission else f"{landing.summary.score:.0f}"


def _name(rival: Replay) -> str:
    return rival.flier or rival.owner or "Your best"
