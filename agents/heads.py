"""Action heads: what turns a network's last layer into actions, in torch and as the last nodes of an export."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import torch
from gymnasium import Space, spaces
from torch import Tensor
from torch.nn import functional

from alight.agents.aids import COMBINATIONS
from alight.sim.state import Array

if TYPE_CHECKING:
    from alight.agents.graph import Graph


class Exported(NamedTuple):
    """Names of nodes."""

    thrusters: str
    probabilities: str | None  # where `thrusters` does not show them
    action: str  # the policy's own action, as its critic takes it


class Head(Protocol):
    width: int  # how many outputs it needs from the last layer

    def to_env(self, action: Tensor) -> Array: ...

    def export(self, graph: "Graph", outputs: str) -> Exported: ...


class Switches:
    """Independent on-off choices, from one logit each."""

    def __init__(self, count: int) -> None:
        self.width = count

    def sample(self, logits: Tensor) -> Tensor:
        return torch.rand_like(logits).lt_(logits.sigmoid())

    def log_prob(self, logits: Tensor, action: Tensor) -> Tensor:
        return -functional.binary_cross_entropy_with_logits(logits, action, reduction="none").sum(-1)

    def entropy(self, logits: Tensor) -> Tensor:
        return (functional.softplus(logits) - logits * logits.sigmoid()).sum(-1)

    def kl(self, old: Tensor, new: Tensor) -> Tensor:
        return (old.sigmoid() * (old - new) - functional.softplus(old) + functional.softplus(new)).sum(-1)

    def to_env(self, action: Tensor) -> Array:
        return action.numpy()

    def export(self, graph: "Graph", outputs: str) -> Exported:
        probabilities = graph.node("Sigmoid", outputs)
        return Exported(probabilities, None, probabilities)


class Choice:
    """One choice among several, from a softmax."""

    def __init__(self, count: int) -> None:
        self.width = count

    def sample(self, logits: Tensor) -> Tensor:
        # The Gumbel-max trick, which is several times faster than torch.multinomial.
        return (logits - torch.rand_like(logits).log_().neg_().log_()).argmax(-1)

    def log_prob(self, logits: Tensor, action: Tensor) -> Tensor:
        return logits.log_softmax(-1).gather(-1, action[..., None])[..., 0]

    def entropy(self, logits: Tensor) -> Tensor:
        log_p = logits.log_softmax(-1)
        return -(log_p.exp() * log_p).sum(-1)

    def kl(self, old: Tensor, new: Tensor) -> Tensor:
        log_p = old.log_softmax(-1)
        return (log_p.exp() * (log_p - new.log_softmax(-1))).sum(-1)

    def to_env(self, action: Tensor) -> Array:
        return action.numpy()

    def export(self, graph: "Graph", outputs: str) -> Exported:
        combinations = graph.constant(COMBINATIONS)
        choice = graph.node("ArgMax", outputs, axis=1, keepdims=0)
        probabilities = graph.node("MatMul", graph.node("Softmax", outputs, axis=1), combinations)
        return Exported(graph.node("Gather", combinations, choice), probabilities, choice)


def discrete_head(space: Space[object]) -> Switches | Choice:
    if isinstance(space, spaces.MultiBinary):
        return Switches(int(np.prod(space.shape)))
    if isinstance(space, spaces.Discrete):
        return Choice(int(space.n))
    raise TypeError(f"this algorithm needs MultiBinary or Discrete actions, not {space}")
