"""Asking the player for a file."""

from collections.abc import Callable
from pathlib import Path

import platformdirs

from alight.app import widgets as w
from alight.app.shell.window import Window
from alight.sim.errors import AlightError
from alight.sim.files import typed_path

LONGEST_PATH = 1000


def usual_folder() -> Path:
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def _path(text: str) -> Path:
    """File managers copy a path with quotes round it. One that is not absolute starts from the usual folder."""
    if not (bare := text.strip().strip("\"'")):
        raise AlightError("type the path of a file.")
    return usual_folder() / typed_path(bare)


def ask_what_to_open(window: Window, title: str, offered: str | Path, read: Callable[[Path], object]) -> None:
    window.push(w.Prompt(window, title, str(usual_folder() / offered), lambda text: read(_path(text)), LONGEST_PATH))


def ask_where_to_save(window: Window, title: str, offered: str | Path, write: Callable[[Path], object]) -> None:
    """Asks before it replaces a file."""
    name, suffix = Path(offered).name, Path(offered).suffix

    def save(path: Path) -> None:
        write(path)
        window.toast(f"Saved {path}")

    def accept(text: str) -> None:
        path = _path(text)
        if path.is_dir():
            path /= name
        elif path.suffix.lower() != suffix:
            path = path.with_name(path.name + suffix)
        if path.exists():
            window.confirm("Replace this file?", f"{path} already exists.", "Replace", lambda: save(path))
        else:
            save(path)

    window.push(w.Prompt(window, title, str(usual_folder() / offered), accept, LONGEST_PATH))
