"""Sound, made from sines and noise. Without an audio device pyglet picks its silent driver."""

import io
import wave
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyglet

from alight.sim.state import Array

RATE = 22_050
ENGINE_FADE_S = 0.04


def _notes(pitches: list[float], apart: float, ring: float, loudness: float) -> Array:
    """Bell-like notes, `apart` seconds from each other, that die away over `ring` seconds."""
    clock = np.arange(int(RATE * (ring + apart * len(pitches)))) / RATE
    age = (clock - apart * np.arange(len(pitches))[:, None]).clip(0)
    turn = 2 * np.pi * np.array(pitches)[:, None] * age
    envelope = (age / 0.004).clip(0, 1) * np.exp(-6 * age / ring)
    return np.asarray(loudness * (envelope * (np.sin(turn) + 0.2 * np.sin(2 * turn))).sum(axis=0))


def _noise(pitch: float, loudness: float) -> Array:
    """A second of noise round a pitch. Being made from its spectrum, it loops without a seam."""
    ratio = np.fft.rfftfreq(RATE, 1 / RATE) / pitch
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(ratio)))
    noise = np.fft.irfft(phases * ratio / (1 + ratio**2) ** 1.2)
    return np.asarray(loudness * noise / np.abs(noise).max())


WAVES: dict[str, Callable[[], Array]] = {
    "tick": lambda: _notes([880], 0, 0.05, 0.1),
    "click": lambda: _notes([587, 880], 0.04, 0.12, 0.15),
    "touch": lambda: _notes([110], 0, 0.2, 0.6),
    "fault": lambda: _notes([466, 330, 466, 330], 0.1, 0.2, 0.25),
    "landed": lambda: _notes([523, 659, 784, 1047], 0.08, 0.9, 0.24),
    "crash": lambda: _noise(130, 1) * np.exp(-6 * np.arange(RATE) / RATE),
    "main": lambda: _noise(170, 0.6),
    "side": lambda: _noise(1500, 0.16),
}


class Sound:
    def __init__(self) -> None:
        self._players: dict[str, Any] = {}
        self._due: set[str] = set()
        self._wanted = {"main": 0.0, "side": 0.0}
        self._levels = dict(self._wanted)

    def play(self, name: str) -> None:
        self._due.add(name)

    def engines(self, main: float, side: float) -> None:
        """How hard the thrusters burn in this frame. They fall silent unless this is called again."""
        self._wanted = {"main": main, "side": side}

    def ambience(self, look: str) -> None:  # TRANSITION
        pass

    def update(self, volume: float, seconds: float) -> None:
        if volume:
            # Opening the device takes a tenth of a second: better just after the first picture than on the first key.
            pyglet.media.get_audio_driver()
        for name in self._due if volume else ():
            self._start(name, volume)
        for name, wanted in self._wanted.items():
            self._levels[name] += (wanted - self._levels[name]) * min(1.0, seconds / ENGINE_FADE_S)
            loudness = self._levels[name] * volume
            if name in self._players:
                self._players[name].volume = loudness
            elif loudness > 0:
                self._start(name, loudness, loop=True)
        self._due.clear()
        self.engines(0, 0)
        if self._players:
            pyglet.app.platform_event_loop.dispatch_posted_events()

    def close(self) -> None:
        while self._players:
            self._players.popitem()[1].delete()

    def _start(self, name: str, volume: float, loop: bool = False) -> None:
        if name in self._players:
            self._players[name].delete()
        self._players[name] = player = pyglet.media.Player()
        player.volume, player.loop = volume, loop
        player.queue(_source(name))
        player.play()


@cache
def _source(name: str) -> Any:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((WAVES[name]().clip(-1, 1) * 32767).astype(np.int16).tobytes())
    file.seek(0)
    return pyglet.media.load(f"{name}.wav", file, streaming=False)
