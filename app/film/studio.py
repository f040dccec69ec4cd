"""The process that draws for `render`: it holds the OpenGL context, and answers calls from its standard input."""

import os
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image

from alight.app.drawing.canvas import Canvas
from alight.app.drawing.stage import Stage
from alight.app.film import clip
from alight.app.shell.display import open_native
from alight.sim.constants import FRAME_S
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.state import Array, Outcome, State


class Studio:
    _clip: Iterator[Image.Image]

    def open(self, visible: bool) -> None:
        self._native = open_native(*clip.SIZE, visible=visible)
        from alight.app.drawing.gpu import Gpu

        self._visible, self._canvas, self._gpu = visible, Canvas(), Gpu()
        self._frame, self._shown_at = 0.0, 0.0

    def set_level(self, level: Level) -> None:
        self._stage = Stage(level)

    def render(self, state: State) -> Array | None:
        canvas, stage, frame = self._canvas, self._stage, float(state.frame[0])
        if self._visible:
            self._native.dispatch_events()
            if self._native.has_exit:
                self._native.set_visible(False)
                return None
        passed, self._frame = frame - self._frame, frame
        canvas.begin(*(self._native.get_framebuffer_size() if self._visible else clip.SIZE))
        if len(state) == 1:
            stage.effects.seconds = frame * FRAME_S
            stage.draw(canvas, state, stage.level.title, Outcome(int(state.outcome[0])).reason)
        else:
            stage.view.draw(canvas, canvas.rect, state)
        if not self._visible:
            return self._gpu.picture(canvas)
        self._gpu.show(canvas)
        time.sleep(min(1.0, max(0.0, self._shown_at + max(1.0, passed) * FRAME_S - time.perf_counter())))
        self._shown_at = time.perf_counter()
        self._native.flip()
        return None

    def begin_clip(self, replays: list[Replay]) -> None:
        self._clip = clip.film(replays, self._canvas, self._gpu.picture)

    def next_picture(self) -> Image.Image:
        return next(self._clip)


def serve() -> None:
    """Until the caller has gone. Ctrl-C is the caller's to deal with."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    studio = Studio()
    # Whatever a driver prints must not get among the answers.
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = getattr(studio, method)(*arguments)
            except AlightError as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()
