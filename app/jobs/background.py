"""Starting the background trainer, and finding out how it is doing."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from alight.app.jobs import system
from alight.app.jobs.job import Job
from alight.models import background, runs
from alight.models.events import REASONS
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.files import write_bytes

if TYPE_CHECKING:
    from alight.agents.plan import Request

TASK = "alight.app.jobs.resting:train_when_plugged_in"
LOG = "background.log"
# The log starts as blanks that the trainer writes over, so that it can still name the cause when the disk is full.
ROOM_FOR_LAST_WORDS = 4096


def start(store: Store, request: Request) -> Job:
    if background.status(store)["running"]:
        raise AlightError(background.BUSY)
    write_bytes(store.root / LOG, b" " * ROOM_FOR_LAST_WORDS)
    with (store.root / LOG).open("r+b") as log:
        return Job("background", log).start(TASK, replace(request, background=True), store)


def start_and_wait(store: Store, request: Request) -> int:
    """Return its process id once it holds its pilot and the background slot."""
    job = start(store, request)
    while not (pid := background.status(store)["pid"]) or not system.descends_from(pid, job.pid):
        if job.done:
            if job.error:
                raise AlightError(job.error)
            return job.pid
        time.sleep(0.02)
    return int(pid)


def status(store: Store) -> dict[str, Any]:
    """`running`, `pid` and `pilot`, and of its latest run the `state`, `seconds`, `landing_rate` and `error`.

    `notices` are what that run has had to say, and last of all why it ended.
    """
    now = background.status(store)
    now |= {"state": "starting", "seconds": 0.0, "landing_rate": None, "error": None, "notices": []}
    log = _latest_log(store, now["pilot"]) if now["pilot"] else None
    if log and now["pid"] in (None, log.start["pid"]):
        now |= {"state": log.state, "seconds": log.latest["seconds"]}
        now["landing_rate"] = log.checks[-1]["landing_rate"] if log.checks else None
        now["notices"] = [*log.notices]
        if log.end and not log.end["error"]:
            now["notices"].append(f"{REASONS[log.end['reason']]}. {log.end.get('why', '')}".strip())
    if not now["running"]:
        cut_off = runs.CUT_OFF if log and not log.end and has_run(store) else None
        now |= {"state": "stopped", "error": _last_words(store) or cut_off}
    return now


def _latest_log(store: Store, pilot: str) -> runs.RunLog | None:
    """Of this pilot's runs in the background."""
    logs = map(runs.RunLog, reversed(runs.run_files(store.folder(pilot))))
    return next((log for log in logs if log.start and log.start["background"]), None)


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
