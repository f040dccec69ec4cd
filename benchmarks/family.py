"""Each algorithm's time to 95% and to 99% on classic, through the real run and with its default settings.

    python benchmarks/family.py [ALGORITHM ...] [--seeds 101 102 103]

A time includes the run's checks and its confirmation on fresh flights, and leaves out starting the processes. The
pilot is then flown on 5,000 more flights, which had no part in stopping the run.
"""

import argparse
import math
import os
import tempfile
from pathlib import Path
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from alight.agents.catalogue import ALGORITHMS
from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level

ALLOWED_SECONDS = {0.95: 20, 0.99: 60}
FLIGHTS = 5000


def measure(algorithm: str, target: float, seed: int) -> tuple[float, int, float]:
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        result = train(Request("wren", algorithm, seed=seed, target=target, seconds=ALLOWED_SECONDS[target]), store)
        rate = evaluate(store.load("wren"), load_level("classic"), FLIGHTS, seed).landing_rate
    return result["train_seconds"] if result["reason"] == "target" else math.inf, result["decisions"], rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("algorithms", nargs="*", default=list(ALGORITHMS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    options = parser.parse_args()
    columns = [each for target in ALLOWED_SECONDS for each in (f"Seconds to {target:.0%}", "Decisions", "Lands")]
    print("| Algorithm |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for algorithm in options.algorithms:
        cells = []
        for target in ALLOWED_SECONDS:
            seconds, decisions, rates = zip(*(measure(algorithm, target, seed) for seed in options.seeds), strict=True)
            cells += [f"{median(seconds):.1f} ({min(seconds):.1f}-{max(seconds):.1f})"]
            cells += [f"{median(decisions) / 1000:,.0f}k", f"{median(rates):.1%}"]
        print(f"| `{algorithm}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
