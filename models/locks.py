"""File locks. The system lets go of one when its process dies, so a held lock is the only sign of life we trust."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alight.sim.errors import AlightError


@contextmanager
def holding(path: Path, busy: str, patience_s: float = 0.5) -> Iterator[None]:
    """Hold a lock, or raise the message `busy`. A little patience outlasts others who are only looking."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, timeout=patience_s)
    try:
        lock.acquire()
    except Timeout:
        raise AlightError(busy) from None
    try:
        yield
    finally:
        lock.release()


def held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with holding(path, "", patience_s=0):
            return False
    except AlightError:
        return True
    except OSError:  # Nobody can train in a folder that cannot be written.
        return False
