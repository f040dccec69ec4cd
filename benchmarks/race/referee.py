"""One clock and one test for every runner.

The clock counts the processor time of one thread. It starts at the first step, and stops for checks.
"""

import math
import time
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from alight.models.card import Card
from alight.models.endless import CAVES
from alight.models.evaluation import evaluate
from alight.sim.level import load_level
from alight.sim.mirror import Mirror
from alight.sim.sensors import Observer

FIRST_RACE_SEED = 3000  # tuning uses those below it
# A flight that makes no headway for so long counts as failed. No one-screen flight lasts longer.
PATIENCE_S = 15


class Course(NamedTuple):
    goals: tuple[float, ...]
    limit_s: float  # for one run
    first_check_s: float
    gap: float  # between checks, as a share of the time so far
    heats: int  # in a check. On `caves`, each is in a cave of its own.
    flights: int  # in a heat


COURSES = {
    "classic": Course((0.95, 0.99), 8, 0.1, 0.05, 8, 250),
    "storm": Course((0.9,), 8, 0.1, 0.05, 8, 250),
    "caves": Course((0.95,), 40, 3, 0.15, 48, 10),
}


def goals_of(level, runner):
    """Only PPO races on to 99%."""
    goals = COURSES[level].goals
    return goals if "ppo" in runner and "95%" not in runner else goals[:1]


@lru_cache(1)
def heats_of(level, seed):
    """The caves come from a stream that training never draws on, and are the same for every runner."""
    count = COURSES[level].heats
    return CAVES.sample(count, seed) if level == CAVES.name else [load_level(level)] * count


class Finished(Exception):
    pass


class Referee:
    """A goal is met when a whole check of fresh flights reaches it.

    `is_hopeless` is shown the curve so far after each check, and may end the run.
    """

    def __init__(self, level, goals, seed, limit_s, gap=None, is_hopeless=lambda curve: False):
        self.level, self.goals, self.limit_s, self.is_hopeless = level, goals, limit_s, is_hopeless
        self.course, self.heats = COURSES[level], heats_of(level, seed)
        self.gap, self.next_check_s = gap or self.course.gap, self.course.first_check_s
        self.random = np.random.default_rng([seed, 2**32])
        self.seconds, self.times = 0.0, []
        self.curve = []  # the seconds and the landing rate of each check

    def start(self):
        self.since = time.process_time()

    def tick(self, flier):
        """Call after each update, with a function that makes something to fly. Raises Finished at the end."""
        self.seconds += time.process_time() - self.since
        if self.seconds >= min(self.next_check_s, self.limit_s):
            self.next_check_s = self.seconds * (1 + self.gap)
            self._check(flier())
            if len(self.times) == len(self.goals) or self.seconds >= self.limit_s or self.is_hopeless(self.curve):
                raise Finished
        self.start()

    def _check(self, pilot):
        for goal in self.goals[len(self.times) :]:
            rate = self._landing_rate(pilot, goal)
            if rate < goal:
                break
            self.times.append(self.seconds)
        self.curve.append((self.seconds, rate))

    def _landing_rate(self, pilot, goal):
        """Heat by heat, until so many flights have failed that the goal is out of reach."""
        flights, flown, failed = self.course.flights, 0, 0
        for heat in self.random.permutation(len(self.heats)):
            seed = int(self.random.integers(2**40, 2**62))
            failed += int((~evaluate(pilot, self.heats[heat], flights, seed, patience_s=PATIENCE_S).landed).sum())
            flown += flights
            if 1 - failed / (flights * len(self.heats)) < goal:
                break
        return 1 - failed / flown

    @property
    def result(self):
        return self.times + [math.inf] * (len(self.goals) - len(self.times))


class PeerPilot:
    """A peer's deterministic policy, flown as the environments of its curriculum would fly it."""

    def __init__(self, act, curriculum):
        fields, frames = curriculum.fields, curriculum.aids.frames_per_decision
        self.card = Card(fields=fields, frames_per_decision=frames, actuator="throttle", algorithm="peer")
        self.act, self.observe = act, Observer(fields)
        self.mirror = Mirror(fields, curriculum.pivot) if curriculum.pivot else None

    def throttles(self, level, state):
        seen = self.observe(level, state)
        if not self.mirror:
            return self.act(seen).clip(0, 1)
        seen, flipped = self.mirror.show(seen)
        return self.mirror.swap(self.act(seen), flipped).clip(0, 1)
