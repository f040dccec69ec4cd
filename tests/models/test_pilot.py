import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import parser

from alight.models.pilot import Pilot
from alight.models.stamp import stamped
from alight.models.store import ACE_FILE
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.state import State

CARD = {"format": 1, "fields": ["vx", "vy", "spin"], "frames_per_decision": 4, "actuator": "switch", "algorithm": "x"}
SIGNATURE = "(float[batch, 3] observation) => (float[batch, 3] thrusters)"
SIGMOID = "thrusters = Sigmoid(observation)"
ENDLESS = """
    turns = Constant<value = int64 {9000000000000000000}>()
    yes = Constant<value = bool {1}>()
    thrusters = Loop(turns, yes, observation) <body = turn (int64 i, bool go, float[] x) => (bool on, float[] y) {
        on = Identity(go)
        y = Sigmoid(x)
    }>"""


def graph(nodes=SIGMOID, signature=SIGNATURE, card=CARD, **changes):
    model = parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> pilot {signature} {{ {nodes} }}')
    if card is not None:
        onnx.helper.set_model_props(model, {"alight": card if isinstance(card, str) else json.dumps(card | changes)})
    return model


def opened(model):
    return Pilot(model.SerializeToString())


@pytest.mark.parametrize(("actuator", "expected"), [("switch", [1, 0, 0]), ("throttle", [0.731, 0.269, 0.5])])
def test_a_pilot_reads_the_fields_of_its_card_in_order_and_acts_by_its_actuator(actuator, expected):
    pilot, state = (
        opened(graph(fields=["spin", "vx", "vy"], actuator=actuator, made_with="a key of another tool")),
        State.zeros(1),
    )
    state.spin[...], state.vx[...] = 3, -3
    thought = pilot.think(load_level("classic"), state)
    assert thought.throttles[0] * 1.0 == pytest.approx(expected, abs=1e-3)
    assert np.array_equal(pilot.throttles(load_level("classic"), state), thought.throttles)
    assert (pilot.has_critic, thought.value) == (False, None)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (graph(card=None), "no Alight card"),
        (graph(card="{"), "its card: not valid JSON"),
        (graph(card="[]"), "must be a table"),
        (graph(card={"format": 1}), "fields is missing"),
        (graph(format=3), "Upgrade Alight"),
        (graph(fields=["vx", "vy", "spn"]), "Did you mean 'spin'"),
        (graph(fields=["vx", "vy"]), r"float32 \[batch, 2\]"),
        (graph(thrusters=["left", "main", "right"]), "in the order main, left, right"),
        (graph(actuator="lever"), "one of switch, throttle"),
        (graph(frames_per_decision=0), "from 1 to 60"),
        (graph(mirror=True), "pad_dx"),
        (graph(mirror=True, fields=["pad_dx", "vy", "left_on"]), "mirror image of each field"),
        (graph("thrusters = Sigmoid(obs)", SIGNATURE.replace("observation", "obs")), "one input 'observation'"),
        (graph("action = Sigmoid(observation)", SIGNATURE.replace("thrusters", "action")), "output 'thrusters'"),
        (graph(signature=SIGNATURE.replace("batch", "1")), "a batch of any size"),
        (graph(signature=SIGNATURE.replace("float", "double")), "float32"),
        (graph("thrusters = Identity(observation)"), "between 0 and 1"),
        (graph("thrusters = Sqrt(observation)"), "not a finite number"),
        (graph("thrusters = Teleport(observation)"), "may not use the operator 'Teleport'"),
        (graph("thrusters = Sigmoid(nothing)"), "not a whole, self-contained ONNX file"),
        (graph(ENDLESS), "may not use the operator 'Loop'"),
        (
            graph("thrusters = Concat<axis = 1>(observation, observation)", SIGNATURE.replace("3] t", "6] t")),
            r"'thrusters' must be float32 \[batch, 3\]",
        ),
        (
            graph("thrusters = Cast<to = 7>(observation)", SIGNATURE.replace("=> (float", "=> (int64")),
            "'thrusters' must be float32",
        ),
        (
            graph(f"{SIGMOID} value = Neg(observation)", SIGNATURE[:-1] + ", float[batch, 3] value)"),
            r"'value' must be float32 \[batch\]",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_file_is_refused_with_its_cause(model, cause):
    with pytest.raises(AlightError, match=cause):
        opened(model)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: b"", "not a whole"),
        (lambda content: b"PK\3\4 a zip file", "not a whole"),
        (lambda content: content[: len(content) // 2], "not a whole"),
        (lambda content: content + bytes(2**24), "larger than the limit"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, change, cause):
    (path := tmp_path / "wren.onnx").write_bytes(change(ACE_FILE.read_bytes()))
    with pytest.raises(AlightError, match=rf"wren\.onnx: .*{cause}"):
        Pilot.load(path)


@pytest.mark.parametrize("where", ["weights.bin", "../{name}/weights.bin", "{folder}/weights.bin"])
@pytest.mark.parametrize("as_node", [False, True])
def test_a_pilot_cannot_read_other_files(tmp_path, monkeypatch, where, as_node):
    monkeypatch.chdir(tmp_path)
    bias = "Constant<value = float[3] {1, 2, 3}>()"
    nodes = "sum = Add(observation, bias) thrusters = Sigmoid(sum)"
    model = graph(f"bias = {bias} {nodes}") if as_node else graph(nodes, SIGNATURE + "<float[3] bias = {1, 2, 3}>")
    assert opened(model).card.algorithm == "x"

    np.ones(3, np.float32).tofile("weights.bin")
    tensor = model.graph.node[0].attribute[0].t if as_node else model.graph.initializer[0]
    tensor.ClearField("float_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=where.format(name=tmp_path.name, folder=tmp_path))
    (tmp_path / "wren.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(AlightError, match="self-contained"):
        Pilot.load(tmp_path / "wren.onnx")


def test_a_number_that_goes_bad_in_flight_is_an_error_and_never_reaches_the_world():
    nodes = "two = Constant<value = float {2}>() sum = Add(observation, two) root = Sqrt(sum) thrusters = Sigmoid(root)"
    pilot, state = opened(graph(nodes)), State.zeros(1)
    state.vy[...] = -9
    with pytest.raises(AlightError, match="not a finite number"):
        pilot.throttles(load_level("classic"), state)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_card_is_brought_up_to_date_however_it_was_written(indent):
    old = opened(graph(card=json.dumps(CARD | {"reward": {"crash": -35}, "made_with": "a tool"}, indent=indent)))
    assert stamped(old.content, old.card) == old.content
    content = stamped(old.content, new := replace(old.card, seconds=12.5))
    assert Pilot(content).card == new
    assert json.loads(onnx.load_from_string(content).metadata_props[0].value)["made_with"] == "a tool"
