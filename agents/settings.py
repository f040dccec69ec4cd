"""The settings of every algorithm. This module loads no torch, so the window and `--help` can read it."""

from dataclasses import dataclass, fields
from typing import Any

from alight.sim.schema import option, rule_of


@dataclass(frozen=True)
class Settings:
    """What every algorithm has."""

    drones: int = option(256, "How many drones fly at once to gather experience.", 1, 8192)
    hidden: int = option(64, "Units in each hidden layer. A pilot's networks can grow, but not shrink.", 4, 256)
    layers: int = option(2, "Hidden layers in each network of a new pilot.", 1, 3)
    gamma: float = option(
        0.98, "The discount: a reward counts this much less for each decision that it lies ahead.", 0, 1
    )
    momentum: float = option(0.9, "How much of the earlier gradients each step carries on with.", 0, 0.99)
    frames_per_decision: int = option(4, "For how many frames a decision holds.", 1, 16)
    mirror: bool = option(
        True, "A new pilot sees the world flipped when the pad is to its left, so it learns one side."
    )
    quiet_start: bool = option(True, "A new pilot heeds only the pad and its own motion, until the rest prove useful.")
    retry: float = option(0.5, "The chance that a failed start is flown again, to practise what is hard.", 0, 0.99)
    close: float = option(0.5, "The share of flights that start close to the pad, where landing is learned.", 0, 0.9)
    check_every: int = option(32_768, "The usual decisions between checks. They spread out as a run goes on.", 256, 1e9)


def changed(base: type[Settings], name: str, default: Any) -> Any:
    """A shared setting with another default."""
    rule = rule_of(next(spec for spec in fields(base) if spec.name == name))
    return option(default, rule.about, rule.low, rule.high, choices=rule.choices)


def learning_rate(default: float, of: str) -> Any:
    return option(default, f"The size of each step of {of}.", 1e-7, 10)


def muon_rate(default: float) -> Any:
    return option(default, "The size of each Muon step on the hidden layers. At 0, Adam moves them too.", 0, 1)


def entropy_bonus(default: float) -> Any:
    return option(default, "The bonus for keeping choices uncertain, which keeps the pilot exploring.", 0, 1)


def rollout_steps(default: int) -> Any:
    return option(default, "Decisions that each drone makes between updates.", 1, 512)


def gae_lambda(default: float) -> Any:
    return option(default, "How far advantages trust real rewards (1) over the critic (0).", 0, 1)


@dataclass(frozen=True)
class ActorCriticSettings(Settings):
    actor_rate: float = learning_rate(1e-3, "the actor")
    critic_rate: float = learning_rate(3e-3, "the critic")
    muon: float = muon_rate(0.0)
    entropy: float = entropy_bonus(0.001)


@dataclass(frozen=True)
class PPOSettings(Settings):
    drones: int = changed(Settings, "drones", 288)
    hidden: int = changed(Settings, "hidden", 32)
    gamma: float = changed(Settings, "gamma", 0.97)
    retry: float = changed(Settings, "retry", 0.97)
    close: float = changed(Settings, "close", 0.7)
    momentum: float = changed(Settings, "momentum", 0.7)
    steps: int = rollout_steps(8)
    epochs: int = option(3, "Passes over each rollout.", 1, 50)
    minibatch: int = option(768, "Decisions in each gradient step.", 16, 1 << 20)
    learning_rate: float = learning_rate(0.015, "Adam")
    muon: float = muon_rate(0.08)
    decay: int = option(300_000, "The lifetime decisions after which steps are half as large. At 0, never.", 0, 1e12)
    gae_lambda: float = gae_lambda(0.95)
    entropy: float = entropy_bonus(0.005)
    objective: str = option(
        "clip", "What keeps an update small: a clip, or an adaptive KL penalty.", choices=("clip", "kl")
    )
    clip: float = option(0.3, "How far an action's probability ratio may move before it stops counting.", 0.01, 1)
    kl_target: float = option(0.02, "The KL divergence for each update that the penalty aims at.", 1e-4, 1)


PPO_ON_SEVERAL_LEVELS = {
    "hidden": 128,
    "drones": 1536,
    "minibatch": 4096,
    "muon": 0.01,
    "learning_rate": 2e-3,
    "steps": 16,
    "epochs": 2,
    "gamma": 0.98,
    "clip": 0.2,
    "decay": 4_000_000,
    "momentum": 0.9,
    "gae_lambda": 0.9,
    "retry": 0.9,
    "close": 0.3,
}
