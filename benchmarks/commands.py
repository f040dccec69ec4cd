"""How long the commands keep a user waiting, as whole processes.

    xvfb-run python benchmarks/commands.py [listings] [windows] [work] [train] [campaign] [--times 5] [--seeds 201 ...]

listings  help, listings, export and import, with 10 pilots and 10 levels of one's own, and with 100 of each
windows   the commands that open a window, to its first picture, with the same data folders
work      evaluate, record, train, compare, check and lab, once for a usual amount of work and once for ten times that
train     `alight train` from nothing to a target, and how that pilot lands 2,000 other flights
campaign  a new pilot to 90% on every level, and a classic pilot on to storm, for the first seed
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
import stand_in

from alight.models.store import ACE_FILE, Store
from alight.sim.level import campaign as shipped_levels
from alight.sim.level import load_level

ROOT = Path(__file__).parents[1]
ALIGHT = [str(Path(sys.executable).with_name("alight"))]
FIRST_PICTURE = """
import os, sys
from alight.app.commands import cli
from alight.app.shell.window import Window
Window.run = lambda window: (window.frame(0), os._exit(0))
sys.exit(cli.main())
"""
USUAL_COUNT = 10  # pilots, and levels of one's own
LISTINGS = ["--help", "train --help", "algorithms", "algorithms ppo", "lab", "trainer status", "pilots", "levels"]
LISTINGS += ["levels --json", "export wren out.onnx", "import ace.onnx"]
WINDOWS = ["", "play", "play --level cave:1", "watch", "replay a.replay", "edit"]
# Each with its usual N.
WORK = {
    "evaluate ace --flights N": 1000,
    "evaluate ace --level school --flights N": 100,
    "evaluate ace --level caves --flights N": 100,
    "evaluate pid.py:PID --flights N": 100,
    "record ace out.gif --flights N": 1,
    "train --pilot pN --seed 0 --decisions N": 100_000,
    "compare ppo a2c --seeds 2 --decisions N": 20_000,
    "lab moving-target --seed 0 --decisions N": 20_000,
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    printed: str


def alight(home: Path, command: str, program: list[str] = ALIGHT) -> Cost:
    began, environment = time.perf_counter(), os.environ | {"ALIGHT_HOME": str(home)}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [*program, *command.split()], env=environment, cwd=home, stdout=output, stderr=errors
        )
        watched, peak = psutil.Process(process.pid), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, watched.memory_info().rss)
            time.sleep(0.005)
        _, status, used = ended
        took = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        if status:
            sys.exit(f"alight {command} failed: {errors.read()}")
        return Cost(took, used.ru_utime + used.ru_stime, peak / 1e6, output.read())


def answer(home: Path, command: str) -> dict[str, Any]:
    cost = alight(home, f"{command} --json")
    return {**json.loads(cost.printed), "whole": cost.seconds}


def filled(home: Path) -> Iterator[Path]:
    """A usual data folder, and one of ten times the size. Its levels are shipped ones, with no medals stated."""
    answer(home, "train --pilot wren --level school --seed 0 --decisions 300000")
    stand_in.fly(load_level("classic"), 1, 0)[0].save(home / "a.replay")
    shutil.copy(ACE_FILE, home)
    texts = [re.sub(r"(?m)^medals.*", "", level.path.read_text()) for level in shipped_levels()]
    for count in USUAL_COUNT, 10 * USUAL_COUNT:
        store = Store(shutil.copytree(home / "pilots", home / str(count) / "pilots").parent)
        (store.root / "levels").mkdir()
        for name in "a.replay", "ace.onnx":
            shutil.copy(home / name, store.root)
        for at, text in enumerate(random.Random(0).choices(texts, k=count)):
            (store.root / "levels" / f"own-{at}.toml").write_text(text)
        for _ in range(count - 1):
            store.copy("wren", store.free_name())
        yield store.root


def heading(first: str) -> None:
    print(f"| {first} | Usual, s | Its CPU, s | Ten times, s | Its CPU, s | MB |\n|---|---|---|---|---|---|")


def row(title: str, *sizes: list[Cost]) -> None:
    """Medians for each size, and the most memory that any run took."""
    seconds = [f"{median(cost[at] for cost in costs):.2f}" for costs in sizes for at in (0, 1)]
    memory = max(cost.megabytes for costs in sizes for cost in costs)
    print(f"| {title} | {' | '.join(seconds)} | {memory:.0f} |", flush=True)


def on_both_folders(home: Path, commands: list[str], program: list[str], times: int) -> None:
    folders = list(filled(home))
    for command in commands:
        costs = ([alight(folder, command, program) for _ in range(times)] for folder in folders)
        row(f"`{f'alight {command}'.strip()}`", *costs)


def listings(home: Path, options: argparse.Namespace) -> None:
    heading("Command")
    on_both_folders(home, LISTINGS, ALIGHT, options.times)


def windows(home: Path, options: argparse.Namespace) -> None:
    heading("To the first picture")
    on_both_folders(home, WINDOWS, [sys.executable, "-c", FIRST_PICTURE], options.times)


def work(home: Path, options: argparse.Namespace) -> None:
    heading("Command")
    shutil.copytree(ROOT / "examples", home, dirs_exist_ok=True)
    for command, usual in WORK.items():
        costs = ([alight(home, command.replace("N", str(amount)))] for amount in (usual, 10 * usual))
        row(f"`alight {command}`, N = {usual:,}", *costs)
    check = alight(home, "check actor_critic.py:ActorCritic")
    print(f"\n`alight check` on the example takes {check.seconds:.1f} s and {check.megabytes:.0f} MB.")


def train(home: Path, options: argparse.Namespace) -> None:
    def spread(values: list[float], shape: str) -> str:
        return f"{median(values):{shape}} ({min(values):{shape}} to {max(values):{shape}})"

    print("| Command | Training, s | Whole command, s | Lands |\n|---|---|---|---|")
    for at, goal in enumerate(["--target 0.99", "--algorithm ac --target 0.95"]):
        runs = [answer(home, f"train --pilot p{at}-{seed} --seed {seed} {goal} --seconds 60") for seed in options.seeds]
        rates = [answer(home, f"evaluate {run['pilot']} --flights 2000")["landing_rate"] for run in runs]
        seconds = [spread([run[key] for run in runs], ".2f") for key in ("train_seconds", "whole")]
        print(f"| `alight train {goal}` | {' | '.join(seconds)} | {spread(rates, '.1%')} |", flush=True)


def campaign(home: Path, options: argparse.Namespace) -> None:
    seed = options.seeds[0]
    answer(home, f"train --pilot veteran --seed {seed} --target 0.99")
    for pilot, level in ("novice", "campaign"), ("veteran", "storm"):
        run = answer(home, f"train --pilot {pilot} --level {level} --seed {seed} --target 0.9 --seconds 300")
        levels = answer(home, f"evaluate {pilot} --level campaign --flights 2000")["levels"]
        rates = ", ".join(f"{name} {each['landing_rate']:.1%}" for name, each in levels.items())
        print(f"{pilot} on {level}: {run['reason']} after {run['train_seconds']:.1f} s; then {rates}", flush=True)


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed Alight does not compile itself at each start.
    parts = {part.__name__: part for part in (listings, windows, work, train, campaign)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", nargs="+", type=int, default=[201, 202, 203, 204, 205])
    parser.add_argument("--times", type=int, default=5, help="how often to run a listing or open a window")
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as home:
            parts[name](Path(home), options)


if __name__ == "__main__":
    main()
