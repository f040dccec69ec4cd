"""Notices when a level's file is saved."""

from contextlib import suppress

from alight.sim.level import Level, load_level

LOOK_EVERY_S = 0.25


class LiveLevel:
    def __init__(self, level: Level) -> None:
        self._path, self._wait = level.path, 0.0
        self._stamp = self._look()

    def saved(self, seconds: float) -> Level | None:
        """The new level, once for each time that the file changes. A mistake in it is raised, also once."""
        self._wait -= seconds
        if self._path is None or self._wait > 0:
            return None
        self._wait, stamp = LOOK_EVERY_S, self._look()
        if stamp is None or stamp == self._stamp:
            return None
        self._stamp = stamp
        return load_level(self._path)

    def _look(self) -> tuple[int, int] | None:
        """None while an editor has the file half saved: gone, or empty."""
        with suppress(OSError):
            if self._path and (status := self._path.stat()).st_size:
                return status.st_mtime_ns, status.st_size
        return None
