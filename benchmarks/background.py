"""A new pilot in the background trainer, on every shipped level and one that cannot be won.

    python benchmarks/background.py [--seed 1] [--minutes 10] [--visits 2] [--keep FOLDER]

It is the trainer that the game starts on quitting. After each visit the pilot flies 300 new flights on each level.
"""

import argparse
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import psutil

from alight.agents.plan import Request
from alight.app.jobs import background as background_trainer
from alight.models import background, runs
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import campaign

WALLED = "[drone]\nx = 1\n[pad]\nx = 7\n[[terrain]]\npoints = [[3.5, -1], [4.5, -1], [4.5, 8], [3.5, 8]]\n"


def train(store, seed, seconds):
    trainer = background_trainer.start(store, Request("wren", level="all", seed=seed, seconds=seconds))
    memory, cores, began = [], 0, time.monotonic()
    try:
        while not trainer.done:
            with suppress(psutil.Error):  # It ended while it was being measured.
                process = psutil.Process(background.status(store)["pid"] or trainer.pid)
                memory.append(process.memory_info().rss / 1e6)
                cores = sum(process.cpu_times()[:4]) / (time.monotonic() - began)
            time.sleep(2)
    finally:
        background.stop(store)
    assert not trainer.error, trainer.error
    end = runs.RunLog(runs.run_files(store.folder("wren"))[-1]).end
    disk = sum(path.stat().st_size for path in store.folder("wren").rglob("*")) / 1e6
    print(f"After {end['seconds']:.0f} s: {end['why']} Set aside: {', '.join(end['set_aside'])}.")
    print(f"  It used {cores:.2f} cores, at most {max(memory):.0f} MB of memory, and {disk:.1f} MB of disk.")


def report(store):
    flown = {level.name: evaluate(store.load("wren"), level, 300, 4242).summary() for level in campaign()}
    worst = min(flown, key=lambda name: flown[name]["landing_rate"])
    missions = [each for each in flown.values() if each.get("mean_speed_m_s")]
    speed, seconds = fmean(each["mean_speed_m_s"] for each in missions), sum(each["mean_seconds"] for each in missions)
    print(f"  It lands {flown[worst]['landing_rate']:.1%} on its worst level, {worst}.", end=" ")
    print(f"{len(missions)} missions: {speed:.2f} m/s, {seconds:.1f} s in all.", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--visits", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="write the pilot after each visit into this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
        store = Store()
        (store.root / "levels").mkdir()
        (store.root / "levels" / "walled.toml").write_text(WALLED)
        for visit in range(1, options.visits + 1):
            train(store, options.seed, 60 * options.minutes)
            report(store)
            if options.keep:
                (options.keep / f"wren-{options.seed}-{visit}.onnx").write_bytes(store.portable(store.load("wren"))[1])


if __name__ == "__main__":
    main()
