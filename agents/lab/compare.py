"""What a comparison is asked to do, and what each of its runs will be. Nothing here loads torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from alight.agents import catalogue
from alight.agents.lab.comparison import Comparison
from alight.agents.lab.comparison_files import check_folder, new_folder
from alight.agents.lab.variants import read_variant
from alight.agents.plan import Request, plan
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.files import naming

DEFAULT_SECONDS = 5.0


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
