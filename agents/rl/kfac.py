"""Kronecker-factored approximate curvature (Martens and Grosse, 2015), with steps bounded in KL divergence."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from alight.agents.rl.networks import MLP
from alight.agents.rl.optimiser import DivergedError

MEMORY = 0.9  # of the running averages of the factors


def natural_gradient(gradient: Tensor, inputs: Tensor, outputs: Tensor, damping: float) -> Tensor:
    """F^-1 g for one layer, where F is the Kronecker product of two factors. `gradient` is [outputs, inputs]."""
    # The damping is shared between the factors by their size (Martens and Grosse, section 6.3).
    balance = math.sqrt((float(inputs.diagonal().mean()) + 1e-12) / (float(outputs.diagonal().mean()) + 1e-12))
    inputs = inputs + math.sqrt(damping) * balance * torch.eye(len(inputs))
    outputs = outputs + math.sqrt(damping) / balance * torch.eye(len(outputs))
    return _solved(inputs, _solved(outputs, gradient).T).T


def bounded_rate(directions: Sequence[Tensor], gradients: Sequence[Tensor], kl: float, rate: float) -> float:
    """The largest rate up to `rate` at which half of v'Fv is within `kl` (Wu et al., 2017, section 3.3). Fv is g."""
    curvature = float(sum((v * g).sum() for v, g in zip(directions, gradients, strict=True)))
    if not math.isfinite(curvature):
        raise DivergedError
    return min(rate, math.sqrt(2 * kl / max(curvature, 1e-20)))


class KFAC:
    """Optimises one network. A layer's bias counts as one more column of its weights, for an input that is always 1."""

    def __init__(self, network: MLP, rate: float, damping: float, momentum: float) -> None:
        self._network, self._rate, self._damping, self._momentum = network, rate, damping, momentum
        shapes = [(len(weight), weight.shape[1] + 1) for weight, _ in network.layers]
        self._inputs = [torch.zeros(columns, columns) for _, columns in shapes]
        self._outputs = [torch.zeros(rows, rows) for rows, _ in shapes]
        self._velocities = [torch.zeros(shape) for shape in shapes]
        self._measurements = torch.zeros(())
        self.grad_norm = 0.0  # of the latest step, before the curvature is taken into account

    def measure(self, observation: Tensor, log_likelihood: Callable[[Tensor], Tensor]) -> None:
        """Update the factors. `log_likelihood` scores a fresh sample from the distribution that the outputs define."""
        inputs, sums = [observation], []
        for weight, bias in self._network.layers:
            sums.append(functional.linear(inputs[-1], weight, bias))
            inputs.append(getattr(torch, self._network.activation)(sums[-1]))
        slopes = torch.autograd.grad(log_likelihood(sums[-1]).sum(), sums)
        samples = [*(functional.pad(each.detach(), (0, 1), value=1) for each in inputs[:-1]), *slopes]
        share = max(1 - MEMORY, 1 / float(self._measurements.add_(1)))
        for factor, sample in zip(self._inputs + self._outputs, samples, strict=True):
            factor.addmm_(sample.T, sample, beta=1 - share, alpha=share / len(sample))

    def minimise(self, loss: Tensor, kl: float) -> None:
        plain = torch.autograd.grad(loss, [each for layer in self._network.layers for each in layer])
        gradients = [torch.column_stack(layer) for layer in zip(plain[::2], plain[1::2], strict=True)]
        self.grad_norm = math.hypot(*(float(each.norm()) for each in gradients))
        layers = zip(gradients, self._inputs, self._outputs, strict=True)
        directions = [natural_gradient(*layer, self._damping) for layer in layers]
        rate = bounded_rate(directions, gradients, kl, self._rate)
        for (weight, bias), velocity, direction in zip(self._network.layers, self._velocities, directions, strict=True):
            velocity.lerp_(rate * direction, 1 - self._momentum)
            weight.detach().sub_(velocity[:, :-1])
            bias.detach().sub_(velocity[:, -1])

    def state_dict(self) -> dict[str, Any]:
        tensors = self._measurements, *self._inputs, *self._outputs, *self._velocities
        return {str(at): tensor for at, tensor in enumerate(tensors)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, tensor in self.state_dict().items():
            tensor.copy_(state[name])


def _solved(factor: Tensor, right: Tensor) -> Tensor:
    """A factor that is singular gives numbers that are not finite, which stop the run."""
    solution: Tensor = torch.linalg.solve_ex(factor, right).result
    return solution
