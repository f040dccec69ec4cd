"""tests/samples/1.0 is a data folder as release 1.0 wrote it. Later releases must read it: never regenerate it."""

import shutil
from pathlib import Path

import pytest

from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.level_format import Cargo, Fault, Pad, Wind
from alight.sim.replay import load_replay
from alight.sim.rewards import load_reward
from alight.sim.state import Outcome


@pytest.fixture(autouse=True)
def samples(home):
    shutil.copytree(Path(__file__).parents[1] / "samples" / "1.0", home)


def test_the_pilot_opens_and_still_lands():
    store = Store()
    record = store.record(store.selected())
    assert (record.name, record.best, record.decisions) == ("Wren", 5, 163_840)
    assert record.learned_levels() == [classic := load_level("classic")]
    assert store.baseline("wren").result_on(classic).flights == record.result_on(classic).flights == 667
    assert evaluate(store.load("wren"), load_level("classic"), 200, seed=0).landing_rate > 0.97


def test_the_replay_shows_the_same_flight(home):
    replay = load_replay(home / "replays" / "landing.replay")
    states = replay.states
    assert (replay.flier, replay.level.name, replay.outcome, len(states)) == ("Wren", "classic", Outcome.LANDED, 135)
    assert [states.x[0], states.y[0], states.x[-1], states.y[-1]] == pytest.approx(
        [1.514, 3.934, 6.226, 1.813], abs=1e-3
    )
    assert (states.fuel[-1], replay.header.score) == (756, pytest.approx(75.248, abs=1e-3))


def test_the_level_and_the_reward_mean_the_same(home):
    level = load_level("everything")
    assert (level.title, level.fuel, level.drone.y) == ("Everything", 900, (2.5, 2.5))
    assert level.pad == Pad(x=(4, 4), y=(0.8, 1), width=3, travel=(0.2, 0.1), period=9)
    assert level.wind == Wind(steady=(-0.2, 0.2), gust=0.3, period=4)
    assert (level.cargo, level.fault) == (Cargo(rope=0.5, mass=0.1), Fault("left", power=0.9, after=(0.1, 0.5)))
    assert level.terrain[0].points == ((0, 0), (1.5, 0), (0, 2))
    assert load_reward(home / "reward.toml") == load_reward({"landing": 7.5, "switching": -0.03})
