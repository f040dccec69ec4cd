"""Each lesson's outcome and time, learning with late senses and with the example algorithm, and cloning.

The seeds are ones that set none of them up. Each part takes about a minute.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import stand_in

from alight.agents.lab.lessons import CLEAR_LEAD, LESSONS, SIDES, LessonLevel
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level

TAUGHT, JUDGED, TEACHER_JUDGED, TRAINED_DECISIONS = 30, 1000, 500, 400_000
POOR_SENSES = LessonLevel("poor-senses", {"sensors": {"delay": 4, "noise": 0.02}})
EXAMPLE = f"{Path(__file__).resolve().parents[1] / 'examples/actor_critic.py'}:ActorCritic"
TARGET, MOST_DECISIONS = 0.95, 3_000_000


def lesson(name, seeds):
    symptom = LESSONS[name].symptom
    print(f"\n{name}\n\n| Seed | Broken lands | Fixed lands | Broken {symptom} | Fixed {symptom} | Whole command |")
    print("|---" * 6 + "|")
    held = 0
    for seed in seeds:
        began = time.perf_counter()
        command = [sys.executable, "-m", "alight.app", "lab", name, "--seed", str(seed), "--json"]
        result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        cells = [f"{result[side]['landing_rate']:.1%}" for side in SIDES]
        cells += [f"{result[side][symptom]:.3g}" for side in SIDES]
        print(f"| {seed} | {' | '.join(cells)} | {time.perf_counter() - began:.1f} s |", flush=True)
        held += result["fixed"]["landing_rate"] - result["broken"]["landing_rate"] >= CLEAR_LEAD
    print(f"\nThe fixed run leads by {100 * CLEAR_LEAD:.0f} points or more on {held} of {len(seeds)} seeds.")


def to_target(about, level, algorithm, seeds):
    print(f"\nA new pilot to {TARGET:.0%}, {about}")
    print("\n| Seed | Ended by | Decisions | Seconds | CPU seconds | Lands, on other starts |\n" + "|---" * 6 + "|")
    for seed in seeds:
        cpu = []
        with TemporaryDirectory() as folder:
            store = Store(Path(folder))
            request = Request("new", algorithm, level, seed, target=TARGET, decisions=MOST_DECISIONS)
            result = train(request, store, listen=lambda event, cpu=cpu: cpu.append(time.process_time()))
            rate = evaluate(store.load("new"), level, JUDGED, seed).landing_rate
        times = f"{result['train_seconds']:.1f} | {cpu[-1] - cpu[0]:.1f}"
        print(f"| {seed} | {result['reason']} | {result['decisions']:,} | {times} | {rate:.1%} |", flush=True)


def imitation(algorithm, seeds):
    level = load_level("classic")
    print(f"\nCloning from {TAUGHT} flights, then {TRAINED_DECISIONS:,} decisions of {algorithm}: landed, mean score")
    print("\n| Seed | Teacher | Clone | Trained |\n|---|---|---|---|")
    for seed in seeds:
        flights = stand_in.fly(level, TAUGHT + TEACHER_JUDGED, seed)
        rows = [np.mean([(each.states.landed[-1], each.header.score) for each in flights[TAUGHT:]], axis=0)]
        with TemporaryDirectory() as folder:
            store, taught = Store(Path(folder)), tuple(flights[:TAUGHT])
            train(Request("pupil", algorithm, seed=seed, decisions=TRAINED_DECISIONS, imitate=taught), store)
            for reference in "pupil@0", "pupil":
                flown = evaluate(store.load(reference), level, JUDGED, seed)
                rows.append((flown.landing_rate, flown.score.mean()))
        print(f"| {seed} | " + " | ".join(f"{rate:.1%}, {score:.0f}" for rate, score in rows) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*LESSONS, "late", "example", "imitation"])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1000, 1005))
    parser.add_argument("--algorithm", default="ppo", help="what trains the clone")
    options = parser.parse_args()
    for part in options.parts:
        if part == "imitation":
            imitation(options.algorithm, options.seeds)
        elif part == "late":
            to_target("with senses four frames late and noise of 0.02", POOR_SENSES.load(), "ppo", options.seeds)
        elif part == "example":
            to_target("with examples/actor_critic.py", load_level("classic"), EXAMPLE, options.seeds)
        else:
            lesson(part, options.seeds)


if __name__ == "__main__":
    main()
