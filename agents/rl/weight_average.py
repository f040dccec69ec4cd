"""A running average of a network's weights, which has less of each update's noise than the latest weights do."""

from copy import deepcopy

import torch
from torch import nn

# The average reaches back over about this share of the updates so far, so it never lags far behind.
REACH = 1 / 8


class WeightAverage:
    def __init__(self, live: nn.Module, most_updates: int) -> None:
        self.network = deepcopy(live) if most_updates > 1 else live
        self._live, self._most, self._updates = live, most_updates, 0

    @torch.no_grad()
    def follow(self) -> None:
        if self.network is self._live:
            return
        share = 1 / min(1 + REACH * self._updates, self._most)
        self._updates += 1
        for average, live in zip(self.network.parameters(), self._live.parameters(), strict=True):
            average.lerp_(live, share)
        for kept, live_buffer in zip(self.network.buffers(), self._live.buffers(), strict=True):
            kept.copy_(live_buffer)
