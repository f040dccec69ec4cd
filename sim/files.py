"""The data folder, and reading and writing that lose nothing."""

import json
import math
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from alight.sim.errors import AlightError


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


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    if not path.is_file():
        raise AlightError("not a file." if path.exists() else "no such file.")
    if path.stat().st_size > limit:
        raise AlightError(f"the file is larger than the limit of {limit // 1024:,} KiB.")
    return path.read_bytes()


def read_text(path: Path, limit: int) -> str:
    """The text of a file as an editor may have saved it."""
    from charset_normalizer import from_bytes

    matches = from_bytes(read_bytes(path, limit), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # By its own ranking, the library takes some short, valid UTF-8 for cp1252.
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None:
        raise AlightError("not a text file. Save it as UTF-8.")
    if not str(match).strip():
        raise AlightError("the file is empty.")
    # Text that is pasted from a web page has no-break spaces, which nobody can see in an editor.
    return "\n".join(str(match).replace("\N{NO-BREAK SPACE}", " ").splitlines())


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise AlightError(f"not valid TOML: {error}.") from None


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
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json.dumps(value, indent=1, allow_nan=False).encode())
