"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class AlightError(ValueError):
    """Something that the user can put right. The message names the cause and the way out."""


def quoted(value: object) -> str:
    """A user's value, short and free of control characters, for use in a message."""
    try:
        text = repr(value)
    except ValueError, RecursionError:
        return "a value too large to show"
    return text if len(text) <= 60 else text[:57] + "..."


def unknown(kind: str, name: str, known: Iterable[str], advice: str = "") -> AlightError:
    """The error for a name that is not among the known ones. It suggests the nearest, and lists them or advises."""
    names = list(known)
    nearest = get_close_matches(name[:100].lower(), names, n=1)
    suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return AlightError(f"unknown {kind} {quoted(name)}.{suggestion} {advice or f'Choose from: {listed}.'}")


def explain(error: AlightError | OSError) -> str:
    """One line for an error of ours or of the file system."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
