"""The algorithms by name. This module loads no torch, so the window and the listings can read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from alight.agents.algorithms import settings as s
from alight.sim import schema
from alight.sim.errors import AlightError, unknown

DEFAULT = "ppo"
# Three independent switches; one choice among their eight combinations; or three throttles.
Actions = Literal["switches", "choice", "throttles"]


@dataclass(frozen=True)
class Entry:
    name: str
    summary: str
    settings: type[s.Settings]
    module: str  # "file:Class" in alight.agents.algorithms
    actions: Actions = "switches"
    # Defaults that differ when a run has several levels to learn.
    for_several_levels: Mapping[str, Any] = field(default_factory=lambda: {"hidden": 128})

    def configure(self, chosen: Mapping[str, Any], levels: int = 1) -> s.Settings:
        """The defaults with `chosen` laid over them. Values may be text, as typed."""
        names = [spec.name for spec in fields(self.settings)]
        given = schema.match_keys(chosen, names, kind=f"{self.name} setting")
        try:
            return schema.read(self.settings, {**(self.for_several_levels if levels > 1 else {}), **given})
        except AlightError as error:
            raise AlightError(f"{error} The settings of {self.name}: {', '.join(names)}.") from None

    def describe(self, levels: int = 1) -> list[dict[str, Any]]:
        """Each setting's name, default, explanation and allowed values."""
        defaults, described = self.configure({}, levels), []
        for spec in fields(self.settings):
            rule, default = schema.rule_of(spec), getattr(defaults, spec.name)
            allowed = {"choices": rule.choices} if isinstance(default, str) else {"low": rule.low, "high": rule.high}
            allowed = {} if isinstance(default, bool) else allowed
            described.append({"name": spec.name, "default": default, "about": rule.about, **allowed})
        return described


_ENTRIES = [
    Entry("reinforce", "Learns from the returns of whole flights.", s.ReinforceSettings, "reinforce:Reinforce"),
    Entry("ac", "Learns from the TD error of every single step.", s.ActorCriticSettings, "ac:ActorCritic"),
    Entry("a2c", "Looks a few steps ahead, with one update for each rollout.", s.A2CSettings, "a2c:A2C"),
    Entry("a3c", "Workers push gradients without waiting for each other.", s.A3CSettings, "a3c:A3C"),
    Entry(
        "ppo",
        "Reuses each rollout, in steps that are kept small.",
        s.PPOSettings,
        "ppo:PPO",
        "switches",
        s.PPO_ON_SEVERAL_LEVELS,
    ),
    Entry(
        "dppo",
        "PPO in several processes that average their gradients.",
        s.DPPOSettings,
        "dppo:DPPO",
        "switches",
        s.PPO_ON_SEVERAL_LEVELS,
    ),
    Entry(
        "acer", "Replays old flights, corrected for how the pilot has changed.", s.ACERSettings, "acer:ACER", "choice"
    ),
    Entry("acktr", "Takes natural-gradient steps of a bounded size.", s.ACKTRSettings, "acktr:ACKTR", "choice"),
    Entry("dpg", "Moves throttles up the critic's slope, as it flies.", s.DPGSettings, "dpg:DPG", "throttles"),
    Entry("ddpg", "DPG with a replay buffer and target networks.", s.DDPGSettings, "ddpg:DDPG", "throttles"),
    Entry("td3", "DDPG with twin critics and an actor that waits for them.", s.TD3Settings, "td3:TD3", "throttles"),
    Entry("sac", "Seeks reward while staying as random as it can.", s.SACSettings, "sac:SAC", "throttles"),
]
ALGORITHMS = {entry.name: entry for entry in _ENTRIES}


def find(name: str) -> Entry:
    if name.strip().lower() not in ALGORITHMS:
        raise unknown("algorithm", name, ALGORITHMS)
    return ALGORITHMS[name.strip().lower()]
