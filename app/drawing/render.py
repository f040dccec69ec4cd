"""The game's picture outside the game: for the Gymnasium environments, and for clips."""

import io
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from alight.app.drawing import theme
from alight.app.drawing.canvas import CENTRE, Canvas
from alight.app.drawing.stage import BOTTOM, Stage
from alight.app.play.playback import Playback
from alight.app.shell.display import open_native
from alight.sim.constants import FRAME_S
from alight.sim.errors import AlightError
from alight.sim.files import write_bytes
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.state import Array, Outcome, State

SIZE = (800, 600)
CLIP_SPEED, PICTURE_S, LINGER_S, LONGEST_CLIP_S = 0.5, 0.04, 1.0, 90


class Renderer:
    """`mode` is "human", for a window that keeps to real time, or "rgb_array", which needs no display."""

    def __init__(self, level: Level, mode: str) -> None:
        self._human, self.stage = mode == "human", Stage(level)
        self._native = open_native(*SIZE, visible=self._human)
        from alight.app.drawing.gpu import Gpu

        self.canvas, self._gpu = Canvas(), Gpu()
        self._frame, self._shown_at = 0.0, 0.0

    def render(self, state: State) -> Array | None:
        """Bytes [600, 800, 3], or None for "human". Several drones are drawn as a swarm."""
        if self._human:
            self._native.dispatch_events()
            if self._native.has_exit:
                self._native.set_visible(False)
                return None
        self.canvas.begin(*(self._native.get_framebuffer_size() if self._human else SIZE))
        if len(state) == 1:
            self.stage.draw(self.canvas, state, self.stage.level.title, Outcome(int(state.outcome[0])).reason)
        else:
            self.stage.view.draw(self.canvas, self.canvas.rect, state)
        if not self._human:
            return self.picture()
        self._native.switch_to()
        self._gpu.show(self.canvas)
        due = self._shown_at + max(1.0, state.frame[0] - self._frame) * FRAME_S
        time.sleep(min(1.0, max(0.0, due - time.perf_counter())))
        self._frame, self._shown_at = float(state.frame[0]), time.perf_counter()
        self._native.flip()
        return None

    def picture(self) -> Array:
        self._native.switch_to()
        return self._gpu.picture(self.canvas)

    def close(self) -> None:
        self._native.close()


def save_clip(replays: Sequence[Replay], file: Path) -> None:
    """A looping GIF of flights on one level, at half speed."""
    counts = [round((len(replay.states) * FRAME_S / CLIP_SPEED + LINGER_S) / PICTURE_S) for replay in replays]
    if sum(counts) * PICTURE_S > LONGEST_CLIP_S:
        raise AlightError(
            f"these flights would make a clip of {sum(counts) * PICTURE_S:.0f} s, and the limit is {LONGEST_CLIP_S} s. "
            "Ask for fewer with --flights."
        )
    renderer, content = Renderer(replays[0].level, "rgb_array"), io.BytesIO()
    try:
        palette = _palette(renderer, replays[0])
        pictures = (
            picture for replay, count in zip(replays, counts, strict=True) for picture in _film(renderer, replay, count)
        )
        progress = tqdm(pictures, "Filming", sum(counts), leave=False, unit="picture", disable=None)
        images = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in progress)
        next(images).save(content, "GIF", save_all=True, append_images=images, duration=1000 * PICTURE_S, loop=0)
    finally:
        renderer.close()
    write_bytes(file, content.getvalue())


def _film(
    renderer: Renderer, replay: Replay, pictures: int, seconds: float = PICTURE_S * CLIP_SPEED
) -> Iterator[Image.Image]:
    stage, canvas, playback = renderer.stage, renderer.canvas, Playback(replay.states)
    ending = f"Landed. Score {replay.header.score:.0f}" if replay.outcome == Outcome.LANDED else replay.outcome.reason
    # The same fine grain in every picture hides the steps in the sky, and costs nothing where nothing moves.
    grain = np.tile(np.array([[0, 4], [6, 2]], np.uint8), (SIZE[1] // 2, SIZE[0] // 2))[..., None].repeat(3, axis=2)
    stage.effects.clear()
    for _ in range(pictures):
        for before, after in playback.play(seconds):
            stage.effects.follow(before, after)
        stage.effects.update(seconds)
        canvas.begin(*SIZE)
        stage.draw(canvas, playback.shown, replay.level.title, f"Flown by {replay.flier}")
        if playback.ended:
            canvas.text(ending, *canvas.rect.cut_bottom(BOTTOM)[0].centre, theme.HEADING, align=CENTRE, bold=True)
        yield Image.fromarray(np.minimum(renderer.picture(), 249) + grain)


def _palette(renderer: Renderer, replay: Replay) -> Image.Image:
    """One palette for the whole clip, from a few pictures across a flight."""
    samples = np.concatenate(list(_film(renderer, replay, 5, len(replay.states) * FRAME_S / 4.5)))
    return Image.fromarray(samples[::2, ::2]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
