"""The lessons: what the two runs of each are given, and what their results mean. Nothing here loads torch.

The first three bugs are those of the actor-critic part of Vedant Jumle's "Reinforcement Learning 101".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from alight.sim.errors import unknown
from alight.sim.level import level_from, load_level
from alight.sim.level_format import Level
from alight.sim.rewards import TERMS

CREDIT = 'This bug comes from Vedant Jumle\'s articles "Reinforcement Learning 101".'
SIDES = ("broken", "fixed")
LEVEL = "classic"
SEEDS = 1_000_000  # to draw from, so that a seed is short enough to note down
# The lead in landing rate at which a lesson counts as having shown its point.
CLEAR_LEAD = 0.5
Figures = Mapping[str, Any]

# Spelled out in full, so that new defaults for training leave the lessons as they were measured.
# fmt: off
REWARD = dict.fromkeys(TERMS, 0.0) | {
    "progress": 1, "slowing": 0.15, "levelling": 0.3, "time": -0.004, "landing": 6, "off_centre": -4, "crash": -3,
}
AC_EVERY_FRAME = {
    "drones": 512, "hidden": 32, "layers": 2, "gamma": 0.99, "frames_per_decision": 1, "mirror": True, "retry": 0,
    "check_every": 256_000, "actor_rate": 1e-4, "critic_rate": 1e-2, "muon": 0, "momentum": 0.9, "entropy": 0,
    "close": 0, "quiet_start": False, "caution": 0, "average": 1,
}
PPO = {
    "drones": 256, "hidden": 32, "layers": 2, "gamma": 0.98, "frames_per_decision": 4, "mirror": True, "retry": 0.9,
    "check_every": 32_768, "steps": 16, "epochs": 2, "minibatch": 1024, "learning_rate": 3e-3, "muon": 0.02,
    "momentum": 0.9, "decay": 4_000_000, "gae_lambda": 0.9, "entropy": 0.005, "objective": "clip", "clip": 0.2,
    "kl_target": 0.02, "close": 0, "quiet_start": False, "caution": 0, "average": 1,
}
PPO_EVERY_FRAME = PPO | {
    "gamma": 0.99, "frames_per_decision": 1, "check_every": 65_536, "steps": 32, "gae_lambda": 0.95, "entropy": 0.001,
}
# fmt: on


@dataclass(frozen=True)
class LessonLevel:
    """The classic level, with changes to the tables of its file."""

    name: str
    changes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def load(self) -> Level:
        classic = load_level(LEVEL)
        if not self.changes:
            return classic
        table = classic.table()
        changed = {key: {**table.get(key, {}), **change} for key, change in self.changes.items()}
        return level_from({**table, **changed, "title": "", "about": ""}, self.name)


CLASSIC = LessonLevel(LEVEL)
LATE_SENSES = LessonLevel("late-senses", {"sensors": {"delay": 4}})
RANDOM_DRONES = LessonLevel("random-drones", {"drone": {"mass": [0.8, 1.2], "thrust": [0.8, 1.2], "lag": [0, 0.3]}})


@dataclass(frozen=True)
class Side:
    """One of a lesson's two runs: the line that sets it apart, and what is changed to that effect."""

    line: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    reward: Mapping[str, float] = field(default_factory=dict)
    parts: Mapping[str, str] = field(default_factory=dict)  # names of functions in alight.agents.lab.run_lesson
    level: LessonLevel = CLASSIC  # where it trains


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    summary: str
    explanation: str
    algorithm: str
    settings: Mapping[str, Any]
    decisions: int
    broken: Side
    fixed: Side
    symptom: str  # the figure that shows it
    describe: Callable[[Figures, Figures], str]
    reward: Mapping[str, float] = field(default_factory=dict)  # what both runs change in REWARD
    level: LessonLevel = CLASSIC  # where both pilots are judged
    credit: str = CREDIT

    def side(self, name: str) -> Side:
        return {"broken": self.broken, "fixed": self.fixed}[name]

    def settings_of(self, side: str) -> dict[str, Any]:
        return {**self.settings, **self.side(side).settings}

    def reward_of(self, side: str) -> dict[str, float]:
        return {**REWARD, **self.reward, **self.side(side).reward}

    def finding(self, broken: Figures, fixed: Figures) -> str:
        """What happened in these two runs, whether or not it is what the lesson expects."""
        rates = f"The broken run lands {broken['landing_rate']:.0%} and the fixed one {fixed['landing_rate']:.0%}"
        clear = fixed["landing_rate"] - broken["landing_rate"] >= CLEAR_LEAD
        return f"{rates}{'' if clear else ', so this seed does not make the point'}. {self.describe(broken, fixed)}"


@dataclass(frozen=True)
class LessonRequest:
    """`folder` becomes a store with the pilots `broken` and `fixed`."""

    lesson: Lesson
    seed: int
    folder: Path


def horizon(gamma: float) -> float:
    """In decisions: the sum of the discounts."""
    return 1 / (1 - gamma)


def _losses(broken: Figures, fixed: Figures) -> str:
    ratio = fixed["critic_loss"] / broken["critic_loss"]
    compared = f"{ratio:.0f} times lower" if ratio >= 2 else "not much lower" if ratio > 1 else "no lower"
    return f"The broken critic's loss is {compared}: {broken['critic_loss']:.2g} against {fixed['critic_loss']:.2g}."


def _horizons(broken: Figures, fixed: Figures) -> str:
    horizons = f"The horizons are {broken['horizon']:.0f} and {fixed['horizon']:.0f} decisions."
    if (length := fixed["decisions_to_land"]) is None:
        return horizons
    little, much = (side["gamma"] ** length for side in (broken, fixed))
    return f"{horizons} A landing takes {length:.0f}, which leaves {little:.2g} of its worth against {much:.2g}."


def _returns(broken: Figures, fixed: Figures) -> str:
    term = max(broken["terms"], key=broken["terms"].get)
    return (
        f"The broken run's return went from {broken['first_return']:.1f} to {broken['return']:.1f}. "
        f"Its best-paid term is '{term}', at {broken['terms'][term]:.1f} a flight; a landing pays {REWARD['landing']}."
    )


def _transfer(broken: Figures, fixed: Figures) -> str:
    return (
        f"Where they trained, they land {broken['training_landing_rate']:.0%} and "
        f"{fixed['training_landing_rate']:.0%}. Neither had ever flown with late senses."
    )


_LESSONS = [
    Lesson(
        "moving-target",
        "The moving target",
        "A lower loss, and a worse pilot.",
        "A pilot learns with the help of a critic, which guesses how much reward is still to come. After each "
        "decision, the critic's guess is moved towards a target: the reward just earned, plus its own next guess. "
        "Unless that next guess is held still (detached from the gradient), the critic can also shrink its error by "
        "dragging the target towards the guess. It then learns to agree with itself, and news of a landing hardly "
        "travels back to the decisions that led there. So the broken loss looks better than the healthy one.",
        "ac",
        AC_EVERY_FRAME,
        1_792_000,
        Side("reward + gamma * next_guess", parts={"target": "moving_target"}),
        Side("reward + gamma * next_guess.detach()"),
        "critic_loss",
        _losses,
    ),
    Lesson(
        "short-horizon",
        "The invisible reward",
        "A landing too far off to count.",
        "A reward is multiplied by the discount, gamma, for each decision that it lies ahead, so a pilot looks about "
        "1 / (1 - gamma) decisions into the future. With a decision every frame and gamma 0.90, that is a sixth of a "
        "second, and a landing 150 decisions away keeps a ten-millionth of its worth. The pilot mostly hangs in the "
        "air, since speed costs at once and pays only later. Both runs are charged a little more for speed than "
        "usual, and less for a crash.",
        "ppo",
        PPO_EVERY_FRAME,
        524_288,
        Side("gamma = 0.90", settings={"gamma": 0.9}),
        Side("gamma = 0.99"),
        "horizon",
        _horizons,
        {"slowing": 0.25, "crash": -2},
    ),
    Lesson(
        "reward-hacking",
        "Reward hacking",
        "Paid to be near the pad, it never lands.",
        "Pay for a state, such as being near the pad, and the pilot can collect that pay in every frame. A landing "
        "ends the flight and the income with it, so the best plan is to hover just short of one. Pay for progress "
        "between two states, and every way to the pad earns the same, however long it takes. Each run's return is "
        "counted in its own reward.",
        "ppo",
        PPO,
        245_760,
        Side("reward += 0.1 / (1 + distance)", reward={"progress": 0.0, "nearness": 0.1}),
        Side("reward += distance_gained"),
        "return",
        _returns,
    ),
    Lesson(
        "reality-gap",
        "The reality gap",
        "Perfect in training, lost outside it.",
        "A simulator is never quite the real thing. Here the real drone's senses are four frames late, a fifteenth of "
        "a second, and neither pilot meets that in training. The broken run trains on one perfect drone, and comes to "
        "rely on thrusters that answer at once. The fixed run gets a different drone in every flight: heavier or "
        "lighter, stronger or weaker, quick or sluggish. It has to find a way of flying that suits them all, and that "
        "way suits the real drone too. This is called domain randomisation.",
        "ppo",
        PPO,
        491_520,
        Side("train on one perfect drone"),
        Side("randomise mass, thrust and lag", level=RANDOM_DRONES),
        "training_landing_rate",
        _transfer,
        level=LATE_SENSES,
        credit="",
    ),
]
LESSONS = {lesson.name: lesson for lesson in _LESSONS}


def find(name: str) -> Lesson:
    if name.strip().lower() not in LESSONS:
        raise unknown("lesson", name, LESSONS)
    return LESSONS[name.strip().lower()]
