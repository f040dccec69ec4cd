"""Mistakes that show in where the gradients go, within a few updates."""

import math
from contextlib import ExitStack
from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook
from torch.overrides import TorchFunctionMode

RECENT = 4  # stamps, among which one must be seen for the watch to count


class TargetWatch(TorchFunctionMode):
    """Notices a gradient that reaches the critic through one of the newest observations.

    Nothing has been done from those yet, so all that a loss can use them for is a target. They are known by the
    last of the `stamps`, in what goes into the critic or into any of its linear layers.
    """

    def __init__(self, critic: nn.Module, stamps: list[float]) -> None:
        super().__init__()
        self._weights, self._stamps = {id(each) for each in critic.parameters()}, stamps
        self.applies = self.flowed = False
        critic.register_forward_hook(lambda _, inputs, result: self._follow(inputs[0], result) if inputs else None)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        is_critics = func is nn.functional.linear and len(args) > 1 and id(args[1]) in self._weights
        return self._follow(args[0], result) if is_critics else result

    def _follow(self, inputs: Tensor, result: Any) -> Any:
        if not (isinstance(result, Tensor) and result.requires_grad):
            return result
        result.register_hook(partial(self._look, inputs.detach().clone()))
        return result.clone()  # An activation that works in place would drop the hook.

    def _look(self, inputs: Tensor, gradient: Tensor) -> None:
        if gradient.shape[: inputs.dim() - 1] != inputs.shape[:-1]:
            return
        stamped = [(inputs == stamp).any(-1) & (inputs == -stamp).any(-1) for stamp in self._stamps[-RECENT:]]
        self.applies |= any(rows.any() for rows in stamped)
        self.flowed |= bool(stamped and gradient[stamped[-1]].nan_to_num().any())


class StaleWatch(ExitStack):
    """Notices a torch optimiser that is about to use a gradient for the second time.

    Used gradients are spoilt, so that any which is added to, and not cleared, shows at the next step.
    """

    def __init__(self) -> None:
        super().__init__()
        self.applies = self.reused = False
        self.enter_context(register_optimizer_step_pre_hook(self._look))
        self.enter_context(register_optimizer_step_post_hook(self._spoil))

    def _spoil(self, optimiser: Optimizer, *_: Any) -> None:
        self.applies = True
        for gradient in _gradients(optimiser):
            gradient.fill_(math.nan)

    def _look(self, optimiser: Optimizer, *_: Any) -> None:
        for gradient in _gradients(optimiser):
            if self.applies and gradient.isnan().any():
                self.reused = True
                gradient.zero_()


def _gradients(optimiser: Optimizer) -> list[Tensor]:
    return [each.grad for group in optimiser.param_groups for each in group["params"] if each.grad is not None]
