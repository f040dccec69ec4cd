"""The editor, in the real window at 1280 x 720.

    LIBGL_ALWAYS_SOFTWARE=1 xvfb-run -s "-screen 0 1280x720x24" python benchmarks/editor.py

`--only drawing` digs, drags and pans on levels of 5,000 corners, and times the route after each of many edits.
`--only training` draws five caves with the mouse and presses T. Afterwards every generation that became the best flies
2,000 other flights, to find the first that completes 95%.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pyglet
from train_screen import play

from alight.app.editor.document import EMPTY_CAVE
from alight.app.editor.editor_scene import EditorScene
from alight.app.shell.window import Window
from alight.app.widgets.event import Event
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level_format import Pad, Rock, Stop, Tunnel
from alight.sim.schema import Span

CORNERS, MOUSE_EVENTS_IN_A_FRAME = 5000, 4
# For each tool's key, the places that the mouse is dragged through, in the 32 x 18 m of a new cave.
DRAWINGS = {
    "wave": [("1", [4 + 12j, 9 + 15j, 16 + 5j, 23 + 11j, 28 + 5.5j]), ("6", [16 + 4.4j]), ("6", [23 + 10.2j])],
    "switchback": [
        ("1", [4 + 12j, 10 + 15.5j, 27 + 15j, 27 + 11j, 11 + 9j, 7 + 5j, 14 + 2.5j, 28 + 5.5j]),
        ("6", [27.5 + 10.5j]),
        ("6", [13 + 1.9j]),
    ],
    "side room": [
        ("1", [4 + 12j, 14 + 11j, 21 + 13j, 28 + 11j, 28 + 5.5j]),
        ("1", [14 + 11j, 13 + 6j, 7 + 3.5j]),
        ("6", [7 + 2.8j]),
        ("6", [21 + 12.2j]),
    ],
    "shafts": [
        ("1", [4 + 12j, 5 + 3j, 11 + 3j, 12 + 15j, 18 + 15j, 19 + 4j, 28 + 5.5j]),
        ("6", [8 + 1.5j]),
        ("8", [10 + 7j, 13.5 + 11j]),
    ],
    "boulders": [
        ("1", [4 + 12j, 12 + 13j, 20 + 11j, 28 + 5.5j]),
        ("1", [5 + 10j, 12 + 10.5j, 19 + 8.5j, 27 + 5j]),
        ("1", [9 + 8.5j, 14 + 8j, 19 + 6.5j]),
        ("2", [11 + 15j, 14 + 15j, 12.5 + 10j]),
        ("2", [17 + 5j, 20 + 5j, 18.5 + 8j]),
        ("6", [14 + 7.3j]),
        ("6", [22 + 8j]),
    ],
}


def intricate(width, height):
    """Fifty winding tunnels of 80 corners, in rows that are joined at their ends, and a hundred rocks of ten."""
    random, rows = np.random.default_rng(0), np.linspace(3, height - 3, 5)

    def points(places):
        return tuple((round(place.real, 2), round(place.imag, 2)) for place in places.tolist())

    across = np.linspace(3, width - 3, 791)
    line = np.concatenate([across[:: (-1) ** at] + 1j * (y + np.sin(across + at)) for at, y in enumerate(rows)])
    line += random.uniform(-0.05, 0.05, (len(line), 2)) @ [1, 1j]
    tunnels = [Tunnel(points(line[first : first + 80]), 2.4) for first in range(0, 50 * 79, 79)]
    ring = np.exp(2j * np.pi * np.arange(10) / 10)
    rocks = [Rock(points(at + 1.3j + ring * random.uniform(0.3, 0.5, 10))) for at in random.choice(line, 100)]
    start, stop, pad = points(np.array([line[20], line[2000] - 0.7j, line[-40] - 0.7j]))
    level = replace(
        EMPTY_CAVE,
        size=(width, height),
        drone=replace(EMPTY_CAVE.drone, x=Span(start[0], start[0]), y=Span(start[1], start[1])),
        stop=(Stop(*stop),),
        pad=Pad(Span(pad[0], pad[0]), Span(pad[1], pad[1])),
        tunnel=tuple(tunnels),
        terrain=tuple(rocks),
    )
    assert level.corners == CORNERS
    return level


class Desk:
    """An editor that has warmed up, and a hand on its mouse."""

    def __init__(self, level=None):
        self.window = Window(1280, 720)
        self.window.push(scene := EditorScene(self.window, level))
        self.scene, self.events = scene, self.window.inbox.events
        play(self.window, lambda: (job := scene.training.spare.job) and (job.ready or job.done))

    def key(self, name):
        self.events.extend([Event("key", name), Event("lift", name)])

    def drag(self, places, frames, button="left"):
        """Through places in metres, at an even pace. Returns the seconds of work in each frame."""
        share = np.linspace(0, len(places) - 1, frames * MOUSE_EVENTS_IN_A_FRAME)
        path = self.scene.viewport.camera.of(np.interp(share, np.arange(len(places)), places))
        moves = [Event("drag", at=(at.real, at.imag), button=button) for at in path.tolist()]
        waiting = [moves[0]._replace(kind="press"), *moves, moves[-1]._replace(kind="release")]

        def move():
            self.events.extend(portion := waiting[:MOUSE_EVENTS_IN_A_FRAME])
            del waiting[:MOUSE_EVENTS_IN_A_FRAME]
            return not portion

        return play(self.window, move)

    def wait_for_the_route(self):
        scene = self.scene
        play(self.window, lambda: scene.surveyor.answer and scene.surveyor.answer[0] == scene.editor.level)


def drawing(seconds):
    for width, height in (48, 24), (128, 64):
        desk, frames = Desk(intricate(width, height)), round(60 * seconds)
        middle = complex(width, height) / 2
        scribble = middle + 0.4 * (width * np.cos(turn := np.linspace(0, 6, 60)) + 1j * height * np.sin(2 * turn))
        held = complex(*desk.scene.editor.level.tunnel[24].points[40])
        print(f"{CORNERS:,} corners in {width} x {height} m")
        for name, key, places, button in (
            ("dragging a tunnel", "3", held + 0.1 * (scribble - scribble[0]), "left"),
            ("digging", "1", scribble, "left"),
            ("panning", "1", middle + 0.1 * (scribble - middle), "right"),
        ):
            desk.key(key)
            started = time.perf_counter()
            work = desk.drag(places, frames, button)
            rate, (usual, high) = len(work) / (time.perf_counter() - started), 1000 * np.percentile(work, [50, 99])
            print(f"  {name}: {rate:.1f} frames a second; work: median {usual:.1f} ms, 99th percentile {high:.1f} ms")
            desk.key("0")
            desk.wait_for_the_route()
        delays = []
        for place in scribble[::6]:
            started, before = time.perf_counter(), desk.scene.editor.level
            desk.drag([place], 1)
            desk.wait_for_the_route()
            delays.append(time.perf_counter() - started)
            assert desk.scene.editor.level != before
        print(f"  from a click to its route on the screen: median {np.median(delays):.3f} s, worst {max(delays):.3f} s")
        desk.window.destroy()


def one_run(strokes, seconds):
    """The route's length, the seconds from T to a 95% pilot, and the last check of the run."""
    desk, promoted = Desk(), {}
    for key, places in strokes:
        desk.key(key)
        desk.drag(rounded(places) if key == "1" else places, 10 * len(places) - 9)
    desk.wait_for_the_route()
    scene, pressed = desk.scene, time.perf_counter()
    assert scene.survey.problem is None, scene.survey.problem
    desk.key("T")

    def watch():
        run, since = scene.training.run, time.perf_counter() - pressed
        if run and run.log and run.log.checks:
            promoted.setdefault(run.log.checks[-1]["best"], since)
        return since > seconds or bool(run and run.over)

    play(desk.window, watch)
    run, (level,) = scene.training.run, scene.training.levels
    desk.window.destroy()
    while not run.job.done:
        time.sleep(0.05)
    assert not run.job.error, run.job.error
    kept = {generation.number for generation in Store().record(run.pilot).generations}
    for generation, since in promoted.items():
        pilot = generation in kept and Store().load(f"{run.pilot}@{generation}")
        if pilot and evaluate(pilot, level, 2000, 777).landing_rate >= 0.95:
            return scene.survey.metres, since, run.log.checks[-1]
    return scene.survey.metres, np.inf, run.log.checks[-1]


def rounded(places):
    """Corners cut as a hand cuts them."""
    for _ in range(2):
        inner = np.outer(places[:-1], [0.75, 0.25]) + np.outer(places[1:], [0.25, 0.75])
        places = np.array([places[0], *inner.ravel(), places[-1]])
    return places


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=["drawing", "training"])
    parser.add_argument("--drawings", nargs="+", choices=DRAWINGS, default=list(DRAWINGS))
    parser.add_argument("--drag", type=float, default=3.0, help="the seconds that each drag lasts")
    parser.add_argument("--seconds", type=float, default=20.0, help="for how long each run is watched")
    options = parser.parse_args()
    pyglet.options.audio = ("silent",)
    if options.only != "training":
        with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
            drawing(options.drag)
    for name in options.drawings if options.only != "drawing" else []:
        with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
            metres, seconds, last = one_run(DRAWINGS[name], options.seconds)
        end = f"{last['landing_rate']:.0%} after {last['decisions']:,} decisions"
        print(f"From T to a 95% pilot on {name} ({metres:.0f} m): {seconds:.1f} s. At the end, {end}")


if __name__ == "__main__":
    main()
