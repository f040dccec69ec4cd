"""Returns that span several steps: to the end of a rollout, and to the end of a flight."""

from typing import NamedTuple

import torch
from torch import Tensor

from alight.agents.rl.maths import discounted_sums
from alight.agents.rl.rollouts import Transitions


class NStepTransitions(NamedTuple):
    """From a decision to the end of its flight or of its rollout, whichever comes first."""

    observation: Tensor
    action: Tensor
    reward: Tensor  # the discounted sum on the way
    next_observation: Tensor
    terminated: Tensor
    discount: Tensor  # gamma to the power of the steps taken


def n_step_transitions(rollout: Transitions, gamma: float) -> NStepTransitions:
    """One for each decision, [steps, drones, ...]. Those of a rollout of one step are its plain transitions."""
    steps, drones = rollout.reward.shape
    now = torch.arange(steps)[:, None]
    last = torch.where(rollout.ended, now, steps - 1).flip(0).cummin(0).values.flip(0)
    rows = (last * drones + torch.arange(drones)).flatten()
    return NStepTransitions(
        rollout.observation,
        rollout.action,
        discounted_sums(rollout.reward, rollout.ended, gamma),
        rollout.next_observation.flatten(0, 1).index_select(0, rows).view_as(rollout.next_observation),
        rollout.terminated.gather(0, last),
        gamma ** (last - now + 1),
    )


class MonteCarloReturns:
    """Holds each decision back until its flight has ended and its return is known."""

    def __init__(self, gamma: float) -> None:
        self._gamma = gamma
        self._waiting: list[Tensor] = []  # observation, action, return so far, discount so far, drone

    def add(self, rollout: Transitions) -> list[Tensor]:
        """The observations, actions and returns, flat, of the flights that have ended in this rollout."""
        steps, drones = rollout.reward.shape
        sums = discounted_sums(rollout.reward, rollout.ended, self._gamma)
        discounts = (self._gamma ** torch.arange(steps, 0, -1))[:, None].expand(steps, drones)
        columns = rollout.observation, rollout.action, sums, discounts, torch.arange(drones).expand(steps, drones)
        rows, ends = [each.flatten(0, 1) for each in columns], rollout.ended.flip(0).cumsum(0).flip(0) > 0
        known = ends.flatten()
        if self._waiting:
            _, _, so_far, discount, drone = self._waiting
            so_far += discount * sums[0, drone]
            discount *= self._gamma**steps
            rows = [torch.cat(pair) for pair in zip(self._waiting, rows, strict=True)]
            known = torch.cat([ends[0, drone], known])
        ready, waiting = known.nonzero()[:, 0], (~known).nonzero()[:, 0]
        self._waiting = [each.index_select(0, waiting) for each in rows]
        return [each.index_select(0, ready) for each in rows[:3]]
