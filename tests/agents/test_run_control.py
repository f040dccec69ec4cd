"""How a run is asked for, timed, judged, logged and ended."""

import json
import pickle
import signal
from pathlib import Path
from threading import Event as Flag

import pytest
import torch

from alight.agents import training
from alight.agents.plan import Request, plan
from alight.agents.runs import checkpoint
from alight.agents.runs.control import Clock, Control
from alight.agents.training import train
from alight.models import runs
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.sensors import ROUTE_PIVOT

CASES = Path(__file__).parents[1] / "samples" / "cases"


def log_of(store, name="wren"):
    return runs.RunLog(runs.run_files(store.folder(name))[-1])


@pytest.mark.parametrize(
    "asked",
    [{"target": 0.9}, {"level": ["classic", "wind"], "decisions": 30_000, "settings": {"drones": 512, "steps": 4}}],
)
def test_a_seed_gives_the_same_pilot_and_rows_with_the_judge_beside_the_learner(tmp_path, monkeypatch, asked):
    monkeypatch.setattr(training, "_cores", lambda planned: planned.request.threads)

    def trained(threads):
        store = Store(tmp_path / str(threads))
        result = train(Request("wren", seed=3, threads=threads, **asked), store)
        files = [path.read_bytes() for path in sorted(store.folder("wren").glob("generations/*"))]
        rows = [{**row, "seconds": 0} for row in log_of(store).progress]
        return {**result, "train_seconds": 0}, files, rows, checkpoint.load(store.folder("wren"))[0]["pilot"]

    alone = trained(1)
    assert alone == trained(2) and len(alone[1]) > 2


def test_time_that_is_suspended_or_paused_does_not_count_and_the_limit_stops_the_clock():
    now, commands = [0.0], ["pause", "run"]
    clock = Clock(lambda: now[0])

    def command():
        now[0] += 0.5 if commands == ["run"] else 0
        return commands.pop(0) if commands else "run"

    control = Control(clock, 0.4, Flag(), command, lambda: False, lambda activity: None)
    clock.set_running(True)
    for seconds, ends in (0.25, False), (9, False), (0.25, True), (0.25, True):
        now[0] += seconds
        assert control.ending() == ends
    assert (clock.read(), control.reason, commands) == (0.5, "seconds", [])


@pytest.mark.parametrize("how", [KeyboardInterrupt, BrokenPipeError])
def test_ctrl_c_or_a_failing_listener_saves_and_logs_the_end_before_it_is_raised(how):
    def listen(event):
        if event["event"] == "progress" and how is KeyboardInterrupt:
            signal.raise_signal(signal.SIGINT)
        elif event["event"] == "progress":
            raise how

    store, handler = Store(), signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(how):
        train(Request("wren", seconds=600), listen=listen)
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    end = log_of(store).end
    assert end["reason"] == "stopped"
    assert checkpoint.load(store.folder("wren"))[0]["decisions"] == end["decisions"] > 0


def test_training_neither_changes_nor_depends_on_the_callers_torch(tmp_path):
    def trained(folder, listen=lambda event: None):
        store = Store(tmp_path / folder)
        return store.load(
            f"wren@{train(Request('wren', seed=1, decisions=5000), store, listen=listen)['latest_generation']}"
        )

    plain = trained("plain")
    torch.manual_seed(5)
    state = torch.get_rng_state()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            assert trained("odd", lambda event: torch.rand(1)).content == plain.content
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert torch.equal(torch.get_rng_state(), state)


def test_the_log_holds_the_seed_the_settings_that_ran_and_a_level_given_by_its_path():
    store, request = (
        Store(),
        Request("wren", level=[CASES / "ridge.toml", "wind"], decisions=1, settings={"steps": "2"}),
    )
    planned = plan(pickle.loads(pickle.dumps(request)), store)
    result = train(request)
    log = log_of(store)
    assert log.start["seed"] == result["seed"]
    assert log.start["settings"] == planned.values and planned.values["steps"] == 2
    assert [level.identity for level in log.levels()] == [level.identity for level in planned.levels]
    assert result["landing_rates"].keys() == log.checks[-1]["times"].keys() == {"ridge", "wind"}
    assert json.loads(json.dumps(result)) == result


def test_the_plan_shows_the_shape_that_an_existing_pilot_will_train_with():
    train(Request("wren", decisions=1, settings={"layers": 1, "hidden": 48}))
    planned = plan(Request("lark", origin="wren"), Store())
    assert (planned.settings.layers, planned.settings.hidden) == (1, 48)
    assert plan(Request("wren", settings={"mirror": "true"}), Store()).pivot == "pad_dx"
    for change in {"mirror": "false"}, {"layers": 2}:
        with pytest.raises(AlightError, match="starts from nothing"):
            plan(Request("wren", settings=change), Store())


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"settings": {"drones": 8192, "steps": 512, "hidden": 256, "minibatch": 1048576}}, "GiB of memory"),
        ({"threads": 0}, "threads must be"),
        ({"target": 99}, "target must be"),
        ({"level": []}, "at least one level"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(home, asked, cause):
    with pytest.raises(AlightError, match=cause):
        train(Request("wren", **asked))
    assert not home.exists()


def test_own_levels_that_cannot_be_read_are_named(home):
    (home / "levels").mkdir(parents=True)
    (home / "levels" / "bad.toml").write_text("fuel = lots")
    (home / "levels" / "x.toml.txt").write_text("fuel = 5")
    assert len(plan(Request("wren", level="all"), Store()).warnings()) == 2


def test_a_target_gives_up_on_a_level_that_cannot_be_won_and_still_meets_it_on_the_others():
    result = train(Request("wren", level=CASES / "no-thrust.toml", seed=1, target=0.9))
    assert result["reason"] == "unwinnable" and result["why"].startswith("no-thrust: ")
    assert len(log_of(Store()).notices) == 1
    result = train(Request("lark", level=[CASES / "walled.toml", "classic"], seed=1, target=0.9))
    assert (result["reason"], [*result["set_aside"]]) == ("unwinnable", ["walled"])
    assert result["landing_rates"]["classic"] > 0.9


def test_a_new_pilot_that_reads_the_route_mirrors_on_it():
    train(Request("wren", level="cave:1", decisions=1))
    card = Store().load("wren").card
    assert (card.route_mirror, card.mirror, card.pivot) == (True, False, ROUTE_PIVOT)
    assert json.loads(card.to_json())["format"] == 2
    assert Store().record("wren").result_on(load_level("cave:1")).level == "cave:1"


def test_tensorboard_gets_the_curves_or_a_clear_refusal(tmp_path, monkeypatch):
    accumulator = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    request = Request("wren", decisions=6000, tensorboard=tmp_path / "board")
    train(request)
    (folder,) = (tmp_path / "board").iterdir()
    read = accumulator.EventAccumulator(str(folder)).Reload()
    logged = log_of(Store()).progress
    assert [each.step for each in read.Scalars("progress/approx_kl")] == [row["decisions"] for row in logged]
    assert read.Scalars("check/landing_rate")
    monkeypatch.setattr("alight.agents.plan.find_spec", lambda name: None)
    with pytest.raises(AlightError, match="pip install tensorboard"):
        train(request)
