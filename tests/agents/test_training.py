"""A run from its request to its pilot."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from alight.agents.plan import Request, plan
from alight.agents.rl.weight_average import WeightAverage
from alight.agents.runs.learner import OLDEST_START, SUREST_LOGIT, Learner
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.sensors import ROUTE_PIVOT, all_fields, fields_for, mirror_of


def latest(store, name="wren"):
    return store.load(f"{name}@{store.record(name).latest}")


def untrained(request, store):
    learner = Learner(plan(request, store), store)
    return Pilot(learner.export(learner.card(0)))


def test_a_pilot_that_has_met_its_target_lands_other_flights_too():
    store = Store()
    result = train(Request("wren", seed=1, target=0.95, decisions=2_000_000), store)
    assert result["reason"] == "target" and result["landing_rate"] >= 0.95
    assert evaluate(store.load("wren"), load_level("classic"), 1000, 77).landing_rate > 0.93
    assert evaluate(store.load("wren@0"), load_level("classic"), 200, 77).landing_rate < 0.1


def test_the_same_seed_and_decisions_give_the_same_file(tmp_path):
    def trained(folder, seed):
        store = Store(tmp_path / folder)
        train(Request("wren", seed=seed, decisions=10_000), store)
        return latest(store).content

    assert trained("first", 4) == trained("again", 4) != trained("other", 5)


def test_decisions_count_over_the_pilots_life():
    first, second = (train(Request("wren", seed=1, decisions=10_000))["decisions"] for _ in range(2))
    assert first >= 10_000 and second == 2 * first


@pytest.mark.parametrize("level", ["wind", "storm"])
def test_the_file_flies_the_far_side_as_the_mirror_image_of_what_was_trained(level):
    store = Store()
    train(Request("wren", level=level, seed=1, decisions=8000, settings={"average": 1}), store)
    learner, pilot = Learner(plan(Request("wren", level=level), store), store), latest(store)
    partner, sign = mirror_of(pilot.card.fields)
    seen = np.random.default_rng(0).normal(size=(32, len(partner))).astype(np.float32)
    pivot = pilot.card.fields.index(pilot.card.pivot)
    seen[:, pivot] = np.abs(seen[:, pivot])
    trained, flipped = pilot.run(seen), pilot.run(seen[:, partner] * sign)
    with torch.no_grad():
        expected = learner.algorithm.actor(torch.from_numpy(seen)).sigmoid()
    np.testing.assert_allclose(trained["thrusters"], expected, atol=1e-5)
    np.testing.assert_array_equal(flipped["thrusters"], trained["thrusters"][:, [0, 2, 1]])
    np.testing.assert_array_equal(flipped["value"], trained["value"])


def test_a_classic_pilot_gains_new_sensors_and_units_that_change_nothing_yet():
    store = Store()
    train(Request("wren", seed=1, decisions=20_000, settings={"average": 1}), store)
    old = latest(store)
    grown = untrained(Request("wren", level=["wind", "parcel"]), store)
    known = len(old.card.fields)
    assert old.card.fields == grown.card.fields[:known] == fields_for([load_level("classic")])
    assert "wind" in grown.card.fields and grown.card.hidden > old.card.hidden
    seen = np.random.default_rng(0).normal(size=(32, len(grown.card.fields))).astype(np.float32)
    for name, before in old.run(seen[:, :known]).items():
        np.testing.assert_allclose(grown.run(seen)[name], before, atol=1e-5)


def test_a_released_pilot_follows_the_route_round_rock_before_it_has_trained_on_it():
    store, samples = Store(), Path(__file__).parents[1] / "samples"
    shaft = samples / "cases" / "shaft.toml"
    store.import_file(samples / "1.0-whole" / "pilots" / "pilot-swift" / "generations" / "3.onnx", "wren")
    rewired = untrained(Request("wren", level=shaft), store)
    assert rewired.card.pivot == ROUTE_PIVOT and "pad_dx" not in rewired.card.fields
    metres_left = [evaluate(pilot, load_level(shaft), 50, 0).path.mean() for pilot in (store.load("wren"), rewired)]
    assert metres_left[0] > 5 and metres_left[1] < 1
    # It stays on the route from then on, even if that run is too short to promote anything.
    train(Request("wren", level=shaft, decisions=1), store)
    assert untrained(Request("wren"), store).card.fields == rewired.card.fields


def test_an_old_pilot_takes_steps_and_chances_as_a_young_one_does():
    store = Store()
    learner, ace = Learner(plan(Request("wren", origin="ace"), store), store), store.load("ace")
    assert learner.counters.age == OLDEST_START * learner.plan.settings.decay < ace.card.decisions
    seen = learner.algorithm.collector.observation
    assert learner.algorithm.actor(seen).square().mean().sqrt() < 1.5 * SUREST_LOGIT


def test_the_pilot_that_flies_is_an_average_of_the_latest_weights():
    live = torch.nn.Linear(1, 1)
    average, flown = WeightAverage(live, most_updates=2), []
    for update in range(200):
        live.bias.data.fill_(update % 2)
        average.follow()
        flown.append(average.network.bias.item())
    assert flown[0] == 0 and flown[-2:] == pytest.approx([1 / 3, 2 / 3])
    assert WeightAverage(live, most_updates=1).network is live


def test_a_selected_pilot_that_can_only_fly_is_passed_over_for_a_new_one():
    store = Store()
    store.save(replace(store.copy("ace", "guest"), algorithm="sb3"))
    assert store.selected() == "guest"
    assert plan(Request(), store).name == "rookie"


def test_a_copy_of_ace_starts_out_flying_as_ace_does():
    store = Store()
    copy = untrained(Request("wren", origin="ace"), store)
    ours, its = (evaluate(pilot, load_level("classic"), 50, 3) for pilot in (copy, store.load("ace")))
    np.testing.assert_array_equal(ours.score, its.score)


@pytest.mark.parametrize("algorithm", ["ppo", "sac"])
@pytest.mark.parametrize("quiet", [True, False])
def test_a_quiet_start_heeds_the_pad_and_not_yet_the_wind(algorithm, quiet):
    planned = plan(Request("wren", algorithm, "wind", seed=0, settings={"quiet_start": quiet}), Store())
    learner = Learner(planned, Store())
    for network in learner.algorithm.actor, learner.algorithm.critic:
        # A critic of actions has them as its first inputs.
        heeded = network.layers[0][0].any(dim=0).tolist()
        by_field = dict(zip(planned.fields, heeded[-len(planned.fields) :], strict=True))
        assert by_field["pad_dx"] and all(heeded[: -len(planned.fields)])
        assert by_field["wind"] != quiet


def test_only_a_pilot_that_will_meet_levels_not_yet_known_gets_every_field():
    def has_all(**request):
        return plan(Request("wren", **request), Store()).fields == all_fields()

    assert has_all(level="variety") and has_all(level="caves") and has_all(level=["classic", "wind"], background=True)
    assert not has_all(level=["classic", "wind"]) and not has_all(level="wind", background=True)
