"""Runs a lesson: two ordinary training runs at once, in a scratch store, with their last weights judged alike."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from torch import Tensor

from alight.agents.lab.lessons import LEVEL, Lesson, horizon
from alight.agents.parallel.workers import Link, Workers
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.reward_breakdown import takings
from alight.models.runs import Event, RunLog, run_files
from alight.models.store import Store
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.errors import AlightError
from alight.sim.level import load_level

FLIGHTS = 512
LAST_SHARE = 0.2  # of a run, over which its closing loss is averaged


def moving_target(reward: Tensor, next_value: Tensor, terminated: Tensor, gamma: float) -> Tensor:
    """The TD target without its `detach`."""
    return reward + gamma * ~terminated * next_value


PARTS = {"moving_target": moving_target}


def teach(lesson: Lesson, seed: int, folder: Path, listen: Callable[[Event], object] = lambda event: None) -> Event:
    """What `alight lab --json` prints. `folder` becomes a store with the pilots `broken` and `fixed`."""
    with closing(Workers(1, partial(_run_fixed, lesson, seed, folder))) as workers:
        broken = run_side(lesson, "broken", seed, folder, listen)
        try:
            _, fixed = workers.receive()
        except AlightError:
            raise AlightError("the process of the fixed run was lost. Run the lesson again.") from None
    if isinstance(fixed, Exception):
        raise fixed
    about = {"lesson": lesson.name, "seed": seed, "algorithm": lesson.algorithm, "symptom": lesson.symptom}
    return {**about, "broken": broken, "fixed": fixed, "finding": lesson.finding(broken, fixed)}


def run_side(
    lesson: Lesson, side: str, seed: int, folder: Path, listen: Callable[[Event], object] = lambda event: None
) -> Event:
    store, level = Store(folder), load_level(LEVEL)
    request = Request(
        side,
        lesson.algorithm,
        LEVEL,
        seed,
        decisions=lesson.decisions,
        settings=lesson.settings_of(side),
        reward=lesson.reward_of(side),
    )
    parts: dict[str, Any] = {name: PARTS[part] for name, part in lesson.side(side).parts.items()}
    result = train(request, store, listen=listen, **parts)
    # The last weights, not the best generation: a run that was lucky on the way is not what the lesson is about.
    pilot = store.load(f"{side}@{result['latest_generation']}")
    flights = evaluate(pilot, level, FLIGHTS, seed).summary()
    terms = takings(pilot, level, seed)
    progress = RunLog(run_files(store.folder(side))[-1]).progress
    seconds, card = flights["mean_seconds"], pilot.card
    return {
        "line": lesson.side(side).line,
        "generation": card.generation,
        "decisions": card.decisions,
        "train_seconds": result["train_seconds"],
        **flights,
        "critic_loss": _closing_loss(progress),
        "gamma": card.gamma,
        "horizon": round(horizon(card.gamma), 6),
        "decisions_to_land": seconds and seconds * FRAMES_PER_SECOND / card.frames_per_decision,
        "first_return": sum(takings(store.load(f"{side}@0"), level, seed).values()),
        "return": sum(terms.values()),
        "terms": terms,
    }


def _closing_loss(progress: list[Event]) -> float:
    since = (1 - LAST_SHARE) * progress[-1]["decisions"]
    return fmean(event["critic_loss"] for event in progress if event["decisions"] >= since)


def _run_fixed(lesson: Lesson, seed: int, folder: Path, link: Link) -> None:
    try:
        link.send(run_side(lesson, "fixed", seed, folder))
    except (AlightError, OSError) as error:
        link.send(error)
