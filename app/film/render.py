"""The game's picture outside the game: for the Gymnasium environments, and for clips.

It is drawn by a `studio` in a process of its own. OpenGL belongs to one thread and does not survive a fork, and pyglet
chooses between a display and none once for a whole process, so this is what lets any caller have a picture.
"""

import io
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from PIL import Image
from tqdm import tqdm

from alight.app.film.clip import PICTURE_S, pictures_in
from alight.sim.errors import AlightError
from alight.sim.files import write_bytes
from alight.sim.level_format import Level
from alight.sim.replay import Replay
from alight.sim.state import Array, State

LONGEST_CLIP_S = 90
# The child imports from where its parent does, and from nowhere else.
SERVE = "import sys; sys.path[:] = sys.argv[1:]; from alight.app.film.studio import serve; serve()"


class StudioProcess:
    """Passes calls on to a `Studio`. Only the process that made it may call it or end it."""

    def __init__(self, visible: bool, environment: dict[str, str]) -> None:
        self.owner, self._turn = os.getpid(), threading.Lock()
        self._child = subprocess.Popen(
            [sys.executable, "-c", SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.close = weakref.finalize(self, _end, self._child, self.owner)
        self.call("open", visible)

    @classmethod
    def start(cls, visible: bool) -> StudioProcess:
        """A hidden picture is drawn through EGL if it can be, since a display may have no OpenGL."""
        if not visible and sys.platform == "linux" and os.environ.get("DISPLAY"):
            with suppress(AlightError):
                return cls(visible, {**os.environ, "DISPLAY": ""})
        return cls(visible, dict(os.environ))

    def call(self, method: str, *arguments: object) -> Any:
        """A call that fails or is interrupted ends the studio, so that no later call can get its answer."""
        child = self._child
        assert child.stdin and child.stdout
        with self._turn:
            try:
                pickle.dump((method, arguments), child.stdin)
                child.stdin.flush()
                answer = pickle.load(child.stdout)
                if isinstance(answer, AlightError):
                    raise answer
            except BaseException as error:
                self.close()
                if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                    raise AlightError("the process that draws the pictures has ended.") from error
                raise
        return answer


class Renderer:
    """`mode` is "human", for a window that keeps to real time, or "rgb_array", which needs no display."""

    def __init__(self, level: Level, mode: str) -> None:
        self._level, self._human = level, mode == "human"
        self._studio, self._staged = StudioProcess.start(self._human), False

    def render(self, state: State, level: Level | None = None) -> Array | None:
        """Bytes [600, 800, 3], or None for "human". Several drones are drawn as a swarm."""
        if self._studio.owner != os.getpid() or not self._studio.close.alive:
            self._studio, self._staged = StudioProcess.start(self._human), False
        if level is not None and level != self._level:
            self._level, self._staged = level, False
        if not self._staged:
            self._studio.call("set_level", self._level)
            self._staged = True
        picture: Array | None = self._studio.call("render", state)
        return picture

    def close(self) -> None:
        self._studio.close()


def save_clip(replays: Sequence[Replay], file: Path, progress: Callable[[float], object] | None = None) -> None:
    """A looping GIF of flights on one level. `progress` hears the share that is done, in place of a progress bar."""
    count = sum(map(pictures_in, replays))
    if count * PICTURE_S > LONGEST_CLIP_S:
        raise AlightError(
            f"these flights would make a clip of {count * PICTURE_S:.0f} s, and the limit is {LONGEST_CLIP_S} s. "
            "Ask for fewer with --flights."
        )
    content = io.BytesIO()
    with closing(StudioProcess.start(visible=False)) as studio:

        def filmed() -> Iterator[Image.Image]:
            for done in tqdm(range(count), "Filming", leave=False, unit="picture", disable=True if progress else None):
                if progress:
                    progress(done / count)
                yield studio.call("next_picture")

        studio.call("begin_clip", list(replays))
        images = filmed()
        next(images).save(content, "GIF", save_all=True, append_images=images, duration=1000 * PICTURE_S, loop=0)
    write_bytes(file, content.getvalue())


def _end(child: subprocess.Popen[bytes], owner: int) -> None:
    """Closing its input would not end it: a fork of this process may hold the pipe open."""
    if os.getpid() == owner:
        child.kill()
        child.communicate()
