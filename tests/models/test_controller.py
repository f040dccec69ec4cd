from pathlib import Path

import gymnasium
import numpy as np
import pytest

from alight.models.controller import Controller, pilot_named
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.starts import Starts

PID = f"{Path(__file__).parents[2] / 'examples' / 'pid.py'}:PID"


def test_the_example_lands_classic():
    assert evaluate(pilot_named(PID, Store()), load_level("classic"), 200, seed=11).landing_rate > 0.95


def test_a_controller_is_shown_the_fields_of_the_environment_by_name():
    shown, env = [], gymnasium.make("alight.sim.env:Alight-v0", level="storm")
    level, controller = load_level("storm"), Controller(lambda seen: shown.append(seen) or (2, 0.25, False))
    assert controller.throttles(level, Starts(level, 5).take(1)).tolist() == [[1, 0.25, 0]]
    assert shown == [dict(zip(env.unwrapped.fields, env.reset(seed=5)[0].tolist(), strict=True))]


def test_a_class_is_made_afresh_for_each_flight_of_a_batch_and_sees_only_that_flight():
    made = []

    class Counting:
        def __init__(self):
            self.fuel = []
            made.append(self)

        def __call__(self, seen):
            self.fuel.append(seen["fuel"])
            return 0, 1, 1

    flights = evaluate(Controller(Counting), load_level("classic"), 300, seed=0)
    assert [len(each.fuel) for each in made] == np.ceil(flights.seconds * 15 - 1e-6).tolist()
    assert all(each.fuel == pytest.approx(1 - 0.008 * np.arange(len(each.fuel))) for each in made)


def test_memory_lasts_until_a_flight_begins_and_thinking_leaves_it_alone():
    class Ramp:
        main = 0

        def __call__(self, seen):
            self.main += 0.25
            return self.main, 0, 0

    level, first = load_level("classic"), Controller(Ramp)
    start = Starts(level, 0).take(1)
    first.throttles(level, start), first.think(level, start)
    assert [each.throttles(level, start)[0, 0] for each in (first.begin(), first)] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(seen): pass", "f must return three numbers, main, left and right, not None"),
        ("def f(seen): return 1, 0", "three numbers"),
        ("def f(seen): return '101'", "three numbers"),
        ("def f(seen): return float('nan'), 0, 0", "three numbers"),
        ("def f(): return 1, 0, 0", "a function of the dict of fields"),
        ("class f: pass", "a class with __call__"),
        ("class f:\n  def __init__(self, gain): pass", "made with no arguments"),
        ("def f(seen):\n  return seen['height']", r"(?s)mine\.py\", line 2, in f(?!.*controller\.py).*KeyError"),
        ("def g(seen): pass", "unknown function or class 'f'"),
    ],
)
def test_a_mistake_is_named(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(AlightError, match=cause):
        evaluate(pilot_named(f"{tmp_path}/mine.py:f", Store()), load_level("classic"), 2, seed=0)


def test_the_store_never_runs_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef f(seen): pass")
    with pytest.raises(AlightError):
        Store().load(f"{tmp_path}/mine.py:f")
    assert not (tmp_path / "ran").exists()
