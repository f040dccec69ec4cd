"""The way into training. torch loads only once a request has been checked and its pilot locked."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from threading import Event as Flag
from typing import Any

from alight.agents.plan import Request, plan
from alight.models import background
from alight.models.runs import Event
from alight.models.store import Store

# The background trainer may be started by a window whose own run is still saving.
HANDOVER_S = 30


def train(
    request: Request,
    store: Store | None = None,
    *,
    listen: Callable[[Event], object] = lambda event: None,
    stop: Flag | None = None,
    resting: Callable[[], bool] = lambda: False,
    threads: int = 1,
    **parts: Any,
) -> Event:
    """Carry out a request in this process, and return what `alight train --json` prints.

    `listen` hears every event of the run's log. Setting `stop` saves and ends the run, and it waits while
    `resting()` is true. Large networks may use up to `threads` threads. `parts` go to the algorithm's constructor.
    """
    store = store or Store()
    name = plan(request, store).name
    with (
        store.lock(name, HANDOVER_S) if request.background else store.lock(name),
        background.occupy(store, name) if request.background else nullcontext(),
    ):
        import torch

        from alight.agents.runs.learner import Learner
        from alight.agents.runs.run import Run

        torch.set_num_threads(1)
        # Another run may have changed the pilot before the lock was ours.
        learner = Learner(plan(replace(request, pilot=request.pilot or name), store), store, **parts)
        torch.set_num_threads(threads if learner.gains_from_threads else 1)
        with learner.context.cleanup:
            return Run(learner, store, listen, stop or Flag(), resting).train()
