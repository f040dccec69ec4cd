"""The outline of an ONNX file: its nodes, and the shapes of its weights.

The `onnx` package takes 0.4 s to import, and parses a file whole, so that a hostile one fills the memory before it
can be judged. This reads the few fields that matter, by their numbers in onnx.proto, and stops at its limits.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from alight.sim.errors import AlightError
from alight.sim.state import Array

DAMAGED = "not a whole, self-contained ONNX file. Export or copy the pilot again."
MOST_NODES = 1000
MOST_FIELDS = 10 * MOST_NODES
MOST_ATTRIBUTES = 16
LARGEST_OUTLINE = 2 * 1024 * 1024  # all but the weights and the card
# Values are followed only in lists of whole numbers as short as this, which is all that shapes are made from.
LONGEST_LIST = 64
FLOAT, INT32, INT64, STRING, BOOL = 1, 6, 7, 8, 9
WHOLE_TYPES = {INT32: "<i4", INT64: "<i8", BOOL: "?"}
Shape = tuple[int, ...]


class Tensor(NamedTuple):
    shape: Shape
    values: Array | None = None
    kind: int = 0  # ONNX's number for the type of its elements

    @property
    def size(self) -> int:
        """An empty axis counts as one, since a loop over the others may still run."""
        return math.prod(max(1, length) for length in self.shape)


class Node(NamedTuple):
    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


class Outline(NamedTuple):
    inputs: list[str]
    weights: dict[str, Tensor]
    nodes: list[Node]
    metadata: dict[str, str]


class Message:
    """One protobuf message. As in protobuf, the last of a repeated value counts, and repeated messages merge."""

    def __init__(self, data: memoryview) -> None:
        self.size = len(data)
        self._fields: dict[int, list[Any]] = {}
        at = count = 0
        while at < len(data):
            if (count := count + 1) > MOST_FIELDS:
                raise _too_large()
            tag, at = _varint(data, at)
            value: int | memoryview
            if tag & 7 == 0:
                value, at = _varint(data, at)
            else:
                size, at = _varint(data, at) if tag & 7 == 2 else ({1: 8, 5: 4}[tag & 7], at)
                value, at = data[at : at + size], at + size
            if tag & 7 in (0, 2):
                self._fields.setdefault(tag >> 3, []).append(value)
            if tag >> 32 or at > len(data):
                raise AlightError(DAMAGED)

    def __contains__(self, field: int) -> bool:
        return field in self._fields

    def chunks(self, field: int) -> list[memoryview]:
        return [each for each in self._fields.get(field, ()) if isinstance(each, memoryview)]

    def texts(self, field: int) -> list[str]:
        return [str(each, "utf-8") for each in self.chunks(field)]

    def text(self, field: int) -> str:
        return ["", *self.texts(field)][-1]

    def message(self, field: int) -> Message:
        chunks = self.chunks(field)
        return Message(chunks[0] if len(chunks) == 1 else memoryview(b"".join(chunks)))

    def number(self, field: int) -> int:
        return [0, *(each for each in self._fields.get(field, ()) if isinstance(each, int))][-1]

    def numbers(self, field: int) -> list[int]:
        numbers: list[int] = []
        for each in self._fields.get(field, ()):
            if isinstance(each, int):
                numbers.append(each)
            at = 0
            while isinstance(each, memoryview) and at < len(each) and len(numbers) <= LONGEST_LIST:
                number, at = _varint(each, at)
                numbers.append(number)
        if len(numbers) > LONGEST_LIST:
            raise _too_large()
        return numbers


class Reader:
    def __init__(self) -> None:
        self._payload_bytes = self._read_bytes = 0

    def outline(self, content: bytes) -> Outline:
        model = Message(memoryview(content))
        graph = model.message(7)
        if not graph.size:
            raise AlightError(DAMAGED)
        if 25 in model or 15 in graph:
            raise AlightError("a pilot's graph may hold no functions of its own and no sparse weights.")
        if len(graph.chunks(1)) > MOST_NODES:
            raise _too_large()
        weights = {}
        for chunk in graph.chunks(5):
            tensor = Message(chunk)
            if tensor.text(8) in weights:
                raise AlightError(DAMAGED)
            weights[tensor.text(8)] = self._tensor(tensor)
            self._count(len(chunk))
        nodes = [self._node(Message(chunk)) for chunk in graph.chunks(1)]
        metadata = {}
        for entry in map(Message, model.chunks(14)):
            metadata[entry.text(1)] = entry.text(2)
            self._payload_bytes += sum(map(len, entry.chunks(2)))
            self._count(entry.size)
        self._count(model.size - self._read_bytes)
        inputs = [name for chunk in graph.chunks(11) if (name := Message(chunk).text(1)) not in weights]
        return Outline(inputs, weights, nodes, metadata)

    def _count(self, size: int) -> None:
        self._read_bytes += size
        if self._read_bytes - self._payload_bytes > LARGEST_OUTLINE:
            raise _too_large()

    def _node(self, node: Message) -> Node:
        if len(node.chunks(5)) > MOST_ATTRIBUTES:
            raise _too_large()
        attributes = {each.text(1): self._attribute(each) for each in map(Message, node.chunks(5))}
        self._count(node.size)
        domain = node.text(7).removeprefix("ai.onnx")
        operator = f"{node.text(7)}.{node.text(4)}" if domain else node.text(4)
        if operator == "Cast":
            _check_type(attributes["to"])
        return Node(operator, node.texts(1), node.texts(2), attributes)

    def _attribute(self, attribute: Message) -> Any:
        """A whole number, text, a tensor or a list of whole numbers. Real numbers make no difference to the work."""
        match attribute.number(20):
            case 2:
                return attribute.number(3)
            case 3:
                return attribute.text(4)
            case 4:
                return self._tensor(attribute.message(5))
            case 7:
                return attribute.numbers(8)
        return None

    def _tensor(self, tensor: Message) -> Tensor:
        shape, kind = tuple(tensor.numbers(1)), tensor.number(2)
        if 13 in tensor or tensor.number(14):
            raise AlightError(DAMAGED)
        _check_type(kind)
        self._payload_bytes += sum(len(chunk) for field in (4, 5, 7, 9, 10) for chunk in tensor.chunks(field))
        if kind not in WHOLE_TYPES or Tensor(shape).size > LONGEST_LIST:
            return Tensor(shape, None, kind)
        if raw := tensor.chunks(9):
            return Tensor(shape, np.frombuffer(raw[-1], WHOLE_TYPES[kind]).reshape(shape), kind)
        return Tensor(
            shape, np.array(tensor.numbers(7 if kind == INT64 else 5), WHOLE_TYPES[kind]).reshape(shape), kind
        )


def outline_of(content: bytes) -> Outline:
    try:
        return Reader().outline(content)
    except AlightError:
        raise
    except LookupError, ValueError, OverflowError, TypeError:
        raise AlightError(DAMAGED) from None


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    """A signed 64-bit number, and where the next thing begins."""
    if data[at] < 128:
        return data[at], at + 1
    number = 0
    for place, byte in enumerate(data[at : at + 10]):
        number |= (byte & 127) << 7 * place
        if byte < 128:
            return (number + 2**63) % 2**64 - 2**63, at + place + 1
    raise AlightError(DAMAGED)


def _check_type(kind: int) -> None:
    if kind == STRING:
        raise AlightError("a pilot's graph may hold numbers only, and no text.")


def _too_large() -> AlightError:
    limits = f"{MOST_NODES:,} nodes and {LARGEST_OUTLINE // 2**20} MiB apart from its weights"
    return AlightError(f"the graph is too intricate for a pilot. The limits are {limits}.")
