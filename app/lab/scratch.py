"""Where the Lab's experiments run: in a job and a scratch store, apart from the player's own pilots."""

import shutil
import time
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread
from typing import Any

from alight.app.jobs.job import Job, Spare
from alight.models.store import Store
from alight.sim.errors import AlightError


class ScratchJobs:
    """One job at a time, with a warm one kept for the next."""

    def __init__(self) -> None:
        self.running = False
        self._spare = Spare()
        self._spare.warm()
        self._latest: tuple[Job, Store] | None = None

    def renew(self) -> tuple[Job, Store]:
        """Discard the last experiment. The caller starts the new job, in the new and empty store."""
        self._discard()
        store = Store(Path(mkdtemp(prefix="alight-")))
        self.running, self._latest = True, (self._spare.take(), store)
        return self._latest

    def poll(self) -> Any:
        """The job's result, once, when it has ended. Its failure is raised, once."""
        if not (self.running and self._latest and self._latest[0].done):
            return None
        job, _ = self._latest
        self.running = False
        self._spare.warm()
        if job.error:
            raise AlightError(job.error)
        return job.result

    def stop(self) -> None:
        if self._latest:
            self._latest[0].stop()

    def close(self) -> None:
        self._discard()
        self._spare.close()

    def _discard(self) -> None:
        self.stop()
        if self._latest:
            # Not a daemon, so the folder goes even if the window is closing.
            Thread(target=_clear_away, args=self._latest).start()
        self.running, self._latest = False, None


def _clear_away(job: Job, store: Store) -> None:
    while job.running:
        time.sleep(0.05)
    shutil.rmtree(store.root, ignore_errors=True)
