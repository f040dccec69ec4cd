"""A reward of the player's own, without its screen."""

from pathlib import Path

from alight.agents import catalogue
from alight.agents.lab.lessons import LEVEL
from alight.agents.plan import Request
from alight.app.jobs.job import TRAIN
from alight.app.lab.experiment import PILOT, Experiment, Verdict
from alight.models.reward_breakdown import return_by_term
from alight.sim import behaviours, rewards
from alight.sim.files import write_bytes
from alight.sim.level import load_level

DECISIONS = 600_000


class RewardExperiment(Experiment):
    """Trains a new pilot on the classic level, and shows its last weights: what the reward has taught it."""

    def __init__(self) -> None:
        super().__init__(load_level(LEVEL), [PILOT])
        self.weights = rewards.load_reward()
        self.verdict: Verdict | None = None
        self.paid: dict[str, float] = {}  # to the trained pilot, by each term
        defaults = catalogue.find(catalogue.DEFAULT).values({})
        self._discounting = defaults["gamma"], defaults["frames_per_decision"]

    @property
    def returns(self) -> dict[str, float]:
        """Of each stock behaviour."""
        by_term = behaviours.returns_by_term(self.weights, *self._discounting)
        return {name: sum(terms.values()) for name, terms in by_term.items()}

    @property
    def warning(self) -> str | None:
        return behaviours.warning(self.weights, *self._discounting)

    def save(self, path: Path) -> None:
        lines = [f"{name} = {weight!r}  # {rewards.TERMS[name].about}\n" for name, weight in self.weights.items()]
        write_bytes(path, "".join([f"format = {rewards.FORMAT}\n", *lines]).encode())

    def start(self) -> None:
        job, store = self.begin()
        job.start(TRAIN, Request(PILOT, level=self.level, decisions=DECISIONS, reward=self.weights), store)
        self.verdict, self.paid = None, {}

    def update(self, seconds: float) -> None:
        self.follow(seconds)
        if ended := self.jobs.poll():
            self.verdict = self.judge(ended["latest_generation"])
            self.paid = return_by_term(self.verdict.pilot, self.level, 0)
        if self.verdict:
            self.show([self.verdict.pilot.card.generation], at_once=bool(ended))
        elif self.newest is not None:
            self.show([self.newest])
