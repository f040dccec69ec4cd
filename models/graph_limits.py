"""What a pilot's graph may do, worked out before any of it runs."""

import numpy as np

from alight.models.onnx_operators import RULES, Call
from alight.models.onnx_outline import DAMAGED, FLOAT, Node, Outline, Tensor
from alight.sim.errors import AlightError, quoted

LARGEST_BATCH = 256
MOST_AXES = 8
MOST_WEIGHTS = 2**22
# For each drone. The largest pilot that Alight trains takes about a tenth of either.
MOST_NUMBERS, MOST_PRODUCTS = 2**16, 2**22
# A small batch may do the work of this many more drones.
SPARE_DRONES = 4
# Only products of float32 are sure to have fast code.
SLOW_PRODUCT = 32


def check_work(outline: Outline, drones: int, fields: int) -> None:
    """Refuse a graph that would go through too many numbers, or multiply too many, for a batch of this size."""
    if outline.inputs != ["observation"]:
        raise AlightError("a pilot needs the one input 'observation' and the output 'thrusters'.")
    tensors = {"observation": Tensor((drones, fields), None, FLOAT), **outline.weights}
    weights = sum(each.size for each in outline.weights.values())
    numbers = products = 0
    for node in outline.nodes:
        call, results = follow(node, tensors)
        if node.operator == "Constant":
            weights += results[0].size
        numbers += call.scratch + sum(each.size for each in call.given + results)
        products += call.products * (1 if call.kind == FLOAT else SLOW_PRODUCT)
        # Weights are read once for a batch, and may be transposed on the way.
        if (
            weights > MOST_WEIGHTS
            or numbers > 4 * weights + MOST_NUMBERS * (drones + SPARE_DRONES)
            or products > MOST_PRODUCTS * (drones + SPARE_DRONES)
        ):
            raise AlightError(
                f"the graph is too slow or too large for a pilot, in a batch of {drones}. For each drone it may go "
                f"through {MOST_NUMBERS:,} numbers and multiply {MOST_PRODUCTS:,}."
            )


def follow(node: Node, tensors: dict[str, Tensor]) -> tuple[Call, list[Tensor]]:
    """Add a node's outputs to the tensors."""
    if node.operator not in RULES:
        raise AlightError(f"a pilot's graph may not use the operator {quoted(node.operator)}. See docs/python.md.")
    if any(name and name not in tensors for name in node.inputs) or any(name in tensors for name in node.outputs):
        raise AlightError(DAMAGED)
    call = Call(node, [tensors[name] if name else None for name in node.inputs])
    try:
        with np.errstate(all="raise"):
            results = [Tensor(shape, values, kind or call.kind) for shape, values, kind in RULES[node.operator](call)]
        if any(len(each.shape) > MOST_AXES or min(each.shape, default=0) < 0 for each in call.given + results):
            raise ValueError
        tensors.update((name, each) for name, each in zip(node.outputs, results, strict=True) if name)
    except AlightError:
        raise
    except LookupError, ValueError, TypeError, ArithmeticError, AttributeError:
        raise AlightError(
            f"the shapes in the graph's {node.operator} do not fit. The graph must run on a batch of any size with "
            "the fields of its card, and its shapes may not depend on what it observes."
        ) from None
    return call, results
