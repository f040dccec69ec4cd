"""A network that was trained outside Alight, saved as a pilot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gymnasium import ObservationWrapper
from gymnasium.vector import VectorObservationWrapper
from torch import Tensor, nn

from alight.agents.export.graph import Graph
from alight.agents.export.networks import Outputs, add_traced, as_choice, blank_observations
from alight.agents.export.pilot_file import pilot_file
from alight.agents.export.stable_baselines import Normalised, StableBaselines
from alight.agents.rl.policy import evaluating, value_of
from alight.models.card import Card, mirror_keys
from alight.models.pilot import Pilot
from alight.sim.errors import AlightError
from alight.sim.files import typed_path, write_bytes
from alight.sim.task import COMBINATIONS, task_of


def save_pilot(actor: Any, path: str | Path, env: Any, critic: nn.Module | None = None) -> None:
    """Write a pilot file, once it is known to fly. `env` is the environment that it was trained in.

    `actor` is a Stable-Baselines3 model, or a torch module from observations to the three thrusters in 0..1. For
    `discrete=True`, a module may give a score for each of the eight actions instead. `critic` gives the values that
    the game shows: V(s), Q(s, a) from `critic(observation, action)`, or a Q for each of the eight actions.
    """
    task, network, about = task_of(env), *_network_of(actor, critic)
    for wrapper in _wrappers(env):
        if isinstance(wrapper, ObservationWrapper | VectorObservationWrapper):
            raise AlightError(f"a pilot cannot take {type(wrapper).__name__} along. Move that step into the network.")
        if vars(wrapper).get("norm_obs"):
            network = Normalised(network, wrapper)
    card = Card(
        fields=task.observe.fields,
        frames_per_decision=task.frames,
        actuator="throttle" if task.continuous else "switch",
        reward=dict(task.reward),
        **mirror_keys(task.mirror.pivot if task.mirror else None),
        **about,
    )
    chooses = _width(network, len(card.fields), task.discrete) == len(COMBINATIONS)

    def add_network(graph: Graph, seen: str) -> Outputs:
        action, *value = add_traced(graph, seen, network, len(card.fields))
        outputs = as_choice(graph, graph.node("Softmax", action, axis=1)) if chooses else Outputs(action)
        return outputs._replace(value=value[0] if value else None)

    content = pilot_file(card, add_network)
    Pilot(content)
    write_bytes(typed_path(path), content)


class Pair(nn.Module):
    """The action, and the value if there is a critic."""

    def __init__(self, actor: nn.Module, critic: nn.Module | None) -> None:
        super().__init__()
        self.actor, self.critic = actor, critic

    def forward(self, observation: Tensor) -> tuple[Tensor, ...]:
        action = self.actor(observation)
        if isinstance(self.actor, StableBaselines):
            action, value = action
            if self.critic is None:
                return action, value.reshape(-1)
        if not isinstance(action, Tensor):
            raise TypeError(f"the actor gives {type(action).__name__}")
        action = action.float()
        if self.critic is None:
            return (action,)
        return action, value_of(self.critic, observation, action, action.shape[-1] == len(COMBINATIONS))


def _network_of(actor: Any, critic: nn.Module | None) -> tuple[nn.Module, dict[str, Any]]:
    """One module for both networks, and what the card can say of their training."""
    if isinstance(actor, nn.Module):
        return Pair(actor, critic), {"algorithm": "torch"}
    if not isinstance(getattr(actor, "policy", None), nn.Module):
        raise AlightError(f"actor must be a torch module or a Stable-Baselines3 model, not {type(actor).__name__}.")
    name = f"sb3-{type(actor).__name__.lower()}"[:40]
    about = {"algorithm": name, "gamma": float(actor.gamma), "decisions": int(actor.num_timesteps)}
    return Pair(StableBaselines(actor), critic), about


def _wrappers(env: Any) -> Iterator[Any]:
    """From the outermost inwards, through the vectors of Gymnasium and Stable-Baselines3."""
    while env is not None:
        yield env
        inside = vars(env)
        env = inside.get("env") or inside.get("venv") or next(iter(inside.get("envs", ())), None)


def _width(network: nn.Module, fields: int, discrete: bool) -> int:
    wanted = (
        f"From float32 observations [batch, {fields}], the actor must give a tensor [batch, 3] of thrusters in 0..1"
    )
    wanted += ", or [batch, 8] of scores." if discrete else "."
    observations = blank_observations(network, fields)
    try:
        with evaluating(network):
            shape = tuple(network(observations)[0].shape)
    except (RuntimeError, TypeError) as error:
        raise AlightError(f"the networks do not run: {error}. {wanted}") from error
    if shape not in [(len(observations), width) for width in ((3, 8) if discrete else (3,))]:
        raise AlightError(f"{len(observations)} observations give {list(shape)}. {wanted}")
    return int(shape[1])
