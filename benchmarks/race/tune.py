"""Tune a peer, one run at a time.

    python benchmarks/race/tune.py caves "sb3 ppo with aids" [--runs 30] [--limit SECONDS] [--first-check SECONDS]

The first run has the peer's entry in settings.json. Each later one is a random neighbour of the best so far, on a new
seed, and is cut short once it is clearly slower than the best. Every run is added to a file in tuning/, and the best
settings go into settings.json. So it can be stopped and started at will: delete the file to begin again. The race uses
other seeds and other caves.
"""

import argparse
import json
import math
import os
import time
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import runners
from referee import COURSES, Referee, goals_of

SETTINGS, LOGS = Path(__file__).with_name("settings.json"), Path(__file__).with_name("tuning")
SPREAD = 0.5  # the deviation of a neighbour, in places along each list of choices
PULLS = (4, 2, 1)  # of the best runs, on the place whose neighbours are tried
GAP = 0.2  # between checks, as a share of the time so far
# A run is cut at this many times the best run's time, or when it lands this much less than that did in half the time.
OVERDUE, BEHIND = 1.2, 0.15
RATES = [3e-4, 5e-4, 1e-3, 2e-3, 3e-3, 5e-3, 8e-3, 0.01, 0.015, 0.02, 0.03, 0.05, 0.08, 0.12]
CHOICES = {
    name: choices
    for names, choices in {
        "drones": [16, 32, 64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048],
        "hidden": [24, 32, 48, 64, 96, 128, 192],
        "retry": [0.5, 0.75, 0.9, 0.97],
        "close": [0, 0.15, 0.3, 0.5, 0.7, 0.8, 0.9],
        "caution": [0, 0.5, 1, 2],
        "average": [1, 3, 5, 15, 50, 200],
        "gamma": [0.93, 0.95, 0.97, 0.98, 0.99],
        "learning_rate": RATES,
        "momentum": [0.3, 0.5, 0.7, 0.8, 0.9],
        "n_steps steps": [1, 2, 3, 4, 6, 8, 12, 16, 24, 32],
        "n_epochs num_learning_epochs gradient_steps": [1, 2, 3, 4, 6, 8],
        "minibatches num_mini_batches": [1, 2, 4, 8, 16],
        "gae_lambda lam": [0.7, 0.8, 0.9, 0.95, 1],
        "ent_coef entropy_coef": [0, 0.001, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05],
        "clip_range clip_param": [0.1, 0.2, 0.3, 0.4],
        "max_grad_norm": [0.5, 2, 100],
        "schedule": ["fixed", "adaptive"],
        "deviation": [0.5, 0.75, 1.0, 1.5],
        "switches normalise": [False, True],
        "batch_size": [128, 256, 512, 768, 1024, 2048, 4096],
        "tau": [0.01, 0.02, 0.05, 0.1, 0.2, 0.4],
        "noise": [0.2, 0.3, 0.5, 0.8],
        "buffer_size": [16384, 32768, 65536, 131072, 1000000],
    }.items()
    for name in names.split()
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level", choices=COURSES)
    parser.add_argument("runner", help="a peer's name in settings.json")
    parser.add_argument("--runs", type=int, default=30, help="in all, with those that are in the file already")
    parser.add_argument("--limit", type=float, help="seconds for one run (default: as in the race)")
    parser.add_argument("--first-check", type=float, default=0, help="a check in caves takes longer than most runs")
    options = parser.parse_args()
    level, runner = options.level, options.runner
    first = json.loads(SETTINGS.read_text())[level][runner]["settings"]
    log = LOGS / f"{level}-{runner.replace(' ', '-').replace('%', '')}.jsonl"
    LOGS.mkdir(exist_ok=True)
    runs = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    while (seed := len(runs)) < options.runs:
        settings = neighbour(ranked(runs), seed) if runs else first
        best = ranked(runs)[0] if runs else None
        limit_s = options.limit or COURSES[level].limit_s
        runs.append(tried(level, runner, settings, seed, limit_s, options.first_check, best))
        with log.open("a") as file:
            print(json.dumps(runs[-1]), file=file)
        everything = json.loads(SETTINGS.read_text())
        earlier = everything[level][runner].get("runs", 0)
        everything[level][runner] = {"runs": earlier + 1, "settings": ranked(runs)[0]["settings"]}
        SETTINGS.write_text(json.dumps(everything, indent=1) + "\n")
        (seconds, rate), cost = runs[-1]["curve"][-1], runs[-1]["cost"]
        print(
            f"{runner}, run {seed + 1}: {rate:.0%} after {seconds:.1f} s, {'cut' if cost is None else f'cost {cost}'}. "
            f"The best costs {ranked(runs)[0]['cost']}. {time.process_time():.0f} s spent.",
            flush=True,
        )


def tried(level, runner, settings, seed, limit_s, first_check_s, best):
    """One run. Its cost is its time to the last goal: an estimate if it met the limit, and None if it was cut."""
    goals = goals_of(level, runner)
    referee = Referee(level, goals, 0, limit_s, GAP, partial(is_hopeless, best))
    referee.next_check_s = max(referee.next_check_s, first_check_s)
    cost = runners.run(runner, referee, seed, settings)[-1]
    if math.isinf(cost) and referee.seconds >= limit_s:
        # As if failures halved whenever the time doubles.
        cost = limit_s * max(1, (1 - np.mean([rate for _, rate in referee.curve[-3:]])) / (1 - goals[-1]))
    curve = np.round(referee.curve, 3).tolist()
    return {"seed": seed, "cost": None if math.isinf(cost) else round(cost, 2), "settings": settings, "curve": curve}


def is_hopeless(best, curve):
    if not best:
        return False
    seconds = curve[-1][0]
    # The rate of a check that ends early is rough, so the best run is given its worst recent one and this its best.
    then = [rate for at, rate in best["curve"] if at <= seconds / 2][-2:]
    return seconds > OVERDUE * best["cost"] or max(rate for _, rate in curve[-2:]) < min(then, default=0) - BEHIND


def ranked(runs):
    return sorted((run for run in runs if run["cost"] is not None), key=lambda run: run["cost"])


def neighbour(best_first, seed):
    leaders, random = [run["settings"] for run in best_first[: len(PULLS)]], np.random.default_rng(seed)
    settings = dict(leaders[0])
    for name, value in settings.items():
        if value in (choices := CHOICES.get(name, ())):
            middle = np.average([choices.index(each[name]) for each in leaders], weights=PULLS[: len(leaders)])
            settings[name] = choices[int(np.clip(round(random.normal(middle, SPREAD)), 0, len(choices) - 1))]
    return settings


if __name__ == "__main__":
    main()
