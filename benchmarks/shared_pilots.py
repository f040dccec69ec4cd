"""Time and memory to open ace, to run the heaviest graph that is allowed, and to refuse those that are not.

python benchmarks/shared_pilots.py
"""

import json
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import onnx
import psutil
from onnx import parser

from alight.models.graph_limits import LARGEST_BATCH
from alight.models.pilot import Pilot
from alight.models.store import ACE_FILE
from alight.sim.errors import AlightError

CARD = {"fields": ["vx", "vy", "spin"], "frames_per_decision": 4, "actuator": "switch", "algorithm": "x"}
SQUARE = "size = Constant<value = int64[2] {30000, 30000}>() x = ConstantOfShape(size) y = MatMul(x, x)"
BY_BATCH = "n = Shape<end = 1>(observation) size = Concat<axis = 0>(n, n, n, n) x = ConstantOfShape(size)"
WIDE = "x = MatMul(observation, first) y = MatMul(x, second)"


def pilot_file(nodes: str, **weights: tuple[int, int]) -> bytes:
    signature = "(float[batch, 3] observation) => (float[batch, 3] thrusters)"
    text = f'<ir_version: 8, opset_import: ["": 18]> p {signature} {{ {nodes} thrusters = Sigmoid(observation) }}'
    model = parser.parse_model(text)
    for name, shape in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(shape, np.float32), name))
    onnx.helper.set_model_props(model, {"alight": json.dumps(CARD)})
    return bytes(model.SerializeToString())


def refuse(content: bytes) -> None:
    try:
        Pilot(content)
    except AlightError:
        return
    raise SystemExit("It opened.")


def report(what: str, work: Callable[[], object]) -> None:
    """The median of five, and the most that Python held beside all that the process holds afterwards."""
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    work()
    memory = tracemalloc.get_traced_memory()[1] + psutil.Process().memory_info().rss
    tracemalloc.stop()
    print(f"{what:44} {1000 * np.median(seconds):8.1f} ms {memory / 2**20:6.0f} MiB")


if __name__ == "__main__":
    report("open ace", partial(Pilot, ACE_FILE.read_bytes()))
    report("refuse a graph that is huge on opening", partial(refuse, pilot_file(SQUARE)))
    report("refuse one that is huge on large batches", partial(refuse, pilot_file(BY_BATCH)))
    report("refuse 16 MB of empty messages", partial(refuse, pilot_file("") + b"\x42\x00" * 8_000_000))
    heaviest = Pilot(pilot_file(WIDE, first=(3, 2000), second=(2000, 2000)))
    report("run four million weights on a full batch", partial(heaviest.run, np.ones((LARGEST_BATCH, 3), np.float32)))
