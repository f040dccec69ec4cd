"""How `ace` flies classic, the other shipped levels, and the levels in benchmarks/levels, which it has never seen.

python benchmarks/ace.py [--seed 4242]
"""

import argparse
from pathlib import Path

from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level, shipped_names

COLUMNS = {
    "landing_rate": ("Lands", ".2%"),
    "mean_score": ("Score", ".0f"),
    "mean_seconds": ("Seconds", ".2f"),
    "mean_offset_m": ("Offset, m", ".3f"),
    "mean_signed_offset_m": ("Signed, m", "+.3f"),
    "switches_per_second": ("Switches a second", ".1f"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=4242)
    seed, ace = parser.parse_args().seed, Store().load("ace")
    print("| Level |", " | ".join(heading for heading, _ in COLUMNS.values()), "|\n" + "|---" * 7 + "|")
    for level in map(load_level, [*shipped_names(), *sorted(Path(__file__).with_name("levels").glob("*.toml"))]):
        summary = evaluate(ace, level, 10_000 if level.name == "classic" else 2000, seed).summary()
        cells = (format(summary[key], shape) for key, (_, shape) in COLUMNS.items())
        print(f"| {level.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
