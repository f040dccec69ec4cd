"""Train ours and the peers one after the other on the same world, and report the seconds to each goal.

    pip install -e ".[peers]"
    python benchmarks/race/race.py [--level classic] [--only TEXT ...] [--seeds 5]

Each goal shows the median, its ratio to the same algorithm of ours in the same run, and the slowest seed.
"""

import argparse
import json
import math
import os
import statistics
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import runners
from referee import COURSES, FIRST_RACE_SEED, Referee, goals_of


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--level", choices=COURSES, default="classic")
    parser.add_argument("--only", nargs="+", default=[""], help="only the runners whose names hold one of these")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, help="seconds for one run (default: 8, and 40 on caves)")
    options = parser.parse_args()
    level, limit_s, ours = options.level, options.limit or COURSES[options.level].limit_s, {}
    for runner, entry in json.loads(Path(__file__).with_name("settings.json").read_text())[level].items():
        if not any(text in runner for text in options.only):
            continue
        goals, runs = goals_of(level, runner), []
        for seed in range(FIRST_RACE_SEED, FIRST_RACE_SEED + options.seeds):
            runs.append(runners.run(runner, Referee(level, goals, seed, limit_s), seed, entry["settings"]))
            # Once most seeds have missed every goal, the rest can change neither the median nor the slowest.
            if sum(math.isinf(times[0]) for times in runs) > options.seeds / 2:
                break
        by_goal = list(zip(*runs, strict=True))
        if runner.startswith("alight"):
            ours[runner.split()[1]] = by_goal
        print(runner)
        for at, (goal, times) in enumerate(zip(goals, by_goal, strict=True)):
            our_times = ours.get(runner.split()[1])
            print(f"  {goal:.0%}: {in_words(times, our_times and our_times[at], limit_s)}", flush=True)


def in_words(times, our_times, limit_s):
    def shown(seconds):
        return f"{seconds:.2f} s" if seconds < math.inf else f"over {limit_s:g} s"

    median, ratio = statistics.median(times), ""
    if our_times and (our_median := statistics.median(our_times)) < math.inf:
        ratio = f" ({median / our_median:.1f}x)" if median < math.inf else f" (over {limit_s / our_median:.1f}x)"
    return f"median {shown(median)}{ratio}, slowest {shown(max(times))}. All: {', '.join(map(shown, times))}"


if __name__ == "__main__":
    main()
