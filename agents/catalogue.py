"""The algorithms by name. This module loads no torch, so the window and the listings can read it."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from importlib import import_module
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal, get_args

from alight.agents.aids import Aids
from alight.agents.algorithms import settings as s
from alight.sim import schema, user_code
from alight.sim.errors import AlightError, quoted, unknown

if TYPE_CHECKING:
    from alight.agents.rl.protocol import Algorithm, Context

DEFAULT = "ppo"
LONGEST_NAME = 40  # that a card holds
# Three independent switches; one choice among their eight combinations; or three throttles.
Actions = Literal["switches", "choice", "throttles"]
Values = Mapping[str, Any]
NO_AIDS = {"mirror": False, "quiet_start": False, "retry": 0, "close": 0, "caution": 0, "average": 1}
PLAIN_ADAM = {"muon": 0, "actor_muon": 0, "critic_muon": 0, "decay": 0, "momentum": 0.9}


@dataclass(frozen=True)
class Entry:
    """An algorithm. Its methods take `chosen`, the settings and aids that `--set` gives, whose values may be text."""

    name: str
    summary: str
    settings: type[s.Settings]
    source: str  # "file:Class" in alight.agents.algorithms, or a user's "FILE.py:CLASS"
    actions: Actions = "switches"
    # Defaults that differ: always, when a run has several levels or a mission to learn, when it must take
    # care over those, and for `--textbook`.
    defaults: Values = field(default_factory=dict)
    for_several_levels: Values = field(default_factory=lambda: {"hidden": 128, "caution": 1})
    for_care: Values = field(default_factory=dict)
    for_textbook: Values = field(default_factory=dict)

    @property
    def reference(self) -> str | None:
        """What `find` takes for a user's algorithm, from any folder. None for one of ours."""
        return self.source if user_code.is_reference(self.source) else None

    @property
    def keys(self) -> list[str]:
        return [spec.name for spec in (*fields(self.settings), *fields(Aids))]

    def careful(self) -> Entry:
        return replace(self, for_several_levels={**self.for_several_levels, **self.for_care})

    def configure(self, chosen: Values, levels: int = 1, textbook: bool = False) -> s.Settings:
        return self._read(self.settings, chosen, levels, textbook)

    def aids(self, chosen: Values, levels: int = 1, textbook: bool = False) -> Aids:
        return self._read(Aids, chosen, levels, textbook)

    def values(self, chosen: Values, levels: int = 1, textbook: bool = False) -> dict[str, Any]:
        """Every setting and aid, as it will run."""
        return asdict(self.configure(chosen, levels, textbook)) | asdict(self.aids(chosen, levels, textbook))

    def describe(self, levels: int = 1, textbook: bool = False) -> list[dict[str, Any]]:
        """Each setting's and aid's name, default, explanation and allowed values."""
        defaults, described = self.values({}, levels, textbook), []
        for spec in *fields(self.settings), *fields(Aids):
            rule, default = schema.rule_of(spec), defaults[spec.name]
            limits = {key: end for key, end in (("low", rule.low), ("high", rule.high)) if math.isfinite(end)}
            allowed: Values = {"choices": rule.choices} if isinstance(default, str) else limits
            described.append({"name": spec.name, "default": default, "about": rule.about, **allowed})
        return described

    def build(self, context: Context, **parts: Any) -> Algorithm:
        """`parts` replace pieces that an algorithm takes as keyword arguments, such as its target function."""
        import torch

        from alight.agents.user_algorithm import UserAlgorithm

        torch.manual_seed(context.seed)
        if self.reference:
            return UserAlgorithm(user_code.load(self.reference), context, self.actions, **parts)
        module, _, name = self.source.partition(":")
        kind = getattr(import_module(f"alight.agents.algorithms.{module}"), name)
        algorithm: Algorithm = kind(context, context.settings, **parts)
        return algorithm

    def _read[T](self, kind: type[T], chosen: Values, levels: int, textbook: bool) -> T:
        values = dict(self.defaults)
        if levels > 1:
            values |= self.for_several_levels
        if textbook:
            values |= {**NO_AIDS, **PLAIN_ADAM, **self.for_textbook}
        values |= schema.match_keys(chosen, self.keys, kind=f"{self.name} setting")
        own = {spec.name for spec in fields(kind)}  # type: ignore[arg-type]
        try:
            return schema.read(kind, {key: value for key, value in values.items() if key in own})
        except AlightError as error:
            raise AlightError(f"{error} The settings of {self.name}: {', '.join(self.keys)}.") from None


PPO_AIDS = {"retry": 0.97, "close": 0.7, "average": 5}
PPO_ON_SEVERAL_LEVELS = {
    "hidden": 64,
    "drones": 1024,
    "minibatch": 1024,
    "muon": 0.05,
    "learning_rate": 0.01,
    "epochs": 2,
    "gamma": 0.98,
    "clip": 0.2,
    "decay": 400_000,
    "gae_lambda": 0.9,
    "entropy": 0.01,
    "retry": 0.9,
    "close": 0.7,
    "caution": 1,
    "average": 200,
}
# Large batches and small steps start slower, but forget less and go on gaining for longer.
PPO_WITH_CARE = {
    "hidden": 96,
    "drones": 2048,
    "steps": 16,
    "minibatch": 4096,
    "muon": 0.03,
    "learning_rate": 0.005,
    "decay": 3_000_000,
}
_PPO: Values = {"defaults": PPO_AIDS, "for_several_levels": PPO_ON_SEVERAL_LEVELS, "for_care": PPO_WITH_CARE}
_REPLAY: Values = {"actions": "throttles", "for_textbook": {"steps": 1}}
_ENTRIES = [
    Entry("reinforce", "Learns from the returns of whole flights.", s.ReinforceSettings, "reinforce:Reinforce"),
    Entry(
        "ac",
        "Learns from the TD error of every single step.",
        s.ActorCriticSettings,
        "ac:ActorCritic",
        defaults={"retry": 0.5},
    ),
    Entry("a2c", "Looks a few steps ahead, with one update for each rollout.", s.A2CSettings, "a2c:A2C"),
    Entry("a3c", "Workers push gradients without waiting for each other.", s.A3CSettings, "a3c:A3C"),
    Entry("ppo", "Reuses each rollout, in steps that are kept small.", s.PPOSettings, "ppo:PPO", **_PPO),
    Entry("dppo", "PPO in several processes that average their gradients.", s.DPPOSettings, "dppo:DPPO", **_PPO),
    Entry(
        "acer", "Replays old flights, corrected for how the pilot has changed.", s.ACERSettings, "acer:ACER", "choice"
    ),
    Entry("acktr", "Takes natural-gradient steps of a bounded size.", s.ACKTRSettings, "acktr:ACKTR", "choice"),
    Entry("dpg", "Moves throttles up the critic's slope, as it flies.", s.DPGSettings, "dpg:DPG", "throttles"),
    Entry("ddpg", "DPG with a replay buffer and target networks.", s.DDPGSettings, "ddpg:DDPG", **_REPLAY),
    Entry("td3", "DDPG with twin critics and an actor that waits for them.", s.TD3Settings, "td3:TD3", **_REPLAY),
    Entry("sac", "Seeks reward while staying as random as it can.", s.SACSettings, "sac:SAC", **_REPLAY),
]
ALGORITHMS = {entry.name: entry for entry in _ENTRIES}


def find(name: str) -> Entry:
    """One of ours, or `FILE.py:CLASS`. That runs the file, so look a stored name up in `ALGORITHMS` instead."""
    if user_code.is_reference(name):
        return _users(name)
    if name.strip().lower() not in ALGORITHMS:
        raise unknown("algorithm", name, ALGORITHMS)
    return ALGORITHMS[name.strip().lower()]


def _users(reference: str) -> Entry:
    """Its name leaves out the folder and `.py`, so that nothing that stores the name can lead back to the code."""
    (path, name), kind = user_code.split(reference), user_code.load(reference)
    if not isinstance(kind, type) or not callable(getattr(kind, "step", None)):
        raise AlightError(f"{name} must be a class with a step() method. See docs/algorithms.md.")
    settings = _settings_of(kind)
    # A copy of one of ours acts as that one does.
    like = next((each for each in _ENTRIES if issubclass(settings, each.settings)), None)
    actions: Any = getattr(kind, "actions", like.actions if like else "switches")
    if actions not in get_args(Actions):
        raise AlightError(f"{name}.actions must be one of {', '.join(get_args(Actions))}, not {quoted(actions)}.")
    label = f"{path.stem.replace('.', '_')}:{name}"[-LONGEST_NAME:]
    summary = (kind.__doc__ or "An algorithm of your own.").strip().partition("\n")[0]
    entry = like or Entry(label, summary, settings, "", for_several_levels={})
    return replace(entry, name=label, summary=summary, settings=settings, source=f"{path}:{name}", actions=actions)


def _settings_of(kind: type) -> type[s.Settings]:
    """The class with which the constructor's second parameter is annotated."""
    try:
        call = signature(kind, eval_str=True)
        call.bind("context", "settings")
    except (TypeError, NameError) as error:
        raise AlightError(f"{kind.__name__} must be built as {kind.__name__}(context, settings): {error}.") from None
    settings: Any = [*call.parameters.values()][:2][-1].annotation
    if settings is call.empty:
        return s.Settings
    if not (isinstance(settings, type) and issubclass(settings, s.Settings)):
        raise AlightError(f"the settings of {kind.__name__} must be a subclass of {s.__name__}.Settings.")
    if "__dataclass_fields__" not in vars(settings):
        raise AlightError(f"put @dataclass(frozen=True) above {settings.__name__}, or its fields are not settings.")
    return settings
