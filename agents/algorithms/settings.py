"""The settings of every algorithm. This module loads no torch, so the window and `--help` can read it."""

from dataclasses import dataclass, fields
from typing import Any

from alight.sim.schema import option, rule_of

MOST_PROCESSES = 32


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


def changed(base: type[Settings], name: str, default: Any) -> Any:
    """A shared setting with another default."""
    rule = rule_of(next(spec for spec in fields(base) if spec.name == name))
    return option(default, rule.about, rule.low, rule.high, choices=rule.choices)


def learning_rate(default: float, of: str) -> Any:
    return option(default, f"The size of each step of {of}.", 1e-7, 10)


def muon_rate(default: float) -> Any:
    return option(default, "The size of each Muon step on the hidden layers. At 0, Adam moves them too.", 0, 1)


def decay(default: int) -> Any:
    return option(default, "The decisions after which a new pilot's steps are half as large. At 0, never.", 0, 1e12)


def entropy_bonus(default: float) -> Any:
    return option(default, "The bonus for keeping choices uncertain, which keeps the pilot exploring.", 0, 1)


def rollout_steps(default: int) -> Any:
    return option(default, "Decisions that each drone makes between updates.", 1, 512)


def gae_lambda(default: float) -> Any:
    return option(default, "How far advantages trust real rewards (1) over the critic (0).", 0, 1)


def muon_rate_of(default: float, network: str) -> Any:
    return option(default, f"The size of each Muon step on the {network}'s hidden layers. At 0, Adam moves them.", 0, 1)


def buffer_size(default: int) -> Any:
    return option(default, "How many past decisions are kept to learn from.", 1024, 4_000_000)


def warm_up(default: int) -> Any:
    return option(default, "Decisions that are gathered before the first is replayed.", 0, 4_000_000)


def tau(default: float, of: str) -> Any:
    return option(default, f"How far {of} towards the live weights at each update.", 1e-5, 1)


def noise(default: float) -> Any:
    return option(default, "The deviation of the noise that explores, on actions from -1 to 1.", 0.001, 2)


def saturation(default: float) -> Any:
    return option(default, "The penalty on the actor's squared outputs, which keeps throttles adjustable.", 0, 1)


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
    momentum: float = changed(Settings, "momentum", 0.7)
    steps: int = rollout_steps(8)
    epochs: int = option(3, "Passes over each rollout.", 1, 50)
    minibatch: int = option(768, "Decisions in each gradient step.", 16, 1 << 20)
    learning_rate: float = learning_rate(0.015, "Adam")
    muon: float = muon_rate(0.08)
    decay: int = decay(80_000)
    gae_lambda: float = gae_lambda(0.95)
    entropy: float = entropy_bonus(0.005)
    objective: str = option(
        "clip", "What keeps an update small: a clip, or an adaptive KL penalty.", choices=("clip", "kl")
    )
    clip: float = option(0.3, "How far an action's probability ratio may move before it stops counting.", 0.01, 1)
    kl_target: float = option(0.02, "The KL divergence for each update that the penalty aims at.", 1e-4, 1)


@dataclass(frozen=True)
class DecaySettings(Settings):
    """What the algorithms below have, whose steps shrink as they learn."""

    drones: int = changed(Settings, "drones", 512)
    hidden: int = changed(Settings, "hidden", 32)
    decay: int = decay(2_000_000)


@dataclass(frozen=True)
class ReinforceSettings(DecaySettings):
    steps: int = rollout_steps(8)
    learning_rate: float = learning_rate(5e-3, "Adam")
    muon: float = muon_rate(0.03)
    entropy: float = entropy_bonus(0.005)


@dataclass(frozen=True)
class AdvantageSettings(DecaySettings):
    steps: int = rollout_steps(4)
    gae_lambda: float = gae_lambda(0.95)
    entropy: float = entropy_bonus(0.005)


@dataclass(frozen=True)
class A2CSettings(AdvantageSettings):
    drones: int = changed(Settings, "drones", 384)
    gamma: float = changed(Settings, "gamma", 0.97)
    momentum: float = changed(Settings, "momentum", 0.5)
    steps: int = rollout_steps(3)
    gae_lambda: float = gae_lambda(0.8)
    entropy: float = entropy_bonus(0.03)
    learning_rate: float = learning_rate(8e-3, "Adam")
    muon: float = muon_rate(0.05)


@dataclass(frozen=True)
class A3CSettings(AdvantageSettings):
    workers: int = option(2, "Worker processes. Each flies `drones` drones.", 1, MOST_PROCESSES)
    learning_rate: float = learning_rate(4e-3, "Adam")
    muon: float = muon_rate(0.02)


@dataclass(frozen=True)
class DPPOSettings(PPOSettings):
    ranks: int = option(
        2, "Processes, unless torchrun starts them. `drones` and `minibatch` count for each.", 1, MOST_PROCESSES
    )


@dataclass(frozen=True)
class ACERSettings(DecaySettings):
    drones: int = changed(DecaySettings, "drones", 256)
    steps: int = rollout_steps(6)
    replays: int = option(1, "Updates from the buffer for each one from a fresh rollout.", 0, 16)
    buffer: int = buffer_size(32_768)
    warm_up: int = warm_up(4096)
    learning_rate: float = learning_rate(5e-3, "Adam")
    muon: float = muon_rate(0.03)
    entropy: float = entropy_bonus(0.002)
    truncation: float = option(10.0, "The largest importance weight. A correction makes up for the rest.", 0.1, 1000)
    trust_region: float = option(1.0, "How fast an update may move the policy away from its average.", 0, 1000)
    tau: float = tau(0.05, "the average policy moves")


@dataclass(frozen=True)
class ACKTRSettings(AdvantageSettings):
    steps: int = changed(AdvantageSettings, "steps", 6)
    learning_rate: float = option(1.0, "The largest share of the natural gradient that a step may take.", 1e-7, 10)
    actor_kl: float = option(0.01, "The KL divergence that bounds each step of the actor.", 1e-7, 10)
    critic_kl: float = option(0.03, "The same bound for the critic, read as a Gaussian.", 1e-7, 10)
    damping: float = option(1e-3, "Added to the Fisher matrix, so that flat directions get no huge steps.", 1e-8, 10)
    momentum: float = changed(Settings, "momentum", 0.5)


@dataclass(frozen=True)
class ThrottleSettings(DecaySettings):
    actor_rate: float = learning_rate(3e-3, "the actor")
    critic_rate: float = learning_rate(5e-3, "the critic")
    actor_muon: float = muon_rate_of(0.015, "actor")
    critic_muon: float = muon_rate_of(0.03, "critic")


@dataclass(frozen=True)
class DPGSettings(ThrottleSettings):
    actor_rate: float = changed(ThrottleSettings, "actor_rate", 5e-4)
    actor_muon: float = changed(ThrottleSettings, "actor_muon", 0.003)
    advantage_rate: float = learning_rate(1e-3, "the critic's compatible weights")
    noise: float = noise(0.4)
    saturation: float = saturation(1e-3)


@dataclass(frozen=True)
class ReplaySettings(ThrottleSettings):
    drones: int = changed(DecaySettings, "drones", 192)
    momentum: float = changed(DecaySettings, "momentum", 0.8)
    critic_rate: float = changed(ThrottleSettings, "critic_rate", 8e-3)
    decay: int = changed(DecaySettings, "decay", 1_000_000)
    steps: int = option(4, "Decisions that each drone makes between updates, and the most that a target spans.", 1, 64)
    updates: int = option(3, "Updates after each rollout.", 1, 256)
    batch: int = option(512, "Decisions in each update.", 16, 65_536)
    buffer: int = buffer_size(65_536)
    warm_up: int = warm_up(4096)
    tau: float = tau(0.2, "the target networks move")


@dataclass(frozen=True)
class DDPGSettings(ReplaySettings):
    noise: float = noise(0.3)
    saturation: float = saturation(3e-3)


@dataclass(frozen=True)
class TD3Settings(DDPGSettings):
    updates: int = changed(ReplaySettings, "updates", 4)
    delay: int = option(2, "Updates of the critics for each one of the actor and the targets.", 1, 16)
    target_noise: float = option(0.1, "The deviation of the noise that smooths the target's action.", 0, 2)
    noise_clip: float = option(0.3, "The most that this noise may move the action.", 0, 2)


@dataclass(frozen=True)
class SACSettings(ReplaySettings):
    temperature: float = option(0.02, "What entropy is worth to a new pilot, in reward.", 1e-8, 1000)
    temperature_rate: float = option(0.003, "How fast the temperature adapts. At 0, it is fixed.", 0, 1)
    target_entropy: float = option(-1.0, "The entropy that the temperature aims at, for each throttle.", -5, 0.69)
