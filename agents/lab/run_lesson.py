"""Runs a lesson: two ordinary training runs at once, in a scratch store, with their last weights judged alike."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from statistics import fmean
from threading import Event as Flag
from typing import Any

from torch import Tensor

from alight.agents.lab.lessons import Figures, LessonRequest, horizon
from alight.agents.parallel.workers import Link, Workers
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.events import Event
from alight.models.reward_breakdown import return_by_term
from alight.models.runs import RunLog, run_files
from alight.models.store import Store
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.errors import AlightError

FLIGHTS = 512
LAST_SHARE = 0.2  # of a run, over which its closing loss is averaged


def moving_target(reward: Tensor, next_value: Tensor, terminated: Tensor, gamma: float) -> Tensor:
    """The TD target without its `detach`."""
    return reward + gamma * ~terminated * next_value


PARTS = {"moving_target": moving_target}


def run_lesson(
    request: LessonRequest, listen: Callable[[Event], object] = lambda event: None, stop: Flag | None = None
) -> Figures | None:
    """What `alight lab --json` prints, or None if it is stopped. `listen` hears the broken run."""
    with closing(Workers(1, partial(_run_fixed, request))) as workers:
        if not (broken := run_side(request, "broken", listen, stop)):
            return None
        try:
            _, fixed = workers.receive()
        except AlightError:
            raise AlightError("the process of the fixed run was lost. Run the lesson again.") from None
    if isinstance(fixed, Exception):
        raise fixed
    lesson = request.lesson
    about = {"lesson": lesson.name, "seed": request.seed, "algorithm": lesson.algorithm, "symptom": lesson.symptom}
    return {**about, "broken": broken, "fixed": fixed, "finding": lesson.finding(broken, fixed)}


def run_side(
    request: LessonRequest,
    side: str,
    listen: Callable[[Event], object] = lambda event: None,
    stop: Flag | None = None,
) -> Figures | None:
    lesson, seed, store = request.lesson, request.seed, Store(request.folder)
    level, trained_on = lesson.level.load(), lesson.side(side).level.load()
    training = Request(
        side,
        lesson.algorithm,
        trained_on,
        seed,
        decisions=lesson.decisions,
        settings=lesson.settings_of(side),
        reward=lesson.reward_of(side),
    )
    parts: dict[str, Any] = {name: PARTS[part] for name, part in lesson.side(side).parts.items()}
    result = train(training, store, listen=listen, stop=stop, **parts)
    if result["reason"] == "stopped":
        return None
    # The last weights, not the best generation: a run that was lucky on the way is not what the lesson is about.
    pilot = store.load(f"{side}@{result['latest_generation']}")
    flights = evaluate(pilot, level, FLIGHTS, seed).summary()
    terms = return_by_term(pilot, level, seed)
    progress = RunLog(run_files(store.folder(side))[-1]).progress
    seconds, card = flights["mean_seconds"], pilot.card
    return {
        "line": lesson.side(side).line,
        "generation": card.generation,
        "decisions": card.decisions,
        "train_seconds": result["train_seconds"],
        **flights,
        "training_landing_rate": evaluate(pilot, trained_on, FLIGHTS, seed).landing_rate,
        "critic_loss": _closing_loss(progress),
        "gamma": card.gamma,
        "horizon": round(horizon(card.gamma), 6),
        "decisions_to_land": seconds and seconds * FRAMES_PER_SECOND / card.frames_per_decision,
        "first_return": sum(return_by_term(store.load(f"{side}@0"), level, seed).values()),
        "return": sum(terms.values()),
        "terms": terms,
    }


def _closing_loss(progress: Sequence[Figures]) -> float:
    since = (1 - LAST_SHARE) * progress[-1]["decisions"]
    return fmean(event["critic_loss"] for event in progress if event["decisions"] >= since)


def _run_fixed(request: LessonRequest, link: Link) -> None:
    try:
        link.send(run_side(request, "fixed"))
    except (AlightError, OSError) as error:
        link.send(error)
