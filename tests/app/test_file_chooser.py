import os

import pytest

from alight.app.shell.file_chooser import ask_what_to_open, ask_where_to_save
from alight.app.shell.folders import Browser
from alight.app.shell.scene import Scene
from alight.sim.errors import AlightError


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "player"
    (folder / "Caves" / "Deep").mkdir(parents=True)
    (folder / ".hidden").mkdir()
    for name in ("Caves/b.toml", "Caves/A.TOML", "Caves/c.toml.txt", "Caves/notes.doc", "wren.onnx"):
        (folder / name).write_text("old")
    monkeypatch.setenv("HOME", str(folder))
    return folder


def names(browser):
    return [entry.name for entry in browser.entries]


def test_it_lists_folders_first_then_files_of_the_wanted_kinds(folder):
    assert names(Browser(folder, [".toml"])) == ["..", "Caves"]
    assert names(Browser(folder / "Caves", [".toml"])) == ["..", "Deep", "A.TOML", "b.toml", "c.toml.txt"]
    assert Browser(folder / "gone" / "too", []).folder == folder


def test_a_file_is_opened_from_the_keyboard_and_the_folder_is_remembered(launch, folder):
    game, opened = launch(Scene), []
    ask_what_to_open(game.window, "Open", "", opened.append, [".toml", ".onnx"])
    game.type("cav")
    game.press("Down", "Return", "Down", "Down", "Down", "Down", "Return")
    assert opened == [folder / "Caves" / "b.toml"]
    ask_what_to_open(game.window, "Open", "", opened.append, [".onnx"])
    game.press("Down", "Return", "Down", "Next", "Return")
    assert opened[1:] == [folder / "wren.onnx"]


def test_a_file_is_opened_by_the_mouse_or_by_its_quoted_path(launch, folder):
    game, opened = launch(Scene), []
    ask_what_to_open(game.window, "Open", "pilot.onnx", opened.append)
    game.tick()
    rows = game.window.ui.places["files"]
    for _ in range(2):
        game.click("files", down=2.5 * 36 / rows.height)
    ask_what_to_open(game.window, "Open", "pilot.onnx", opened.append)
    game.type(f'"{folder / "Caves" / "b.toml"}"')
    game.press("Return")
    assert opened == [folder / "wren.onnx", folder / "Caves" / "b.toml"]


def test_a_refusal_leaves_the_chooser_open(launch, folder):
    def refuse(path):
        raise AlightError(f"{path.name} is no pilot.")

    game = launch(Scene)
    (folder / os.fsdecode(b"caf\xe9.onnx")).touch()
    (folder / "loop.onnx").symlink_to("loop.onnx")
    ask_what_to_open(game.window, "Open", "wren.onnx", refuse)
    game.press("Return")
    assert "wren.onnx is no pilot." in game.text
    game.press("ctrl+u", "Return")
    assert "Choose a file" in game.text
    assert "loop.onnx" in game.text


def test_saving_keeps_the_name_through_folders_adds_the_suffix_and_asks_before_replacing(launch, folder):
    game = launch(Scene)

    def save():
        ask_where_to_save(game.window, "Save", "b.toml", lambda path: path.write_text("new"))

    save()
    game.press("Down", "Down", "Return", "Return")
    assert "Replace this file?" in game.text
    game.press("Return", "ctrl+u")
    assert (folder / "Caves" / "b.toml").read_text() == "old"
    game.type("v1.2")
    game.press("Return")
    assert (folder / "Caves" / "v1.2.toml").read_text() == "new"
    save()
    game.press("Return", "Right", "Return")
    assert (folder / "Caves" / "b.toml").read_text() == "new"
    assert len(game.window.scenes) == 1
