"""What rock costs: the time and memory of a batched world, side by side with another checkout of Alight.

    git worktree add ../released/alight 5be8951
    python benchmarks/rock.py --against ../released

Each row is 1,024 drones with random actions and default fields, in a process of its own. The rows take turns
of 16 decisions, so that all meet the same changes in the machine's speed.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROUNDS = 200
MEASURE = """
import resource, sys, time, gymnasium, numpy
env = gymnasium.make_vec("alight.sim.env:Alight-v0", 1024, level=sys.argv[1])
env.reset(seed=0)
random = numpy.random.default_rng(0)
for _ in sys.stdin:
    actions, began = random.integers(0, 2, (16, 1024, 3), numpy.int8), time.perf_counter()
    for action in actions:
        env.step(action)
    print((time.perf_counter() - began) / 16 / 1024 * 1e6, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def hill(corners):
    points = [[2 + 4 * at / (corners - 1), 1.5 * math.sin(math.pi * at / (corners - 1))] for at in range(corners)]
    return f"[pad]\nx = 7\ny = 1\n[[terrain]]\npoints = {json.dumps(points)}\n"


def cave(corners):
    points = [[4 + 40 * at / corners, 8 + 4 * math.sin(12 * at / corners)] for at in range(corners)]
    ends = "".join(f"[[tunnel]]\npoints = [{end}]\nwidth = 5\n" for end in (points[0], points[-1]))
    places = f"size = [48, 16]\n[drone]\nx = 4\ny = 8\n[pad]\nx = 44\ny = {points[-1][1] - 1.5}\n"
    return f"{places}{ends}[[tunnel]]\npoints = {json.dumps(points)}\nwidth = 2.5\n"


def start(level, checkout):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | ({"PYTHONPATH": checkout} if checkout else {})
    command = [sys.executable, "-u", "-c", MEASURE, level]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def turn(process):
    print(file=process.stdin, flush=True)
    return [*map(float, process.stdout.readline().split())]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", help="the folder that holds the other checkout, which must be named alight")
    against = parser.parse_args().against
    with tempfile.TemporaryDirectory() as folder:
        rows = {}
        for name, text in {"hill-10": hill(10), "hill-990": hill(990), "cave-5000": cave(5000)}.items():
            (path := Path(folder, f"{name}.toml")).write_text(text)
            rows[name] = str(path), None
        for name in "classic", "storm":
            rows |= {name: (name, None)} | ({f"{name}, the other": (name, against)} if against else {})
        processes = {name: start(*row) for name, row in rows.items()}
        rounds = [{name: turn(process) for name, process in processes.items()} for _ in range(ROUNDS)]
        for process in processes.values():
            process.communicate()
    print("| Level | Microseconds a decision | Peak MB |\n|---|---|---|")
    for name in rows:
        microseconds, megabytes = (median(each[name][at] for each in rounds) for at in range(2))
        print(f"| {name} | {microseconds:.2f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
