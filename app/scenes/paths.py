"""Asking the player for a file."""

from collections.abc import Callable
from pathlib import Path

import platformdirs

from alight.app import widgets as w
from alight.app.window import Window
from alight.sim.errors import AlightError, quoted

LONGEST_PATH = 1000


def usual_folder() -> Path:
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def typed_path(text: str) -> Path:
    """File managers copy a path with quotes round it. One that is not absolute starts from the usual folder."""
    if not (bare := text.strip().strip("\"'")):
        raise AlightError("type the path of a file.")
    try:
        return usual_folder() / Path(bare).expanduser()
    except RuntimeError:
        raise AlightError(f"{quoted(bare)} begins with the home folder of an unknown user.") from None


def ask_where_to_save(window: Window, title: str, name: str, write: Callable[[Path], object]) -> None:
    """Offers `name` in the usual folder, and asks before it replaces a file."""
    suffix = Path(name).suffix

    def save(path: Path) -> None:
        write(path)
        window.toast(f"Saved {path}")

    def accept(text: str) -> None:
        path = typed_path(text)
        if path.is_dir():
            path /= name
        elif path.suffix.lower() != suffix:
            path = path.with_name(path.name + suffix)
        if path.exists():
            window.confirm("Replace this file?", f"{path} already exists.", "Replace", lambda: save(path))
        else:
            save(path)

    window.push(w.Prompt(window, title, str(usual_folder() / name), accept, LONGEST_PATH))
