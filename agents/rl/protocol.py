"""What an algorithm is given, and what it must offer. Neither says anything of drones."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, Self

from torch import nn

from alight.agents.rl.heads import Choice, Head, Switches, discrete_head
from alight.agents.rl.networks import MLP, Activation, Actor, Critic, CriticKind, Weights
from alight.agents.rl.optimiser import Optimiser
from alight.agents.rl.rollouts import Collector, Counters, Env

if TYPE_CHECKING:
    from alight.agents.algorithms.settings import Settings


class Stateful(Protocol):
    def state_dict(self) -> Mapping[str, Any]: ...

    def load_state_dict(self, state: Mapping[str, Any], /) -> object: ...


class EnvFactory(Protocol):
    """Makes a vector environment of the given size. It reaches A3C's workers pickled, and DPPO's ranks as a table."""

    def __call__(self, drones: int, /) -> Env: ...

    def table(self) -> Mapping[str, Any]:
        """Itself, in values that JSON can hold."""

    @classmethod
    def from_table(cls, table: Any, /) -> Self: ...


class Algorithm(Protocol):
    """Built as `Class(context, settings)`."""

    @property
    def actor(self) -> nn.Module: ...

    @property
    def critic(self) -> nn.Module | None: ...

    @property
    def parts(self) -> Mapping[str, Stateful]:
        """All that a checkpoint must hold, as tensors and plain numbers."""

    def step(self) -> dict[str, float]:
        """Gather a little experience and learn from it. Returns `actor_loss`, `critic_loss`, `entropy` and the like."""


@dataclass
class Context:
    make_env: EnvFactory
    settings: Settings
    seed: int
    inherited: Weights = field(default_factory=dict)  # an exported pilot's, for the networks to start from
    activation: Activation = "relu"
    muted: Sequence[int] = ()  # inputs that a new network ignores at first, counted back from the last
    counters: Counters = field(default_factory=Counters)  # over the pilot's life
    cleanup: ExitStack = field(default_factory=ExitStack)  # closed when the run ends

    def collector(self, drones: int | None = None, stream: int = 0) -> Collector:
        """A new environment. Those with different `stream` numbers draw different starts."""
        return Collector(self.make_env(drones or self.settings.drones), self.seed + stream, self.counters)

    def actor[H: Head](self, inputs: int, head: H) -> Actor[H]:
        return self._started(Actor(self._sizes(inputs), head, self.activation), "actor")

    def critic(self, inputs: int, kind: CriticKind = "value", outputs: int = 1) -> Critic:
        return self._started(Critic([*self._sizes(inputs), outputs], kind, self.activation), kind)

    def actor_and_critic(self, collector: Collector) -> tuple[Actor[Switches | Choice], Critic]:
        """A policy over the environment's discrete actions, and V(s)."""
        inputs = collector.observation.shape[1]
        return self.actor(inputs, discrete_head(collector.env.single_action_space)), self.critic(inputs)

    def optimiser(self, *networks: MLP, rate: float, muon: float = 0.0) -> Optimiser:
        return Optimiser(*networks, rate=rate, muon=muon, momentum=self.settings.momentum)

    def _started[S: MLP](self, network: S, name: str) -> S:
        if f"{name}.weight0" in self.inherited:
            network.inherit(self.inherited, name)
        elif self.muted:
            network.quieten(self.muted)
        return network

    def _sizes(self, inputs: int) -> list[int]:
        return [inputs, *[self.settings.hidden] * self.settings.layers]
