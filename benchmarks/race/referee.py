"""One clock and one test for every runner. The clock starts at the first step, and stops for checks."""

import math
import time

import numpy as np

from alight.agents.runs.wrappers import SWAPPED_SIDES
from alight.models.card import Card
from alight.models.evaluation import evaluate
from alight.sim.level import load_level
from alight.sim.sensors import Observer, fields_for, mirror_of

GOALS = {"classic": (0.95, 0.99), "storm": (0.9,)}
FIRST_RACE_SEED = 3000  # tuning uses those below it


def goals_of(level, runner):
    """Only PPO races on to 99%."""
    return GOALS[level] if "ppo" in runner and "95%" not in runner else GOALS[level][:1]


class Finished(Exception):
    pass


class Referee:
    """A goal is met when fresh flights reach it: 2,000 of them, and checks 5% of the time so far apart."""

    def __init__(self, level, goals, seed, limit, clock=time.perf_counter, flights=2000, gap=0.05):
        self.level, self.goals, self.limit = load_level(level), goals, limit
        self.clock, self.flights, self.gap = clock, flights, gap
        self.random = np.random.default_rng([seed, 2**32])
        self.seconds, self.times = 0.0, []
        self.next_check = 0.1

    def start(self):
        self.since = self.clock()

    def tick(self, flier):
        """Call after each update, with a function that makes something to fly. Raises Finished at the end."""
        self.seconds += self.clock() - self.since
        if self.seconds > self.limit:
            raise Finished
        if self.seconds >= self.next_check:
            self.next_check = self.seconds * (1 + self.gap)
            pilot = flier()
            while self._reaches(pilot, self.goals[len(self.times)]):
                self.times.append(self.seconds)
                if len(self.times) == len(self.goals):
                    raise Finished
        self.start()

    def _reaches(self, pilot, goal):
        def hopeless(ended, failed):
            # Crashes end sooner than landings, so the share of failures so far says little.
            return failed > self.flights * (1 - goal)

        # A small look first saves time on the many checks that are far from the goal.
        seeds = self.random.integers(2**40, 2**62, 2).tolist()
        if evaluate(pilot, self.level, 64, seeds[0], lambda ended, failed: failed > 16).landing_rate < goal - 0.1:
            return False
        return evaluate(pilot, self.level, self.flights, seeds[1], hopeless).landing_rate >= goal

    @property
    def result(self):
        return self.times + [math.inf] * (len(self.goals) - len(self.times))


class PeerPilot:
    """A peer's deterministic policy, flown as its training environment would fly it."""

    def __init__(self, act, level, mirror):
        fields = fields_for([level])
        self.card = Card(fields=fields, frames_per_decision=4, actuator="throttle", algorithm="peer")
        self.act, self.observe, self.mirror = act, Observer(fields), mirror
        self.partner, self.sign = mirror_of(fields)

    def throttles(self, level, state):
        seen = self.observe(level, state)
        flipped = (seen[:, :1] < 0) & self.mirror
        action = self.act(np.where(flipped, seen[:, self.partner] * self.sign, seen))
        return np.where(flipped, action[:, SWAPPED_SIDES], action).clip(0, 1)
