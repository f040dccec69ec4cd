"""The way into training. torch loads only once a request has been checked and its pilot locked."""

import multiprocessing
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from threading import Event as Flag
from typing import Any

from alight.agents.plan import Plan, Request, plan
from alight.agents.runs.caller import Caller, own_torch, quick_imports
from alight.agents.runs.hosts import Beside, InProcess
from alight.models import background
from alight.models.endless import Endless
from alight.models.events import Event, Summary
from alight.models.processes import START_METHOD
from alight.models.store import Store
from alight.sim.files import typed_path
from alight.sim.user_code import their_traceback

# The background trainer may be started by a window whose own run is still saving.
HANDOVER_S = 30
# Smaller matrices are done before a second thread has woken.
THREADED_FROM = 1 << 18
SHARED_FROM = 512  # drones


def train(
    request: Request,
    store: Store | None = None,
    *,
    listen: Callable[[Event], object] = lambda event: None,
    stop: Flag | None = None,
    resting: Callable[[], bool] = lambda: False,
    threads: int | None = None,
    **parts: Any,
) -> Summary:
    """Carry out a request in this process, and return what `alight train --json` prints.

    `listen` hears every event of the run's log. Setting `stop` saves and ends the run, and it waits while
    `resting()` is true. `threads` overrides the request's. `parts` go to the algorithm's constructor.
    """
    store, stop = store or Store(), stop or Flag()
    planned = plan(replace(request, threads=threads or request.threads), store)
    cores, caller = _cores(planned), Caller(listen, stop)
    with their_traceback(), ExitStack() as stack:
        judging = stack.enter_context(closing(Beside("alight.models.judge") if cores > 1 else InProcess()))
        shares_worlds = cores > 1 and _has_many_worlds(planned)
        helper = stack.enter_context(closing(Beside("alight.agents.runs.worlds"))) if shares_worlds else None
        planned = _claim(planned, store, stack)
        with quick_imports():
            from alight.agents.runs.learner import Learner
            from alight.agents.runs.run import Run

        is_large = planned.values.get("minibatch", 0) * planned.settings.hidden >= THREADED_FROM
        stack.enter_context(own_torch(max(1, cores - 1) if is_large else 1))
        listeners: list[Callable[[Event], object]] = [caller.hear]
        if request.tensorboard:
            from alight.agents.runs.tensorboard import TensorBoard

            listeners.append(stack.enter_context(closing(TensorBoard(typed_path(request.tensorboard), planned.name))))
        learner = Learner(planned, store, helper, **parts)
        with caller.holding_errors(), learner.context.cleanup:
            return Run(learner, store, judging, listeners, stop, resting).train()


def _cores(planned: Plan) -> int:
    """A user's file runs in this process alone, and a daemon may start no other."""
    if planned.request.background or planned.entry.reference or multiprocessing.current_process().daemon:
        return 1
    if START_METHOD != "fork" and planned.declared:
        return 1  # Only a fork would know the user's sensors and reward terms.
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(planned.request.threads, usable)


def _has_many_worlds(planned: Plan) -> bool:
    """Whether half of a step is worth sending to another core. Workers and ranks have their cores already."""
    is_joined = len(planned.all_levels) > 1 or isinstance(planned.levels[0], Endless)
    return is_joined and planned.settings.drones >= SHARED_FROM and not planned.has_workers


def _claim(planned: Plan, store: Store, stack: ExitStack) -> Plan:
    """Lock the pilot. The plan stands, unless another run has changed the pilot before the lock was ours."""
    request, name = planned.request, planned.name
    stack.enter_context(store.lock(name, HANDOVER_S) if request.background else store.lock(name))
    if request.background:
        stack.enter_context(background.occupy(store, name))
    if planned.stored == (store.record(name) if name in store else None):
        return planned
    return plan(replace(request, pilot=request.pilot or name), store)
