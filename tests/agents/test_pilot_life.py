"""Whatever a player does to a pilot, it can train on, and it keeps what it has learned."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from alight.agents import catalogue
from alight.agents.plan import Request, plan
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.standings import standings
from alight.models.store import Store
from alight.sim import files
from alight.sim.errors import AlightError
from alight.sim.level import load_level

# The others start processes, and train through the same run.
IN_ONE_PROCESS = [entry for entry in catalogue.ALGORITHMS.values() if entry.name not in ("a3c", "dppo")]
SMALL = {"drones": 32}


def easy_level(path, x=4.0, wind=0.0):
    """The drone starts a hair above a wide pad, so any pilot that does little has learned it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    blowing = f"[wind]\nsteady = {wind}\n" if wind else ""
    path.write_text(f"fuel = 1\n[drone]\nx = {x}\ny = 1.22\n[pad]\nx = {x}\ny = 1\nwidth = 4\n{blowing}")
    return load_level(path)


def rehearsed(store, name):
    return {level.identity for level in plan(Request(name, level="narrow"), store).all_levels}


class Killed(BaseException):
    """Nothing in a run handles it, so the files are left as a kill would leave them."""


class Player:
    def __init__(self, folder, seed, monkeypatch):
        self.folder, self.random, self.monkeypatch = folder, random.Random(seed), monkeypatch
        self.store, self.files = Store(), [folder / "a" / "level.toml", folder / "b" / "level.toml"]
        self.learned = {}  # by pilot and generation: the levels that it was seen to land
        for at, path in enumerate(self.files):
            easy_level(path, x=3 + at)
        self.train(new=True)

    def pilot(self):
        return self.store.record(self.random.choice(self.store.names()))

    def request(self, new):
        name = self.store.free_name() if new else self.pilot().name
        actions = None if new else catalogue.ALGORITHMS[self.store.record(name).algorithm].actions
        entry = self.random.choice([each for each in IN_ONE_PROCESS if actions in (None, each.actions)])
        level = self.random.choice([*self.files, *self.files, self.files, "classic", "storm"])
        decisions, seed = self.random.choice([1, 1, 600]), self.random.randrange(1000)
        return Request(name, entry.name, level, seed, decisions=decisions, settings=SMALL)

    def train(self, new=False, **changes):
        request = replace(self.request(new), **changes)
        levels = plan(request, self.store).levels
        before = self.known(request.pilot) if request.pilot in self.store else self.known(request.origin)
        result = train(request, self.store)
        landed = {level for level in levels if result["landing_rates"][level.name] > 0.95}
        self.learned[request.pilot, result["generation"]] = before | landed

    def known(self, name):
        return self.learned.get((name, self.store.record(name).best), set()) if name else set()

    def inherit(self, heir, name):
        self.learned |= {(heir, number): levels for (owner, number), levels in self.learned.items() if owner == name}

    def start_anew(self):
        self.train(new=True)

    def start_from(self):
        name, origin = self.store.free_name(), self.pilot().name
        self.learned[name, 0] = self.known(origin)
        self.train(new=True, pilot=name, origin=origin, algorithm=None)

    def copy(self):
        name = self.pilot().name
        self.inherit(self.store.copy(name, self.store.free_name("copy")).name, name)

    def rename(self):
        name = self.pilot().name
        self.inherit(self.store.rename(name, f"named {self.random.randrange(10**9)}").name, name)
        self.learned = {key: levels for key, levels in self.learned.items() if key[0] != name}

    def go_back(self):
        record = self.pilot()
        self.store.go_back(record.name, self.random.choice(record.generations).number)

    def share(self):
        name = self.pilot().name
        self.store.export(self.store.load(name), self.folder / "shared.onnx")
        self.inherit(self.store.import_file(self.folder / "shared.onnx").name, name)

    def edit(self):
        easy_level(self.random.choice(self.files), self.random.uniform(3, 5), self.random.choice([0, 0.1]))

    def kill(self):
        """At one of the moments when a file is about to take its name."""
        request, left, real = self.request(new=False), iter(range(self.random.randrange(8))), files.patiently

        def fatally(act):
            if act.__name__ != "read_bytes" and next(left, None) is None:
                raise Killed
            return real(act)

        before = self.known(request.pilot)
        with self.monkeypatch.context() as patch, suppress(Killed):
            patch.setattr("alight.sim.files.patiently", fatally)
            patch.setattr("alight.agents.runs.checkpoint.patiently", fatally)
            train(request, self.store)
        self.learned[request.pilot, self.store.record(request.pilot).best] = before


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_a_players_acts_loses_a_pilot_or_a_learned_level(tmp_path, monkeypatch, seed):
    player = Player(tmp_path, seed, monkeypatch)
    store = player.store
    acts = ["train", "train", "train", "start_anew", "start_from", "copy", "rename", "go_back", "share", "edit", "kill"]
    for act in player.random.sample(acts, len(acts)) + player.random.choices(acts, k=4):
        getattr(player, act)()
        assert store.records()[1] == []
        for name in store.names():
            assert {level.identity for level in player.known(name)} <= rehearsed(store, name), act
    assert any(player.learned.values())
    for name in store.names():
        train(Request(name, decisions=1), store)
        assert all(evaluate(store.load(name), level, 20, 0).landing_rate >= 0.8 for level in player.known(name))


def test_two_files_of_one_name_are_two_levels_and_an_edit_outdates_a_result(tmp_path):
    store, paths = Store(), [tmp_path / "a" / "level.toml", tmp_path / "b" / "level.toml"]
    first, second = easy_level(paths[0], 3), easy_level(paths[1], 5)
    train(Request("wren", level=paths[0], decisions=1))
    events = []
    train(Request("wren", level=paths[1], decisions=1), listen=events.append)
    assert events[0]["rehearsed"] == [f"level#{first.identity[:4]}"]
    record = store.record("wren")
    assert record.has_learned(first) and record.result_on(first) and record.result_on(second)
    edited = easy_level(paths[1], 4)
    assert not record.result_on(edited) and record.outdated_on(edited)
    assert sorted(each.outdated for each in standings(record).values()) == [False, True]


def test_a_level_can_be_forgotten_and_stays_so_in_the_pilots_file(tmp_path):
    store, level = Store(), easy_level(tmp_path / "easy.toml")
    train(Request("wren", level=level, decisions=1))
    store.copy("wren", "lark")
    with pytest.raises(AlightError, match="Did you mean 'easy'"):
        plan(Request("wren", forget=["easi"]), store)
    train(Request("wren", decisions=1, forget=["easy"]))
    store.forget("lark", level.identity)
    store.export(store.load("lark"), tmp_path / "guest.onnx")
    store.import_file(tmp_path / "guest.onnx")
    assert all(level.identity not in rehearsed(store, name) for name in ("wren", "lark", "guest"))


def test_a_pilot_file_carries_its_reward_and_its_history(tmp_path):
    store = Store()
    train(Request("wren", seed=1, target=0.3, reward={"landing": 7.5}))
    original = store.record("wren")
    flying = original.generation(original.best)
    store.export(store.load("wren"), tmp_path / "guest.onnx")
    heirs = [store.import_file(tmp_path / "guest.onnx"), store.add("kept", store.load("wren"))]
    for heir in *heirs, plan(Request("lark", origin="wren"), store).record:
        assert heir.reward == original.reward and heir.reward["landing"] == 7.5
        assert (heir.seconds, heir.decisions, heir.flights) == (flying.seconds, flying.decisions, flying.flights)
    assert flying.seconds > 0 and flying.flights > 0


def test_a_checkpoint_that_reads_more_fields_than_the_best_generation_trains_on():
    store = Store()
    train(Request("wren", seed=1, decisions=1))
    train(Request("wren", level="storm", seed=1, decisions=1))
    assert "wind" not in store.load("wren").card.fields
    result = train(Request("wren", seed=1, decisions=1))
    assert "wind" in store.load(f"wren@{result['latest_generation']}").card.fields


def test_a_pilot_goes_from_sac_to_td3_and_back():
    for algorithm in "sac", "td3", "sac":
        assert train(Request("wren", algorithm, decisions=1))["algorithm"] == algorithm
