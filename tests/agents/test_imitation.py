from dataclasses import replace

import numpy as np
import pytest
import stand_in

from alight.agents import catalogue
from alight.agents.plan import Request
from alight.agents.training import train
from alight.app.commands import cli
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.replay import Replay
from alight.sim.rewards import payments
from alight.sim.state import State

CLASSIC = load_level("classic")
# One algorithm for each kind of action.
KINDS = {entry.actions: entry.name for entry in reversed(catalogue.ALGORITHMS.values())}


@pytest.fixture(scope="module")
def flights():
    return tuple(stand_in.fly(CLASSIC, 30, seed=1))


def cloned(flights, algorithm="ppo", decisions=1, **settings):
    train(Request("pupil", algorithm, seed=0, decisions=decisions, settings=settings, imitate=flights))
    return Store().load("pupil@0")


def test_a_clone_lands_as_its_teacher_does_and_training_takes_it_further(flights):
    teacher = np.array([(each.states.landed[-1], each.header.score, len(each.states) / 60) for each in flights])
    rate, score, seconds = teacher.mean(axis=0)
    clone = evaluate(cloned(flights, decisions=150_000), CLASSIC, 200, 0).summary()
    assert clone["landing_rate"] >= rate / 2
    assert clone["mean_seconds"] == pytest.approx(seconds, rel=0.3)
    trained = evaluate(Store().load("pupil"), CLASSIC, 200, 0).summary()
    assert trained["landing_rate"] >= 0.95
    assert trained["mean_score"] > score
    assert trained["mean_seconds"] < 0.7 * seconds


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [*((name, {}) for name in KINDS.values()), ("ppo", {"mirror": False}), ("ppo", {"frames_per_decision": 2})],
)
def test_every_kind_of_pilot_can_be_cloned(flights, algorithm, settings):
    assert evaluate(cloned(flights, algorithm, **settings), CLASSIC, 100, 0).landing_rate > 0.5


def test_the_critic_starts_from_the_returns_of_the_flights(flights):
    clone, returns = cloned(flights), []
    for flight in flights:
        decisions = flight.states[[*range(0, len(flight.states) - 1, 4), -1]]
        rewards = sum(payments(clone.card.reward, CLASSIC, decisions[:-1], decisions[1:]).values())
        returns += [rewards[at:] @ clone.card.gamma ** np.arange(len(rewards) - at) for at in range(len(rewards))]
    values = clone.think(CLASSIC, State.join([flight.states[:-1:4] for flight in flights])).value
    assert np.var(values - returns) < 0.4 * np.var(returns)
    assert np.mean(values) == pytest.approx(np.mean(returns), abs=0.3)


def test_replays_from_the_command_line_may_come_from_other_levels(tmp_path):
    paths = [tmp_path / "classic.replay", tmp_path / "wind.replay"]
    for path in paths:
        stand_in.fly(load_level(path.stem), 1, 0)[0].save(path)
    assert cli.main(["train", "--pilot", "pupil", "--decisions", "1", "--imitate", *map(str, paths)]) == 0
    assert "wind" in Store().load("pupil@0").card.fields


def test_flights_with_no_frames_or_too_many_are_refused_before_anything_is_stored(flights):
    empty = replace(flights[0], states=flights[0].states[0])
    long = Replay(CLASSIC, State.zeros(30_000))
    for replays in (empty,), (long,) * 40:
        with pytest.raises(AlightError, match="frames in all"):
            cloned(replays)
    assert Store().names() == []
