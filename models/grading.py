"""Evaluate many pilots on many levels. One that cannot fly gets a grade that says why."""

import math
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alight.models.controller import AnyPilot, Controller, pilot_named
from alight.models.evaluation import EVALUATION_STREAM, Flights, evaluate
from alight.models.names import ACE, NAME, folded
from alight.models.processes import START_METHOD
from alight.models.store import Store
from alight.sim import user_code
from alight.sim.errors import AlightError, explain
from alight.sim.files import typed_path
from alight.sim.level import ENDLESS, levels_named
from alight.sim.level_format import Level

# A generated level costs as much as several flights in it.
FLIGHTS_PER_GENERATED, MOST_GENERATED = 5, 200
# With fewer heats than this for each, processes take longer to start than they save.
HEATS_PER_PROCESS = 4
MOST_PROCESSES = 16


@dataclass(frozen=True)
class Grading:
    """The options of `alight evaluate`. A pilot may be a folder of pilot files, or a controller."""

    pilots: tuple[str, ...]
    levels: tuple[str, ...] = ("classic",)
    flights: int = 1000
    seed: int = 0
    processes: int = 1


@dataclass(frozen=True)
class Grade:
    """One pilot on one level. Under `caves` and `variety`, `levels` holds all that were generated."""

    pilot: str
    generation: int | None
    level: str
    levels: tuple[Level, ...]
    flights: Flights | None
    problem: str = ""


class Heat(NamedTuple):
    """What one process flies at a time. `key` is the pilot's name and the level's."""

    key: tuple[str, str]
    pilot: AnyPilot
    level: Level
    flights: int
    seed: int


def grade(
    request: Grading,
    store: Store,
    watch: Callable[[int, int], object] = lambda done, total: None,
    warn: Callable[[str], object] = lambda problem: None,
) -> list[Grade]:
    """Every pilot flies the same starts. `watch` is told how many flights of how many have been flown."""
    levels = _levels(request, warn)
    pilots = _pilots([file for each in request.pilots for file in _files(each, store, warn)], store)
    heats = [
        Heat((name, label), pilot, level, len(range(at, request.flights, len(several))), request.seed + at)
        for label, several in levels.items()
        for at, level in enumerate(several)
        for name, pilot in pilots.items()
        if not isinstance(pilot, str)
    ]
    flown: dict[tuple[str, str], list[Flights | str]] = {}
    for heat, result in zip(heats, _results(heats, request.processes, watch), strict=True):
        flown.setdefault(heat.key, []).append(result)

    def graded(name: str, pilot: AnyPilot | str, label: str) -> Grade:
        if isinstance(pilot, str):
            return Grade(name, None, label, levels[label], None, pilot)
        problem = next((each for each in flown[name, label] if isinstance(each, str)), "")
        flights = None if problem else Flights.join(each for each in flown[name, label] if isinstance(each, Flights))
        return Grade(name, pilot.card.generation, label, levels[label], flights, problem)

    return [graded(name, pilot, label) for name, pilot in pilots.items() for label in levels]


def folder_named(reference: str, store: Store) -> Path | None:
    """A pilot's name comes before a folder of the same name."""
    name = reference.strip()
    if not name or (NAME.fullmatch(name) and (folded(name) == ACE or name in store)):
        return None
    return typed_path(name) if typed_path(name).is_dir() else None


def _files(reference: str, store: Store, warn: Callable[[str], object]) -> list[str]:
    """A folder stands for its ONNX files. Python files in it are never run."""
    if not (folder := folder_named(reference, store)):
        return [reference]
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    files = [str(path) for path in visible if path.suffix.lower() == ".onnx"]
    if not files:
        raise AlightError(f"{folder}: there is no .onnx file in this folder.")
    if len(files) < len(visible):
        warn(f"{folder}: passed over {len(visible) - len(files)} that are not .onnx files.")
    return files


def _pilots(references: Sequence[str], store: Store) -> dict[str, AnyPilot | str]:
    """Each pilot, or why it does not open, by its name. Those who share a name go by their references."""
    opened: dict[str, AnyPilot | str] = {}
    # Controllers come first, since their files may declare sensors that the others need.
    for reference in sorted(references, key=user_code.is_reference, reverse=True):
        try:
            opened[reference] = pilot_named(reference, store)
        except (AlightError, OSError) as error:
            opened[reference] = explain(error)
    names = {each: Path(each).stem if isinstance(pilot, str) else pilot.name for each, pilot in opened.items()}
    shared = {name for name, count in Counter(names.values()).items() if count > 1}
    return {each if names[each] in shared else names[each]: opened[each] for each in references}


def _levels(request: Grading, warn: Callable[[str], object]) -> dict[str, tuple[Level, ...]]:
    """Each level once, by its name. Different levels that share a name go by their paths."""
    found: dict[tuple[str, str], tuple[Level, ...]] = {}
    for typed in request.levels:
        if (word := typed.strip().lower()) in ENDLESS:
            random = np.random.default_rng((request.seed, EVALUATION_STREAM))
            count = min(MOST_GENERATED, math.ceil(request.flights / FLIGHTS_PER_GENERATED))
            found[word, word] = tuple(ENDLESS[word](random) for _ in range(count))
        else:
            found |= {(level.name, level.identity): (level,) for level in levels_named(typed, warn)}
    named = Counter(name for name, _ in found)
    return {name if named[name] == 1 else str(levels[0].path): levels for (name, _), levels in found.items()}


def _results(heats: list[Heat], processes: int, watch: Callable[[int, int], object]) -> Iterator[Flights | str]:
    done, total = 0, sum(heat.flights for heat in heats)
    processes = min(processes, len(heats) // HEATS_PER_PROCESS, MOST_PROCESSES)

    def report(ended: int, failed: int) -> None:
        watch(done + ended, total)

    # A controller's code, and any sensor that it declared, exists in this process alone.
    if processes < 2 or any(isinstance(heat.pilot, Controller) for heat in heats):
        for heat in heats:
            yield _flown(heat, report)
            done += heat.flights
        return
    # Ctrl-C then ends each process at once, and without a traceback.
    pool = ProcessPoolExecutor(processes, get_context(START_METHOD), signal.signal, (signal.SIGINT, signal.SIG_DFL))
    try:
        for heat, result in zip(heats, pool.map(_flown, heats), strict=True):
            done += heat.flights
            watch(done, total)
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def _flown(heat: Heat, watch: Callable[[int, int], object] | None = None) -> Flights | str:
    try:
        return evaluate(heat.pilot, heat.level, heat.flights, heat.seed, watch)
    except AlightError as error:
        return str(error)
