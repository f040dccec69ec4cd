"""The background trainer's memory and disk use, on a new pilot and every level.

    python benchmarks/background.py [--minutes 10]

It is the trainer that the game starts on quitting. It ends early if its pilot stops improving, and this says so.
"""

import argparse
import os
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

from alight.app.jobs import background as background_trainer
from alight.app.train.news import gather
from alight.models import background, runs
from alight.models.events import REASONS
from alight.models.store import Store

SAMPLE_EVERY_S = 1.0
PARTS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10)
    seconds = 60 * parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as os.environ["ALIGHT_HOME"]:
        store, samples, began = Store(), [], time.monotonic()
        trainer = background_trainer.start(store, ["--pilot=wren", "--level=all", f"--seconds={seconds}"])
        try:
            while trainer.poll() is None:
                with suppress(OSError, psutil.Error):  # A file or the process went while it was being measured.
                    disk = sum(path.stat().st_size for path in store.folder("wren").rglob("*"))
                    memory = psutil.Process(trainer.pid).memory_info().rss
                    samples.append((time.monotonic() - began, memory / 1e6, disk / 1e6))
                time.sleep(SAMPLE_EVERY_S)
        finally:
            background.stop(store)
        assert trainer.returncode == 0, background_trainer.status(store)["error"]

        print("Up to second   Most memory, MB   Most disk, MB")
        for part in np.array_split(samples, min(PARTS, len(samples))):
            print("{:12.0f} {:17.0f} {:15.1f}".format(*part.max(axis=0)))
        end, record = runs.RunLog(runs.run_files(store.folder("wren"))[-1]).end, store.record("wren")
        print(f"{REASONS[end['reason']]} after {end['seconds']:.0f} s of training.")
        print(f"It kept {len(record.generations)} of {record.latest + 1} generations. The next launch says:")
        for change in gather(store)[0].changes:
            print(f"  {change}")


if __name__ == "__main__":
    main()
