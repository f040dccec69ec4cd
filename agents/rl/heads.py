"""Action heads: what turns a network's last layer into actions."""

import math
from typing import Any, Protocol

import numpy as np
import torch
from gymnasium import Space, spaces
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional


class Head(Protocol):
    width: int  # how many outputs it needs from the last layer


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


class Choice:
    """One choice among several, from a softmax."""

    def __init__(self, count: int) -> None:
        self.width = count

    def sample(self, logits: Tensor) -> Tensor:
        # The Gumbel-max trick, which is several times faster than torch.multinomial.
        return (logits - torch.rand_like(logits).log_().neg_().log_()).argmax(-1)

    def log_probs(self, logits: Tensor) -> Tensor:
        # Over a short last axis, torch's softmax does not use vector instructions.
        return logits.movedim(-1, 0).log_softmax(0).movedim(0, -1)

    def log_prob(self, logits: Tensor, action: Tensor) -> Tensor:
        return self.log_probs(logits).gather(-1, action[..., None])[..., 0]

    def entropy(self, logits: Tensor) -> Tensor:
        log_p = self.log_probs(logits)
        return -(log_p.exp() * log_p).sum(-1)

    def kl(self, old: Tensor, new: Tensor) -> Tensor:
        log_p = self.log_probs(old)
        return (log_p.exp() * (log_p - self.log_probs(new))).sum(-1)


class Throttles:
    """One continuous action for each output, from -1 to 1."""

    def __init__(self, space: Space[object]) -> None:
        if not isinstance(space, spaces.Box) or not space.is_bounded():
            raise TypeError(f"this algorithm needs a bounded Box of actions, not {space}")
        self.width = self.count = space.shape[0]

    def action(self, outputs: Tensor) -> Tensor:
        return outputs.tanh()


class GaussianThrottles(Throttles):
    """Throttles drawn from a Gaussian and squashed by tanh. The outputs are the means, then the log deviations."""

    LOG_DEVIATIONS = (-5.0, 2.0)

    def __init__(self, space: Space[object]) -> None:
        super().__init__(space)
        self.width = 2 * self.count

    def action(self, outputs: Tensor) -> Tensor:
        return outputs[..., : self.count].tanh()

    def sample(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """An action that gradients flow through, and its log-density (Haarnoja et al., 2018, appendix C)."""
        mean, log_deviation = outputs.chunk(2, -1)
        log_deviation, noise = log_deviation.clamp(*self.LOG_DEVIATIONS), torch.randn(mean.shape)
        drawn = torch.addcmul(mean, noise, log_deviation.exp())
        action = drawn.tanh()
        log_gaussian = -0.5 * (noise.square() + math.log(2 * math.pi)) - log_deviation
        log_jacobian = (1 + 1e-6 - action.square()).log()
        return action, (log_gaussian - log_jacobian).sum(-1)


def middle_and_reach(space: spaces.Box) -> tuple[NDArray[Any], NDArray[Any]]:
    """An action from -1 to 1 is `middle + reach * action` in the space."""
    return (space.high + space.low) / 2, (space.high - space.low) / 2


def discrete_head(space: Space[object]) -> Switches | Choice:
    if isinstance(space, spaces.MultiBinary):
        return Switches(int(np.prod(space.shape)))
    if isinstance(space, spaces.Discrete):
        return Choice(int(space.n))
    raise TypeError(f"this algorithm needs MultiBinary or Discrete actions, not {space}")
