"""A small ONNX graph, built node by node."""

from typing import Any

from onnx import GraphProto, TensorProto, helper, numpy_helper

from alight.sim.state import Array

IR_VERSION, OPSET = 8, 17


class Graph:
    """Each method returns the name of what it added."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._outputs: list[Any] = []

    def constant(self, values: Array, name: str | None = None) -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def include(self, other: GraphProto, source: str) -> list[str]:
        """Add another graph, with `source` as its first input. Its weights keep their names. Returns its outputs."""
        names = {"": "", other.input[0].name: source} | {each.name: each.name for each in other.initializer}
        self._constants += other.initializer
        for node in other.node:
            for ends in node.input, node.output:
                ends[:] = [names.get(name, f"included/{name}") for name in ends]
            self._nodes.append(node)
        return [names.get(each.name, f"included/{each.name}") for each in other.output]

    def output(self, name: str, source: str, *shape: int) -> None:
        self._nodes.append(helper.make_node("Identity", [source], [name]))
        self._outputs.append(_batch(name, *shape))

    def serialise(self, input_name: str, width: int, metadata: dict[str, str]) -> bytes:
        graph = helper.make_graph(self._nodes, "pilot", [_batch(input_name, width)], self._outputs, self._constants)
        model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)])
        helper.set_model_props(model, metadata)
        return bytes(model.SerializeToString())


def _batch(name: str, *shape: int) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
