import numpy as np
import pytest

from alight.app.train.swarm import PATIENCE_IN_STORY, Swarm, TimeLapse, story_of
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import level_from, load_level
from alight.sim.pads import last_pad
from alight.sim.world import World


@pytest.fixture(scope="module")
def ace():
    return Store().load("ace")


def waves(lapse, count):
    flown = []
    for _ in range(count):
        lapse.next()
        flown.append(lapse.generation)
    return flown


@pytest.mark.parametrize("name", ["classic", "moving-pad", "storm"])
def test_a_swarm_shares_one_pad_and_each_drone_ends_as_it_would_alone(ace, name):
    level = load_level(name)
    swarm = Swarm(ace, level, seed=1)
    starts = swarm.state
    frames = np.zeros(100)
    while swarm.flying:
        frames += swarm.state.outcome == 0
        swarm.step()
        assert np.ptp(last_pad(level, swarm.state)[0]) < 1e-9
    assert len(swarm.state) == 100
    for drone in 0, 50, 99:
        alone = World(level, starts[drone])
        while not alone.state.outcome[0]:
            alone.advance(ace.throttles(level, alone.state), ace.card.frames_per_decision)
        assert (alone.state.outcome[0], alone.state.frame[0]) == (swarm.state.outcome[drone], frames[drone])


def test_a_level_with_one_start_still_has_a_swarm(ace):
    level = level_from({"drone": {"x": 0.2, "y": 4}, "pad": {"x": 5, "y": 1}}, "one-start")
    swarm = Swarm(ace, level, seed=1)
    assert swarm.nudged and np.ptp(swarm.state.x) > 0.3 and len(set(swarm.state.y)) == 100
    assert not Swarm(ace, load_level("classic"), seed=1).nudged


def test_on_a_mission_the_drones_set_off_in_a_stream_and_all_are_counted(ace):
    level = level_from({"size": [12, 6], "drone": {"x": 3, "y": 3}, "pad": {"x": 4, "y": 1}}, "hop")
    swarm = Swarm(ace, level, seed=1, drones=10)
    alone = World(level, swarm.state)
    for _ in range(12):
        swarm.step()
    assert swarm.state.frame.tolist() == [12, 11, 9, 8, 6, 5, 3, 2, 0, 0]
    while swarm.flying:
        swarm.step()
    ends = np.zeros((2, 10))
    while not ends[0].all():
        alone.advance(ace.throttles(level, alone.state), ace.card.frames_per_decision)
        ends = np.where(ends[0] > 0, ends, [alone.state.outcome, alone.state.frame])
    np.testing.assert_array_equal(ends, [swarm.state.outcome, swarm.state.frame])


def test_a_swarm_on_a_mission_is_watched_for_as_long_as_it_gets_anywhere(ace):
    level = level_from({"size": [64, 8], "fuel": 9000, "drone": {"x": 2, "y": 4}, "pad": {"x": 60, "y": 1}}, "far")

    class Cruiser:
        """Holds its height, and either a steady speed to the right or its place."""

        card = ace.card

        def __init__(self, speed):
            self.speed = speed

        def throttles(self, level, state):
            turn = np.clip(0.1 * (state.vx - self.speed), -0.3, 0.3) - state.angle - 0.3 * state.spin
            return np.stack([state.vy + state.y < 4, np.clip(3 * turn, 0, 1), np.clip(-3 * turn, 0, 1)], axis=1)

    def frames_watched(speed):
        swarm = Swarm(Cruiser(speed), level, seed=1, drones=2)
        while not swarm.is_over(PATIENCE_IN_STORY) and swarm.frames < 400:
            swarm.step()
        assert swarm.flying == 2
        return swarm.frames

    assert frames_watched(0) < frames_watched(3) == 400


def test_a_time_lapse_tells_its_story_in_order_then_keeps_up_with_the_run(ace):
    lapse = TimeLapse(lambda number: ace, [load_level("classic")], [0, 1], final=1)
    assert waves(lapse, 3) == [0, 1, 1]
    lapse.story, lapse.final = [0, 1, 2], 7
    assert (waves(lapse, 2), lapse.caught_up) == ([2, 7], True)
    lapse.replay()
    assert (lapse.generation, lapse.caught_up) == (0, False)
    lapse.skip()
    assert waves(lapse, 2) == [7, 7]


def test_a_time_lapse_moves_on_by_itself_and_passes_over_what_is_gone(ace):
    def load(number):
        if number in (1, 9):
            raise AlightError(f"no generation {number}")
        return ace

    lapse, seen = TimeLapse(load, [load_level("classic")], [0, 1, 2], final=9), []
    while not lapse.problem:
        lapse.step()
        seen.append(lapse.generation)
    assert (list(dict.fromkeys(seen)), lapse.problem) == ([0, 2, 9], "no generation 9")


def test_a_story_ends_with_the_first_generation_that_has_the_knack():
    assert story_of(enumerate([None, 0.4, 0.96, 0.99])) == [0, 1, 2]
    assert len(story_of(enumerate([0.0] * 500))) == 12
