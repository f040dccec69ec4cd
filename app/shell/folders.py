"""Walking through folders to a file: the file chooser's state."""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import platformdirs

from alight.sim.errors import AlightError
from alight.sim.files import data_folder, typed_path

MOST_ENTRIES = 20_000
UP = ".."


class Entry(NamedTuple):
    name: str
    is_folder: bool


def usual_folder() -> Path:
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def places() -> dict[str, Path]:
    every = {
        "Home": Path.home(),
        "Documents": platformdirs.user_documents_path(),
        "Downloads": platformdirs.user_downloads_path(),
        "Desktop": platformdirs.user_desktop_path(),
        "Alight": data_folder(),
    }
    return {name: folder for name, folder in every.items() if folder.is_dir()}


class Browser:
    """Lists a folder's folders, and its files of the wanted kinds. `text` is the name or path that would be taken."""

    def __init__(self, folder: Path, suffixes: Sequence[str], text: str = "") -> None:
        self._suffixes, self.text = suffixes, text
        self.go(next(each for each in (folder, *folder.parents, Path.home()) if os.access(each, os.R_OK | os.X_OK)))

    def go(self, folder: Path) -> None:
        folder = Path(os.path.normpath(folder.absolute()))
        with os.scandir(folder) as found:
            # Unlike the entry's own `is_dir`, this takes a link that cannot be followed for a file.
            entries = [Entry(each.name, os.path.isdir(each)) for each in islice(found, MOST_ENTRIES)]  # noqa: PTH112
        entries = sorted(filter(self._wanted, entries), key=lambda entry: (not entry.is_folder, entry.name.casefold()))
        self._entries = entries if folder.parent == folder else [Entry(UP, True), *entries]
        self.folder, self.entries = folder, self._entries
        self.index: int | None = None

    def type(self, text: str) -> None:
        """The list narrows to the names that hold what is typed."""
        self.text, self.index = text, None
        self.entries = [entry for entry in self._entries if text.strip().casefold() in entry.name.casefold()]

    def select(self, index: int) -> None:
        if self.entries:
            self.index = min(len(self.entries) - 1, max(0, index))
            if not self.entries[self.index].is_folder:
                self.text = self.entries[self.index].name

    def move(self, rows: int) -> None:
        self.select(0 if self.index is None else self.index + rows)

    def path(self) -> Path:
        """The selected row, or else what is typed. File managers copy a path with quotes round it."""
        if self.index is not None:
            return self.folder / self.entries[self.index].name
        if not (bare := self.text.strip().strip("\"'")):
            raise AlightError("choose a file, or type its name.")
        return self.folder / typed_path(bare)

    def _wanted(self, entry: Entry) -> bool:
        # Editors add their own ending to a typed file, as in cave.toml.txt.
        kind = not self._suffixes or any(suffix in entry.name.lower() for suffix in self._suffixes)
        return not entry.name.startswith(".") and (entry.is_folder or kind)
