"""Pictures outside the game, through real OpenGL."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest
from PIL import Image

from alight.app.drawing.canvas import Canvas
from alight.app.film import clip
from alight.app.film.render import Renderer, save_clip
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.replay import Replay
from alight.sim.starts import fixed_start
from alight.sim.state import Outcome

CAVE = load_level("cave:4")


def studios():
    return [child for child in psutil.Process().children() if "film.studio" in " ".join(child.cmdline())]


def drift(frames, **notes):
    states = fixed_start(CAVE)[np.zeros(frames, int)]
    states.frame[...] = range(frames)
    states.x[...] -= np.linspace(0, 12, frames)
    states.outcome[-1] = Outcome.LANDED
    return Replay(CAVE, states, **notes)


def test_pictures_come_right_from_any_thread_outlive_a_death_and_are_freed():
    state = fixed_start(CAVE)
    with closing(Renderer(CAVE, "rgb_array")) as renderer:
        first = renderer.render(state)
        assert first.shape == (600, 800, 3) and first.std() > 20 and (first[60:548].min(axis=2) > 240).sum() > 20
        with ThreadPoolExecutor(3) as pool:
            assert all((picture == first).all() for picture in pool.map(renderer.render, [state] * 6))
        (studio,) = studios()
        studio.kill()
        with pytest.raises(AlightError, match="has ended"):
            renderer.render(state)
        assert (renderer.render(state) == first).all()
    assert not studios()


@pytest.mark.parametrize("first", ["env.close()", ""])
def test_forked_environments_render_after_their_parent_has(first):
    script = f"""if True:
        import gymnasium, os
        name = "alight.sim.env:Alight-v0"
        env = gymnasium.make(name, render_mode="rgb_array")
        env.reset(seed=0)
        picture = env.render()
        {first}
        envs = gymnasium.make_vec(name, 2, "async", {{"context": "fork"}}, render_mode="rgb_array")
        envs.reset(seed=0)
        same, other = envs.render()
        assert (same == picture).all() and (other != picture).any()
        envs.close()
        if not os.fork():
            same = (env.render() == picture).all()
            env.close()
            os._exit(0 if same else 1)
        assert os.wait()[1] == 0 and (env.render() == picture).all()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def test_a_clip_is_filmed_under_a_display_without_glx(tmp_path, monkeypatch):
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-extension", "GLX"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server, os.fdopen(read) as pipe:
        os.close(write)
        monkeypatch.setenv("DISPLAY", f":{pipe.readline().strip()}")
        shares, replay = [], drift(30, rival=drift(20, flier="ace"))
        try:
            save_clip([replay], tmp_path / "race.gif", shares.append)
        finally:
            server.terminate()
    with Image.open(tmp_path / "race.gif") as gif:
        start = np.array(gif.convert("RGB"))
        gif.seek(gif.n_frames - 1)
        assert (np.array(gif.convert("RGB")) != start).mean() > 0.3
    assert len(shares) == clip.pictures_in(replay) and shares == sorted(shares) and not studios()


def test_a_long_flight_is_sped_up_to_fit_and_shown_to_its_end_with_its_rival():
    replay, canvas = drift(36_000, owner="Kim", rival=drift(20, flier="ace")), Canvas()
    count = clip.pictures_in(replay)
    assert count * clip.PICTURE_S == pytest.approx(21)
    list(clip.shots(replay, canvas, 1, count * clip.PICTURE_S * clip.speed_of(replay)))
    assert {"ace", "Flown by Kim, at 30.0 times the speed", "Landed in 599.98 s · ace: 0.32 s"} <= set(canvas.texts)
