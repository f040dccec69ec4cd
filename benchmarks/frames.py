"""The window's speed and memory at 1280 x 720. Run it under a display, such as:

LIBGL_ALWAYS_SOFTWARE=1 xvfb-run -s "-screen 0 1280x720x24" python benchmarks/frames.py
"""

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import psutil
import stand_in

from alight.app.commands.window import open_window
from alight.app.play.fly_scene import FlyScene
from alight.app.play.logbook import MOST_RECENT, Logbook
from alight.app.play.watch_scene import WatchScene
from alight.app.widgets.ui import Event
from alight.models.record import MOST_GENERATIONS, Generation, Result
from alight.models.store import ACE_FILE, Store
from alight.sim.level import campaign, load_level
from alight.sim.replay import SUFFIX

# Prints the time when the menu has been shown, then for each screen the seconds from Enter to its first picture.
LAUNCH = """
import sys, time
from alight.app.commands import cli
from alight.app.widgets.ui import Event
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
        assert window.scene is not under, name
    print(took)
    window.destroy()

Window.run = run
cli.main([])
"""
SCREENS = [
    "Fly",
    "Fly/Start",
    "Watch",
    "Watch/Start",
    "Train",
    "Hangar",
    "Hangar/Time-lapse",
    "Replays",
    "Replays/Play",
]
SCREENS += ["Settings", "Lab", "Lab/Reward hacking", "Lab/Your own reward", "Lab/Teach by flying", "Lab/Compare"]
# Pilots, the generations of each, and replays. A pilot keeps no more than MOST_GENERATIONS.
SIZES = {"Usual": (5, MOST_GENERATIONS // 10, MOST_RECENT), "Ten times": (50, MOST_GENERATIONS, 10 * MOST_RECENT)}


def fill(pilots, generations, replays):
    store, levels, content = Store(), campaign(), ACE_FILE.read_bytes()
    for number in range(pilots):
        record = store.copy("ace", f"pilot {number}")
        kept = [Generation(record.best + at, at, at, len(content), 0.5, 50.0) for at in range(1, generations)]
        results = {level.name: Result(record.best, 256, 0.5, 50.0) for level in levels}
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


def frame_times(frames):
    window, storm = open_window(), load_level("storm")
    window.change_settings(predicted_path=True, ghost="ace")

    def flying(scene, frame):
        if scene.flight.outcome and frame % 60 == 0:
            scene.next_start()
        hold = scene.waiting or scene.paused or scene.flight.state.vy[0] < -1
        window.inbox.events.append(Event("key" if hold else "lift", "UP"))

    def inside(scene, frame):
        if not frame:
            scene.inside.toggle("V")

    cases = {
        "Fly storm, with ghost and predicted path": (lambda: FlyScene(window, storm, 0), flying),
        "Watch storm": (lambda: WatchScene(window, Store().load("ace"), storm, 0), lambda *_: None),
        "Watch storm, all overlays": (lambda: WatchScene(window, Store().load("ace"), storm, 0), inside),
    }
    print("| Scene | Other core | Mean frame, ms | 99th percentile, ms | Frames a second |\n|---|---|---|---|---|")
    for busy in (False, True):
        spinner = subprocess.Popen([sys.executable, "-c", "while True: pass" if busy else ""])
        try:
            for name, (make, act) in cases.items():
                window.push(make())
                times = []
                for frame in range(frames + 30):
                    started = time.perf_counter()
                    act(window.scene, frame)
                    window.on_expose()
                    window.frame(1 / 60)
                    times.append(1000 * (time.perf_counter() - started))
                window.pop()
                mean, worst = np.mean(times[30:]), np.percentile(times[30:], 99)
                print(f"| {name} | {'busy' if busy else 'idle'} | {mean:.1f} | {worst:.1f} | {1000 / mean:.0f} |")
        finally:
            spinner.kill()
            spinner.wait()
    window.destroy()
    print()


def memory(flights):
    """Every flight is in a new scene, on the next level, by turns flown and watched."""
    window, levels = open_window(), [level for level in campaign() if not level.tutorial]
    window.change_settings(predicted_path=False, ghost="off", speed=1.0)
    print("| Flights and scene changes | Resident memory, MB | Python objects |\n|---|---|---|")
    for flight in range(1, flights + 1):
        level = levels[flight // 2 % len(levels)]
        scene = FlyScene(window, level) if flight % 2 else WatchScene(window, Store().load("ace"), level)
        window.push(scene)
        window.inbox.events.extend([Event("key", "UP"), Event("lift", "UP")] if flight % 2 else [Event("key", "V")])
        window.frame(0.1)
        scene.paused = False  # Without a window manager the focus comes and goes, and that pauses a flight.
        while not scene.flight.outcome:
            scene.update(0.1)
        window.frame(0.1)
        window.pop()
        if flight % max(1, flights // 10) == 0:
            gc.collect()
            resident = psutil.Process().memory_info().rss / 1e6
            print(f"| {flight} | {resident:.1f} | {len(gc.get_objects()):,} |", flush=True)
    window.destroy()


def main():
    parts = {"opening": (opening, 3), "frames": (frame_times, 400), "memory": (memory, 2000)}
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
