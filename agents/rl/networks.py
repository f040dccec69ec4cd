"""Multilayer perceptrons. An actor adds an action head."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, Final, Literal

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from alight.agents.rl.heads import Head
from alight.sim.errors import AlightError

Activation = Literal["relu", "tanh"]
# V(s); Q(s, a) from the action and the observation, joined in that order; or one Q(s, a) for each discrete action.
CriticKind = Literal["value", "q", "q_each"]
Weights = Mapping[str, NDArray[Any]]
# Observations mostly lie well inside -1 to 1, and a first layer that magnifies them learns sooner.
FIRST_GAIN, QUIET_FIRST_GAIN = 3.0, 5.0


class MLP(nn.Module):
    """Linear layers with an activation between them. Each weight is [outputs, inputs]."""

    def __init__(self, sizes: Sequence[int], activation: Activation = "relu", last_gain: float = 1.0) -> None:
        super().__init__()
        self.activation = activation
        self._activate = torch.tanh_ if activation == "tanh" else torch.relu_
        self.layers: list[tuple[nn.Parameter, nn.Parameter]] = []
        for at, (inputs, outputs) in enumerate(pairwise(sizes)):
            gain = last_gain if at == len(sizes) - 2 else 2**0.5 if at else FIRST_GAIN
            weight = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, inputs), gain))
            self.layers.append((weight, nn.Parameter(torch.zeros(outputs))))
            self.register_parameter(f"weight{at}", weight)
            self.register_parameter(f"bias{at}", self.layers[-1][1])

    def forward(self, inputs: Tensor) -> Tensor:
        *hidden, last = self.layers
        for weight, bias in hidden:
            inputs = self._activate(nn.functional.linear(inputs, weight, bias))
        return nn.functional.linear(inputs, *last)

    # Nothing here uses a module's hooks, and looking for them costs as much as a small layer.
    __call__ = forward

    @torch.no_grad()
    def quieten(self, muted: Sequence[int]) -> None:
        """Start with outputs near 0, and with the `muted` inputs having no effect until they earn one."""
        first, last = self.layers[0][0], self.layers[-1][0]
        heeded = torch.ones(first.shape[1], dtype=torch.bool)
        heeded[list(muted)] = False
        first.zero_()[:, heeded] = nn.init.orthogonal_(first[:, heeded], QUIET_FIRST_GAIN)
        last.mul_(0.1)

    @torch.no_grad()
    def inherit(self, weights: Weights, prefix: str) -> None:
        """Take over an exported network that is no wider. New inputs and units start with no effect on the outputs.

        Outputs that this one lacks are dropped, as a Gaussian's deviations are by a deterministic actor.
        """
        olds = [each for name, each in weights.items() if name.startswith(f"{prefix}.weight")]
        if len(olds) != len(self.layers) or olds[-1].shape[1] > self.layers[-1][0].shape[1]:
            raise AlightError(f"this pilot's networks need layers={len(olds) - 1} and hidden={olds[-1].shape[1]}.")
        for at, (weight, bias) in enumerate(self.layers):
            old = torch.tensor(weights[f"{prefix}.weight{at}"][: len(weight)])
            weight[: len(old)] = 0
            weight[: len(old), : old.shape[1]] = old
            bias[: len(old)] = torch.tensor(weights[f"{prefix}.bias{at}"][: len(bias)])


class Actor[H: Head](MLP):
    """Calling it gives what its head takes: logits, or means."""

    def __init__(self, sizes: Sequence[int], head: H, activation: Activation = "relu") -> None:
        super().__init__([*sizes, head.width], activation, last_gain=0.01)
        self.head: Final = head

    @torch.no_grad()
    def soften(self, observations: Tensor, most: float) -> None:
        """Scale the logits down to a root mean square of at most `most`. It explores more, and prefers what it did."""
        spread = float(self(observations).square().mean().sqrt())
        for each in self.layers[-1]:
            each.mul_(most / max(spread, most))


class Critic(MLP):
    def __init__(self, sizes: Sequence[int], kind: CriticKind = "value", activation: Activation = "relu") -> None:
        super().__init__(sizes, activation)
        self.kind = kind

    def value(self, observation: Tensor) -> Tensor:
        return self(observation).squeeze(-1)

    def q(self, observation: Tensor, action: Tensor) -> Tensor:
        return self(torch.cat([action, observation], -1)).squeeze(-1)
