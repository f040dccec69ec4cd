"""The commands that draw, each in a process of its own."""

import os
import subprocess
import sys

import numpy as np
import pytest
import stand_in
from PIL import Image, ImageSequence

from alight.sim.level import load_level

# Runs a command for a few frames of its real loop, then prints what it showed and loaded.
BRIEFLY = """if True:
    import sys
    from alight.app.commands import cli
    from alight.app.shell import window
    frame, count = window.Window._advance, iter(range(8))
    def counted(self, seconds):
        frame(self, seconds)
        if next(count, None) is None:
            print(*self.canvas.texts, "torch" in sys.modules, file=sys.__stdout__)
            self.close()
        return not self.closed
    window.Window._advance = counted
    sys.exit(cli.main(sys.argv[1:]))
"""


def python(*arguments, display=None):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    environment.update({"DISPLAY": display} if display else {})
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=180)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ([], "Hangar"),
        (["play", "--level=storm"], "Storm"),
        (["watch"], "ace has the controls"),
        (["replay"], "stand-in"),
        (["edit", "cave:3"], "Drag to dig"),
    ],
)
def test_a_command_opens_its_screen_without_torch(display, tmp_path, command, shown):
    stand_in.fly(load_level("classic"), 1, 0)[0].save(tmp_path / "a.replay")
    done = python("-c", BRIEFLY, *command, *[tmp_path / "a.replay"] * (command == ["replay"]), display=display)
    assert (done.returncode, done.stderr) == (0, "")
    assert shown in done.stdout and done.stdout.endswith("False\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["play"], "These need no window: alight train"),
        (["play", "--level=clasic"], "Did you mean 'classic'?"),
        (["edit", __file__], "must end in .toml"),
        (["watch", "nobody"], "unknown pilot"),
        (["replay", __file__], "not an Alight replay"),
        (["record", "ace", "clip.mp4"], ".gif"),
    ],
)
def test_bad_input_is_named_before_a_display_is_asked_for(home, command, cause):
    done = python("-m", "alight.app", *command)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr
    assert not home.exists()


def test_a_clip_is_recorded_without_a_display(tmp_path):
    done = python("-m", "alight.app", "record", "ace", tmp_path / "clip.gif", "--flights=1", "--level=first-flight")
    assert done.returncode == 0, done.stderr
    pictures = [
        np.array(picture.convert("RGB")) for picture in ImageSequence.Iterator(Image.open(tmp_path / "clip.gif"))
    ]
    whitest = [np.argwhere(picture[100:540].min(axis=2) > 225)[:, 0].mean() for picture in (pictures[0], pictures[-1])]
    assert len(pictures) > 25 and whitest[1] > whitest[0] + 80


@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_gymnasium_shows_the_games_picture(display, mode):
    script = f"""if True:
        import gymnasium
        envs = [gymnasium.make("alight.sim.env:Alight-v0", render_mode="{mode}") for _ in range(2)]
        envs.append(gymnasium.make_vec("alight.sim.env:Alight-v0", num_envs=9, render_mode="{mode}"))
        for env in envs:
            env.reset(seed=0)
        first, twin, swarm = (env.render() for env in envs)
        envs[1].close()
        envs[0].step([1, 1, 0])
        second = envs[0].render()
        if "{mode}" == "human":
            assert first is None and second is None
        else:
            assert first.shape == swarm[0].shape == (600, 800, 3) and first.dtype == "uint8"
            assert (first == twin).all() and 0 < (first != second).mean() < 0.02 and first.std() > 20
        envs[0].close(), envs[2].close()
    """
    done = python("-c", script, display=display if mode == "human" else None)
    assert done.returncode == 0, done.stderr


def test_drawing_and_clicks_are_right_on_a_dense_screen(display):
    script = """if True:
        import subprocess, time
        from pyglet.libs.x11 import xlib
        from alight.app.commands.window import open_window
        xlib.XResourceManagerString = lambda display: b"Xft.dpi: 192"
        window = open_window()
        window.frame(0)
        assert (window.canvas.pixels, window.canvas.scale) == ((2560, 1440), 2), window.canvas.pixels
        place = window.ui.places["Settings"]
        corner = round(2 * place.right) - 4, round(2 * place.y) + 4
        click = "mousemove", "--window", window.native._window, *corner, "click", 1
        subprocess.run(["xdotool", *map(str, click)], check=True)
        deadline = time.monotonic() + 30
        while "Game speed" not in window.canvas.texts:
            assert time.monotonic() < deadline
            window.frame(0)
    """
    done = python("-c", script, display=display)
    assert done.returncode == 0, done.stderr
