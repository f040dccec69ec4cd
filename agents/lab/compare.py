"""Train several variants one after the other on equal budgets, each run in a scratch store."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event as Flag
from typing import NamedTuple

from alight.agents import catalogue
from alight.agents.lab.comparison import Check, Comparison, Run
from alight.agents.lab.comparison_files import check_folder, keep_earlier, new_folder, save_comparison
from alight.agents.lab.variants import read_variant
from alight.agents.plan import Request, plan
from alight.agents.training import train
from alight.models.events import Event
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.files import naming

DEFAULT_SECONDS = 5.0
Listener = Callable[[Event], object]


@dataclass(frozen=True)
class CompareRequest:
    """The options of `alight compare`. With no variant named, it takes every algorithm."""

    variants: tuple[str, ...] = ()
    levels: tuple[str, ...] = ("classic",)
    seeds: int = 3
    seconds: float | None = None
    decisions: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    textbook: bool = False
    folder: Path = field(default_factory=new_folder)


class Compared(NamedTuple):
    comparison: Comparison
    earlier: Path | None  # where the comparison that was in the folder is now


def prepare(request: CompareRequest) -> tuple[Comparison, dict[str, Request]]:
    """A comparison with no runs yet, and what each variant asks of the trainer. Every mistake is refused here."""
    if request.seconds and request.decisions:
        raise AlightError("runs get either equal --seconds or equal --decisions. Give only one.")
    seconds = None if request.decisions else request.seconds or DEFAULT_SECONDS
    shared = Request(level=request.levels, seconds=seconds, decisions=request.decisions, textbook=request.textbook)
    variants = [read_variant(each, request.settings) for each in request.variants or catalogue.ALGORITHMS]
    requests = {each.name: replace(shared, algorithm=each.algorithm, settings=each.settings) for each in variants}
    with TemporaryDirectory(prefix="alight-") as empty:
        for name, each in requests.items():
            with naming(name):
                levels = plan(each, Store(Path(empty))).levels
    check_folder(request.folder)
    comparison = Comparison(
        ", ".join([level.name for level in levels] if len(levels) == len(request.levels) else request.levels),
        tuple(requests),
        tuple(range(request.seeds)),
        seconds=seconds,
        decisions=request.decisions,
        settings=dict(request.settings),
        textbook=request.textbook,
    )
    return comparison, requests


def compare(request: CompareRequest, listen: Listener = lambda event: None, stop: Flag | None = None) -> Compared:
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
