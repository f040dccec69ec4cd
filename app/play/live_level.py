"""Notices when a level's file is saved."""

from contextlib import suppress

from alight.app.shell.clock import Chore
from alight.sim.level import load_level
from alight.sim.level_format import Level

LOOK_EVERY_S = 0.25


class LiveLevel:
    def __init__(self, level: Level) -> None:
        self._path, self._chore = level.path, Chore(LOOK_EVERY_S)
        self._stamp = self._look()

    def saved(self, seconds: float) -> Level | None:
        """The new level, once for each time that the file changes. A mistake in it is raised, also once."""
        if self._path is None or not self._chore.due(seconds):
            return None
        stamp = self._look()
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
