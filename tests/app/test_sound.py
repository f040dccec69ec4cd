import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pyglet
import pytest

from alight.app.shell.sound import Sound
from alight.app.shell.waves import CUES, LOOPS, RATE
from alight.sim.level_format import LOOKS


def test_every_look_has_an_ambience():
    assert set(LOOKS) < set(LOOPS)


@pytest.mark.parametrize("name", CUES | LOOPS)
def test_a_sound_is_audible_does_not_clip_and_ends_without_a_click(name):
    wave = (CUES | LOOPS)[name]()
    assert 0.02 < np.abs(wave).max() <= 1
    assert abs(wave[0] - wave[-1]) <= np.abs(np.diff(wave)).max() if name in LOOPS else abs(wave[-1]) < 0.01


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    """A PulseAudio server of the test's own, which plays into nothing."""
    if not shutil.which("pulseaudio"):
        pytest.skip("needs pulseaudio")
    folder = tmp_path_factory.mktemp("pulse")
    socket = folder / "socket"
    for name, value in {"HOME": folder, "XDG_RUNTIME_DIR": folder, "PULSE_SERVER": f"unix:{socket}"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PYGLET_AUDIO", "pulse")
    monkeypatch.setattr(pyglet.options, "audio", ("pulse",))
    modules = ["-L", "module-null-sink", "-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
    process = subprocess.Popen(["pulseaudio", "-n", "--exit-idle-time=-1", *modules], stderr=subprocess.DEVNULL)
    while not socket.exists():
        assert process.poll() is None
        time.sleep(0.01)
    yield process
    process.kill()
    process.wait()


def fly(sound):
    sound.engines(1, 0)
    sound.ambience("storm")
    sound.play("touch")
    sound.update(1, 0.1)


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("failure", ["SIGTERM", "SIGSTOP"])
def test_the_game_is_heard_and_goes_on_when_the_server_ends_or_freezes(server, failure):
    sound = Sound()
    command = ["parec", "-d", "null.monitor", "--channels=1", f"--rate={RATE}", "--format=s16le", "--latency-msec=50"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as microphone:
        for _ in range(600):
            fly(sound)
            if np.frombuffer(microphone.stdout.read(RATE // 10 * 2), np.int16).std() > 1000:
                break
        else:
            pytest.fail("nothing was heard")
        microphone.kill()
    server.send_signal(getattr(signal, failure))
    for _ in range(20_000):  # more than any pipe holds
        fly(sound)
    sound.close()
    assert sound.speaker.process.returncode is not None
