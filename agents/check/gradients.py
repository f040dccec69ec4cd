"""Mistakes that show in where the gradients go, within a few updates."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook
from torch.overrides import TorchFunctionMode


class TargetWatch(TorchFunctionMode):
    """Notices a gradient that reaches the critic through one of the newest observations.

    Nothing has been done from those yet, so all that a loss can use them for is a target. They are known by the
    numbers `stamp()` and `-stamp()` in their row of the input to one of the critic's linear layers.
    """

    def __init__(self, critic: nn.Module, stamp: Callable[[], float]) -> None:
        super().__init__()
        self._weights, self._stamp = {id(each) for each in critic.parameters()}, stamp
        self.flowed = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is nn.functional.linear and len(args) > 1 and id(args[1]) in self._weights and result.requires_grad:
            result.register_hook(partial(self._look, args[0].detach().clone()))
            return result.clone()  # An activation that works in place would drop the hook.
        return result

    def _look(self, inputs: Tensor, gradient: Tensor) -> None:
        stamp = self._stamp()
        newest = (inputs == stamp).any(-1) & (inputs == -stamp).any(-1)
        self.flowed |= bool(gradient[newest].nan_to_num().any())


@contextmanager
def watching_for_stale_gradients() -> Iterator[list[Optimizer]]:
    """The list fills with each torch optimiser that is about to use a gradient for the second time.

    Used gradients are spoilt, so that any which is added to, and not cleared, shows at the next step.
    """
    stale: list[Optimizer] = []

    def gradients(optimiser: Optimizer) -> list[Tensor]:
        return [each.grad for group in optimiser.param_groups for each in group["params"] if each.grad is not None]

    def spoil(optimiser: Optimizer, *_: Any) -> None:
        for each in gradients(optimiser):
            each.fill_(math.nan)

    def look(optimiser: Optimizer, *_: Any) -> None:
        for each in gradients(optimiser):
            if each.isnan().any():
                stale.append(optimiser)
                each.zero_()

    with register_optimizer_step_pre_hook(look), register_optimizer_step_post_hook(spoil):
        yield stale
