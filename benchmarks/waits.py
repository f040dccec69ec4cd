"""What a user of `alight train` waits for, timed on whole commands.

target  `--target 0.99` over seeds: training, the rest of the command beside a bare `import torch`, and the pilot's rate
stop    Ctrl-C and `--seconds` with 100 own levels, and the length of `--seconds 0.4`
cores   the time to a target with two cores and with `--threads 1`; `--busy` adds a busy process for each core
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from alight.models import runs
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level

TRAIN = [sys.executable, "-m", "alight.app", "train", "--json"]


def timed(command: list[str]) -> tuple[float, str]:
    began = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - began, output


def train(*arguments: str) -> tuple[float, dict]:
    seconds, output = timed([*TRAIN, *arguments])
    return seconds, json.loads(output)


def target(options: argparse.Namespace) -> None:
    bare = median(timed([sys.executable, "-c", "import torch"])[0] for _ in range(3))
    training, rest, rates = [], [], []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        whole, result = train(f"--pilot=p{seed}", f"--seed={seed}", "--target=0.99", "--seconds=60")
        training.append(result["train_seconds"])
        rest.append(whole - training[-1] - bare)
        rates.append(evaluate(Store().load(f"p{seed}"), load_level("classic"), 4000, 1).landing_rate)
    print(f"Training: {median(training):.2f} s at the median, {max(training):.2f} s at worst.")
    print(f"Beyond that and {bare:.2f} s for importing torch: {median(rest):.2f} s at the median.")
    print(f"The pilots land {median(rates):.2%} at the median, {min(rates):.2%} at worst.")


def stop(options: argparse.Namespace) -> None:
    print(f"--seconds 0.4: {train('--pilot=brief', '--seconds=0.4')[1]['train_seconds']:.3f} s.")
    folder = Store().root / "levels"
    folder.mkdir()
    for number in range(100):
        rock = f"[[terrain]]\npoints = [[3, 0], [5, 0], [4, {1 + number / 50}]]\n"
        Path(folder, f"own-{number}.toml").write_text(f"[drone]\nx = [1, 2]\n[pad]\nx = [6, 7]\n{rock}")
    for name, limit in ("Ctrl-C", 600), ("--seconds", 3):
        pilot = f"all-{limit}"
        arguments = [f"--pilot={pilot}", "--level=all", "--from=ace", f"--seconds={limit}"]
        process = subprocess.Popen([*TRAIN, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while not runs.run_files(Store().folder(pilot)) and process.poll() is None:
            time.sleep(0.01)
        time.sleep(3)
        due = time.perf_counter()
        if name == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        print(f"{name} with 100 own levels: ended {time.perf_counter() - due:.2f} s later.")


def cores(options: argparse.Namespace) -> None:
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(options.busy * os.cpu_count())]
    try:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            asked = [f"--level={options.level}", f"--seed={seed}", "--target=0.95", f"--seconds={options.limit}"]
            one, two = (train(f"--pilot=p{seed}-{n}", f"--threads={n}", *asked)[1] for n in (1, 2))
            seconds = one["train_seconds"], two["train_seconds"]
            print(f"Seed {seed}: {seconds[0]:.1f} s on one core ({one['reason']}), {seconds[1]:.1f} s on two", end="")
            print(f" ({two['reason']}): {seconds[0] / seconds[1]:.2f}x.")
    finally:
        for process in busy:
            process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("target", "stop", "cores"))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=7301)
    parser.add_argument("--level", default="caves", help="for `cores`")
    parser.add_argument("--limit", type=float, default=120, help="for `cores`: the most seconds for each run")
    parser.add_argument("--busy", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["ALIGHT_HOME"] = home
        {"target": target, "stop": stop, "cores": cores}[options.what](options)


if __name__ == "__main__":
    main()
