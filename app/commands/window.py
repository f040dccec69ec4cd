"""The commands that draw the game. Each checks its input before it opens a window."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from alight.app.menu import MenuScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train import away
from alight.models.store import ACE, Store
from alight.sim.errors import AlightError
from alight.sim.files import typed_path
from alight.sim.level import load_level
from alight.sim.replay import SUFFIX, Replay, load_replay

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot


def menu() -> None:
    open_window().run()


def play(level: str, seed: int | None, rival: str | None) -> None:
    from alight.app.play.fly_scene import FlyScene

    other = None if rival is None else _pilot_or_replay(rival)
    loaded = other.level if isinstance(other, Replay) else load_level(level)
    open_window(lambda window: FlyScene(window, loaded, seed, other)).run()


def watch(pilot: str | None, level: str, seed: int | None) -> None:
    from alight.app.play.watch_scene import WatchScene
    from alight.models.controller import pilot_named

    store = Store()
    loaded, flier = load_level(level), pilot_named((store.selected() or ACE) if pilot is None else pilot, store)
    open_window(lambda window: WatchScene(window, flier, loaded, seed)).run()


def replay(file: Path) -> None:
    from alight.app.play.replay_scene import PlayerScene

    loaded = load_replay(file)
    open_window(lambda window: PlayerScene(window, loaded)).run()


def edit(file: str | None) -> None:
    from alight.app.editor.document import Document
    from alight.app.editor.editor_scene import EditorScene

    document = None if file is None else Document.typed(file)
    open_window(lambda window: EditorScene(window, document)).run()


def record(pilot: str, file: Path, level: str, seed: int, flights: int | None) -> None:
    """Film a replay, or the flights that `watch` shows with the same seed."""
    from alight.app.film.render import save_clip
    from alight.app.play.flight import flown_by, start_of

    if file.suffix.lower() != ".gif" or file.is_dir():
        raise AlightError(f"{file}: a clip is saved as a file whose name ends in .gif.")
    loaded, flier = load_level(level), _pilot_or_replay(pilot)
    if isinstance(flier, Replay):
        save_clip([flier], file)
    else:
        seeds = range(seed, seed + (flights or (1 if loaded.is_mission else 3)))
        save_clip([flown_by(flier, loaded, start_of(loaded, each)) for each in seeds], file)


def open_window(first: Callable[[Window], Scene] | None = None) -> Window:
    """A window on the menu, or on another scene that leads back to the menu."""
    window = Window()
    window.on_quit = away.on_quit
    window.push(MenuScene(window))
    if first:
        window.push(first(window))
    else:
        away.on_launch(window)
    return window


def _pilot_or_replay(reference: str) -> AnyPilot | Replay:
    from alight.models.controller import pilot_named

    if reference.strip().lower().endswith(SUFFIX):
        return load_replay(typed_path(reference))
    return pilot_named(reference, Store())
