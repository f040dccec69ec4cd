"""Exporting and opening levels, pilots and replays."""

import shutil
from dataclasses import replace

import pytest
import stand_in
from PIL import Image

from alight.app.play import sharing
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import Logbook
from alight.app.play.replay_scene import PlayerScene
from alight.models.store import ACE_FILE, Store
from alight.sim.level import load_level, own_levels
from alight.sim.replay import LARGEST_FILE, load_replay

DROP = '# A short way down.\ntitle = "Drop"\n[drone]\nx = 4\ny = 1.3\n[pad]\nx = 4\ny = 1\n'


@pytest.fixture
def drop(tmp_path):
    (tmp_path / "drop.toml").write_text(DROP)
    return tmp_path / "drop.toml"


@pytest.fixture
def flight(drop):
    return replace(stand_in.fly(load_level(drop), 1, 0)[0], flier="")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_as(game, path):
    game.press("ctrl+a")
    game.type(str(path))
    game.press("Return")


def test_a_flight_is_exported_and_raced_from_another_data_folder(launch, drop, tmp_path, monkeypatch):
    game = launch(lambda window: FlyScene(window, load_level(drop)))
    game.press("space")
    game.sees("Landed")
    game.press("e", "Return", "Return")
    assert "Type the name" in game.text
    game.type("Robin")
    game.press("Return")
    save_as(game, tmp_path / "robin")
    game.press("e", "End", "Return")
    save_as(game, tmp_path / "copy")
    assert (tmp_path / "copy.toml").read_text() == DROP
    assert Logbook().best(load_level(drop)) and sharing.last_name() == "Robin"
    game.close()

    monkeypatch.setenv("ALIGHT_HOME", str(tmp_path / "friend"))
    game = launch()
    game.drop(tmp_path / "robin.replay")
    game.sees("Against Robin")
    (level,) = own_levels()[0]
    assert level.identity == load_level(drop).identity and Logbook().best(level) is None
    game.press("space")
    game.sees("A dead heat")
    game.press("space")
    assert "You against Robin" in game.text
    assert [entry.header.owner for entry in Logbook().entries()] == ["", "Robin"]


def test_a_gif_of_a_replay_is_made_in_the_window(launch, flight, tmp_path):
    game = launch(lambda window: PlayerScene(window, flight))
    game.press("e", "Down", "Return")
    save_as(game, tmp_path / "clip")
    game.sees("Saved")
    assert Image.open(tmp_path / "clip.gif").n_frames > 5


def test_each_kind_of_file_opens_and_a_bad_one_changes_nothing(launch, home, drop, flight, tmp_path):
    flight.save(tmp_path / "mine.replay")
    whole = (tmp_path / "mine.replay").read_bytes()
    game = launch()
    for path, shown in (
        (drop, "Drop is in your list"),
        (shutil.copy(ACE_FILE, tmp_path / "gift.onnx"), "Imported as gift"),
        (tmp_path / "mine.replay", "Replay · You"),
    ):
        game.drop(path)
        game.sees(shown)
    assert Logbook().best(flight.level) and Store().names() == ["gift"] and len(own_levels()[0]) == 1
    before, scene = files_in(home), game.scene
    for name, content, cause in (
        ("cut.replay", whole[:-9], "damaged"),
        ("new.replay", whole.replace(b'"format": 2', b'"format": 9', 1), "newer"),
        ("huge.replay", bytes(LARGEST_FILE + 1), "larger than"),
        ("photo.png", b"\x89PNG", "not a level"),
        ("cave.toml.txt", DROP.encode(), "Rename it to cave.toml"),
        ("cargo.toml", b"[package]\nname = 'x'\n", "package"),
        ("new.toml", b"format = 9\n", "newer"),
        ("text.onnx", b"hello", "ONNX"),
    ):
        (tmp_path / name).write_bytes(content)
        game.window.toasts.showing.clear()
        game.drop(tmp_path / name)
        game.tick()
        assert name in game.text and cause in game.text
    assert (files_in(home), game.scene) == (before, scene)


def test_a_clash_of_names_loses_neither_file(drop, flight, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "Drop.toml").write_text(DROP + "width = 2\n")
    for path in 2 * [drop, tmp_path / "other" / "Drop.toml"]:
        sharing.add_level(path)
    assert sorted(level.pad.width for level in own_levels()[0]) == [1, 2]
    drop.write_text("look = 'ice'\n" + DROP)
    assert sharing.add_level(drop).look == "ice" and len(own_levels()[0]) == 3
    for seed in (1, 2, 2):
        sharing.stamped(replace(flight, seed=seed), "Robin").save(tmp_path / "race.replay")
        sharing.add_replay(tmp_path / "race.replay")
    assert sorted(entry.header.seed for entry in Logbook().entries()) == [1, 2]


def test_a_name_in_a_replay_is_never_a_path(home, flight, tmp_path):
    level = replace(flight.level, title="../../up", name="../../up")
    replace(flight, level=level, owner="../me").save(tmp_path / "odd.replay")
    sharing.add_replay(tmp_path / "odd.replay")
    assert sorted(path.parent for path in files_in(home)) == [home / "levels", home / "replays"]


def test_a_friends_stamp_stays_when_the_replay_is_passed_on(flight, tmp_path):
    sharing.stamped(replace(flight, rival=replace(flight, owner="Robin")), "Kim").save(tmp_path / "race.replay")
    race = load_replay(tmp_path / "race.replay")
    assert (race.owner, race.rival.owner, sharing.needs_stamp(race)) == ("Kim", "Robin", False)


@pytest.mark.parametrize("name", ["storm", "cave:3"])
def test_a_level_with_no_file_is_exported_whole(name, tmp_path):
    level = replace(load_level(name), path=None)
    (tmp_path / "out.toml").write_bytes(sharing.level_bytes(level))
    assert load_level(tmp_path / "out.toml").table() == level.table()
