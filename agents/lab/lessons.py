"""The lessons: what the two runs of each are given, and what their results mean. Nothing here loads torch.

The three bugs are those of the actor-critic part of Vedant Jumle's "Reinforcement Learning 101".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from alight.sim.errors import unknown
from alight.sim.rewards import TERMS

CREDIT = "The three bugs come from Vedant Jumle's actor-critic tutorial."
SIDES = ("broken", "fixed")
LEVEL = "classic"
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
    "close": 0, "quiet_start": False,
}
PPO = {
    "drones": 256, "hidden": 32, "layers": 2, "gamma": 0.98, "frames_per_decision": 4, "mirror": True, "retry": 0.9,
    "check_every": 32_768, "steps": 16, "epochs": 2, "minibatch": 1024, "learning_rate": 3e-3, "muon": 0.02,
    "momentum": 0.9, "decay": 4_000_000, "gae_lambda": 0.9, "entropy": 0.005, "objective": "clip", "clip": 0.2,
    "kl_target": 0.02, "close": 0, "quiet_start": False,
}
PPO_EVERY_FRAME = PPO | {
    "gamma": 0.99, "frames_per_decision": 1, "check_every": 65_536, "steps": 32, "gae_lambda": 0.95, "entropy": 0.001,
}
# fmt: on


@dataclass(frozen=True)
class Side:
    """One of a lesson's two runs: the line that sets it apart, and what is changed to that effect."""

    line: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    reward: Mapping[str, float] = field(default_factory=dict)
    parts: Mapping[str, str] = field(default_factory=dict)  # names of functions in alight.agents.lab.run_lesson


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


def _takings(broken: Figures, fixed: Figures) -> str:
    term = max(broken["terms"], key=broken["terms"].get)
    return (
        f"The broken run's return went from {broken['first_return']:.1f} to {broken['return']:.1f}. "
        f"Its best-paid term is '{term}', at {broken['terms'][term]:.1f} a flight; a landing pays {REWARD['landing']}."
    )


_LESSONS = [
    Lesson(
        "moving-target",
        "The moving target",
        "A lower loss, and a worse pilot.",
        "The critic learns by moving V(s) towards r + gamma V(s'). If the gradient flows through V(s') as well, it can "
        "shrink the error by dragging the target towards the guess. It then learns to agree with itself, and news of "
        "a landing hardly travels back to the decisions that led there. The tutorial saw a loss that swung for ever. "
        "Here the broken loss looks better than the healthy one.",
        "ac",
        AC_EVERY_FRAME,
        1_792_000,
        Side("target = r + gamma * V(s')", parts={"target": "moving_target"}),
        Side("target = r + gamma * V(s').detach()"),
        "critic_loss",
        _losses,
    ),
    Lesson(
        "short-horizon",
        "The invisible reward",
        "A landing too far off to count.",
        "A reward counts gamma times less for each decision that it lies ahead, so a pilot looks about 1 / (1 - gamma) "
        "decisions into the future. With a decision every frame and gamma 0.90, that is a sixth of a second, and a "
        "landing 150 decisions away keeps 1.4e-7 of its worth. The tutorial's drone gave up and crashed. Ours mostly "
        "hangs in the air, since speed costs at once and pays only later. Both runs are charged a little more for "
        "speed than usual, and less for a crash.",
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
        Side("r += 0.1 / (1 + distance)", reward={"progress": 0.0, "nearness": 0.1}),
        Side("r += distance_before - distance"),
        "return",
        _takings,
    ),
]
LESSONS = {lesson.name: lesson for lesson in _LESSONS}


def find(name: str) -> Lesson:
    if name.strip().lower() not in LESSONS:
        raise unknown("lesson", name, LESSONS)
    return LESSONS[name.strip().lower()]
