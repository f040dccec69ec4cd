"""Networks as nodes of a graph: ours layer by layer, which takes a millisecond, and any other by tracing."""

import io
import warnings
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import nn

from alight.agents.export.graph import OPSET, Graph
from alight.agents.rl.heads import Choice, Head, Throttles
from alight.agents.rl.networks import MLP, Actor, Critic
from alight.agents.rl.policy import Policy, evaluating
from alight.models.card import Card
from alight.sim.errors import AlightError
from alight.sim.task import COMBINATIONS
from alight.sim.user_code import their_traceback


class Outputs(NamedTuple):
    """Names of nodes."""

    thrusters: str
    probabilities: str | None = None  # where `thrusters` does not show them
    value: str | None = None


def add_mlps(graph: Graph, seen: str, actor: Actor[Head], critic: Critic | None) -> Outputs:
    head, last_layer = actor.head, _add_mlp(graph, seen, actor, "actor")
    if isinstance(head, Throttles):
        if head.count < head.width:
            last_layer = graph.node("Gather", last_layer, graph.constant(np.arange(head.count)), axis=1)
        action = graph.node("Tanh", last_layer)
        outputs = as_throttles(graph, action)
    elif isinstance(head, Choice):
        action = graph.node("Softmax", last_layer, axis=1)
        outputs = as_choice(graph, action)
    else:
        action = graph.node("Sigmoid", last_layer)
        outputs = Outputs(action)
    if critic is None:
        return outputs
    inputs = graph.node("Concat", action, seen, axis=1) if critic.kind == "q" else seen
    value = _add_mlp(graph, inputs, critic, critic.kind)
    if critic.kind == "q_each":
        value = graph.node("GatherElements", value, graph.node("ArgMax", action, axis=1), axis=1)
    return outputs._replace(value=graph.node("Squeeze", value, graph.constant(np.array([1]))))


def add_policy(graph: Graph, seen: str, actor: nn.Module, critic: nn.Module | None, card: Card) -> Outputs:
    """An actor and a critic of any kind, as `Policy` reads them."""
    with evaluating(actor):
        width = actor(blank_observations(actor, len(card.fields))).shape[1]
    actions = "throttles" if card.actuator == "throttle" else "choice" if width == len(COMBINATIONS) else "switches"
    action, *value = add_traced(graph, seen, Policy(actor, critic, actions), len(card.fields))
    outputs = Outputs(action) if actions == "switches" else READINGS[actions](graph, action)
    return outputs._replace(value=value[0] if value else None)


def add_traced(graph: Graph, seen: str, network: nn.Module, fields: int) -> list[str]:
    """The outputs of any module that runs on observations."""
    file = io.BytesIO()
    with evaluating(network), warnings.catch_warnings(action="ignore"):
        try:
            with their_traceback():
                # The newer exporter needs onnxscript, and seconds for each generation. The last two options leave
                # every weight in the file under its own name, so that training can go on from it.
                torch.onnx.export(
                    network,
                    (blank_observations(network, fields),),
                    file,  # type: ignore[arg-type]
                    input_names=["observation"],
                    dynamic_axes={"observation": {0: "batch"}},
                    opset_version=OPSET,
                    dynamo=False,
                    do_constant_folding=False,
                    keep_initializers_as_inputs=True,
                )
        except RuntimeError as error:
            reason = str(error).strip().partition("\n")[0]
            raise AlightError(f"the networks cannot be written as ONNX: {reason}") from error
    return graph.include(onnx.load_from_string(file.getvalue()).graph, seen)


def blank_observations(network: nn.Module, fields: int) -> torch.Tensor:
    """A small batch, on the device of the network's weights."""
    return torch.zeros(2, fields, device=next((each.device for each in network.parameters()), None))


def as_choice(graph: Graph, chances: str) -> Outputs:
    """From the chance of each combination of thrusters."""
    combinations = graph.constant(COMBINATIONS)
    likeliest = graph.node("ArgMax", chances, axis=1, keepdims=0)
    return Outputs(graph.node("Gather", combinations, likeliest), graph.node("MatMul", chances, combinations))


def as_throttles(graph: Graph, action: str) -> Outputs:
    """From actions that run from -1 to 1."""
    half = graph.constant(np.full(3, 0.5, np.float32))
    return Outputs(graph.node("Add", graph.node("Mul", action, half), half))


READINGS = {"choice": as_choice, "throttles": as_throttles}


def _add_mlp(graph: Graph, signal: str, network: MLP, prefix: str) -> str:
    for at, (weight, bias) in enumerate(network.layers):
        if at:
            signal = graph.node(network.activation.capitalize(), signal)
        matrix = graph.constant(weight.detach().numpy(), f"{prefix}.weight{at}")
        signal = graph.node(
            "Gemm", signal, matrix, graph.constant(bias.detach().numpy(), f"{prefix}.bias{at}"), transB=1
        )
    return signal
