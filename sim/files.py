"""The data folder, and reading and writing that lose nothing."""

import csv
import io
import json
import os
import re
import time
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from alight.sim.errors import AlightError, quoted

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251")
# Windows refuses to replace a file that is being read, and to read one that is being replaced.
SHARING_PATIENCE_S = 3.0


def typed_path(text: str | Path) -> Path:
    """A path as a person typed it. Unlike `Path.expanduser`, this takes `~draft.toml` for the name that it is."""
    return Path(os.path.expanduser(str(text).strip()))  # noqa: PTH111


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a link that leads to itself."""
    return Path(os.path.realpath(path))


def data_folder() -> Path:
    """Where pilots, replays, levels, scores and settings live. It may not exist yet."""
    return typed_path(os.environ.get("ALIGHT_HOME") or platformdirs.user_data_dir("alight")).absolute()


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file in front of any AlightError raised while reading it."""
    try:
        yield
    except AlightError as error:
        raise AlightError(f"{source}: {error}") from None


def patiently[T](act: Callable[[], T]) -> T:
    """Read, replace or move a file, waiting out another process that has it open."""
    deadline = time.monotonic() + (SHARING_PATIENCE_S if os.name == "nt" else 0)
    while True:
        try:
            return act()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.003)


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    if not path.is_file():
        raise AlightError("not a file." if path.exists() else "no such file.")
    if path.stat().st_size > limit:
        raise AlightError(f"the file is larger than the limit of {limit // 1024:,} KiB.")
    return patiently(path.read_bytes)


def read_text(path: Path, limit: int) -> str:
    """The text of a file as an editor may have saved it."""
    import chardet

    content = read_bytes(path, limit)
    # Words of plain ASCII say nothing of the encoding, and their English would outvote one Russian title.
    telling = b" ".join(word for word in content.replace(b'"', b" ").split() if not word.isascii())
    try:
        text = content.decode(chardet.detect(telling, include_encodings=ENCODINGS)["encoding"] or "utf-8")
    except UnicodeError:
        raise AlightError("not a text file. Save it as UTF-8.") from None
    if not text.strip():
        raise AlightError("the file is empty.")
    # Text that is pasted from a web page has no-break spaces, which nobody can see in an editor.
    return "\n".join(text.replace("\N{NO-BREAK SPACE}", " ").splitlines())


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = " The line is " + quoted(text.split("\n")[int(place[1]) - 1].strip()) + "." if place else ""
        raise AlightError(f"not valid TOML: {error}.{line}") from None


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise AlightError(f"not valid JSON: {error}.") from None


def write_bytes(path: Path, content: bytes) -> None:
    """Replace a file whole: a crash or a full disk leaves the old content in place."""
    with suppress(FileExistsError):  # A file in the folder's place. Opening the draft says so more clearly.
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: draft.replace(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    write_bytes(path, text.getvalue().encode())


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json.dumps(value, indent=1, allow_nan=False).encode())
