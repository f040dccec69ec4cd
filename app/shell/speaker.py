"""The process that plays sound. Each line of its input is a sound's name and its volume.

When a sound server or device goes away, pyglet raises in any of three threads, or waits for ever. Here that takes
nothing with it.
"""

import os
import sys
import threading
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import pyglet

from alight.agents.parallel.pipes import take_pipes
from alight.app.shell.waves import LOOPS, RATE, samples

pyglet.options.shadow_window = False
TICK_S = 0.05
NO_DOCK_ICON = 2

samples_of = cache(samples)


class Wave(pyglet.media.StreamingSource):
    """A loop runs on without the gap that pyglet leaves when it starts a source again."""

    def __init__(self, name: str) -> None:
        self.audio_format: Any = pyglet.media.codecs.AudioFormat(1, 16, RATE)
        self._whole = self._left = samples_of(name)
        self._loops = name in LOOPS

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> Any:
        if self._loops and not self._left:
            self._left = self._whole
        data, self._left = self._left[:num_bytes], self._left[num_bytes:]
        return pyglet.media.codecs.AudioData(data, len(data)) if data else None

    def seek(self, timestamp: float) -> None:
        """pyglet rewinds a source that has ended. Each of these is played once."""


def _play(players: dict[str, Any], name: str, volume: float) -> None:
    if name in LOOPS and name in players and volume:
        players[name].volume = volume
        return
    if name in players:
        players.pop(name).delete()
    if volume:
        players[name] = player = pyglet.media.Player()
        player.volume = volume
        player.queue(Wave(name))
        player.play()


def _listen(pipe: int, lines: SimpleQueue[str]) -> None:
    for line in os.fdopen(pipe):
        lines.put(line)
    os._exit(0)  # the game has gone, and the main thread may be stuck


def main() -> None:
    lines: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[take_pipes()[0], lines], daemon=True).start()
    events: Any = pyglet.app.platform_event_loop
    if sys.platform == "darwin":
        events.NSApp.setActivationPolicy_(NO_DOCK_ICON)
    players: dict[str, Any] = {}
    while True:
        with suppress(Empty):
            name, volume = lines.get(timeout=TICK_S).split()
            _play(players, name, float(volume))
        pyglet.clock.tick()  # XAudio2 takes back its voices on the clock
        events.step(0)


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(1)  # pyglet's own tidying up would wait for the server that has just failed
