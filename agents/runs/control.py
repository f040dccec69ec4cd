"""A run's clock, and what pauses or stops it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event as Flag
from threading import Lock, Thread

from alight.models.events import Activity, Reason
from alight.models.runs import Command

LOOK_UP_EVERY_S = 0.05
HEARTBEAT_S = 0.2
# A heartbeat this late means that the process was suspended, as on a laptop that sleeps.
SUSPENDED_S = 1.0


class Clock:
    """Seconds of training. Time for which the run was paused, or its process suspended, does not count."""

    def __init__(self, now: Callable[[], float] = time.perf_counter) -> None:
        self.running = False
        self._now, self._lock = now, Lock()
        self._seconds, self._read_at = 0.0, now()

    def read(self) -> float:
        with self._lock:
            before, self._read_at = self._read_at, self._now()
            if self.running and self._read_at - before < SUSPENDED_S:
                self._seconds += self._read_at - before
            return self._seconds

    def set_running(self, running: bool) -> None:
        self.read()
        self.running = running

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Runs the clock, and keeps reading it so that a long step is not taken for a suspension."""
        done = Flag()

        def beat() -> None:
            while not done.wait(HEARTBEAT_S):
                self.read()

        self.set_running(True)
        Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            self.set_running(False)
            done.set()


class Control:
    """Heeds the caller's flag, the control file, the battery and the limit on time."""

    def __init__(
        self,
        clock: Clock,
        limit_s: float | None,
        stop: Flag,
        command: Callable[[], Command],
        resting: Callable[[], bool],
        on_change: Callable[[Activity], object],
    ) -> None:
        self.reason: Reason | None = None  # why the run must end now, once it must
        self._clock, self._limit_s, self._stop = clock, limit_s, stop
        self._command, self._resting, self._on_change = command, resting, on_change
        self._next_look_up = 0.0

    def ending(self) -> bool:
        """Whether the run must end now. It waits here for as long as it is paused, so call this often."""
        if self.reason:
            return True
        if time.perf_counter() >= self._next_look_up:
            self._look_up()
            self._next_look_up = time.perf_counter() + LOOK_UP_EVERY_S
        if self._stop.is_set():
            self.reason = "stopped"
        elif self._limit_s is not None and self._clock.read() >= self._limit_s:
            self.reason = "seconds"
        if self.reason:
            self._clock.set_running(False)
        return self.reason is not None

    def _look_up(self) -> None:
        activity: Activity = "training"
        was_running = self._clock.running
        while (command := self._command()) != "stop" and not self._stop.is_set():
            wanted: Activity = "paused" if command == "pause" else "resting" if self._resting() else "training"
            if wanted != activity:
                activity = wanted
                self._clock.set_running(was_running and activity == "training")
                self._on_change(activity)
            if activity == "training":
                return
            self._stop.wait(LOOK_UP_EVERY_S if activity == "paused" else 0.5)
        self._stop.set()
