"""Second copies of a network: targets that trail it, and twins that learn beside it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import torch

from alight.agents.rl.networks import MLP, Critic
from alight.agents.rl.protocol import Context

TWIN_SPREAD = 0.01


class TargetNetwork[S: MLP]:
    """A running average of a network's weights. It starts from the weights that it finds when it is first used."""

    def __init__(self, live: S, tau: float) -> None:
        self._network, self._tau, self._begun = deepcopy(live).requires_grad_(False), tau, False
        self._live, self._weights = list(live.parameters()), list(self._network.parameters())

    @property
    def network(self) -> S:
        if not self._begun:
            self._move(1.0)
        return self._network

    def follow(self) -> None:
        self._move(self._tau if self._begun else 1.0)

    @torch.no_grad()
    def _move(self, share: float) -> None:
        self._begun = True
        for weight, live in zip(self._weights, self._live, strict=True):
            weight.lerp_(live, share)

    def state_dict(self) -> dict[str, Any]:
        return {"begun": self._begun, **self._network.state_dict()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        weights = dict(state)
        self._begun = weights.pop("begun")
        self._network.load_state_dict(weights)


@torch.no_grad()
def twin_critics(context: Context, inputs: int) -> tuple[Critic, Critic]:
    first, second = context.critic(inputs, "q"), context.critic(inputs, "q")
    # Twins that inherit the same weights would stay equal for ever.
    for weight in second.parameters():
        weight.add_(torch.randn_like(weight), alpha=TWIN_SPREAD)
    return first, second
