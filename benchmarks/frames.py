"""The window's speed and memory at 1280 x 720. Run it under a display, such as:

LIBGL_ALWAYS_SOFTWARE=1 xvfb-run -s "-screen 0 1280x720x24" python benchmarks/frames.py

`--only opening` opens every screen in a new process.
`--only frames` flies and watches storm, races ace in every chapter, and scrolls through the largest level.
`--only levels` opens every shipped mission, generated ones and the largest level from their files.
`--only memory` flies two thousand flights.
"""

import argparse
import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import cycle
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import psutil
import stand_in

from alight.app.commands.window import open_window
from alight.app.menu import LOADED_AHEAD
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import MOST_RECENT, Logbook
from alight.app.play.replay_scene import PlayerScene
from alight.app.play.watch_scene import WatchScene
from alight.app.widgets.event import Event
from alight.models.record import MOST_GENERATIONS, Generation, Result
from alight.models.store import ACE_FILE, Store
from alight.sim import route
from alight.sim.constants import FRAME_S
from alight.sim.level import campaign, load_level, school
from alight.sim.replay import SUFFIX, Replay
from alight.sim.starts import fixed_start
from alight.sim.terrain import rock_of

# Prints the time when the menu has been shown, then for each screen the seconds from Enter to its first picture.
LAUNCH = """
import sys, time
from alight.app.commands import cli
from alight.app.widgets.event import Event
from alight.app.shell.window import Window

def run(window):
    window.frame(0)
    print(time.time())
    for _ in range(15):  # a quarter of a second in which to choose
        window.frame(1 / 60)
    for name in sys.argv[1].split("/"):
        under, window.ui.focus, started = window.scene, name, time.perf_counter()
        window.inbox.events.append(Event("key", "ENTER"))
        window.frame(0)
        took = time.perf_counter() - started
        assert window.scene is not under or name == "Details", name
    print(took)
    window.destroy()

Window.run = run
cli.main([])
"""
SCREENS = [
    "Continue",
    "Fly",
    "Fly/Start",
    "Watch",
    "Watch/Start",
    "Train",
    "Hangar",
    "Hangar/Details",
    "Replays",
    "Replays/Play",
]
SCREENS += ["Settings", "Lab", "Lab/Reward hacking", "Lab/Your own reward", "Lab/Teach by flying", "Lab/Compare"]
BUSIEST_LOOK, DASH_M_PER_S = "mine", 10
OTHER_CORE = {
    "idle": ["-c", ""],
    "training": ["-m", "alight.app", "train", "--level", "caves", "--threads", "1", "--seconds", "600"],
}
# Pilots, the generations of each, and replays. A pilot keeps no more than MOST_GENERATIONS.
SIZES = {"Usual": (5, MOST_GENERATIONS // 10, MOST_RECENT), "Ten times": (50, MOST_GENERATIONS, 10 * MOST_RECENT)}


def fill(pilots, generations, replays):
    store, levels, content = Store(), school(), ACE_FILE.read_bytes()
    for number in range(pilots):
        record = store.copy("ace", f"pilot {number}")
        kept = [Generation(record.best + at, at, at, len(content), 0.5, 50.0) for at in range(1, generations)]
        results = {level.identity: Result(record.best, 256, 0.5, 50.0) for level in levels}
        store.save(replace(record, generations=(*record.generations, *kept), results=results), content)
    flights = [flight for level in levels for flight in stand_in.fly(level, 2, 0)]
    for number, flight in zip(range(replays), cycle(flights)):
        replace(flight, flier="", flown_at=number).save(Logbook().folder / f"{number}{SUFFIX}")


def opening(repeats):
    seconds = {screen: {size: [] for size in SIZES} for screen in ["Menu, from the start of the process", *SCREENS]}
    menu = next(iter(seconds.values()))
    for size, counts in SIZES.items():
        with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
            fill(*counts)
            for screen in SCREENS * repeats:
                started = time.time()
                shown, took = map(float, subprocess.check_output([sys.executable, "-c", LAUNCH, screen]).split())
                menu[size].append(shown - started)
                seconds[screen][size].append(took)
    sizes = ["{}: {} pilots of {} generations, {} replays".format(size, *counts) for size, counts in SIZES.items()]
    print(f"| Seconds to open in a new process, median | {' | '.join(sizes)} |\n|---|---|---|")
    for screen, taken in seconds.items():
        print(f"| {screen} | {' | '.join(f'{np.median(each):.3f}' for each in taken.values())} |")
    print()


def largest_level(seed):
    """128 x 64 m with 12 stops and 20,000 points: a tunnel that winds through all of it, past rough boulders."""
    random, rows = np.random.default_rng(seed), np.linspace(58, 6, 7)
    x = np.concatenate([np.linspace(5, 123, 1000)[:: (-1) ** row] for row in range(7)])
    y = np.repeat(rows, 1000) + np.sin(x / 3) + 0.2 * np.sin(1.7 * x + random.uniform(0, 6))
    turn = np.exp(2j * np.pi * np.arange(100) / 100)
    boulders = [
        complex(x[at], y[at] + 2.2) + turn * (0.8 + 0.1 * np.sin(5 * np.angle(turn)) + 0.02 * random.random(100))
        for at in range(30, 6530, 50)
    ]
    return {
        "format": 2,
        "size": [128, 64],
        "look": BUSIEST_LOOK,
        "fuel": 20_000,
        "drone": {"x": x[10], "y": y[10]},
        "pad": {"x": x[-10], "y": y[-10] - 1.3},
        "stop": [{"x": x[at], "y": y[at] - 1.3} for at in range(555, 6600, 500)[:12]],
        "tunnel": [{"points": np.c_[x, y].round(3).tolist(), "width": 4}],
        "terrain": [{"points": np.c_[each.real, each.imag].round(3).tolist()} for each in boulders],
    }


def toml(value):
    """JSON is an inline TOML value but for its colons, and is written far faster than by a TOML library."""
    return json.dumps(value, separators=(", ", " = "))


def saved(table, name):
    file = Path(os.environ["ALIGHT_HOME"]) / f"{name}.toml"
    file.write_text("\n".join(f"{key} = {toml(value)}" for key, value in table.items()))
    return file


def dash(level, frames):
    """A made-up replay that races along the route, so that new rock comes into view as fast as it ever can."""
    way = np.concatenate(route.lines(level))
    along = np.append(0, np.abs(np.diff(way)).cumsum())
    track = np.interp(np.arange(frames) * DASH_M_PER_S * FRAME_S, along, way)
    states, velocity = fixed_start(level)[np.zeros(frames, int)], np.gradient(track) / FRAME_S
    states.x[...], states.y[...], states.vx[...], states.vy[...] = track.real, track.imag, velocity.real, velocity.imag
    states.load_x[...], states.load_y[...], states.frame[...], states.main[...] = (
        track.real,
        track.imag,
        range(frames),
        1,
    )
    return Replay(level, states, rival=Replay(level, states[10:], flier="ace"))


@contextmanager
def beside(work):
    process = subprocess.Popen(
        [sys.executable, *OTHER_CORE[work]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        while work == "training" and process.poll() is None and not any(map(Store().in_training, Store().names())):
            time.sleep(0.2)
        yield
        assert work == "idle" or process.poll() is None, f"the other core was not {work} to the end"
    finally:
        process.terminate()
        process.wait()


def frame_times(frames):
    window, storm = open_window(), load_level("storm")
    window.change_preferences(predicted_path=True, ghost="ace")
    # Of each chapter, the mission with the most rock.
    by_rock = sorted(campaign(), key=lambda level: rock_of(level).length)
    missions = {level.look: level for level in by_rock if level.is_mission}
    people = {}

    def hovering(scene, frame):
        flying = scene.flying
        if flying.flight.outcome and frame % 60 == 0:
            flying.next_start()
        hold = flying.waiting or flying.paused or flying.flight.state.vy[0] < -1
        window.inbox.events.append(Event("key" if hold else "lift", "UP"))

    def exploring(scene, frame):
        flying = scene.flying
        if flying.flight.outcome or not frame:
            flying.restart()
            people[scene] = stand_in.StandIn(scene.level, 1, window.preferences.speed, window.preferences.assist)
        flying.go()
        for key, down in zip(("UP", "LEFT", "RIGHT"), people[scene].keys(flying.flight.state)[0], strict=True):
            (window.keyboard.press if down else window.keyboard.release)(key)

    def inside(scene, frame):
        if not frame:
            scene.inside.toggle("V")

    def racing():
        seed = len(list(Path(os.environ["ALIGHT_HOME"]).glob("*.toml")))  # new rock each time, since patches are kept
        replay = dash(load_level(saved(largest_level(seed), f"largest-{seed}")), frames + 60)
        scene = PlayerScene(window, replay)
        scene.speed = 1.0
        return scene

    cases = {
        "Fly storm, with ghost and predicted path": (lambda: FlyScene(window, storm, 0), hovering),
        "Watch storm": (lambda: WatchScene(window, Store().load("ace"), storm, 0), lambda *_: None),
        "Watch storm, all overlays": (lambda: WatchScene(window, Store().load("ace"), storm, 0), inside),
        **{
            f"Fly {level.name}, with ghost and predicted path": (partial(FlyScene, window, level), exploring)
            for level in missions.values()
        },
        f"Replay a race through the largest level at {DASH_M_PER_S} m/s": (racing, lambda *_: None),
    }
    print("| Scene | Other core | Mean frame, ms | 99th percentile, ms | Worst, ms | Frames a second |")
    print("|---|---|---|---|---|---|")
    for work in OTHER_CORE:
        with beside(work):
            for name, (make, act) in cases.items():
                window.push(make())
                times = []
                for frame in range(frames + 30):
                    act(window.scene, frame)
                    started = time.perf_counter()
                    window.native.dispatch_event("on_expose")
                    window.frame(1 / 60)
                    times.append(1000 * (time.perf_counter() - started))
                window.pop()
                mean, (high, worst) = np.mean(times[30:]), np.percentile(times[30:], [99, 100])
                print(f"| {name} | {work} | {mean:.1f} | {high:.1f} | {worst:.1f} | {1000 / mean:.0f} |", flush=True)
    window.destroy()
    print()


def opening_levels(repeats):
    """From a file to the first picture of a flight, with the modules loaded as the menu loads them."""
    window = open_window()
    for module in LOADED_AHEAD:
        import_module(module)
    window.frame(0)
    kinds = {
        "A shipped mission": [level.table() for level in campaign() if level.is_mission],
        "A generated mission": [load_level(f"cave:{seed}").table() for seed in range(repeats)],
        "The largest": [largest_level(seed) for seed in range(repeats)],
    }
    print("| Level | Seconds to open, median | Worst | Of the median, reading the file |\n|---|---|---|---|")
    for name, tables in kinds.items():
        seconds = []
        for table in tables:
            # Another tank makes another level, of which nothing has been worked out yet.
            file = saved(table | {"fuel": 12_345}, "opened")
            started = time.perf_counter()
            level = load_level(file)
            read = time.perf_counter()
            window.push(FlyScene(window, level))
            window.frame(0)
            seconds.append((time.perf_counter() - started, read - started))
            window.pop()
        (median, reading), worst = np.median(seconds, axis=0), max(seconds)[0]
        print(f"| {name} | {median:.3f} | {worst:.3f} | {reading:.3f} |")
    window.destroy()
    print()


def memory(flights):
    """Every flight is in a new scene, on the next level, by turns flown and watched."""
    window, levels = open_window(), [level for level in school() if not level.tutorial]
    window.change_preferences(predicted_path=False, ghost="off", speed=1.0)
    print("| Flights and scene changes | Resident memory, MB | Python objects |\n|---|---|---|")
    for flight in range(1, flights + 1):
        level = levels[flight // 2 % len(levels)]
        scene = FlyScene(window, level) if flight % 2 else WatchScene(window, Store().load("ace"), level)
        window.push(scene)
        window.inbox.events.extend([Event("key", "UP"), Event("lift", "UP")] if flight % 2 else [Event("key", "V")])
        window.frame(0.1)
        live = scene.flying if flight % 2 else scene.watching
        live.paused = False  # Without a window manager the focus comes and goes, and that pauses a flight.
        while not live.flight.outcome:
            scene.update(0.1)
        window.frame(0.1)
        window.pop()
        if flight % max(1, flights // 10) == 0:
            gc.collect()
            resident = psutil.Process().memory_info().rss / 1e6
            print(f"| {flight} | {resident:.1f} | {len(gc.get_objects()):,} |", flush=True)
    window.destroy()


def main():
    parts = {
        "opening": (opening, 3),
        "frames": (frame_times, 300),
        "levels": (opening_levels, 5),
        "memory": (memory, 2000),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--count", type=int, help="repeats, frames or flights, in place of the usual number")
    options = parser.parse_args()
    for name, (measure, count) in parts.items():
        if options.only in (None, name):
            with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
                measure(options.count or count)


if __name__ == "__main__":
    main()
