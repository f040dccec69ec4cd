"""Networks to one self-contained ONNX file, and back to weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import onnx
from torch import nn

from alight.agents.export.graph import Graph
from alight.agents.export.networks import Outputs, add_mlps, add_policy
from alight.agents.rl.networks import Activation, Actor, Critic, Weights
from alight.models.card import METADATA_KEY, Card
from alight.sim.errors import AlightError
from alight.sim.mirror import SWAPPED_SIDES, Mirror


def export(actor: nn.Module, critic: nn.Module | None, card: Card) -> bytes:
    """An algorithm's networks, ours or a user's."""
    if isinstance(actor, Actor) and (critic is None or isinstance(critic, Critic)):
        return pilot_file(card, lambda graph, seen: add_mlps(graph, seen, actor, critic))
    return pilot_file(card, lambda graph, seen: add_policy(graph, seen, actor, critic, card))


def pilot_file(card: Card, add_networks: Callable[[Graph, str], Outputs]) -> bytes:
    """`add_networks` is given the observation as it was seen in training. The card's mirror goes round them."""
    graph, seen, flipped = Graph(), "observation", None
    if card.pivot:
        mirror = Mirror(card.fields, card.pivot)
        pivot = graph.node("Gather", seen, graph.constant(np.array([mirror.pivot_at])), axis=1)
        flipped = graph.node("Less", pivot, graph.constant(np.zeros(1, np.float32)))
        partners = graph.node("Gather", seen, graph.constant(mirror.partner), axis=1)
        seen = graph.node("Where", flipped, graph.node("Mul", partners, graph.constant(mirror.sign)), seen)

    outputs = add_networks(graph, seen)
    for name, source in ("thrusters", outputs.thrusters), ("probabilities", outputs.probabilities):
        if source and flipped:
            swapped = graph.node("Gather", source, graph.constant(SWAPPED_SIDES), axis=1)
            source = graph.node("Where", flipped, swapped, source)
        if source:
            graph.output(name, source, 3)
    if outputs.value:
        graph.output("value", outputs.value)
    return graph.serialise("observation", len(card.fields), {METADATA_KEY: card.to_json()})


def weights_in(content: bytes) -> Weights:
    """Every tensor in a pilot file, by name."""
    return _weights(onnx.load_from_string(content).graph)


def _weights(graph: onnx.GraphProto) -> Weights:
    return {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer if each.raw_data}


class Networks(NamedTuple):
    """What an exported file holds for training to go on from."""

    weights: Weights
    activation: Activation
    hidden: int
    layers: int
    outputs: int


def networks_in(content: bytes, fields: int) -> Networks:
    graph = onnx.load_from_string(content).graph
    weights = _weights(graph)

    def shapes(prefix: str, inputs: int) -> list[tuple[int, ...]] | None:
        """The shapes of a network's matrices, if it is one that `export` could have written."""
        found: list[tuple[int, ...]] = []
        while (weight := weights.get(f"{prefix}.weight{len(found)}")) is not None:
            bias = weights.get(f"{prefix}.bias{len(found)}")
            if bias is None or bias.ndim != 1 or weight.shape != (len(bias), found[-1][0] if found else inputs):
                return None
            found.append(weight.shape)
        return found

    actor = shapes("actor", fields)
    critics = [shapes("value", fields), shapes("q", fields + 3), shapes("q_each", fields)]
    if not actor or len(actor) < 2 or any(each is None or len(each) not in (0, len(actor)) for each in critics):
        raise AlightError("this pilot was not made by Alight, so it flies but cannot be trained. Name another --pilot.")
    hidden = max(shape[0] for network in (actor, *critics) for shape in (network or [])[:-1])
    activation: Activation = "relu" if any(node.op_type == "Relu" for node in graph.node) else "tanh"
    return Networks(weights, activation, hidden, len(actor) - 1, actor[-1][0])
