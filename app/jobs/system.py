"""What differs between operating systems for a process: detaching it, its priority and the battery."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil


def start_module(module: str, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Run a module in a process that outlives this one and its terminal."""
    detach: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        # With no console at all, a virtual environment's launcher would open a visible one for the real Python.
        detach = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    # -P keeps files in the current folder from being imported.
    return subprocess.Popen([sys.executable, "-P", "-m", module, *arguments], **streams, **detach)


def lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        os.nice(19)
        # On Linux a new session is a scheduler group of its own, whose share ignores its members' niceness.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text("19")


def keep_to_one_core() -> None:
    """Worker processes inherit this. macOS has no such call."""
    if sys.platform != "darwin":
        process = psutil.Process()
        process.cpu_affinity(process.cpu_affinity()[-1:])


def on_battery() -> bool:
    battery = psutil.sensors_battery()
    return battery is not None and battery.power_plugged is False


def descends_from(pid: int, ancestor: int) -> bool:
    """On Windows a virtual environment's python is a launcher, and the real one is its child."""
    with suppress(psutil.Error):
        return pid == ancestor or psutil.Process(pid).ppid() == ancestor
    return False
