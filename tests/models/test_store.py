import json
import os
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alight.models.names import check_name, name_from
from alight.models.record import MOST_GENERATION_BYTES, MOST_GENERATIONS, TIME_LAPSE, Generation, Record, Result
from alight.models.store import ACE_FILE, Store
from alight.sim.errors import AlightError


@pytest.fixture
def store():
    store = Store()
    store.copy("ace", "Wren")
    return store


def grow(store, generations):
    record, content = store.record("wren"), ACE_FILE.read_bytes()
    for _ in range(generations):
        newest = Generation(record.latest + 1, size=len(content))
        record = store.save(replace(record, generations=(*record.generations, newest), best=newest.number), content)
    return record


def files(store):
    return {path: path.read_bytes() for path in (store.root / "pilots").rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["../x", "a/b", "", " ", ".", "-x", "x" * 41, "a@1", "a\0", "ACE", "WREN", " wren "])
def test_a_bad_or_taken_name_is_refused_and_nothing_changes(store, name):
    store.copy("wren", "lark")
    before = files(store)
    for attempt in lambda: store.copy("lark", name), lambda: store.rename("lark", name):
        with pytest.raises(AlightError):
            attempt()
    assert files(store) == before


@given(st.text())
def test_any_file_gives_a_name_that_is_allowed(stem):
    assert check_name(name_from(stem))


def test_renaming_keeps_the_generations_and_the_selection(store):
    store.copy("ace", "auk")
    store.select("wren")
    before = grow(store, 2)
    store.rename("WREN", "Zoë 2")
    assert store.record("zoë 2") == replace(before, name="Zoë 2")
    assert (store.selected(), store.names()) == ("Zoë 2", ["auk", "zoë 2"])
    assert store.rename("zoë 2", "ZOË 2").name == "ZOË 2"


def test_a_copy_is_whole_and_outlives_its_source(store):
    before = grow(store, 2)
    store.copy("wren", "lark")
    store.delete("wren")
    assert store.record("lark") == replace(before, name="lark")
    assert all(store.load(f"lark@{generation.number}") for generation in before.generations)
    assert [path.name for path in (store.root / "pilots").iterdir()] == ["pilot-lark"]
    assert store.selected() == "lark"


@pytest.mark.skipif(os.name == "nt", reason="needs a symbolic link")
def test_a_copy_that_fails_leaves_nothing_behind(store):
    (store.folder("wren") / "unreadable.bin").symlink_to("nowhere")
    with pytest.raises(OSError, match="unreadable"):
        store.copy("wren", "lark")
    assert [path.name for path in (store.root / "pilots").iterdir()] == ["pilot-wren"]


def test_export_and_import_carry_the_same_file(store, tmp_path):
    store.export(store.load("wren"), tmp_path / "Wren (1).onnx")
    names = [store.import_file(tmp_path / "Wren (1).onnx").name for _ in range(2)]
    assert names == ["Wren -1", "Wren -1-2"]
    assert store.load(names[1]).content == store.load("wren").content == (tmp_path / "Wren (1).onnx").read_bytes()
    with pytest.raises(AlightError, match="never change"):
        store.export(store.load("ace"), store.generation_file("wren", store.record("wren").best))


def test_going_back_keeps_the_former_best_and_the_baseline_through_any_pruning(store):
    baseline = grow(store, TIME_LAPSE + 1).best
    store.set_baseline("wren")
    former = grow(store, 3).best
    record = store.go_back("wren", former - 1)
    assert (record.best, record.restart_from, record.lineage) == (former - 1, former - 1, 1)
    kept = {generation.number for generation in grow(store, 2 * MOST_GENERATIONS).generations}
    assert {baseline, former} <= kept
    assert len(kept) <= MOST_GENERATIONS
    assert {int(path.stem) for path in store.folder("wren").glob("generations/*")} == kept


@given(st.integers(1, 200), st.integers(0, 199), st.integers(1, 600_000))
def test_pruning_bounds_the_disk_and_keeps_the_time_lapse_and_the_best(count, best, size):
    generations = tuple(Generation(number, size=size) for number in range(count))
    kept = Record(algorithm="ppo", best=best % count, generations=generations).pruned().generations
    assert {*range(min(count, TIME_LAPSE)), best % count, count - 1} <= {generation.number for generation in kept}
    assert len(kept) <= MOST_GENERATIONS
    assert len(kept) * size <= MOST_GENERATION_BYTES


def test_results_of_a_generation_that_is_no_longer_the_best_are_dropped(store):
    best = grow(store, 1).best
    results = {"classic": Result(best, 10, 1.0, 80.0), "storm": Result(best - 1, 10, 0.5, 30.0)}
    assert store.add_results("wren", results).results == {"classic": results["classic"]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:40], "not valid JSON"),
        (lambda text: json.dumps(json.loads(text) | {"format": 3}), "Upgrade Alight"),
        (lambda text: json.dumps(json.loads(text) | {"generations": []}), "has no generation"),
    ],
)
def test_a_record_that_cannot_be_read_is_named_and_never_overwritten(store, change, cause):
    store.copy("ace", "lark")
    path = store.folder("wren") / "pilot.json"
    path.write_text(change(path.read_text()))
    before, (records, problems) = files(store), store.records()
    assert [record.name for record in records] == ["lark"]
    assert cause in problems[0]
    with pytest.raises(AlightError, match="already a pilot"):
        store.copy("ace", "wren")
    assert files(store) == before


@pytest.mark.parametrize("name", ["İpek", "ß" * 40, "Ἀθηνᾶ", "Ласточка", "燕"])
def test_a_name_in_any_alphabet_is_found_again(store, name):
    store.copy("ace", name)
    records, problems = store.records()
    assert ({record.name for record in records}, problems) == ({"Wren", name}, [])


@pytest.mark.parametrize(
    "add",
    [
        lambda store: store.import_file(ACE_FILE, "auk"),
        lambda store: store.copy("wren", "auk"),
        lambda store: store.save(replace(store.record("wren"), name="auk"), ACE_FILE.read_bytes()),
    ],
)
def test_a_new_pilot_does_not_become_the_selected_one_by_coming_first_in_the_alphabet(store, add):
    add(store)
    assert (store.names(), store.selected()) == (["auk", "wren"], "Wren")


def test_a_flipped_bit_in_a_stored_generation_is_noticed(store):
    path = store.generation_file("wren", store.record("wren").best)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(AlightError, match="damaged"):
        store.load("wren")


def test_a_folder_copied_by_hand_is_told_what_to_be_called(store):
    copied = shutil.copytree(store.folder("wren"), store.root / "pilots" / "pilot-Wren (copy)")
    assert store.records()[1] == [f"{copied}: name the folder pilot-wren -copy."]
    copied.rename(copied.with_name("pilot-wren -copy"))
    assert [record.name for record in store.records()[0]] == ["Wren", "wren -copy"]
