"""pyglet's event loop, with a frame for each refresh of the monitor that the window is on."""

import time
from collections.abc import Callable
from typing import Any

import pyglet

# pyglet would run a call that is already due before it looked at the system's events.
SHORTEST_WAIT_S = 1e-4
SETTLED_AFTER_S = 0.5


class Loop:
    """`frame(seconds)` is called until it returns False."""

    def __init__(self, native: Any, frame: Callable[[float], bool]) -> None:
        self._native, self._frame = native, frame
        self._error: BaseException | None = None
        self._last = self._due = time.perf_counter()
        self._read_rate()

    def run(self) -> None:
        self._native.push_handlers(on_move=self._moved)
        self._native.prepare_loop()
        pyglet.clock.schedule_once(self._tick, 0)
        try:
            pyglet.app.run(self._native.loop_interval_s)
        finally:
            pyglet.clock.unschedule(self._tick)
            pyglet.clock.unschedule(self._read_rate)
        if self._error:
            raise self._error

    def _tick(self, _: float) -> None:
        now = time.perf_counter()
        try:
            going_on = self._frame(now - self._last)
        except BaseException as error:  # on macOS and Windows the caller is C, which would swallow it
            going_on, self._error = False, error
        # pyglet's own intervals count from each call, and so fall short of their rate.
        self._last, self._due = now, max(self._due + self._period_s, now + SHORTEST_WAIT_S)
        if going_on:
            pyglet.clock.schedule_once(self._tick, self._due - now)
        else:
            pyglet.app.exit()

    def _moved(self, x: int, y: int) -> None:
        """Asking for the monitors is slow, so it waits until the window has come to rest."""
        pyglet.clock.unschedule(self._read_rate)
        pyglet.clock.schedule_once(self._read_rate, SETTLED_AFTER_S)

    def _read_rate(self, _: float = 0) -> None:
        self._period_s = 1 / self._native.refresh_rate()
