"""The maths that the algorithms share, as pure functions. Time runs along the first axis."""

import torch
from torch import Tensor

# A weight that could halve for ever would reach 0, which no doubling leaves.
PENALTY_LIMITS = (1e-3, 1e3)


def td_target(reward: Tensor, next_value: Tensor, terminated: Tensor, gamma: float | Tensor) -> Tensor:
    """r + gamma V(s'). A real end has no future, a timeout has. No gradient flows through a target."""
    return reward + gamma * ~terminated * next_value.detach()


def discounted_sums(terms: Tensor, ended: Tensor, decay: float | Tensor) -> Tensor:
    """x_t + decay_t x_(t+1) + ..., up to the end of each flight. All [steps, drones]."""
    sums, carry = terms.numpy().copy(), (~ended * decay).numpy()
    for step in reversed(range(len(sums) - 1)):
        sums[step] += carry[step] * sums[step + 1]
    return torch.from_numpy(sums)


def gae(
    reward: Tensor, value: Tensor, next_value: Tensor, terminated: Tensor, ended: Tensor, gamma: float, lam: float
) -> Tensor:
    """Generalised advantage estimates (Schulman et al., 2016, equation 16). All [steps, drones]."""
    return discounted_sums(td_target(reward, next_value, terminated, gamma) - value, ended, gamma * lam)


def normalised(values: Tensor) -> Tensor:
    return (values - values.mean()) / (values.std(correction=0) + 1e-8)


def value_loss(value: Tensor, target: Tensor) -> Tensor:
    """Half the mean squared error."""
    return 0.5 * torch.nn.functional.mse_loss(value, target)


def clipped_objective(ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """PPO's pessimistic bound for each decision (Schulman et al., 2017, equation 7)."""
    return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)


def adapted_penalty(penalty: float, kl: float, target: float) -> float:
    """The next weight of PPO's KL penalty (Schulman et al., 2017, section 4)."""
    if kl > 1.5 * target:
        penalty *= 2
    elif kl < target / 1.5:
        penalty /= 2
    return min(max(penalty, PENALTY_LIMITS[0]), PENALTY_LIMITS[1])


def step_scale(age: int, decay: int) -> float:
    """The share of the learning rate that is left: a half at an age of `decay` decisions. At 0, all of it."""
    return 1 / (1 + age / decay) if decay else 1


def soft_value(q: Tensor, other_q: Tensor, log_prob: Tensor, temperature: float) -> Tensor:
    """The lower of two critics, plus the worth of staying uncertain (Haarnoja et al., 2018, equation 3)."""
    return torch.minimum(q, other_q) - temperature * log_prob


def jittered(action: Tensor, noise: Tensor, clip: float = 2.0) -> Tensor:
    """An action in -1..1, moved by noise of at most `clip`."""
    return (action + noise.clamp(-clip, clip)).clamp(-1, 1)


def retrace(
    reward: Tensor, q: Tensor, next_value: Tensor, ratio: Tensor, terminated: Tensor, ended: Tensor, gamma: float
) -> Tensor:
    """Targets for Q from another policy's flights (Wang et al., 2017, equation 5). All [steps, drones]."""
    next_trace = ratio.clamp(max=1).roll(-1, 0)
    return q + discounted_sums(td_target(reward, next_value, terminated, gamma) - q, ended, gamma * next_trace)


def within_trust_region(gradient: Tensor, kl_gradient: Tensor, bound: float) -> Tensor:
    """The nearest direction along which the KL grows by at most `bound` (Wang et al., 2017, equation 12)."""
    excess = (kl_gradient * gradient).sum(-1, keepdim=True) - bound
    return gradient - (excess / kl_gradient.square().sum(-1, keepdim=True)).clamp(min=0) * kl_gradient
