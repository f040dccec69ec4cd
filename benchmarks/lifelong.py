"""How soon an old pilot learns levels that it fails, and what that costs it on those that it had learned.

    python benchmarks/lifelong.py learn PILOT LEVEL... [--limit 40]     PILOT may be `new`
    python benchmarks/lifelong.py practise ace deep-mine [--limit 300]

Times are by the run's own clock, with its checks, on two cores. Rates come from 500 other flights on each level.
"""

import argparse
import tempfile
from pathlib import Path

from alight.agents.plan import Request
from alight.agents.training import train
from alight.models.evaluation import evaluate
from alight.models.measuring import measure
from alight.models.store import Store
from alight.sim.level import load_level
from alight.sim.level_format import Level

FLIGHTS, SEED = 500, 4242


def rates(pilot, levels):
    return {level.name: evaluate(pilot, level, FLIGHTS, SEED).landing_rate for level in levels}


def trained(origin, level, **limits):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        summary = train(Request("wren", origin=origin, level=level, seed=SEED, threads=2, **limits), store)
        return summary, store.load("wren")


def learn(origin, levels, limit):
    old = origin and Store().load(origin)
    learned = [each.level() for each in old.card.learned_levels] if old else []
    learned = [level for level in learned if isinstance(level, Level)]
    before = rates(old, [*learned, *levels]) if old else {}
    for level in levels:
        summary, pilot = trained(origin, level, target=0.95, seconds=limit or 40)
        after = rates(pilot, [*learned, level])
        losses = {each.name: 100 * (before[each.name] - after[each.name]) for each in learned}
        said = f"{level.name}: {before.get(level.name, 0):.0%} to {after[level.name]:.1%}"
        said += f" in {summary['train_seconds']:.1f} s ({summary['reason']})."
        if losses:
            said += f" It lost at most {max(losses.values()):.1f} points, on {max(losses, key=losses.get)}."
        print(said, flush=True)


def practise(origin, levels, limit):
    for level in levels:
        pilots = Store().load(origin), trained(origin, level, seconds=limit or 300)[1]
        before, after = (measure(pilot, level, FLIGHTS, SEED) for pilot in pilots)
        print(f"{level.name}: {before.fixed_seconds:.2f} s to {after.fixed_seconds:.2f} s", end=" ")
        print(f"({1 - after.fixed_seconds / before.fixed_seconds:.1%} less), completing {after.landing_rate:.1%}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("learn", "practise"))
    parser.add_argument("pilot")
    parser.add_argument("levels", nargs="+", type=load_level)
    parser.add_argument("--limit", type=float, help="the most seconds for each run")
    options = parser.parse_args()
    origin = None if options.pilot == "new" else options.pilot
    {"learn": learn, "practise": practise}[options.what](origin, options.levels, options.limit)


if __name__ == "__main__":
    main()
