"""The README's picture: ace races a young pilot through a cave, as the game draws it. It needs no display.

    python benchmarks/picture.py docs/race.gif

The young pilot is trained here, from a fixed seed, and races as the generation that keeps ace in sight.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from alight.agents.plan import Request
from alight.agents.training import train
from alight.app.drawing.canvas import Canvas
from alight.app.film import clip
from alight.app.play.flight import flown_by
from alight.app.shell.display import open_native
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.starts import fixed_start
from alight.sim.state import Outcome

LEVEL, SEED, DECISIONS, BEHIND_S = "adit", 1, 800_000, 0.5
# A world that scrolls is dear in a GIF, so the race is fitted into a fixed number of pictures.
SIZE, COLOURS, PICTURES, PICTURE_S, LINGER_S = (640, 360), 64, 92, 0.07, 1.5


def race():
    level = load_level(LEVEL)
    with TemporaryDirectory() as folder:
        store = Store(Path(folder))
        train(Request("rookie", level=level, seed=SEED, decisions=DECISIONS), store)
        names = [f"rookie@{generation.number}" for generation in store.record("rookie").generations]
        ace, *flights = (flown_by(store.load(name), level, fixed_start(level)) for name in ("ace", *names))
    assert ace.outcome == Outcome.LANDED
    landings = [flight for flight in flights if flight.outcome == Outcome.LANDED]
    rookie = min(landings, key=lambda flight: abs(flight.summary.seconds - ace.summary.seconds - BEHIND_S))
    print(f"rookie {rookie.summary.seconds:.2f} s, ace {ace.summary.seconds:.2f} s")
    return replace(rookie, flier="rookie", rival=ace)


def filmed(replay):
    native = open_native(*SIZE, visible=False)
    from alight.app.drawing.gpu import Gpu

    canvas, gpu = Canvas(), Gpu()
    seconds = (replay.summary.seconds + 0.3) / PICTURES
    pictures = [gpu.picture(canvas) for _ in clip.shots(replay, canvas, PICTURES, seconds, SIZE)]
    native.close()
    return pictures


def save(pictures, file):
    samples = Image.fromarray(np.concatenate(pictures[:: len(pictures) // 8]))
    palette = samples.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
    images = [Image.fromarray(each).quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures]
    durations = [1000 * PICTURE_S] * (len(images) - 1) + [1000 * LINGER_S]
    images[0].save(file, save_all=True, append_images=images[1:], duration=durations, loop=0)
    print(f"{file}: {len(images)} pictures, {file.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    save(filmed(race()), file)
