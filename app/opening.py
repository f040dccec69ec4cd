"""Opens a level, a pilot or a replay that was dropped on the window or chosen from the menu."""

from pathlib import Path

from alight.app.hangar.hangar_scene import open_pilot
from alight.app.play import sharing
from alight.app.play.fly_scene import FlyScene
from alight.app.play.replay_scene import PlayerScene
from alight.app.shell.window import Window
from alight.sim.errors import AlightError
from alight.sim.replay import SUFFIX


def open_file(window: Window, path: Path) -> None:
    """Keep a copy in the data folder, and show it. A file that cannot be read changes nothing."""
    opener = OPENERS.get(path.suffix.lower())
    if path.suffix.lower() == ".txt" and Path(path.stem).suffix.lower() == ".toml":
        raise AlightError(f"{path}: the name of a level must end in .toml. Rename it to {path.stem}.")
    if opener is None:
        raise AlightError(f"{path}: not a level (.toml), a pilot (.onnx) or a replay ({SUFFIX}).")
    window.scene.blur()
    opener(window, path)


def _open_level(window: Window, path: Path) -> None:
    level = sharing.add_level(path)
    window.push(FlyScene(window, level))
    window.toast(f"{level.title} is in your list of levels.")


def _open_replay(window: Window, path: Path) -> None:
    """Someone else's flight is raced, and the player's own is played."""
    replay = sharing.add_replay(path)
    raced = replay.flier or replay.owner
    window.push(FlyScene(window, replay.level, rival=replay) if raced else PlayerScene(window, replay))


OPENERS = {".toml": _open_level, ".onnx": open_pilot, SUFFIX: _open_replay}
