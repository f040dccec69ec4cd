"""Any actor and critic, read in one way: the action that the policy likes best, and what the critic makes of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature

import torch
from torch import Tensor, nn

from alight.agents.rl.heads import Throttles
from alight.agents.rl.networks import Actor, Critic


class Policy(nn.Module):
    """`actions` says what the actor gives, and so what `forward` makes of it.

    switches   a logit for each switch                      the chance that each is on
    choice     a logit, or a value, for each choice         the chance of each choice
    throttles  the actions, which are cut off at -1 and 1   those actions

    The critic gives V(s) as [batch] or [batch, 1], Q(s, a) from `critic(observation, action)`, or a Q for each choice.
    """

    def __init__(self, actor: nn.Module, critic: nn.Module | None, actions: str) -> None:
        super().__init__()
        self.actor, self.critic, self.actions = actor, critic, actions

    def forward(self, observation: Tensor) -> tuple[Tensor, ...]:
        """The action, and after it the value, [batch], if there is a critic."""
        outputs = self.actor(observation)
        if self.actions == "switches":
            action = outputs.sigmoid()
        elif self.actions == "choice":
            action = outputs.softmax(1)
        elif isinstance(self.actor, Actor) and isinstance(self.actor.head, Throttles):
            action = self.actor.head.action(outputs)
        else:
            action = outputs.clamp(-1, 1)
        if self.critic is None:
            return (action,)
        return action, value_of(self.critic, observation, action, self.actions == "choice")


def value_of(critic: nn.Module, observation: Tensor, action: Tensor, is_choice: bool) -> Tensor:
    if isinstance(critic, Critic) and critic.kind == "q":
        return critic.q(observation, action)
    needed = [each for each in signature(critic.forward).parameters.values() if each.default is each.empty]
    value: Tensor = critic(observation, action) if len(needed) == 2 else critic(observation)
    if is_choice and value.shape == action.shape:
        value = value.gather(1, action.argmax(1, keepdim=True))
    return value.reshape(-1)


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    """No gradients, no dropout and no learning of statistics. Each layer then goes back to its own mode."""
    modes = {layer: layer.training for layer in network.modules()}
    network.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode
