"""The one background slot of a data folder."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from alight.models import runs
from alight.models.locks import held, holding
from alight.models.names import check_name
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.files import parse_json, read_bytes, write_json

BUSY = "a background trainer is already running. See `alight trainer status`, or end it with `alight trainer stop`."
STOP_PATIENCE_S = 60


@contextmanager
def occupy(store: Store, pilot: str) -> Iterator[None]:
    with holding(store.root / "locks" / "background.lock", BUSY):
        write_json(store.root / "background.json", {"format": 1, "pid": os.getpid(), "pilot": pilot})
        yield


def status(store: Store) -> dict[str, Any]:
    """`running` and `pid`, and the `pilot` that the trainer has now or had last."""
    running, pid, pilot = held(store.root / "locks" / "background.lock"), None, None
    with suppress(AlightError, KeyError, TypeError, ValueError, OverflowError):
        noted = parse_json(read_bytes(store.root / "background.json", 4096))
        pid, pilot = int(noted["pid"]), check_name(str(noted["pilot"]))
    return {"running": running, "pid": pid if running else None, "pilot": pilot}


def ask_to_stop(store: Store) -> bool:
    """Ask the trainer to save and exit, without waiting. Returns whether one is still running."""
    now = status(store)
    if now["running"] and now["pilot"] and store.folder(now["pilot"]).exists():
        runs.command(store.folder(now["pilot"]), "stop")
    return bool(now["running"])


def stop(store: Store) -> None:
    """Wait until the trainer has saved and gone. One that is only just starting is asked until it hears."""
    deadline = time.monotonic() + STOP_PATIENCE_S
    while ask_to_stop(store):
        if time.monotonic() > deadline:
            raise AlightError(f"the background trainer (process {status(store)['pid']}) has not stopped in a minute.")
        time.sleep(0.05)
