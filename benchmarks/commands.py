"""How long the commands keep a user waiting, as whole processes.

    python benchmarks/commands.py [quick] [train] [campaign] [--seeds 201 202 203 204 205]

quick     help, listings, evaluation and export, with 10 pilots and with 100
train     `alight train` from nothing to a target, and how that pilot lands 2,000 other flights
campaign  a new pilot to 90% on every level, and a classic pilot on to storm, for the first seed
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from alight.models.store import Store

ALIGHT = str(Path(sys.executable).with_name("alight"))


def alight(home: Path, command: str) -> tuple[float, float, str]:
    """Its seconds, its peak memory in MB, and what it printed."""
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        environment = os.environ | {"ALIGHT_HOME": str(home)}
        process = psutil.Popen(
            [ALIGHT, *command.split()], env=environment, cwd=home, stdout=output, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        took = time.perf_counter() - began
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return took, peak / 1e6, output.read()


def answer(home: Path, command: str) -> dict[str, Any]:
    took, _, printed = alight(home, f"{command} --json")
    return {**json.loads(printed), "whole": took}


def quick(home: Path, seeds: list[int]) -> None:
    def row(command: str, note: str = "", times: int = 5) -> None:
        seconds, memory, _ = zip(*(alight(home, command) for _ in range(times)), strict=True)
        print(f"| `alight {command}`{note} | {median(seconds):.2f} | {max(memory):.0f} |", flush=True)

    print("| Command | Seconds | MB |\n|---|---|---|")
    for command in "--help", "train --help", "levels", "algorithms", "trainer status", "export ace out.onnx":
        row(command)
    answer(home, "train --pilot wren --seed 0 --decisions 1000000")
    store = Store(home)
    for pilots in 10, 100:
        while len(store.records()[0]) < pilots:
            store.copy("wren", store.free_name())
        row("pilots", f", {pilots} pilots")
    for flights in 10_000, 100_000:
        row(f"evaluate ace --flights {flights}", times=3 if flights == 10_000 else 1)


def train(home: Path, seeds: list[int]) -> None:
    def spread(values: list[float], shape: str) -> str:
        return f"{median(values):{shape}} ({min(values):{shape}} to {max(values):{shape}})"

    print("| Command | Training, s | Whole command, s | Lands |\n|---|---|---|---|")
    for at, options in enumerate(["--target 0.99", "--algorithm ac --target 0.95"]):
        runs = [answer(home, f"train --pilot p{at}-{seed} --seed {seed} {options} --seconds 60") for seed in seeds]
        rates = [answer(home, f"evaluate {run['pilot']} --flights 2000")["landing_rate"] for run in runs]
        seconds = [spread([run[key] for run in runs], ".2f") for key in ("train_seconds", "whole")]
        print(f"| `alight train {options}` | {' | '.join(seconds)} | {spread(rates, '.1%')} |", flush=True)


def campaign(home: Path, seeds: list[int]) -> None:
    answer(home, f"train --pilot veteran --seed {seeds[0]} --target 0.99")
    for pilot, level in ("novice", "campaign"), ("veteran", "storm"):
        run = answer(home, f"train --pilot {pilot} --level {level} --seed {seeds[0]} --target 0.9 --seconds 300")
        levels = answer(home, f"evaluate {pilot} --level campaign --flights 2000")["levels"]
        rates = ", ".join(f"{name} {each['landing_rate']:.1%}" for name, each in levels.items())
        print(f"{pilot} on {level}: {run['reason']} after {run['train_seconds']:.1f} s; then {rates}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (quick, train, campaign)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", nargs="+", type=int, default=[201, 202, 203, 204, 205])
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as home:
            parts[name](Path(home), options.seeds)


if __name__ == "__main__":
    main()
