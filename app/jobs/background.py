"""Starting the background trainer, and finding out how it is doing."""

import subprocess
import time
from collections.abc import Sequence
from typing import Any

from alight.app.jobs import system
from alight.models import background, runs
from alight.models.store import Store
from alight.sim.errors import AlightError

LOG = "background.log"


def start(store: Store, arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
    """Start it with these options of `alight train`, and do not wait."""
    if background.status(store)["running"]:
        raise AlightError(background.BUSY)
    return system.start_detached(["train", "--detached", *arguments], store.root / LOG)


def start_and_wait(store: Store, arguments: Sequence[str]) -> int:
    """Return its process id once it holds its pilot and the background slot."""
    process = start(store, arguments)
    while not (pid := background.status(store)["pid"]) or not system.descends_from(pid, process.pid):
        if process.poll() == 0:
            return process.pid
        if process.returncode:
            raise AlightError(_last_words(store) or "the background trainer ended as soon as it started.")
        time.sleep(0.02)
    return int(pid)


def status(store: Store) -> dict[str, Any]:
    """`running`, `pid` and `pilot`, with the `state`, `seconds`, `landing_rate` and `error` of its latest run."""
    now = background.status(store)
    now |= {"state": "starting", "seconds": 0.0, "landing_rate": None, "error": None}
    files = runs.run_files(store.folder(now["pilot"])) if now["pilot"] else []
    log = next((log for log in map(runs.RunLog, reversed(files)) if log.start.get("background")), None)
    if log and now["pid"] in (None, log.start["pid"]):
        now |= {"state": log.state, "seconds": log.latest["seconds"]}
        now["landing_rate"] = log.checks[-1]["landing_rate"] if log.checks else None
    if not now["running"]:
        cut_off = runs.CUT_OFF if log and not log.end and has_run(store) else None
        now |= {"state": "stopped", "error": _last_words(store) or cut_off}
    return now


def has_run(store: Store) -> bool:
    """Whether a trainer has been started since `forget`."""
    return (store.root / LOG).exists()


def forget(store: Store) -> None:
    """The player has been told how the last trainer ended."""
    if not background.status(store)["running"]:
        (store.root / LOG).unlink(missing_ok=True)


def _last_words(store: Store) -> str | None:
    """The error that the last trainer printed, if any."""
    log = store.root / LOG
    text = log.read_text(errors="replace").strip() if log.exists() else ""
    last = text.rpartition("\n")[2]
    return last.removeprefix("alight: ") if last.startswith("alight: ") or "Traceback" in text else None
