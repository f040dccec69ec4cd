"""Showing a mistake in a user's own Python file as theirs."""

import sysconfig
import traceback
from itertools import dropwhile
from pathlib import Path

from alight import agents, app, models, sim

NOT_THEIRS = [
    *(Path(package.__file__).parent for package in (agents, app, models, sim)),
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib", "scripts")),
]


def users_traceback(error: BaseException) -> str | None:
    """The traceback from the first line of a user's file on. None if no such file had a part in the error."""
    report = traceback.TracebackException.from_exception(error)
    theirs = list(dropwhile(lambda frame: not _is_theirs(frame.filename), report.stack))
    if not theirs and not (isinstance(error, SyntaxError) and _is_theirs(error.filename or "")):
        return None
    report.stack = traceback.StackSummary.from_list(theirs)
    return "".join(report.format())


def _is_theirs(filename: str) -> bool:
    return filename.lower().endswith(".py") and not any(map(Path(filename).is_relative_to, NOT_THEIRS))
