"""Tune a runner, ours or a peer's, by an evolution strategy.

    python benchmarks/race/tune.py classic "sb3 ppo" --seconds 120

Each round runs some random neighbours of the present settings, each on a new seed, and moves towards the faster half.
A peer's result goes into settings.json. Ours is printed, to become the defaults. The race uses other seeds.
"""

import argparse
import json
import math
import os
import time
from dataclasses import asdict
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import runners
from referee import FIRST_RACE_SEED, Referee, goals_of

from alight.agents import catalogue

SETTINGS = Path(__file__).with_name("settings.json")
ROUND, SPREAD = 8, 0.55  # runs, and their deviation in places along a list of choices
PULLS = np.array([0.36, 0.24, 0.14, 0.06])  # of the fastest runs
RATES = [3e-4, 5e-4, 1e-3, 2e-3, 3e-3, 5e-3, 8e-3, 0.01, 0.015, 0.02, 0.03, 0.05, 0.08, 0.12]
CHOICES = {
    name: choices
    for names, choices in {
        "drones": [16, 32, 64, 128, 192, 256, 384, 512, 768, 1024, 1536],
        "hidden": [24, 32, 48, 64, 96, 128],
        "retry": [0.5, 0.75, 0.9, 0.97],
        "close": [0, 0.15, 0.3, 0.5, 0.7],
        "gamma": [0.93, 0.95, 0.97, 0.98, 0.99],
        "learning_rate actor_rate critic_rate muon actor_muon critic_muon": RATES,
        "momentum": [0.3, 0.5, 0.7, 0.8, 0.9],
        "n_steps steps": [1, 2, 3, 4, 6, 8, 12, 16, 24, 32],
        "n_epochs num_learning_epochs epochs gradient_steps updates": [1, 2, 3, 4, 6, 8],
        "minibatches num_mini_batches": [1, 2, 4, 8, 16],
        "gae_lambda lam": [0.7, 0.8, 0.9, 0.95, 1],
        "ent_coef entropy_coef entropy": [0, 0.001, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05],
        "clip_range clip_param clip": [0.1, 0.2, 0.3, 0.4],
        "max_grad_norm": [0.5, 2, 100],
        "schedule": ["fixed", "adaptive"],
        "deviation": [0.5, 0.75, 1.0, 1.5],
        "switches normalise": [False, True],
        "batch_size batch minibatch": [128, 256, 512, 768, 1024, 2048, 4096],
        "tau": [0.01, 0.02, 0.05, 0.1, 0.2, 0.4],
        "noise": [0.2, 0.3, 0.5, 0.8],
        "buffer_size buffer": [16384, 32768, 65536, 131072, 1000000],
    }.items()
    for name in names.split()
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("level")
    parser.add_argument("runner")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time, checks included")
    parser.add_argument("--limit", type=float, default=20, help="seconds for one run")
    options = parser.parse_args()
    library, algorithm = options.runner.split()[:2]
    entry = json.loads(SETTINGS.read_text())[options.level][options.runner]
    start = entry["settings"]
    if library == "alight":
        start = asdict(catalogue.find(algorithm).configure(start))
    names = [name for name, value in start.items() if value in CHOICES.get(name, ())]
    place = np.array([CHOICES[name].index(start[name]) for name in names], float)
    last = [len(CHOICES[name]) - 1 for name in names]

    def settings_at(place):
        return start | {name: CHOICES[name][round(at)] for name, at in zip(names, place, strict=True)}

    random, limit, goals = np.random.default_rng(), options.limit, goals_of(options.level, options.runner)
    while time.process_time() < options.seconds:
        tried, times = np.rint(random.normal(place, SPREAD, (ROUND, len(names)))).clip(0, last), []
        for each in tried:
            seed = int(random.integers(FIRST_RACE_SEED))
            referee = Referee(options.level, goals, seed, limit, time.process_time, flights=800, gap=0.12)
            times.append(np.minimum(runners.run(options.runner, referee, seed, settings_at(each)), 2 * limit))
        fastest = np.argsort([np.log(each).sum() for each in times], kind="stable")[: len(PULLS)]
        if min(each[0] for each in times) < limit:
            place += PULLS @ (tried[fastest] - place)
        medians = np.median(times, axis=0)
        limit = min(options.limit, math.sqrt(limit * 1.3 * medians[-1]))
        changed = {name: value for name, value in settings_at(place).items() if value != start[name]}
        print(f"{options.runner}: {medians.round(2)} s, moving to {changed}", flush=True)
        if library != "alight":
            everything = json.loads(SETTINGS.read_text())
            entry = {"runs": entry["runs"] + ROUND, "settings": settings_at(place)}
            everything[options.level][options.runner] = entry
            SETTINGS.write_text(json.dumps(everything, indent=1) + "\n")


if __name__ == "__main__":
    main()
