"""What an algorithm is given, and what it must offer. Neither says anything of drones."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol, TypeVar

import torch

from alight.agents.algorithms.settings import Settings
from alight.agents.catalogue import Entry
from alight.agents.rl.heads import Choice, Head, Switches, discrete_head
from alight.agents.rl.networks import MLP, Activation, Actor, Critic, CriticKind, Weights
from alight.agents.rl.optimiser import Optimiser
from alight.agents.rl.rollouts import Experience, Tally
from alight.agents.runs.wrappers import Env

H = TypeVar("H", bound=Head)
S = TypeVar("S", bound=MLP)


class Stateful(Protocol):
    def state_dict(self) -> Mapping[str, Any]: ...

    def load_state_dict(self, state: Mapping[str, Any], /) -> object: ...


class Algorithm(Protocol):
    """Built as `Class(context, settings)`."""

    @property
    def actor(self) -> Actor[Head]: ...

    @property
    def critic(self) -> Critic | None: ...

    @property
    def parts(self) -> Mapping[str, Stateful]:
        """All that a checkpoint must hold, as tensors and plain numbers."""

    def step(self) -> dict[str, float]:
        """Gather a little experience and learn from it. Returns `actor_loss`, `critic_loss`, `entropy` and the like."""


@dataclass
class Context:
    make_env: Callable[[int], Env]  # from the number of drones; it can be pickled
    settings: Settings
    seed: int
    inherited: Weights = field(default_factory=dict)  # an exported pilot's, for the networks to start from
    activation: Activation = "relu"
    muted: Sequence[int] = ()  # inputs that a new network ignores at first, counted back from the last
    tally: Tally = field(default_factory=Tally)  # over the pilot's life
    cleanup: ExitStack = field(default_factory=ExitStack)  # closed when the run ends

    def experience(self, drones: int | None = None, stream: int = 0) -> Experience:
        """A new environment. Those with different `stream` numbers draw different starts."""
        return Experience(self.make_env(drones or self.settings.drones), self.seed + stream, self.tally)

    def actor(self, inputs: int, head: H) -> Actor[H]:
        return self._started(Actor(self._sizes(inputs), head, self.activation), "actor")

    def critic(self, inputs: int, kind: CriticKind = "value", outputs: int = 1) -> Critic:
        return self._started(Critic([*self._sizes(inputs), outputs], kind, self.activation), kind)

    def actor_and_critic(self, experience: Experience) -> tuple[Actor[Switches | Choice], Critic]:
        """A policy over the environment's discrete actions, and V(s)."""
        inputs = experience.observation.shape[1]
        return self.actor(inputs, discrete_head(experience.env.single_action_space)), self.critic(inputs)

    def optimiser(self, *stacks: MLP, rate: float, muon: float = 0.0) -> Optimiser:
        return Optimiser(*stacks, rate=rate, muon=muon, momentum=self.settings.momentum)

    def _started(self, stack: S, name: str) -> S:
        if f"{name}.weight0" in self.inherited:
            stack.inherit(self.inherited, name)
        elif self.muted:
            stack.quieten(self.muted)
        return stack

    def _sizes(self, inputs: int) -> list[int]:
        return [inputs, *[self.settings.hidden] * self.settings.layers]


def build(entry: Entry, context: Context, **parts: Any) -> Algorithm:
    """`parts` replace pieces that an algorithm takes as keyword arguments, such as its target function."""
    torch.manual_seed(context.seed)
    module, _, name = entry.module.partition(":")
    algorithm: Algorithm = getattr(import_module(f"alight.agents.algorithms.{module}"), name)(
        context, context.settings, **parts
    )
    return algorithm
