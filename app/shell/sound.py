"""What the game wants heard. It never waits for the speaker, and goes on in silence if that fails."""

import subprocess
import sys
import threading
from contextlib import suppress
from queue import Full, Queue

import pyglet

from alight.app.shell.waves import CUES, LOOPS

ENGINES = ("main", "side")
ENGINE_FADE_S, AMBIENCE_FADE_S = 0.04, 0.5
LONGEST_BACKLOG = 100


class Speaker:
    """The game's end of `alight.app.shell.speaker`."""

    def __init__(self) -> None:
        self._lines: Queue[str] = Queue(LONGEST_BACKLOG)
        self.process: subprocess.Popen[bytes] | None = None
        if tuple(pyglet.options.audio) != ("silent",):
            with suppress(OSError):
                command, nowhere = [sys.executable, "-P", "-m", "alight.app.shell.speaker"], subprocess.DEVNULL
                self.process = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere)
                threading.Thread(target=self._pass_on, daemon=True).start()

    def play(self, name: str, volume: float) -> None:
        """Start a cue, or set how loud a loop is."""
        with suppress(Full):
            self._lines.put_nowait(f"{name} {volume}\n")

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.play("main", 0)  # the writer ends at its next line

    def _pass_on(self) -> None:
        assert self.process and self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while True:
                pipe.write(self._lines.get().encode())


class Sound:
    def __init__(self) -> None:
        self.speaker: Speaker | None = None
        self._due: set[str] = set()
        self._wanted: dict[str, float] = {}
        self._levels = dict.fromkeys(LOOPS, 0.0)
        self._heard = dict.fromkeys(LOOPS, 0.0)

    def play(self, name: str) -> None:
        if name not in CUES:
            raise ValueError(f"no cue is called {name!r}")
        self._due.add(name)

    def engines(self, main: float, side: float) -> None:
        """How hard the thrusters burn in this frame. They fall silent unless this is called again."""
        self._wanted |= {"main": float(main), "side": float(side)}

    def ambience(self, look: str) -> None:
        """The sound of a level's place. It fades out unless this is called again."""
        self._wanted[look] = 1.0

    def update(self, volume: float, seconds: float) -> None:
        if volume and not self.speaker:
            self.speaker = Speaker()
        if self.speaker:
            for name in self._due if volume else ():
                self.speaker.play(name, volume)
            for name in LOOPS:
                self._fade(self.speaker, name, volume, seconds)
        self._due.clear()
        self._wanted.clear()

    def close(self) -> None:
        if self.speaker:
            self.speaker.close()

    def _fade(self, speaker: Speaker, name: str, volume: float, seconds: float) -> None:
        share = min(1.0, seconds / (ENGINE_FADE_S if name in ENGINES else AMBIENCE_FADE_S))
        self._levels[name] += (self._wanted.get(name, 0) - self._levels[name]) * share
        loudness = round(self._levels[name] * volume, 2)
        # An engine that has been heard stays open, so that the next tap sounds at once.
        if name in ENGINES and volume and self._heard[name]:
            loudness = max(loudness, 1e-6)
        if loudness != self._heard[name]:
            self._heard[name] = loudness
            speaker.play(name, loudness)
