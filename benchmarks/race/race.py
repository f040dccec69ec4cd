"""Train ours and the peers one after the other on the same world, and report the median seconds to each goal.

    pip install -e ".[peers]"
    python benchmarks/race/race.py [--level classic] [--only TEXT ...] [--seeds 5]

A time over the limit shows as "over". Ratios are against the same algorithm of ours, in the same run.
"""

import argparse
import json
import math
import os
import statistics
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import runners
from referee import FIRST_RACE_SEED, GOALS, Referee, goals_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", choices=GOALS, default="classic")
    parser.add_argument("--only", nargs="+", default=[""], help="only the runners whose names hold one of these")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=8, help="seconds for one run")
    parser.add_argument("--default-limit", type=float, default=5, help="seconds for one run on library defaults")
    options = parser.parse_args()
    ours = {}
    for runner, entry in json.loads(Path(__file__).with_name("settings.json").read_text())[options.level].items():
        if not any(text in runner for text in options.only):
            continue
        goals = goals_of(options.level, runner)
        limit, runs = options.default_limit if "defaults" in runner else options.limit, []
        for seed in range(FIRST_RACE_SEED, FIRST_RACE_SEED + options.seeds):
            runs.append(runners.run(runner, Referee(options.level, goals, seed, limit), seed, entry["settings"]))
            # Once most seeds have missed every goal, the rest cannot change a median.
            if sum(math.isinf(times[0]) for times in runs) > options.seeds / 2:
                break
        medians = [statistics.median(times) for times in zip(*runs, strict=True)]
        reference = ours.setdefault(runner.split()[1], medians)
        cells = [
            f"{goal:.0%}: " + (f"{took:.2f} s ({took / our:.1f}x)" if took < math.inf else f"over {limit:g} s")
            for goal, took, our in zip(goals, medians, reference, strict=False)
        ]
        every = " ".join("/".join(f"{took:.2f}" for took in times) for times in runs)
        print(f"{runner:24}{'   '.join(cells):48}{every}", flush=True)


if __name__ == "__main__":
    main()
