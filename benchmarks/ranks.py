"""How DPPO scales with its ranks on classic, through the real run. Each rank flies the default number of drones.

    python benchmarks/ranks.py [--ranks 1 2] [--seeds 101 102 103]

Decisions a second come from a run with no checks, whose clock starts once the ranks have met. The time to 99%
includes checks, which rank 0 makes alone.
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.store import Store


def run(**request: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        return train(Request("wren", "dppo", **request), Store(Path(folder)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    options = parser.parse_args()
    print("| Ranks | Decisions a second | Scaling | Seconds to 99% |\n|---|---|---|---|")
    rates = []
    for ranks in options.ranks:
        flat_out = [run(seed=seed, seconds=1, settings={"ranks": ranks, "check_every": 1e9}) for seed in options.seeds]
        rates.append(median(each["decisions"] / each["train_seconds"] for each in flat_out))
        seconds = [
            run(seed=seed, target=0.99, seconds=60, settings={"ranks": ranks})["train_seconds"]
            for seed in options.seeds
        ]
        spread = f"{median(seconds):.1f} ({min(seconds):.1f}-{max(seconds):.1f})"
        print(f"| {ranks} | {rates[-1]:,.0f} | {rates[-1] / rates[0]:.2f}x | {spread} |", flush=True)


if __name__ == "__main__":
    main()
