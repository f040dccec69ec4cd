"""Adam and Muon over one flat vector of weights.

These networks are so small that torch.optim would spend more time walking over them than updating them, and its
first use costs most of a second. A flat gradient is also what workers and ranks exchange.
"""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from alight.agents.rl.networks import MLP
from alight.sim.errors import AlightError

SQUARE_DECAY = 0.99
# An idle unit's moments would dwindle to denormal numbers, which Intel's processors multiply ten times slower.
NEGLIGIBLE = 1e-10
# The quintic Newton-Schulz step of Muon (Jordan et al., 2024).
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class DivergedError(AlightError):
    def __init__(self) -> None:
        super().__init__("training diverged: a loss is no longer a finite number. Try a lower learning rate.")


class Optimiser:
    """Takes over the storage of the networks' parameters: `weights` is all of them, end to end.

    With `muon` above 0, the square matrices between hidden layers take Muon's steps and everything else Adam's.
    """

    def __init__(self, *networks: MLP, rate: float, muon: float = 0.0, momentum: float = 0.9) -> None:
        hidden = [weight for network in networks for weight, _ in network.layers[1:-1]] if muon else []
        others = [each for network in networks for each in network.parameters() if not any(each is w for w in hidden)]
        self.parameters = [*hidden, *others]
        self.weights = torch.cat([each.detach().flatten() for each in self.parameters])
        for each, part in zip(self.parameters, self.weights.split([p.numel() for p in self.parameters]), strict=True):
            each.data = part.view_as(each)
        self.rate, self.muon, self.momentum = rate, muon, momentum
        self._matrices = (len(hidden), *hidden[0].shape) if hidden else (0,)
        self._split = math.prod(self._matrices)
        self.mean, self.square = torch.zeros_like(self.weights), torch.zeros_like(self.weights[self._split :])
        self.steps = torch.zeros((), dtype=torch.int64)
        self.grad_norm = 0.0  # of the latest step

    def minimise(self, loss: Tensor, scale: float = 1.0) -> None:
        self.apply(self.gradient(loss), scale)

    def gradient(self, loss: Tensor) -> Tensor:
        return torch.cat([each.reshape(-1) for each in torch.autograd.grad(loss, self.parameters)])

    def apply(self, gradient: Tensor, scale: float = 1.0) -> None:
        """One step down a flat gradient, at `scale` times the learning rates."""
        self.grad_norm = math.sqrt(gradient.dot(gradient))
        if not math.isfinite(self.grad_norm):
            raise DivergedError
        steps, split = int(self.steps.add_(1)), self._split
        torch.hardshrink(self.mean.lerp_(gradient, 1 - self.momentum), NEGLIGIBLE, out=self.mean)
        self.square.lerp_(gradient[split:].square(), 1 - SQUARE_DECAY).clamp_min_(NEGLIGIBLE**2)
        size = scale * self.rate * math.sqrt(1 - SQUARE_DECAY**steps) / (1 - self.momentum**steps)
        self.weights[split:].addcdiv_(self.mean[split:], self.square.sqrt().add_(1e-8), value=-size)
        if split:
            ahead = gradient[:split].lerp(self.mean[:split], self.momentum).view(self._matrices)
            self.weights[:split].add_(orthogonalised(ahead).view(-1), alpha=-scale * self.muon)

    def state_dict(self) -> dict[str, Any]:
        return {"mean": self.mean, "square": self.square, "steps": self.steps}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, tensor in self.state_dict().items():
            tensor.copy_(state[name])


def orthogonalised(matrices: Tensor) -> Tensor:
    """[count, n, n] with the same singular vectors, and singular values near 1."""
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = torch.bmm(x, x.mT)
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
