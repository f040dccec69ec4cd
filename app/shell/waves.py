"""Every sound of the game, made from sines and noise."""

from collections.abc import Callable

import numpy as np

from alight.sim.state import Array

RATE = 22_050
AMBIENCE_S = 16


def _clock(seconds: float) -> Array:
    return np.arange(int(RATE * seconds)) / RATE


def _notes(pitches: list[float], apart: float, ring: float, loudness: float) -> Array:
    """Bell-like notes, `apart` seconds from each other, that die away over `ring` seconds."""
    age = (_clock(ring + apart * len(pitches)) - apart * np.arange(len(pitches))[:, None]).clip(0)
    turn = 2 * np.pi * np.array(pitches)[:, None] * age
    envelope = (age / 0.004).clip(0, 1) * np.exp(-6 * age / ring)
    return np.asarray(loudness * (envelope * (np.sin(turn) + 0.2 * np.sin(2 * turn))).sum(axis=0))


def _noise(pitch: float, loudness: float, seconds: int = 1, narrow: float = 1) -> Array:
    """Noise round a pitch. Being made from its spectrum, it loops without a seam."""
    ratio = np.fft.rfftfreq(RATE * seconds, 1 / RATE) / pitch
    phases = np.exp(2j * np.pi * np.random.default_rng(int(pitch)).random(len(ratio)))
    noise = np.fft.irfft(phases * (2 * ratio / (1 + ratio**2) ** 1.2) ** narrow)
    return np.asarray(loudness * noise / np.abs(noise).max())


def _fading(wave: Array, rate: float) -> Array:
    clock = np.arange(len(wave)) / RATE
    return np.asarray(wave * (clock / 0.005).clip(0, 1) * np.exp(-rate * clock))


def _wind(pitch: float, loudness: float, gusts: int, narrow: float = 1) -> Array:
    """It swells and sinks a whole number of times in a loop."""
    turn = 2 * np.pi * _clock(AMBIENCE_S) / AMBIENCE_S
    swell = 0.6 + 0.27 * np.sin(gusts * turn + pitch) + 0.13 * np.sin((2 * gusts + 1) * turn)
    return np.asarray(swell * _noise(pitch, loudness, AMBIENCE_S, narrow))


def _scattered(wave: Array, times: int) -> Array:
    """One sound at uneven moments of a loop, each at a loudness of its own."""
    chance, loop = np.random.default_rng(len(wave)), np.zeros(RATE * AMBIENCE_S)
    for start in (np.arange(times) + chance.uniform(0, 0.8, times)) * len(loop) / times:
        loop[(int(start) + np.arange(len(wave))) % len(loop)] += chance.uniform(0.35, 1) * wave
    return loop


CUES: dict[str, Callable[[], Array]] = {
    "tick": lambda: _notes([880], 0, 0.05, 0.1),
    "click": lambda: _notes([587, 880], 0.04, 0.12, 0.15),
    "start": lambda: _notes([392, 784], 0.07, 0.3, 0.2),
    "touch": lambda: _notes([110], 0, 0.2, 0.6),
    "warning": lambda: _notes([740, 740], 0.16, 0.15, 0.22),
    "fault": lambda: _notes([466, 330, 466, 330], 0.1, 0.2, 0.25),
    "crash": lambda: _fading(_noise(130, 1), 6),
    "stop": lambda: _notes([659, 988], 0.08, 0.5, 0.24),
    "refuel": lambda: _notes([262, 294, 330, 370, 415, 466, 523], 0.045, 0.14, 0.2),
    "collect": lambda: _notes([196, 392, 587], 0.06, 0.25, 0.28),
    "drop": lambda: _notes([587, 392, 196], 0.06, 0.25, 0.28),
    "landed": lambda: _notes([523, 659, 784, 1047], 0.08, 0.9, 0.24),
    "medal": lambda: _notes([784, 1047, 1319, 1568, 2093], 0.09, 1.4, 0.17),
    "win": lambda: _notes([392, 523, 659, 784, 659, 784, 1047], 0.11, 1.0, 0.2),
    "lose": lambda: _notes([392, 349, 311, 262], 0.17, 0.8, 0.22),
    "milestone": lambda: _notes([880, 1175, 1760], 0.07, 0.7, 0.16),
    "unlock": lambda: _notes([262, 392, 523, 659, 784, 1175], 0.14, 2.0, 0.17),
}
# The two kinds of thruster, then the ambience of each look.
LOOPS: dict[str, Callable[[], Array]] = {
    "main": lambda: _noise(170, 0.6),
    "side": lambda: _noise(1500, 0.16),
    "dusk": lambda: _wind(320, 0.05, 2) + _scattered(_notes([4200] * 4, 0.045, 0.04, 0.012), 14),
    "mine": lambda: _wind(70, 0.14, 1, 2) + _scattered(_notes([1245, 1660], 0.02, 0.5, 0.035), 7),
    "ice": lambda: _wind(900, 0.07, 3, 14) + _scattered(_notes([2637, 3520, 3136], 0.13, 1.6, 0.012), 3),
    "volcano": lambda: _wind(45, 0.3, 2, 2) + _scattered(_notes([82, 123], 0.03, 0.22, 0.09), 19),
    "storm": lambda: _wind(3600, 0.08, 1) + _wind(420, 0.1, 4, 5) + _scattered(_fading(_noise(60, 0.5, 5, 2), 1.2), 1),
}


def samples(name: str) -> bytes:
    """One channel of 16 bits."""
    return bytes(((CUES | LOOPS)[name]().clip(-1, 1) * 32767).astype(np.int16).tobytes())
