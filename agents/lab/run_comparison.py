"""Trains a comparison's variants one after the other, each run in a scratch store."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event as Flag
from typing import NamedTuple

from alight.agents.lab.compare import CompareRequest, prepare
from alight.agents.lab.comparison import Check, Comparison, Run
from alight.agents.lab.comparison_files import keep_earlier, save_comparison
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.events import Event
from alight.models.store import Store
from alight.sim.files import naming

Listener = Callable[[Event], object]


class Compared(NamedTuple):
    comparison: Comparison
    earlier: Path | None  # where the comparison that was in the folder is now


def run_comparison(
    request: CompareRequest, listen: Listener = lambda event: None, stop: Flag | None = None
) -> Compared:
    """The files are written after each run. A run that is stopped had less than its budget, and is left out."""
    stop = stop or Flag()
    (comparison, requests), earlier = prepare(request), None
    for name, seed in comparison.schedule:
        if stop.is_set() or not (run := _run(name, replace(requests[name], seed=seed), listen, stop)):
            break
        if not comparison.runs:
            earlier = keep_earlier(request.folder)
        comparison = replace(comparison, runs=(*comparison.runs, run))
        save_comparison(comparison, request.folder)
    return Compared(comparison, earlier)


def _run(name: str, request: Request, listen: Listener, stop: Flag) -> Run | None:
    checks = []

    def note(event: Event) -> None:
        if event["event"] == "check":
            checks.append(Check(event["seconds"], event["decisions"], event["landing_rate"]))
        listen(event)

    with TemporaryDirectory(prefix="alight-") as folder, naming(f"{name}, seed {request.seed}"):
        result = train(request, Store(Path(folder)), listen=note, stop=stop)
    if result["reason"] == "stopped" or result["landing_rate"] is None:
        return None
    return Run(name, result["seed"], tuple(checks), result["landing_rate"])
