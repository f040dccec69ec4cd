"""Runs an algorithm on the tiny tasks, up to the first idea that is broken."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from alight.agents.catalogue import Entry
from alight.agents.check import ideas
from alight.agents.check.gradients import StaleWatch, TargetWatch
from alight.agents.check.ideas import IDEAS, Fault, Reading
from alight.agents.check.tasks import GAMMA, SEEN, Factory, Stamped
from alight.agents.rl.optimiser import DivergedError
from alight.agents.rl.policy import Policy, evaluating
from alight.agents.rl.protocol import Algorithm, Context

PATIENCE_S = 10.0  # of processor time, so that a busy machine gives the same answer
FIRST_LOOK, LOOK_GROWTH, LOOKS_AVERAGED = 20, 1.04, 12
# A wrong value may pass the right one on its way, so a finding must last until the steps have grown by this factor.
LASTING = 3
LEAST_PATIENCE = 0.2  # the share of the time that goes by before any fault stands
WATCHED_UPDATES = 8
ENTROPY_SETTINGS = ("entropy", "entropy_bonus", "entropy_coef", "ent_coef")
ENTROPY_UPDATES = 150
SURE = 0.45  # how far from an even chance


class Report(NamedTuple):
    results: dict[str, str]  # for each of IDEAS: "ok", "broken", "not reached" or "does not apply"
    fault: Fault | None


class Trial:
    """An algorithm on one task."""

    def __init__(self, algorithm: Algorithm, factory: Factory) -> None:
        self.algorithm, self.factory = algorithm, factory
        self._policy = Policy(algorithm.actor, algorithm.critic, factory.actions)
        self._first = {name: _weights(network) for name, network in self._networks().items()}

    def read(self) -> Reading:
        with evaluating(self._policy):
            action, *value = (each.numpy() for each in self._policy(torch.from_numpy(SEEN)))
        on = {"switches": action[:, 0], "choice": action[:, 1::2].sum(1), "throttles": (action[:, 0] + 1) / 2}
        unchanged = [name for name, each in self._networks().items() if torch.equal(_weights(each), self._first[name])]
        return Reading(on[self.factory.actions], value[0] if value else None, frozenset(unchanged))

    def updates(self, count: int, seconds: float) -> Iterator[None]:
        """Steps until `count` of them have changed a weight. A replay buffer may have to fill first."""
        deadline, weights = time.process_time() + seconds, _weights(self._policy)
        while count and time.process_time() < deadline:
            self.algorithm.step()
            before, weights = weights, _weights(self._policy)
            count -= not torch.equal(before, weights)
            yield

    def _networks(self) -> dict[str, nn.Module]:
        actor, critic = self.algorithm.actor, self.algorithm.critic
        return {"actor": actor} if critic is None else {"actor": actor, "critic": critic}


@dataclass
class Check:
    entry: Entry
    chosen: Mapping[str, Any]
    seed: int = 0
    patience_s: float = PATIENCE_S
    skipped: set[str] = field(default_factory=set)  # ideas that no probe could see in this algorithm

    def run(self) -> Report:
        torch.set_num_threads(1)
        try:
            fault = self.gradients() or self.maze() or self.entropy()
        except DivergedError:
            fault = ideas.DIVERGED
        order = [idea for idea in IDEAS if idea not in self.skipped]
        if "critic" in self.skipped:
            # The discount then shows only in the choices of an actor that works.
            order.sort(key=lambda idea: idea in ("discount", "entropy"))
        reached = len(order) if not fault else order.index(fault.idea) if fault.idea in order else 0
        results = dict.fromkeys(IDEAS, "does not apply") | dict.fromkeys(order, "not reached")
        results |= dict.fromkeys(order[:reached], "ok")
        return Report(results | ({fault.idea: "broken"} if fault else {}), fault)

    @contextmanager
    def trial(self, task: str, **changed: float) -> Iterator[Trial]:
        factory = Factory(task, self.entry.actions)
        context = Context(factory, self.entry.configure({**self.chosen, "gamma": GAMMA, **changed}), self.seed)
        with context.cleanup:
            yield Trial(self.entry.build(context), factory)

    def gradients(self) -> Fault | None:
        with self.trial("stamped") as trial:
            task, critic = cast(Stamped, trial.factory.latest), trial.algorithm.critic
            with TargetWatch(nn.Identity() if critic is None else critic, task.stamps) as target, StaleWatch() as stale:
                for _ in trial.updates(WATCHED_UPDATES, self.patience_s / 5):
                    if target.flowed or stale.reused:
                        return ideas.THROUGH_TARGET if target.flowed else ideas.STALE_GRADIENTS
        self.skipped |= {idea for idea, watch in (("target", target), ("gradients", stale)) if not watch.applies}
        if critic is None:
            self.skipped |= {"critic", "terminal", "timeout"}
        return None

    def maze(self) -> Fault | None:
        """A fault that may be mere slowness stands only once the time is up."""
        with self.trial("maze") as trial:
            began, recent = time.process_time(), deque[Reading](maxlen=LOOKS_AVERAGED)
            steps, next_look = 0, float(FIRST_LOOK)
            suspect, found_at = "", FIRST_LOOK  # the idea that looks broken, if any, and since which step
            while True:
                trial.algorithm.step()
                steps += 1
                spent = (time.process_time() - began) / self.patience_s
                if steps < next_look and spent < 1:
                    continue
                next_look = steps * LOOK_GROWTH
                recent.append(trial.read())
                fault = ideas.first_fault(_mean(recent))
                idea = fault.idea if fault else ""
                if idea != suspect or (fault and fault.may_pass):
                    suspect, found_at = idea, steps
                is_settled = steps >= LASTING * found_at and (not fault or spent >= LEAST_PATIENCE)
                if is_settled or spent >= 1 or fault == ideas.DIVERGED:
                    return fault

    def entropy(self) -> Fault | None:
        names = [name for name in ENTROPY_SETTINGS if name in self.entry.keys]
        if not names or self.entry.actions == "throttles":
            self.skipped.add("entropy")
            return None
        with self.trial("indifferent", **{names[0]: 1.0}) as trial:
            for _ in trial.updates(ENTROPY_UPDATES, self.patience_s / 4):
                if np.abs(trial.read().on - 0.5).mean() > SURE:
                    return ideas.ENTROPY_REVERSED
        return None


def _mean(readings: deque[Reading]) -> Reading:
    values = [each.value for each in readings if each.value is not None]
    on = np.mean([each.on for each in readings], 0)
    return Reading(on, np.mean(values, 0) if values else None, readings[-1].unchanged)


def _weights(network: nn.Module) -> Tensor:
    return torch.cat([torch.zeros(0), *(each.detach().flatten() for each in network.parameters())])
