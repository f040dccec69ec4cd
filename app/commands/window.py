"""The commands that draw the game. Each checks its input before it opens a window."""

from collections.abc import Callable
from pathlib import Path

from alight.app.menu import MenuScene
from alight.app.shell.scene import Scene
from alight.app.shell.window import Window
from alight.app.train import away
from alight.sim.errors import AlightError
from alight.sim.level import load_level


def menu() -> None:
    open_window().run()


def play(level: str, seed: int | None) -> None:
    from alight.app.play.fly_scene import FlyScene

    loaded = load_level(level)
    open_window(lambda window: FlyScene(window, loaded, seed)).run()


def watch(pilot: str | None, level: str, seed: int | None) -> None:
    from alight.app.play.watch_scene import WatchScene
    from alight.models.store import ACE, Store

    store = Store()
    loaded, flier = load_level(level), store.load((store.selected() or ACE) if pilot is None else pilot)
    open_window(lambda window: WatchScene(window, flier, loaded, seed)).run()


def replay(file: Path) -> None:
    from alight.app.play.replay_scene import PlayerScene
    from alight.sim.replay import load_replay

    loaded = load_replay(file)
    open_window(lambda window: PlayerScene(window, loaded)).run()


def record(pilot: str, file: Path, level: str, seed: int, flights: int) -> None:
    """Film the flights that `watch` shows with the same seed."""
    from alight.app.drawing.render import save_clip
    from alight.app.play.flight import flown_by, start_of
    from alight.models.store import Store

    if file.suffix.lower() != ".gif" or file.is_dir():
        raise AlightError(f"{file}: a clip is saved as a file whose name ends in .gif.")
    loaded, flier = load_level(level), Store().load(pilot)
    save_clip([flown_by(flier, loaded, start_of(loaded, seed + flight)) for flight in range(flights)], file)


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
