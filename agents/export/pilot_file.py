"""Networks to one self-contained ONNX file, and back to weights."""

from typing import NamedTuple

import numpy as np
import onnx

from alight.agents.export.graph import Graph
from alight.agents.rl.heads import Head
from alight.agents.rl.networks import MLP, Activation, Actor, Critic, Weights
from alight.agents.runs.wrappers import SWAPPED_SIDES
from alight.models.card import METADATA_KEY, Card
from alight.sim.errors import AlightError
from alight.sim.sensors import mirror_of


def export(actor: Actor[Head], critic: Critic | None, card: Card) -> bytes:
    graph, seen, flipped = Graph(), "observation", None
    if card.mirror:
        partner, sign = mirror_of(card.fields)
        pad_dx = graph.node("Gather", seen, graph.constant(np.array([card.fields.index("pad_dx")])), axis=1)
        flipped = graph.node("Less", pad_dx, graph.constant(np.zeros(1, np.float32)))
        image = graph.node("Mul", graph.node("Gather", seen, graph.constant(partner), axis=1), graph.constant(sign))
        seen = graph.node("Where", flipped, image, seen)

    exported = actor.head.export(graph, _walk(graph, actor, "actor", seen))
    for name, source in ("thrusters", exported.thrusters), ("probabilities", exported.probabilities):
        if source and flipped:
            swapped = graph.node("Gather", source, graph.constant(SWAPPED_SIDES), axis=1)
            source = graph.node("Where", flipped, swapped, source)
        if source:
            graph.output(name, source, 3)

    if critic is not None:
        last_axis = graph.constant(np.array([1]))
        inputs = graph.node("Concat", exported.action, seen, axis=1) if critic.kind == "q" else seen
        value = _walk(graph, critic, critic.kind, inputs)
        if critic.kind == "q_each":
            value = graph.node("GatherElements", value, graph.node("Unsqueeze", exported.action, last_axis), axis=1)
        graph.output("value", graph.node("Squeeze", value, last_axis))
    return graph.serialise("observation", len(card.fields), {METADATA_KEY: card.to_json()})


def _walk(graph: Graph, stack: MLP, prefix: str, signal: str) -> str:
    for at, (weight, bias) in enumerate(stack.layers):
        if at:
            signal = graph.node(stack.activation.capitalize(), signal)
        matrix = graph.constant(weight.detach().numpy(), f"{prefix}.weight{at}")
        signal = graph.node(
            "Gemm", signal, matrix, graph.constant(bias.detach().numpy(), f"{prefix}.bias{at}"), transB=1
        )
    return signal


class Networks(NamedTuple):
    """What an exported file holds for training to go on from."""

    weights: Weights
    activation: Activation
    hidden: int
    layers: int
    outputs: int


def networks_in(content: bytes, fields: int) -> Networks:
    graph = onnx.load_from_string(content).graph
    weights = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer if each.raw_data}

    def shapes(prefix: str, inputs: int) -> list[tuple[int, ...]] | None:
        """The shapes of a stack's matrices, if it is one that `export` could have written."""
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
    hidden = max(shape[0] for stack in (actor, *critics) for shape in (stack or [])[:-1])
    activation: Activation = "relu" if any(node.op_type == "Relu" for node in graph.node) else "tanh"
    return Networks(weights, activation, hidden, len(actor) - 1, actor[-1][0])
