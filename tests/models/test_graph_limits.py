"""What a graph may do is bounded before it runs, and ordinary exports stay within the bounds."""

import io
import json
from contextlib import suppress

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import parser

from alight.models import pilot as pilots
from alight.models.graph_limits import follow
from alight.models.onnx_outline import FLOAT, Tensor, outline_of
from alight.models.pilot import Pilot
from alight.models.store import ACE_FILE
from alight.sim.env import AlightEnv
from alight.sim.errors import AlightError

CARD = {"fields": ["vx", "vy", "spin"], "frames_per_decision": 4, "actuator": "throttle", "algorithm": "x"}
BATCH = "shape = Shape<end = 1>(observation)"
SLOW = "too slow or too large"


def ints(name, *values):
    return f"{name} = Constant<value = int64[{len(values)}] {{{', '.join(map(str, values))}}}>()"


def carded(model):
    onnx.helper.set_model_props(model, {"alight": json.dumps(CARD)})
    return model.SerializeToString()


def model_of(nodes):
    signature = "(float[batch, 3] observation) => (float[batch, 3] thrusters)"
    body = f"{nodes} thrusters = Sigmoid(observation)"
    return parser.parse_model(f'<ir_version: 8, opset_import: ["": 18]> pilot {signature} {{ {body} }}')


@pytest.fixture
def never_run(monkeypatch):
    monkeypatch.setattr(pilots, "_open", lambda content: pytest.fail("ONNX Runtime was given the graph"))


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (f"{ints('size', 10**5, 10**5)} x = ConstantOfShape(size)", SLOW),
        (f"{ints('size', 0, 2**60)} x = ConstantOfShape(size)", SLOW),
        (f"{ints('size', 280, 280)} x = ConstantOfShape(size) y = MatMul(x, x)", SLOW),
        (f"{ints('times', 1, 10**6)} x = Tile(observation, times)", SLOW),
        (f"{BATCH} size = Concat<axis = 0>(shape, shape, shape, shape) x = ConstantOfShape(size)", "batch of 256"),
        (
            f"{ints('times', 3, 1)} a = Tile(observation, times) x = Gemm<transB = 1>(a, a) "
            "y = MatMul(x, x) z = MatMul(y, y) w = MatMul(z, z)",
            "batch of 256",
        ),
        (
            "x0 = Neg(observation)" + "".join(f" x{n + 1} = Concat<axis = 1>(x{n}, x{n})" for n in range(40)),
            SLOW,
        ),
        (
            f"{ints('axes', 1)} x = Unsqueeze(observation, axes) "
            "y = MaxPool<kernel_shape = [9000], pads = [8999, 8999]>(x)",
            SLOW,
        ),
        (
            f"{ints('axes', 0)} most = ReduceMax<keepdims = 0>(observation, axes) size = Cast<to = 7>(most) "
            "x = ConstantOfShape(size)",
            "may not depend on what it observes",
        ),
        ("x = Split<num_outputs = 2000000000>(observation)", "Split do not fit"),
        ("whole = Cast<to = 7>(observation) x = Mod(whole, whole)", "positive constants"),
        ("x = NonZero(observation)", "operator 'NonZero'"),
        ("x = com.microsoft.Gelu(observation)", "operator 'com.microsoft.Gelu'"),
        ("x = Cast<to = 8>(observation)", "no text"),
        ("".join(f" x{n} = Neg(observation)" for n in range(1000)), "1,000 nodes"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slow_or_huge_graph_is_refused_before_any_of_it_runs(never_run, nodes, cause):
    with pytest.raises(AlightError, match=cause):
        Pilot(carded(model_of(nodes)))


def test_what_would_swell_while_it_is_opened_is_refused(never_run):
    hollow, sparse, nested, wordy = (model_of("") for _ in range(4))
    hollow.graph.initializer.add(name="w", data_type=1, dims=[2**20, 2**20])
    sparse.graph.sparse_initializer.add(dims=[2**40])
    nested.functions.add(name="Sigmoid")
    wordy.graph.doc_string = " " * 3_000_000
    for model, cause in (hollow, SLOW), (sparse, "sparse"), (nested, "functions"), (wordy, "2 MiB"):
        with pytest.raises(AlightError, match=cause):
            Pilot(carded(model))
    with pytest.raises(AlightError, match="intricate"):
        Pilot(carded(model_of("")) + b"\x42\x00" * 8_000_000)


def test_a_graph_that_is_huge_for_one_size_of_batch_is_refused_when_it_meets_that_size():
    nodes = f"{BATCH} {ints('odd', 77)} {ints('huge', 10**11)} met = Equal(shape, odd) size = Where(met, huge, odd)"
    pilot = Pilot(carded(model_of(f"{nodes} x = ConstantOfShape(size)")))
    assert pilot.run(np.zeros((76, 3), np.float32))["thrusters"].shape == (76, 3)
    with pytest.raises(AlightError, match="batch of 77"):
        pilot.run(np.zeros((77, 3), np.float32))


def test_a_large_batch_is_flown_in_parts_with_the_same_answers():
    ace = Pilot.load(ACE_FILE)
    seen = np.random.default_rng(0).normal(size=(600, len(ace.card.fields))).astype(np.float32)
    for name, values in ace.run(seen).items():
        assert values[[0, 300, 599]] == pytest.approx(ace.run(seen[[0, 300, 599]])[name], abs=1e-4)


def shapes_agree(model, drones=6):
    """Every tensor has the shape that was foreseen."""
    outline, tensors = outline_of(model.SerializeToString()), {"observation": Tensor((drones, 3), None, FLOAT)}
    tensors |= outline.weights
    for node in outline.nodes:
        follow(node, tensors)
    names = [name for node in outline.nodes for name in node.outputs]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for name, values in zip(names, session.run(names, {"observation": np.ones((drones, 3), np.float32)}), strict=True):
        assert tensors[name].shape == values.shape, name
        assert values.dtype == bool or onnx.helper.tensor_dtype_to_np_dtype(tensors[name].kind) == values.dtype, name
        assert tensors[name].values is None or np.array_equal(tensors[name].values, values), name


@pytest.mark.parametrize(
    "nodes",
    [
        "a, b = Split<num_outputs = 2, axis = -1>(observation) c = ArgMax<axis = 1>(a) d = Flatten<axis = 0>(a)",
        f"{ints('s', 0, -1, 1)} a = Reshape(observation, s) b = Squeeze(a) c = Transpose<perm = [2, 0, 1]>(a)",
        "a = ReduceSum(observation) b = Gemm<transA = 1>(observation, observation)",
        pytest.param(
            "a = ReduceMean<noop_with_empty_axes = 1>(observation)",
            marks=pytest.mark.xfail(onnxruntime.__version__ < "1.32", reason="ONNX Runtime 1.23 cannot run it"),
        ),
        f"{ints('i', 0, 2)} {ints('p', 1, 0, 2, -1)} a = Gather<axis = 1>(observation, i) b = Pad(a, p) c = Tile(a, i)",
        f"{ints('i', 1)} a = GatherND(observation, i) b = MatMul(observation, a) c = MatMul(b, observation)",
        f"{ints('a', -7, 7)} {ints('b', 2)} c = Div(a, b) d = Cast<to = 9>(c) e = Unsqueeze(observation, b)",
        f"{ints('a', 1)} b = Unsqueeze(observation, a) c = Conv<pads = [4, 1], strides = [2], dilations = [2]>(b, b)",
        f"{ints('i', 0, 1)} {ints('n', 4)} a = OneHot<axis = 0>(i, n, i) b = Expand(n, i)",
    ],
)
def test_shapes_are_foreseen_as_they_come_out(nodes):
    shapes_agree(model_of(nodes))


ENDS = st.integers(-8, 8) | st.sampled_from([-(2**63) + 1, 2**31 - 1, 2**63 - 1])


@given(ENDS, ENDS, st.sampled_from([-2, -1, 1, 3]))
def test_a_slice_is_foreseen_or_refused(start, end, step):
    lists = f"{ints('a', start)} {ints('b', end)} {ints('axes', 0)} {ints('step', step)}"
    try:
        shapes_agree(model_of(f"{lists} x = Slice(observation, a, b, axes, step)"))
    except AlightError:
        assert step < 0


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_garbled_graph_opens_or_is_refused_in_words(changes):
    content = bytearray(carded(model_of(f"{BATCH} x = ConstantOfShape(shape) y = Split<num_outputs = 1>(x)")))
    for at, byte in changes:
        content[at % len(content)] = byte
    with suppress(AlightError):
        assert Pilot(bytes(content)).run(np.zeros((2, 3), np.float32))["thrusters"].shape == (2, 3)


def networks():
    torch = pytest.importorskip("torch")
    sb3 = pytest.importorskip("stable_baselines3")
    nn = torch.nn

    class Busy(nn.Module):
        def __init__(self):
            super().__init__()
            self.wide = nn.Sequential(nn.Linear(3, 512), nn.LayerNorm(512), nn.GELU(), nn.Linear(512, 16), nn.SiLU())
            self.rays = nn.Sequential(nn.Conv1d(2, 4, 3, padding=1), nn.BatchNorm1d(4), nn.ELU(), nn.MaxPool1d(2))
            self.bias = nn.Parameter(torch.zeros(1, 3))

        def forward(self, seen):
            rays = self.rays(nn.functional.pad(self.wide(seen).view(seen.size(0), 2, -1), (1, 1)))
            first, second = (rays @ rays.transpose(1, 2)).softmax(-1).flatten(1).chunk(2, dim=1)
            choice = nn.functional.one_hot(first.argmax(1), 8).float()
            bias = self.bias.expand(seen.shape[0], -1)
            return torch.stack([choice[:, [0, 2, 1]], second[:, :3], bias], dim=-1).mean(-1).clamp(0, 1)

    class Thrusters(nn.Module):
        def __init__(self, kind):
            super().__init__()
            env = AlightEnv(continuous=True, fields=CARD["fields"])
            self.policy = kind("MlpPolicy", env, seed=0, policy_kwargs={"net_arch": [8]}).policy

        def forward(self, seen):
            return self.policy._predict(seen, deterministic=True).clamp(0, 1)

    return torch, [Busy().eval(), Thrusters(sb3.PPO).eval(), Thrusters(sb3.SAC).eval()]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dynamo", [False, True])
def test_ordinary_exports_open_and_act_as_their_networks_do(dynamo, monkeypatch):
    if dynamo:
        pytest.importorskip("onnxscript")
    torch, modules = networks()
    # The newer exporter cannot trace the checks of a distribution's arguments.
    monkeypatch.setattr(torch.distributions.Distribution, "_validate_args", False)
    seen, names = torch.randn(7, 3), {"input_names": ["observation"], "output_names": ["thrusters"]}
    for module in modules[: 2 if dynamo else None]:
        if dynamo:
            batch = ({0: torch.export.Dim("batch")},)
            model = torch.onnx.export(module, (seen[:2],), dynamic_shapes=batch, verbose=False, **names).model_proto
        else:
            axes = {"observation": {0: "batch"}, "thrusters": {0: "batch"}}
            torch.onnx.export(module, (seen[:1],), file := io.BytesIO(), dynamic_axes=axes, dynamo=False, **names)
            model = onnx.load_from_string(file.getvalue())
        thrusters = Pilot(carded(model)).run(seen.numpy())["thrusters"]
        assert thrusters == pytest.approx(module(seen).detach().numpy(), abs=1e-5)
        shapes_agree(model)
