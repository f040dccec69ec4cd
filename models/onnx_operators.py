"""The ONNX operators that a pilot may use, and the shapes that each gives.

None of them loops or branches, and each one's shapes follow from those of its inputs and from
short lists of whole numbers, whose values are followed too. So a graph's work is known before it runs.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from alight.models.onnx_outline import FLOAT, INT32, INT64, LONGEST_LIST, WHOLE_TYPES, Node, Shape, Tensor
from alight.sim.errors import AlightError
from alight.sim.state import Array

# The input whose type the results have, where that is not the first.
TYPED_BY = {"CastLike": -1, "OneHot": -1, "Where": -1}


class Call:
    """A node with its inputs. A rule that cannot work out its shapes raises a LookupError or a ValueError."""

    def __init__(self, node: Node, inputs: list[Tensor | None]) -> None:
        self.node, self.attributes, self._inputs = node, node.attributes, inputs
        self.given = [each for each in inputs if each is not None]
        self.shape: Shape = self.given[0].shape if self.given else ()
        self.kind = self.given[TYPED_BY.get(node.operator, 0)].kind if self.given else 0  # of the results
        self.products = 0  # multiplications beyond those of one for each number
        self.scratch = 0  # numbers gone through beyond the inputs and the outputs

    def whole(self, at: int, attribute: str = "", default: Any = None) -> list[int]:
        """A list that is an input, or an attribute in older operator sets."""
        tensor = self._inputs[at] if at < len(self._inputs) else None
        if tensor is None:
            return list(self.attributes.get(attribute, default))
        if tensor.values is None:
            raise ValueError
        return [int(each) for each in tensor.values.flat]

    def axis(self, default: int | None = None) -> int:
        axis: int = self.attributes["axis"] if default is None else self.attributes.get("axis", default)
        return range(len(self.shape))[axis]

    def along(self, axis: int, *lengths: int) -> Shape:
        return (*self.shape[:axis], *lengths, *self.shape[axis + 1 :])

    def result(self, shape: Shape, compute: Callable[..., Any] | None = None) -> list[Tensor]:
        values = [each.values for each in self.given]
        if compute is None or any(each is None for each in values) or Tensor(shape).size > LONGEST_LIST:
            return [Tensor(shape)]
        return [Tensor(shape, np.asarray(compute(*values)).reshape(shape))]

    def reshaped(self, shape: Shape) -> list[Tensor]:
        return self.result(shape, lambda values, *_: values)


Rule = Callable[[Call], list[Tensor]]
RULES: dict[str, Rule] = {}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": lambda a, b: (a - np.fmod(a, b)) // b,
    "Equal": np.equal,
    "Where": np.where,
}


def rule(operators: str) -> Callable[[Rule], Rule]:
    def register(shapes: Rule) -> Rule:
        RULES.update(dict.fromkeys(operators.split(), shapes))
        return shapes

    return register


@rule("Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Clip Cos Cosh CumSum Elu Erf Exp Floor Gelu HardSigmoid")
@rule("HardSwish Hardmax IsInf IsNaN LeakyRelu Log LogSoftmax Mish Neg Not Reciprocal Relu Round Selu Shrink Sigmoid")
@rule("Sign Sin Sinh Softmax Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu Trilu CastLike ScatterND")
@rule("ScatterElements BatchNormalization InstanceNormalization LayerNormalization LpNormalization RMSNormalization")
@rule("Bernoulli Dropout RandomNormalLike RandomUniformLike")
def same_shape(call: Call) -> list[Tensor]:
    return [Tensor(call.shape, None, call.attributes.get("dtype", 0))] * len(call.node.outputs)


@rule("Add And Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mul Or Pow PRelu Sub Sum Where Xor")
def broadcast(call: Call) -> list[Tensor]:
    shape = np.broadcast_shapes(*(each.shape for each in call.given))
    call.scratch = Tensor(shape).size * max(0, len(call.given) - 3)
    return call.result(shape, ARITHMETIC.get(call.node.operator))


@rule("Div Mod")
def divide(call: Call) -> list[Tensor]:
    """Dividing the lowest whole number by -1 would end the process."""
    divisor = call.given[1].values
    if call.kind in (INT32, INT64) and (divisor is None or (divisor < 1).any()):
        raise AlightError("a pilot's graph may divide whole numbers only by positive constants.")
    return broadcast(call)


@rule("Identity")
def identity(call: Call) -> list[Tensor]:
    return call.given[:1]


@rule("Cast")
def cast(call: Call) -> list[Tensor]:
    call.kind = call.attributes["to"]
    whole = WHOLE_TYPES.get(call.kind)
    return call.result(call.shape, (lambda values: values.astype(whole)) if whole else None)


@rule("Constant")
def constant(call: Call) -> list[Tensor]:
    ((name, value),) = call.attributes.items()
    if name in ("value_int", "value_ints"):
        return [Tensor(np.shape(value), np.array(value, np.int64), INT64)]
    return [Tensor(*{"value": value, "value_float": ((), None, FLOAT)}[name])]


@rule("ConstantOfShape")
def filled(call: Call) -> list[Tensor]:
    shape = tuple(call.whole(0))
    _, value, call.kind = call.attributes.get("value", Tensor((), None, FLOAT))
    return call.result(shape, None if value is None else lambda _: np.full(shape, value.reshape(())))


@rule("Shape")
def shape_of(call: Call) -> list[Tensor]:
    lengths = call.shape[call.attributes.get("start") : call.attributes.get("end")]
    return [Tensor((len(lengths),), np.array(lengths, np.int64), INT64)]


@rule("Range")
def count_up(call: Call) -> list[Tensor]:
    return [Tensor((len(range(*call.whole(0), *call.whole(1), *call.whole(2))),))]


@rule("Reshape")
def reshape(call: Call) -> list[Tensor]:
    keeps = not call.attributes.get("allowzero")
    shape = [call.shape[at] if keeps and not length else length for at, length in enumerate(call.whole(1))]
    return call.reshaped(_hollow(call.shape).reshape(shape).shape)


@rule("Flatten")
def flatten(call: Call) -> list[Tensor]:
    axis = call.attributes.get("axis", 1)
    return call.reshaped((math.prod(call.shape[:axis]), math.prod(call.shape[axis:])))


@rule("Squeeze")
def squeeze(call: Call) -> list[Tensor]:
    return call.reshaped(_hollow(call.shape).squeeze(tuple(call.whole(1, "axes", ())) or None).shape)


@rule("Unsqueeze")
def unsqueeze(call: Call) -> list[Tensor]:
    return call.reshaped(np.expand_dims(_hollow(call.shape), call.whole(1, "axes")).shape)


@rule("Transpose")
def transpose(call: Call) -> list[Tensor]:
    order = call.attributes.get("perm")
    return call.result(_hollow(call.shape).transpose(order).shape, lambda values: values.transpose(order))


@rule("Expand")
def expand(call: Call) -> list[Tensor]:
    shape = np.broadcast_shapes(call.shape, tuple(call.whole(1)))
    return call.result(shape, lambda values, _: np.broadcast_to(values, shape))


@rule("Tile")
def tile(call: Call) -> list[Tensor]:
    return [Tensor(tuple(length * times for length, times in zip(call.shape, call.whole(1), strict=True)))]


@rule("Concat")
def concat(call: Call) -> list[Tensor]:
    axis = call.axis()
    if any(each.shape != call.along(axis, each.shape[axis]) for each in call.given):
        raise ValueError
    shape = call.along(axis, sum(each.shape[axis] for each in call.given))
    return call.result(shape, lambda *parts: np.concatenate(parts, axis))


@rule("Split")
def split(call: Call) -> list[Tensor]:
    axis, parts = call.axis(0), len(call.node.outputs)
    if call.attributes.get("num_outputs", parts) != parts:
        raise ValueError
    length = call.shape[axis]
    most = -(-length // parts)
    even = [min(most, length - at * most) for at in range(parts)]
    return [Tensor(call.along(axis, part)) for part in call.whole(1, "split", even)]


@rule("Slice")
def cut(call: Call) -> list[Tensor]:
    starts, ends = call.whole(1, "starts"), call.whole(2, "ends")
    axes, steps = call.whole(3, "axes", range(len(starts))), call.whole(4, default=[1] * len(starts))
    cuts = [slice(None)] * len(call.shape)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        # Going backwards from before the start, or to the largest number, ONNX Runtime and NumPy disagree.
        if cuts[axis] != slice(None) or (step < 0 and (start < -call.shape[axis] or end >= call.shape[axis])):
            raise ValueError
        cuts[axis] = slice(start, end, step)
    return call.result(_hollow(call.shape)[tuple(cuts)].shape, lambda values, *_: values[tuple(cuts)])


@rule("Gather")
def gather(call: Call) -> list[Tensor]:
    axis = call.axis(0)
    return call.result(call.along(axis, *call.given[1].shape), lambda values, at: values.take(at, axis))


@rule("GatherElements")
def gather_elements(call: Call) -> list[Tensor]:
    return [Tensor(call.given[1].shape)]


@rule("GatherND")
def gather_nd(call: Call) -> list[Tensor]:
    *places, depth = call.given[1].shape
    return [Tensor((*places, *call.shape[call.attributes.get("batch_dims", 0) + depth :]))]


@rule("Pad")
def pad(call: Call) -> list[Tensor]:
    pads, rank = call.whole(1, "pads"), len(call.shape)
    if call.whole(3, default=range(rank)) != list(range(rank)):
        raise ValueError
    return [Tensor(tuple(map(sum, zip(call.shape, pads[:rank], pads[rank:], strict=True))))]


@rule("OneHot")
def one_hot(call: Call) -> list[Tensor]:
    axis = range(len(call.shape) + 1)[call.attributes.get("axis", -1)]
    return [Tensor((*call.shape[:axis], *call.whole(1), *call.shape[axis:]))]


@rule("ArgMax ArgMin ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd")
@rule("ReduceSum ReduceSumSquare")
def reduce(call: Call) -> list[Tensor]:
    if 0 in call.shape:
        raise ValueError
    every, named = range(len(call.shape)), call.whole(1, "axes", ())
    if call.node.operator.startswith("Arg"):
        named, call.kind = [call.axis(0)], INT64
    axes = {every[axis] for axis in named} or (() if call.attributes.get("noop_with_empty_axes") else every)
    keeps = call.attributes.get("keepdims", 1) == 1
    return [Tensor(tuple(1 if at in axes else call.shape[at] for at in every if keeps or at not in axes))]


@rule("Gemm")
def gemm(call: Call) -> list[Tensor]:
    rows, inner = call.shape[:: -1 if call.attributes.get("transA") else 1]
    _, columns = call.given[1].shape[:: -1 if call.attributes.get("transB") else 1]
    call.products = rows * inner * columns
    return [Tensor((rows, columns))]


@rule("MatMul")
def matmul(call: Call) -> list[Tensor]:
    left, right = (each.shape for each in call.given)
    shape = (*np.broadcast_shapes(left[:-2], right[:-2]), *left[-2:-1], *(right[-1:] if len(right) > 1 else ()))
    call.products = math.prod(shape) * left[-1]
    return [Tensor(shape)]


@rule("Conv AveragePool MaxPool")
def window(call: Call) -> list[Tensor]:
    """Over the range finders, say. The padding must be stated, as torch's exporters do."""
    (batch, channels, *lengths), get = call.shape, call.attributes.get
    filters, depth, *kernel = call.given[1].shape if call.given[1:] else (channels, 0, *get("kernel_shape", ()))
    if get("auto_pad", "NOTSET") != "NOTSET" or get("ceil_mode") or get("kernel_shape", kernel) != kernel:
        raise ValueError
    ones, pads = [1] * len(kernel), get("pads", [0] * 2 * len(kernel))
    padded = [length + pads[at] + pads[at + len(kernel)] for at, length in enumerate(lengths)]
    sizes = zip(padded, kernel, get("dilations", ones), get("strides", ones), strict=True)
    places = [(length - gap * (width - 1) - 1) // stride + 1 for length, width, gap, stride in sizes]
    call.scratch = Tensor((batch, channels, *places, *kernel)).size
    call.products = batch * filters * depth * math.prod(places + kernel)
    shape = (batch, filters, *places)
    return [Tensor(shape), Tensor(shape, None, INT64)][: len(call.node.outputs)]


def _hollow(shape: Shape) -> Array:
    """An array of that shape that takes no memory, so that NumPy can work shapes out."""
    return np.broadcast_to(False, shape)
