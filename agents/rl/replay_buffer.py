"""Past experience, for the algorithms that learn from it again. It is not saved, and refills when a run resumes."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from alight.agents.rl.returns import NStepTransitions, n_step_transitions
from alight.agents.rl.rollouts import Transitions

if TYPE_CHECKING:
    from alight.agents.algorithms.settings import ReplaySettings


class RingBuffer:
    """The newest `capacity` rows of several tensors that share their first axis."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._added = capacity, 0
        self._columns: list[Tensor] = []

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, columns: Sequence[Tensor]) -> None:
        columns = [each[-self._capacity :] for each in columns]
        self._columns = self._columns or [each.new_empty(self._capacity, *each.shape[1:]) for each in columns]
        start, count = self._added % self._capacity, len(columns[0])
        fits = min(count, self._capacity - start)
        for kept, new in zip(self._columns, columns, strict=True):
            kept[start : start + fits], kept[: count - fits] = new[:fits], new[fits:]
        self._added += count

    def sample(self, count: int) -> list[Tensor]:
        rows = torch.randint(len(self), (count,))
        return [each.index_select(0, rows) for each in self._columns]


class ReplayBuffer:
    """Single decisions, each with the rewards up to the end of its rollout."""

    def __init__(self, settings: ReplaySettings) -> None:
        self._settings, self._ring = settings, RingBuffer(settings.buffer)

    def add(self, rollout: Transitions) -> None:
        self._ring.add([each.flatten(0, 1) for each in n_step_transitions(rollout, self._settings.gamma)])

    def batches(self) -> Iterator[NStepTransitions]:
        """One for each update that follows a rollout, and none until enough has been gathered."""
        settings = self._settings
        if len(self._ring) >= min(settings.warm_up, settings.buffer):
            for _ in range(settings.updates):
                yield NStepTransitions(*self._ring.sample(settings.batch))
