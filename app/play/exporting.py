"""The dialogs that export a level, a replay or a GIF."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from alight.app import widgets as w
from alight.app.drawing import theme
from alight.app.play import sharing
from alight.app.shell.file_chooser import ask_where_to_save
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.models.names import name_from
from alight.sim.files import write_bytes
from alight.sim.level_format import Level
from alight.sim.replay import SUFFIX, Replay


def offer_export(window: Window, replay: Replay) -> None:
    offers: dict[str, Callable[[], None]] = {
        "The replay, for a friend to race": lambda: export_replay(window, replay),
        "A GIF of the replay": lambda: export_clip(window, replay),
        "The level": lambda: export_level(window, replay.level),
    }
    window.push(w.Picker(window, "Export", list(offers), 0, lambda at: list(offers.values())[at]()))


def export_level(window: Window, level: Level) -> None:
    content = sharing.level_bytes(level)
    ask_where_to_save(window, "Export the level", f"{_stem(level)}.toml", lambda path: write_bytes(path, content))


def export_replay(window: Window, replay: Replay) -> None:
    def ask_where(name: str) -> None:
        signed = sharing.stamped(replay, name)
        offered = f"{name_from(signed.flier or signed.owner)}-{_stem(replay.level)}{SUFFIX}"
        ask_where_to_save(window, "Export the replay", offered, signed.save)

    def sign(typed: str) -> None:
        ask_where(sharing.remember_name(typed))

    if sharing.needs_stamp(replay):
        window.push(w.Prompt(window, "Your name, for your ghost", sharing.last_name(), sign, sharing.LONGEST_NAME))
    else:
        ask_where("")


def export_clip(window: Window, replay: Replay) -> None:
    def film(path: Path) -> None:
        window.push(Filming(window, replay, path))

    ask_where_to_save(window, "Export a GIF", f"{_stem(replay.level)}.gif", film, announce=False)


class CancelledError(Exception):
    """The player has closed the dialog."""


class Filming(Scene):
    """Shows how far a GIF has come. Closing it stops the filming, and nothing is written."""

    floats = True

    def __init__(self, window: Window, replay: Replay, path: Path) -> None:
        from alight.app.film.render import save_clip

        super().__init__(window)
        self._path, self._share, self._closed = path, 0.0, False
        self._thread = ThreadPoolExecutor(1)
        self._clip = self._thread.submit(save_clip, [replay], path, self._hear)

    def update(self, seconds: float) -> None:
        if self._clip.done():
            self.window.remove(self)
            self._clip.result()
            self.window.toast(f"Saved {self._path}")

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown(wait=False)

    def draw(self, ui: w.Ui) -> None:
        button, room = w.dialog(ui, "Filming", 420, theme.ROW + 36).cut_bottom(theme.ROW)
        w.bar(ui, room.centred(room.width, 8), self._share)
        if w.button(ui, button, "Cancel"):
            self.back()

    def _hear(self, share: float) -> None:
        if self._closed:
            raise CancelledError
        self._share = share


def _stem(level: Level) -> str:
    return sharing.file_stem(level.title or level.name)
