"""Unsaved work, kept in the data folder until it is saved or given up. A crash leaves a draft with no lock on it."""

import json
import secrets
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from alight.app.editor.document import Document, Source
from alight.models.locks import held, holding
from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.files import data_folder, naming, parse_json, read_bytes, real_path, write_bytes
from alight.sim.level_format import Level

FORMAT, LARGEST_DRAFT = 1, 16 * 1024 * 1024


class Draft(NamedTuple):
    file: Path
    document: Document  # one undo leads back to what was last saved

    def discard(self) -> None:
        _delete(self.file)


def abandoned(path: Path | None = None) -> tuple[list[Draft], list[str]]:
    """The drafts of one level's file or of any, the newest first, and what is wrong with each that cannot be read."""
    drafts, problems = [], []
    for file in sorted(_folder().glob("*.json"), key=lambda file: -file.stat().st_mtime):
        try:
            if not held(file.with_suffix(".lock")):
                drafts.append(Draft(file, _read(file)))
        except AlightError as error:
            problems.append(str(error))
    if path is None:
        return drafts, problems
    return [each for each in drafts if (own := each.document.source.path) and real_path(own) == real_path(path)], []


class Keeper:
    """Keeps one editor's draft up to date. It writes in a thread, since a disk can take longer than a frame."""

    def __init__(self) -> None:
        self._file = _folder() / f"{secrets.token_hex(8)}.json"
        self._thread, self._lock = ThreadPoolExecutor(1), ExitStack()
        self._writing: Future[None] | None = None
        self._kept: tuple[Level, Source] | None = None
        self._locked = False

    def keep(self, document: Document, wait: bool = False) -> None:
        """Call it in every frame. A write that has failed is raised, once."""
        if not self._settle(wait):
            return
        wanted = (document.level, document.source) if document.unsaved else None
        if wanted != self._kept:
            self._kept = wanted
            if wanted and not self._locked:
                self._lock.enter_context(holding(self._file.with_suffix(".lock"), "the draft is in use."))
                self._locked = True
            self._writing = self._thread.submit(self._write, wanted, document.saved)
            self._settle(wait)

    def close(self, document: Document | None) -> None:
        """The draft of a document that is still unsaved stays, for the next editor to find."""
        try:
            if document:
                self.keep(document, wait=True)
        finally:
            self._thread.shutdown()
            self._lock.close()
            if self._locked and not (document and document.unsaved):
                _delete(self._file)

    def _settle(self, wait: bool) -> bool:
        if self._writing and (wait or self._writing.done()):
            writing, self._writing = self._writing, None
            writing.result()
        return self._writing is None

    def _write(self, wanted: tuple[Level, Source] | None, saved: Level) -> None:
        if wanted is None:
            self._file.unlink(missing_ok=True)
            return
        level, source = wanted
        draft = {"format": FORMAT, "level": level, "saved": saved, "source": source}
        write_bytes(self._file, json.dumps(draft, default=_plain).encode())


def _plain(value: Any) -> object:
    """`Level.table` visits every point in Python, which would hold up the window's thread."""
    if isinstance(value, Path):
        return str(value)
    return {spec.name: getattr(value, spec.name) for spec in fields(value) if not spec.metadata.get("derived")}


def _read(file: Path) -> Document:
    with naming(file):
        table = parse_json(read_bytes(file, LARGEST_DRAFT))
        schema.check_format(table, FORMAT)
        try:
            source = Source(**table["source"])
            document = Document(
                schema.read(Level, table["saved"]), replace(source, path=source.path and Path(source.path))
            )
            document.change(schema.read(Level, table["level"]))
        except KeyError, TypeError:
            raise AlightError("this draft of a level is damaged. Delete it.") from None
    return document


def _delete(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.with_suffix(".lock").unlink(missing_ok=True)


def _folder() -> Path:
    return data_folder() / "drafts"
