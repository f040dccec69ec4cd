"""Tune a peer by local search, and keep the best settings in settings.json.

    python benchmarks/race/tune.py classic "sb3 ppo" --seconds 120

Each trial changes one to three settings of the best so far. It is dropped as soon as it falls behind, and kept if it
is faster over all three tuning seeds. The race uses other seeds.
"""

import argparse
import json
import math
import random
import time
from pathlib import Path

import runners
from referee import GOALS, Referee

SETTINGS = Path(__file__).with_name("settings.json")
SEEDS = (0, 1, 2)
RATES = [3e-4, 5e-4, 1e-3, 2e-3, 3e-3, 5e-3, 8e-3, 1.2e-2, 2e-2]
ENTROPIES, LAMBDAS, CLIPS = [0, 0.001, 0.003, 0.01, 0.02], [0.7, 0.8, 0.9, 0.95, 1], [0.1, 0.2, 0.3, 0.4]
STEPS, EPOCHS, MINIBATCHES = [2, 4, 8, 16, 32], [1, 2, 3, 4, 6, 8], [1, 2, 4, 8, 16]
CHOICES = {
    "drones": [16, 32, 64, 128, 256, 512, 1024],
    "hidden": [32, 64, 128],
    "layers": [2, 3],
    "retry": [0.5, 0.75, 0.9, 0.97],
    "gamma": [0.95, 0.97, 0.98, 0.99],
    "learning_rate": RATES,
    "momentum": [0.5, 0.7, 0.9],
    "n_steps": STEPS,
    "steps": STEPS,
    "n_epochs": EPOCHS,
    "num_learning_epochs": EPOCHS,
    "minibatches": MINIBATCHES,
    "num_mini_batches": MINIBATCHES,
    "gae_lambda": LAMBDAS,
    "lam": LAMBDAS,
    "ent_coef": ENTROPIES,
    "entropy_coef": ENTROPIES,
    "clip_range": CLIPS,
    "clip_param": CLIPS,
    "max_grad_norm": [0.5, 2, 100],
    "schedule": ["fixed", "adaptive"],
    "deviation": [0.5, 0.75, 1.0, 1.5],
    "switches": [False, True],
    "normalise": [False, True],
    "batch_size": [128, 256, 512, 1024],
    "gradient_steps": [1, 2, 4, 8],
    "tau": [0.01, 0.02, 0.05, 0.1, 0.2],
    "noise": [0.2, 0.3, 0.5, 0.8],
    "buffer_size": [32768, 131072, 1000000],
}


def neighbour(settings):
    keys = [key for key in settings if settings[key] in CHOICES.get(key, ())]
    changed = dict(settings)
    for key in random.sample(keys, random.randint(1, 3)):
        at = CHOICES[key].index(settings[key])
        changed[key] = CHOICES[key][random.choice([to for to in (at - 1, at + 1) if 0 <= to < len(CHOICES[key])])]
    return changed


def cost(level, runner, settings, limit, to_beat=math.inf):
    """The geometric mean of the CPU seconds to each goal. A goal that is missed counts as twice the limit."""
    goals = GOALS[level] if "ppo" in runner else GOALS[level][:1]
    costs, longest = [], 0
    for seed in SEEDS:
        referee = Referee(level, goals, seed, limit, time.process_time, flights=800, gap=0.12)
        times = [min(each, 2 * limit) for each in runners.run(runner, referee, seed, settings)]
        costs.append(sum(map(math.log, times)) / len(times))
        longest = max(longest, times[-1])
        if math.exp(sum(costs) / len(costs)) > to_beat * (1.1 if seed != SEEDS[-1] else 1):
            return math.inf, longest
    return math.exp(sum(costs) / len(costs)), longest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level")
    parser.add_argument("runner")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time")
    parser.add_argument("--limit", type=float, default=20, help="seconds for one run")
    options = parser.parse_args()
    entry = json.loads(SETTINGS.read_text())[options.level][options.runner]
    best = entry["settings"]
    lowest, longest = cost(options.level, options.runner, best, options.limit)
    print(f"{options.runner}: {lowest:.2f} s, at most {longest:.1f} s", flush=True)
    while time.process_time() < options.seconds:
        trial = neighbour(best)
        took, its_longest = cost(options.level, options.runner, trial, min(options.limit, 1.2 * longest), lowest)
        entry["trials"] += 1
        if took < lowest:
            print(f"  {took:.2f} s", {key: value for key, value in trial.items() if value != best[key]}, flush=True)
            best, lowest, longest = trial, took, its_longest
        everything = json.loads(SETTINGS.read_text())
        everything[options.level][options.runner] = {"trials": entry["trials"], "settings": best}
        SETTINGS.write_text(json.dumps(everything, indent=1) + "\n")


if __name__ == "__main__":
    main()
