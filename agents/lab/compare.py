"""Train several algorithms one after the other on equal budgets, each run in a scratch store."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event as Flag

from alight.agents import catalogue
from alight.agents.lab.comparison import Check, Comparison, Run
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.runs import Event
from alight.models.store import Store
from alight.sim.level import levels_named


def prepare(algorithms: Sequence[str], level: str, seeds: Sequence[int], seconds: float) -> Comparison:
    """A comparison with no runs yet. With no algorithm named, it has them all."""
    names = tuple(dict.fromkeys(catalogue.find(name).name for name in algorithms or catalogue.ALGORITHMS))
    first, *others = levels_named(level)
    return Comparison(level.strip().lower() if others else first.name, seconds, names, tuple(seeds))


def carry_out(
    comparison: Comparison, level: str, stop: Flag, listen: Callable[[Event], object] = lambda event: None
) -> Iterator[Comparison]:
    """The comparison after each run. A run that is stopped had less than its budget, and is left out."""
    for algorithm, seed in comparison.schedule:
        if stop.is_set():
            return
        request = Request(algorithm=algorithm, level=level, seed=seed, seconds=comparison.seconds)
        result, checks = scratch_run(request, stop, listen)
        if result["reason"] != "stopped":
            run = Run(algorithm, seed, checks, result["landing_rate"])
            yield (comparison := replace(comparison, runs=(*comparison.runs, run)))


def scratch_run(request: Request, stop: Flag, listen: Callable[[Event], object]) -> tuple[Event, tuple[Check, ...]]:
    checks = []

    def note(event: Event) -> None:
        if event["event"] == "check":
            checks.append(Check(event["seconds"], event["decisions"], event["landing_rate"]))
        listen(event)

    with TemporaryDirectory(prefix="alight-") as folder:
        result = train(request, Store(Path(folder)), listen=note, stop=stop)
    return result, tuple(checks)
