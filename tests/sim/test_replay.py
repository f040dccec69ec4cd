import json
import zlib
from dataclasses import replace

import numpy as np
import pytest

from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.replay import MOST_FRAMES, Replay, load_replay, read_header
from alight.sim.starts import Starts
from alight.sim.state import QUANTITIES, State
from alight.sim.world import World


@pytest.fixture(scope="module")
def replay():
    level = load_level("storm")
    world = World(level, Starts(level, 0).take(1))
    states = [world.state]
    while not world.state.outcome:
        world.advance(np.array([[0.3, 0.2, 0]]))
        states.append(world.state)
    return Replay(level, State.join(states), flier="Zoë", flown_at=1e9, seed=2**63 - 1, speed=0.35, assist=True)


def with_header(content, **changes):
    magic, header, frames = content.split(b"\n", 2)
    return b"\n".join([magic, json.dumps(json.loads(header) | changes).encode(), frames])


def test_a_replay_comes_back_as_it_was_saved(replay, tmp_path):
    replay.save(path := tmp_path / "flight.replay")
    loaded = load_replay(path)
    assert np.array_equal(loaded.states.table, replay.states.table)
    assert (loaded.level, loaded.outcome) == (replay.level, replay.outcome)
    assert read_header(path) == loaded.header == replay.header


def test_rows_are_read_by_name_and_those_that_are_missing_have_their_defaults(replay, tmp_path):
    replay.save(path := tmp_path / "flight.replay")
    names = [name for name in reversed(QUANTITIES) if name not in ("lift", "leg", "fuel_at_stop")]
    rows = [*(getattr(replay.states, name) for name in names), np.ones(len(replay.states))]
    magic, header, _ = with_header(path.read_bytes(), quantities=[*names, "from_a_later_release"]).split(b"\n", 2)
    path.write_bytes(b"\n".join([magic, header, zlib.compress(np.array(rows, "<f8").tobytes())]))
    assert np.array_equal(load_replay(path).states.table, replay.states.table)


def test_a_race_keeps_both_flights_and_its_stamp(replay, tmp_path):
    rival = replace(replay, states=replay.states[:9], flier="ace")
    replace(replay, rival=rival, owner="Wren").save(path := tmp_path / "race.replay")
    loaded = load_replay(path)
    assert (loaded.owner, loaded.rival.flier, read_header(path).rival.seconds) == ("Wren", "ace", pytest.approx(8 / 60))
    assert np.array_equal(loaded.rival.states.table, rival.states.table)
    assert np.array_equal(loaded.states.table, replay.states.table)


def test_a_world_flies_on_from_any_frame_as_the_flight_did(replay):
    world = World(replay.level, replay.states[20])
    world.advance(np.array([[0.3, 0.2, 0]]), 10)
    assert world.state.table == pytest.approx(replay.states[30].table, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: b"", "not an Alight replay"),
        (lambda content: content[:60], "not valid JSON"),
        (lambda content: content[:-1], "damaged or cut short"),
        (lambda content: content[:-99] + bytes([content[-99] ^ 1]) + content[-98:], "damaged or cut short"),
        (lambda content: with_header(content, frames=2), "damaged or cut short"),
        (lambda content: with_header(content, frames=10**9), "frames must be"),
        (lambda content: with_header(content, format=3, colour="red"), "Upgrade Alight"),
        (lambda content: with_header(content, quantities=["x"]), "quantities"),
        (lambda content: with_header(content, level={"fuel": 0}), "fuel must be"),
        (lambda content: content + bytes(2**25), "larger than the limit"),
    ],
)
def test_a_damaged_replay_is_refused_by_name(replay, tmp_path, change, cause):
    replay.save(path := tmp_path / "flight.replay")
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(AlightError, match=rf"flight\.replay: .*{cause}"):
        load_replay(path)


@pytest.mark.parametrize(
    ("quantity", "value"), [("x", np.nan), ("vy", 1e300), ("outcome", 9), ("outcome", 0.5), ("leg", 1)]
)
def test_values_that_no_flight_has_are_refused(replay, tmp_path, quantity, value):
    states = replay.states.copy()
    getattr(states, quantity)[3] = value
    replace(replay, states=states).save(tmp_path / "flight.replay")
    with pytest.raises(AlightError, match="no flight can have"):
        load_replay(tmp_path / "flight.replay")


def test_a_flight_too_long_to_be_read_back_is_not_written(replay, tmp_path):
    with pytest.raises(AlightError, match="ten minutes"):
        replace(replay, states=State.zeros(MOST_FRAMES + 2)).save(tmp_path / "flight.replay")
    assert not any(tmp_path.iterdir())
