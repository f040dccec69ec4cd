"""Whatever a reader is given, it returns something that works or raises AlightError."""

import copy
import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from alight.agents.lab.comparison import AXES
from alight.agents.lab.comparison_files import load_comparison
from alight.agents.plan import Request, plan
from alight.app.play.sharing import last_name
from alight.app.play.tally import tally_of
from alight.models import heritage, runs
from alight.models.card import Card
from alight.models.standings import standings
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import level_from, load_level
from alight.sim.replay import Replay, load_replay
from alight.sim.rewards import TERMS, load_reward, payments, reward_from
from alight.sim.route import problem
from alight.sim.sensors import MIRRORS, Observer
from alight.sim.starts import Starts
from alight.sim.world import World

SAMPLES = Path(__file__).with_name("samples")
STORM = load_level("storm")
LEVEL = STORM.table() | {"cargo": {"rope": 0.6, "mass": 0.2}}
MISSION = {
    "size": [12, 8],
    "drone": {"x": 2, "y": 5, "mass": [0.9, 1.1], "thrust": 1, "lag": 0.1},
    "pad": {"x": 10, "y": 4},
    "sensors": {"noise": 0.1, "delay": 2},
    "medals": [9, 8, 7],
    "stop": [{"x": 6, "y": 4, "width": 1, "refuel": True, "parcel": "collect"}],
    "fan": [{"x": [1, 3], "y": [4, 6], "push": [1, 2]}],
    "tunnel": [{"points": [[2, 5], [10, 5]], "width": 3}],
}
CARD = Card(fields=("pad_dx", "vy"), frames_per_decision=4, actuator="switch", algorithm="ppo", mirror=True)
VALUES = st.recursive(
    st.floats(-3, 10) | st.integers(-1, 3) | st.floats() | st.integers() | st.text() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def places(value):
    """Each container and key in a nested value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@st.composite
def changed(draw, table):
    table = copy.deepcopy(table)
    found = list(places(table))
    container, key = found[draw(st.integers(0, len(found) - 1))]
    if draw(st.integers(0, 5)):
        container[key] = draw(VALUES)
    else:
        del container[key]
    return table


@st.composite
def spliced(draw, content):
    at = draw(st.integers(0, len(content)))
    return content[:at] + draw(st.binary(max_size=4)) + content[at + draw(st.integers(0, 4)) :]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    Replay(STORM, Starts(STORM, 0).take(3)).save(folder / "whole.replay")
    return folder


@given(changed(LEVEL) | changed(MISSION))
def test_a_level_that_is_accepted_can_be_flown(table):
    try:
        level = level_from(table, "fuzz")
    except AlightError:
        return
    world = World(level, before := Starts(level, 0, close=0.5).take(4))
    problem(level)
    world.advance(np.ones((4, 3)), 8)
    paid = payments(dict.fromkeys(TERMS, 1), level, before, world.state)
    assert np.isfinite([*Observer(tuple(MIRRORS))(level, world.state).T, *paid.values()]).all()


@given(spliced(STORM.path.read_bytes()))
def test_a_damaged_level_file(folder, content):
    (folder / "level.toml").write_bytes(content)
    with suppress(AlightError):
        level = load_level(folder / "level.toml")
        assert level_from(level.table(), level.name) == level


@given(st.text(st.characters(categories=["L"]), min_size=1, max_size=40))
@example("AAAͰ")
@example("AขA𓂀A")
def test_a_title_in_utf_8_is_never_taken_for_another_encoding(folder, title):
    assume(title.isprintable())
    (folder / "level.toml").write_bytes(f'title = "{title}"'.encode())
    assert load_level(folder / "level.toml").title == title


@given(changed(load_reward() | {"format": 1}))
def test_a_reward(table):
    with suppress(AlightError):
        assert np.isfinite([reward_from(table)[name] for name in TERMS]).all()


@given(changed(json.loads(CARD.to_json())))
@example(json.loads(CARD.to_json()) | {"algorithm": "0\r\x1b"})
def test_a_card(table):
    try:
        card = Card.from_json(json.dumps(table))
    except AlightError:
        return
    assert Card.from_json(card.to_json()) == card


@given(st.data())
def test_a_replay(folder, data):
    content = (folder / "whole.replay").read_bytes()
    magic, header, frames = content.split(b"\n", 2)
    edited = changed(json.loads(header)).map(lambda table: b"\n".join([magic, json.dumps(table).encode(), frames]))
    (folder / "changed.replay").write_bytes(data.draw(edited | spliced(content)))
    with suppress(AlightError):
        assert np.array_equal(load_replay(folder / "changed.replay").states.x, Starts(STORM, 0).take(3).x)


def open_pilot(path):
    store, name = Store(), path.parent.name.removeprefix("pilot-")
    standings(store.record(name))
    store.baseline(name)
    plan(Request(name), store)
    store.portable(store.load(name))


def open_comparison(path):
    comparison = load_comparison(path.parent)
    assert comparison.conditions and isinstance(comparison.verdict(), str)
    for summary in comparison.ranking():
        assert summary.cells() and all(comparison.band(summary.algorithm, axis) for axis in AXES)


def open_race(path):
    race = load_replay(path)
    assert race.header.frames == len(race.states)


def open_log(path):
    log = runs.RunLog(path)
    log.levels()
    log.save_csv(path.with_suffix(".csv"))


@pytest.mark.parametrize(
    ("file", "lines", "read"),
    [
        ("1.0-whole/pilots/pilot-lark/pilot.json", None, open_pilot),
        ("format-2/pilots/pilot-finch/pilot.json", None, open_pilot),
        ("format-2/pilots/pilot-finch/baseline.json", None, open_pilot),
        ("format-2/pilots/pilot-finch/runs/000001.jsonl", (0, 1, 2), open_log),
        ("format-2/comparisons/variants/comparison.json", None, open_comparison),
        ("format-2/replays/race.replay", (1,), open_race),
        ("format-2/races.json", None, lambda path: tally_of("ace").after(1)),
        ("format-2/signature.json", None, lambda path: last_name()),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_file_in_the_data_folder(home, file, lines, read, data):
    """`lines` are those that hold JSON, if the file is not JSON as a whole."""
    sample, _, inside = file.partition("/")
    if not home.exists():
        shutil.copytree(SAMPLES / sample, home)
    content = (SAMPLES / file).read_bytes()
    parts, at = (content.split(b"\n"), data.draw(st.sampled_from(lines))) if lines else ([content], 0)
    parts[at] = json.dumps(data.draw(changed(json.loads(parts[at])))).encode()
    (home / inside).write_bytes(b"\n".join(parts))
    with suppress(AlightError):
        read(home / inside)


@given(st.data())
def test_a_card_that_carries_levels(data):
    whole = Store().load(str(SAMPLES / "format-2" / "finch.onnx")).card
    table = {key: value for key, value in json.loads(whole.to_json()).items() if key not in ("fields", "reward")}
    with suppress(AlightError):
        card = Card.from_json(json.dumps({**data.draw(changed(table)), "fields": whole.fields}))
        assert len(heritage.record_from("guest", card).learned_levels()) <= 1
