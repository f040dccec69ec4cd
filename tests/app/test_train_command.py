"""`alight train` as a process: terminals that close, pipes that break, files for output and disks that fill."""

import io
import os
import signal
import subprocess
import sys
import time

import pytest

from alight.app.commands import options
from alight.models import runs
from alight.models.store import Store

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="These are POSIX signals and limits.")
ALIGHT = [sys.executable, "-m", "alight.app"]


def log_of(pilot):
    files = runs.run_files(Store().folder(pilot))
    return runs.RunLog(files[-1]) if files else None


def test_a_run_saves_when_its_terminal_closes_and_does_not_claim_success():
    command = ["env", "--default-signal=HUP", *ALIGHT, "train", "--pilot=wren", "--seconds=600"]  # even under nohup
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not ((log := log_of("wren")) and log.progress):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGHUP)
        assert process.communicate(timeout=120)[1] == b""
    assert process.returncode == 128 + signal.SIGHUP
    end = log_of("wren").end
    assert end["reason"] == "stopped" and Store().record("wren").decisions == end["decisions"] > 0


def test_nohup_is_respected():
    script = """if True:
        import os, signal
        from alight.app.commands.options import interruptible
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        with interruptible() as stop:
            os.kill(os.getpid(), signal.SIGHUP)
            assert not stop.is_set()"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_closed_pipe_loses_no_training_and_is_no_success():
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*ALIGHT, "train", "--pilot=wren", "--decisions=1"], stdout=write, stderr=write)
    os.close(write)
    assert done.returncode == 141
    assert Store().record("wren").decisions == log_of("wren").end["decisions"] > 0


def test_progress_in_a_file_is_a_line_a_minute(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("tqdm.std.time", lambda: now[0])
    monkeypatch.setattr(sys, "stderr", file := io.StringIO())
    with options.progress_bar(3000, miniters=0) as bar:
        for _ in range(3000):
            now[0] += 0.1
            bar.update(1)
    assert 3 <= file.getvalue().count("%") <= 5


def test_a_background_trainer_that_cannot_write_names_the_cause():
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    command = [*ALIGHT, "train", "--pilot=wren", "--decisions=1", "--background"]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 1 and "File too large" in done.stderr
