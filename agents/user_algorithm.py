"""A user's class, with networks of any kind, made to offer all that one of our algorithms does."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from alight.agents.rl.networks import MLP, Weights
from alight.agents.rl.optimiser import DivergedError
from alight.agents.rl.policy import Policy, evaluating
from alight.agents.rl.protocol import Context, Stateful
from alight.sim.errors import AlightError, quoted
from alight.sim.user_code import their_traceback

OUTPUTS = {
    "switches": (3, "a logit for each thruster"),
    "choice": (8, "a logit for each combination of thrusters"),
    "throttles": (3, "a throttle from -1 to 1 for each thruster"),
}
TRIAL_BATCH = 5
IDLE_STEPS = 10_000  # in a row without a decision, after which a run would never reach its limit


class UserAlgorithm:
    def __init__(self, kind: type, context: Context, actions: str, **parts: Any) -> None:
        self._name, self._counters, self._idle = kind.__name__, context.counters, 0
        inputs = context.collector(drones=1).observation.shape[1]
        with their_traceback():
            self._theirs = theirs = kind(context, context.settings, **parts)
        actor, critic = getattr(theirs, "actor", None), getattr(theirs, "critic", None)
        if not isinstance(actor, nn.Module) or not (critic is None or isinstance(critic, nn.Module)):
            raise AlightError(f"{self._name} must set self.actor, and self.critic if it has one, to torch modules.")
        self.actor, self.critic = actor, critic
        self.parts: Mapping[str, Stateful] = getattr(theirs, "parts", None) or _parts_of(theirs)
        self._policy = policy = Policy(actor, critic, actions)
        with evaluating(policy):
            self._try_out(policy, torch.zeros(TRIAL_BATCH, inputs))
            if context.inherited:
                self._inherit(policy, context.inherited)
            elif context.muted:
                self._quieten(inputs, list(context.muted))

    def step(self) -> dict[str, float]:
        before = self._counters.decisions
        with their_traceback():
            figures = self._theirs.step() or {}
        with torch.no_grad():
            if not sum((each.sum() for each in self._policy.parameters()), torch.zeros(())).isfinite():
                raise DivergedError
        self._idle = self._idle + 1 if self._counters.decisions == before else 0
        if self._idle > IDLE_STEPS:
            raise AlightError(f"{self._name}.step() never flies. Gather experience with a context.collector().")
        try:
            return {str(key): float(torch.as_tensor(each).detach()) for key, each in figures.items()}
        except AttributeError, TypeError, ValueError, RuntimeError:
            raise AlightError(f"{self._name}.step() must return a dict of numbers, not {quoted(figures)}.") from None

    def _try_out(self, policy: Policy, observation: Tensor) -> None:
        """Say now what is wrong with the networks, and not in the middle of an export."""
        width, meaning = OUTPUTS[policy.actions]
        width = getattr(getattr(self.actor, "head", None), "width", width)
        wanted = (
            f"From observations [batch, {observation.shape[1]}], {self._name}.actor must give a tensor "
            f"[batch, {width}], {meaning}, and a critic must give one value for each."
        )
        try:
            with their_traceback():
                outputs = self.actor(observation)
                fits = isinstance(outputs, Tensor) and outputs.shape == (TRIAL_BATCH, width)
                fits = fits and all(len(each) == TRIAL_BATCH for each in policy(observation))
        except (RuntimeError, TypeError, AttributeError) as error:
            raise AlightError(f"the networks do not run: {error}. {wanted}") from error
        if not fits:
            raise AlightError(f"the networks give the wrong outputs. {wanted}")

    def _inherit(self, policy: Policy, weights: Weights) -> None:
        """Take the weights of a generation. Inputs that are new start with no effect."""
        if isinstance(self.actor, MLP) and "actor.weight0" in weights:
            return  # The context has made it from these weights.
        tensors = policy.state_dict()
        olds = {name: torch.tensor(each) for name, each in weights.items() if name.startswith(("actor.", "critic."))}
        if not olds or not all(name in tensors and _fits(old, tensors[name]) for name, old in olds.items()):
            raise AlightError(
                f"the networks of {self._name} are not those that this pilot was trained with. It still flies. "
                "Give a new --pilot name to train them from the start."
            )
        for name, old in olds.items():
            tensors[name].zero_()[tuple(map(slice, old.shape))] = old

    def _quieten(self, inputs: int, muted: list[int]) -> None:
        """The quiet start, for each network whose first layer reads the observation."""
        for part in self.parts.values():
            layers = part.modules() if isinstance(part, nn.Module) else ()
            first = next((layer for layer in layers if isinstance(layer, nn.Linear)), None)
            if first and first.in_features == inputs:
                first.weight[:, muted] = 0


def _fits(old: Tensor, new: Tensor) -> bool:
    more_inputs = old.dim() == new.dim() == 2 and len(old) == len(new) and old.shape[1] < new.shape[1]
    return old.shape == new.shape or more_inputs


def _parts_of(theirs: object) -> dict[str, Stateful]:
    """Every attribute that holds something learned: networks, optimisers and lone parameters."""
    attributes, parts = vars(theirs), dict[str, Stateful]()
    scheduled = any(isinstance(each, LRScheduler) for each in attributes.values())
    for name, each in attributes.items():
        if isinstance(each, Optimizer) and not scheduled:
            parts[name] = OptimiserState(each)
        elif isinstance(each, Tensor) and each.requires_grad and each.is_leaf:
            parts[name] = LoneParameter(each)
        elif hasattr(each, "state_dict") and hasattr(each, "load_state_dict"):
            parts[name] = each
    return parts


class OptimiserState:
    """Restores an optimiser's running averages but not its rates, so that this run's settings take effect."""

    def __init__(self, optimiser: Optimizer) -> None:
        self._optimiser = optimiser

    def state_dict(self) -> dict[str, Any]:
        return {type(self._optimiser).__name__: self._optimiser.state_dict()["state"]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        [averages] = state.values()
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": averages})


class LoneParameter:
    def __init__(self, parameter: Tensor) -> None:
        self._value = parameter.detach()

    def state_dict(self) -> dict[str, Tensor]:
        return {"value": self._value}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._value.copy_(state["value"])
