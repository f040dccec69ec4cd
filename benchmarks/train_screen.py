"""The Train screen, in the real window at 1280 x 720.

    LIBGL_ALWAYS_SOFTWARE=1 xvfb-run -s "-screen 0 1280x720x24" python benchmarks/train_screen.py

Each run opens the screen, lets the trainer warm up, clicks Start with the default choices and draws as the game does.
`--level` chooses another level, such as a mission.
Afterwards every generation that became the best flies 2,000 other flights, to find the first that lands 95%.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pyglet

from alight.app.shell.window import Window
from alight.app.train.train_scene import TrainScene
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.constants import FRAME_S
from alight.sim.level import load_level


def play(window: Window, until: Callable[[], object]) -> list[float]:
    """The loop of `Window.run`. Returns the seconds of work in each frame."""
    last = due = time.perf_counter()
    work = []
    while not until():
        now = time.perf_counter()
        window.frame(now - last)
        work.append(time.perf_counter() - now)
        last, due = now, max(due + FRAME_S, now)
        time.sleep(max(0.0, due - time.perf_counter()))
    return work


def one_run(name: str, seconds: float) -> tuple[float, float, list[float]]:
    """Seconds from the click to a 95% pilot, frames a second, and each frame's work."""
    window = Window(1280, 720)
    window.push(scene := TrainScene(window, level=name))
    training, promoted = scene.training, {}
    play(window, lambda: (job := training.spare.job) and (job.ready or job.done))
    x, y = window.ui.places["Start"].centre
    clicked = time.perf_counter()
    window.native.dispatch_event("on_mouse_press", x, 720 - y, 1, 0)

    def watch() -> bool:
        run, since = training.run, time.perf_counter() - clicked
        if run and run.log and run.log.checks:
            promoted.setdefault(run.log.checks[-1]["best"], since)
        return since > seconds or bool(run and run.over)

    work = play(window, watch)
    rate, run = len(work) / (time.perf_counter() - clicked), training.run
    window.destroy()
    while not run.job.done:
        time.sleep(0.05)
    assert not run.job.error, run.job.error
    level = load_level(name)
    for generation, since in promoted.items():
        if evaluate(Store().load(f"{run.pilot}@{generation}"), level, 2000, 777).landing_rate >= 0.95:
            return since, rate, work
    return np.inf, rate, work


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--level", default="classic")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=8.0, help="for how long each run is watched")
    options = parser.parse_args()
    pyglet.options.audio = ("silent",)
    runs = []
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
            runs.append(one_run(options.level, options.seconds))
    waits, rates, work = zip(*runs, strict=True)
    print(f"Start to a 95% pilot: median {np.median(waits):.2f} s ({', '.join(f'{wait:.2f}' for wait in waits)})")
    middle, high, worst = 1000 * np.percentile(np.concatenate(work), [50, 99, 100])
    print(f"Swarm with the trainer running: {np.mean(rates):.1f} frames a second")
    print(f"  work in a frame: median {middle:.1f} ms, 99th percentile {high:.1f} ms, longest {worst:.1f} ms")


if __name__ == "__main__":
    main()
