"""A user's own Python file, named as `FILE.py:NAME`.

Loading runs the file. So a reference must come from the command or the call itself, and never from a stored file.
"""

import hashlib
import linecache
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from alight.sim.errors import AlightError, quoted, unknown
from alight.sim.files import naming, read_text, real_path, typed_path

LARGEST_FILE = 1024 * 1024
REFERENCE = re.compile(r"(?P<file>.+\.py)(\s*:\s*(?P<name>\w*))?", re.IGNORECASE)
PACKAGES = [Path(__file__).parents[1] / name for name in ("sim", "models", "agents", "app")]
LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]

_loaded_files: set[str] = set()


class UserCodeError(AlightError):
    """A mistake in a user's file. The message holds their part of the traceback."""


def is_reference(text: str) -> bool:
    """Whether the text names a Python file, with or without the `:NAME` that it needs."""
    return REFERENCE.fullmatch(text.strip()) is not None


def split(reference: str) -> tuple[Path, str]:
    """The file and the name in it. This runs nothing."""
    match = REFERENCE.fullmatch(reference.strip())
    if not match or not match["name"]:
        raise AlightError(f"name a function or class in the file, as FILE.py:NAME, not {quoted(reference)}.")
    return real_path(typed_path(match["file"])), match["name"]


def load(reference: str) -> Any:
    """The function or class that `FILE.py:NAME` names. A file runs once in a process, and again if it has changed."""
    path, name = split(reference)
    module = _module(path)
    if not callable(getattr(module, name, None)):
        own = [key for key, each in vars(module).items() if getattr(each, "__module__", None) == module.__name__]
        with naming(path):
            raise unknown("function or class", name, own) if own else AlightError("it defines no function or class.")
    return getattr(module, name)


def run(file: str) -> None:
    """Run a file for what it declares."""
    if not file.strip().lower().endswith(".py"):
        raise AlightError(f"name a Python file, as FILE.py, not {quoted(file)}.")
    _module(real_path(typed_path(file)))


@contextmanager
def their_traceback() -> Iterator[None]:
    """Turn an error that came through a loaded file into a `UserCodeError`. Any other passes unchanged."""
    try:
        yield
    except UserCodeError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        entered = next((at for at, frame in enumerate(frames) if frame.filename in _loaded_files), None)
        if entered is None:
            raise
        theirs = [frame for frame in frames[entered:] if _is_theirs(frame.filename)]
        lines = ["Traceback (most recent call last):\n", *traceback.format_list(theirs)]
        raise _mistake(frames[entered].filename, [*lines, *traceback.format_exception_only(error)]) from error


def _module(path: Path) -> ModuleType:
    with naming(path):
        source = read_text(path, LARGEST_FILE)
    name = "alight_user_" + hashlib.sha256(f"{path!r}{source}".encode()).hexdigest()[:12]
    if name in sys.modules:
        return sys.modules[name]
    module = ModuleType(name)
    module.__file__ = file = str(path)
    # Tracebacks then quote the text that ran, whatever the file's encoding.
    linecache.cache[file] = len(source), None, [f"{line}\n" for line in source.split("\n")], file
    try:
        code = compile(source, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise _mistake(file, traceback.format_exception_only(error)) from error
    _loaded_files.add(file)
    # Last on the path, so that the file can import its neighbours and they cannot hide a library.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    sys.modules[name] = module
    try:
        with their_traceback():
            exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _is_theirs(file: str) -> bool:
    in_a_library = file.startswith("<") or any(map(Path(file).is_relative_to, PACKAGES + LIBRARIES))
    return file in _loaded_files or not in_a_library


def _mistake(file: str, lines: list[str]) -> UserCodeError:
    return UserCodeError(f"{Path(file).name} failed.\n{''.join(lines).rstrip()}")
