"""The level that is being edited: its history, and its file."""

import codecs
import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path

from alight.app.editor.room import loadable
from alight.app.play.sharing import file_stem, free_path
from alight.assets import ASSETS
from alight.sim.errors import AlightError
from alight.sim.files import data_folder, naming, read_bytes, read_text, real_path, typed_path, write_bytes
from alight.sim.level import LARGEST_FILE, level_files, level_from, load_level, own_levels
from alight.sim.level_format import Drone, Level, Pad, Tunnel
from alight.sim.level_text import described_by, text_of
from alight.sim.schema import Span

LONGEST_TITLE = 40
EMPTY_CAVE = Level(
    look="mine",
    size=(32.0, 18.0),
    fuel=10_000,
    drone=Drone(Span(4.0, 4.0), Span(12.0, 12.0)),
    pad=Pad(Span(28.0, 28.0), Span(4.0, 4.0), 1.6),
    tunnel=(Tunnel(((4.0, 12.0),), 4.0), Tunnel(((28.0, 5.5),), 4.0)),
)
OPEN_SKY = Level(drone=Drone(Span(1.5, 1.5), Span(4.5, 4.5)), pad=Pad(Span(6.5, 6.5), Span(0.5, 0.5)))


class ChangedOnDiskError(AlightError):
    """Saving would overwrite what someone else has written."""


@dataclass(frozen=True)
class Source:
    """Where a level is kept, and how it was typed."""

    path: Path | None = None
    text: str = ""  # as it was opened, so that a comment comes back with an undo even after a save
    digest: str = ""  # of the file as it was last read or written; "" if there was none
    bom: bool = False
    crlf: bool = False

    @classmethod
    def read(cls, path: Path) -> Source:
        content = read_bytes(path, LARGEST_FILE)
        text = read_text(path, LARGEST_FILE)
        return cls(path, text, _digest(content), content.startswith(codecs.BOM_UTF8), b"\r" in content)

    def content(self, level: Level) -> bytes:
        text = text_of(level, self.text).replace("\n", "\r\n" if self.crlf else "\n")
        return text.encode("utf-8-sig" if self.bom else "utf-8")

    def digest_now(self) -> str:
        if self.path is None or not self.path.exists():
            return ""
        with naming(self.path):
            return _digest(read_bytes(self.path, LARGEST_FILE))


class Document:
    """Levels never change, so the history is a list of them. They have no name here: `named` gives them one."""

    def __init__(self, level: Level, source: Source | None = None) -> None:
        self.source, self.saved = source or Source(), replace(level, name="", path=None)
        self._history, self._at = [self.saved], 0
        self._series: object = None

    @classmethod
    def new(cls, level: Level = EMPTY_CAVE, title: str = "My cave") -> Document:
        return cls(replace(level, title=_free_title(title)))

    @classmethod
    def open(cls, path: Path) -> Document:
        """A shipped level opens as a copy, and a file that is empty or not there yet as an empty cave."""
        path = path.absolute()
        with naming(path):
            if path.suffix.lower() != ".toml":
                raise AlightError("the name of a level must end in .toml.")
            if not path.exists():
                return cls(EMPTY_CAVE, Source(path))
            if path.is_file() and not path.stat().st_size:
                return cls(EMPTY_CAVE, Source(path, digest=_digest(b"")))
            source = Source.read(path)
            document = cls(described_by(source.text), source)
        if _is_shipped(path):
            title = _free_title(f"My {document.title.removeprefix('The ')}")
            return cls(
                replace(document.level, title=title, order=Level.order, tutorial=False), Source(text=source.text)
            )
        return document

    @classmethod
    def typed(cls, reference: str) -> Document:
        """By a path, or by a level's name."""
        path = typed_path(reference)
        if path.suffix or len(path.parts) > 1:
            return cls.open(path)
        file = level_files().get(reference.strip().lower())
        return cls.open(file) if file else cls.of(load_level(reference))

    @classmethod
    def of(cls, level: Level | None) -> Document:
        if level is None:
            return cls.new()
        return cls.open(level.path) if level.path and level.path.exists() else cls.new(level, level.title or "My level")

    @property
    def level(self) -> Level:
        return self._history[self._at]

    @property
    def title(self) -> str:
        return self.level.title or _title_from(self._stem)

    @property
    def unsaved(self) -> bool:
        return self.level is not self.saved and self.level != self.saved

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at < len(self._history) - 1

    def change(self, level: Level, series: object = None) -> None:
        """Changes in a row that name the same `series`, such as those of one slider, are undone together."""
        if level != self.level:
            self._at += series is None or series != self._series
            self._history[self._at :], self._series = [level], series

    def undo(self) -> None:
        self._at, self._series = self._at - self.can_undo, None

    def redo(self) -> None:
        self._at, self._series = self._at + self.can_redo, None

    def make_loadable(self) -> bool:
        """Returns whether room had to be made."""
        before = self.level
        self.change(loadable(before))
        return self.level is not before

    def named(self) -> Level:
        """The level to fly. It has no path, since its file may say something else."""
        return replace(loadable(self.level), name=self._stem.lower(), title=self.title)

    def save(self, overwrite: bool = False) -> Path:
        """A level that has no file yet gets one among the player's levels."""
        if self.source.path is None:
            return self._save_as(free_path(data_folder() / "levels", self._stem, ".toml"))
        if not overwrite and self.source.digest_now() not in ("", self.source.digest):
            raise ChangedOnDiskError(f"{self.source.path} has been changed by another program.")
        return self._save_as(self.source.path)

    def save_beside(self) -> Path:
        """Under a name of its own, in the same folder."""
        assert self.source.path
        return self._save_as(free_path(self.source.path.parent, self._stem, ".toml"))

    def _save_as(self, path: Path) -> Path:
        digest = self.export(path)
        self.source, self.saved, self._series = replace(self.source, path=path, digest=digest), self.level, None
        return path

    def export(self, path: Path) -> str:
        """Returns the file's digest."""
        if _is_shipped(path):
            raise AlightError("the shipped levels never change. Choose another folder.")
        self.make_loadable()
        content = self.source.content(self.level)
        write_bytes(real_path(path), content)
        return _digest(content)

    def reload(self) -> None:
        """Take what the file now says, as a change that can be undone."""
        assert self.source.path
        with naming(self.source.path):
            source = Source.read(self.source.path)
            self.change(described_by(source.text))
        self.source, self.saved = source, self.level

    @property
    def _stem(self) -> str:
        return self.source.path.stem if self.source.path else file_stem(self.level.title)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@lru_cache(maxsize=1)
def _title_from(stem: str) -> str:
    return level_from({}, stem).title


def _is_shipped(path: Path) -> bool:
    return real_path(path).parent == real_path(ASSETS / "levels")


def _free_title(wanted: str) -> str:
    taken = {level.title.casefold() for level in own_levels()[0]}
    titles = (wanted[:LONGEST_TITLE] if n == 1 else f"{wanted[: LONGEST_TITLE - 5]} {n}" for n in count(1))
    return next(title for title in (" ".join(each.split()) for each in titles) if title.casefold() not in taken)
