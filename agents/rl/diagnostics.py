"""Figures that tell how learning is going. They work in NumPy, whose calls cost less on so little data."""

import math
from typing import Protocol

import numpy as np
from torch import Tensor


class Measured(Protocol):
    grad_norm: float


def explained_variance(value: Tensor, target: Tensor) -> float:
    """1 if the critic predicts its targets, 0 if it does no better than a constant. NaN if the targets are equal."""
    targets = target.detach().numpy().ravel()
    spread = _spread(targets)
    return 1 - _spread(targets - value.detach().numpy().ravel()) / spread if spread else math.nan


def approx_kl(ratio: Tensor) -> float:
    """KL(old, new), estimated from the probability ratios of the old policy's actions as (r - 1) - log r."""
    ratios = ratio.detach().numpy().clip(1e-30)
    return float((ratios - 1 - np.log(ratios)).mean())


def clip_fraction(ratio: Tensor, clip: float) -> float:
    """The share of the ratios that lie outside PPO's clip."""
    return int(np.count_nonzero(np.abs(ratio.detach().numpy() - 1) > clip)) / ratio.numel()


def grad_norm(*optimisers: Measured) -> float:
    """The length of the latest gradient, over the weights of all these optimisers."""
    return math.hypot(*(each.grad_norm for each in optimisers))


def critic_figures(loss: Tensor, value: Tensor, target: Tensor) -> dict[str, float]:
    return {"critic_loss": loss.item(), "explained_variance": explained_variance(value, target)}


def _spread(values: np.ndarray) -> float:
    deviations = values - values.sum() / len(values)
    return float(deviations @ deviations)
