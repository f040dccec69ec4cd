"""How `ace` flies the shipped levels, caves that it has never seen, and the typed levels in benchmarks/levels.

python benchmarks/ace.py [school] [missions] [caves] [typed] [--pilot ace] [--seed 4242]
"""

import argparse
from pathlib import Path

from alight.models.endless import CAVES
from alight.models.evaluation import Flights, evaluate
from alight.models.measuring import measure
from alight.models.store import Store
from alight.sim.level import campaign, load_level
from alight.sim.medals import medals_of
from alight.sim.route import length_m


def table(*headings):
    print("\n|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def school(pilot, seed):
    table("Level", "Lands", "Score", "Seconds", "Offset, m", "Switches a second")
    for level in (level for level in campaign() if not level.is_mission):
        flown = evaluate(pilot, level, 10_000 if level.name == "classic" else 2000, seed).summary()
        figures = "{landing_rate:.2%} {mean_score:.0f} {mean_seconds:.2f} {mean_offset_m:.3f} {switches_per_second:.1f}"
        row(level.name, *figures.format(**flown).split())


def missions(pilot, seed):
    table("Mission", "Completes", "Seconds", "Gold", "m/s")
    for level in (level for level in campaign() if level.is_mission):
        result = measure(pilot, level, 500, seed)
        seconds = result.fixed_seconds or float("inf")
        times = f"{seconds:.1f}", f"{medals_of(level).gold:.1f}", f"{length_m(level) / seconds:.2f}"
        row(level.name, f"{result.landing_rate:.1%}", *times)


def caves(pilot, seed):
    flown = [evaluate(pilot, cave, 10, seed) for cave in CAVES.sample(200, seed)]
    whole, rates = Flights.join(flown).summary(), [each.landing_rate for each in flown]
    print(f"\n200 caves, 10 flights each: {whole['landing_rate']:.1%} at {whole['mean_speed_m_s']:.2f} m/s.", end=" ")
    print(f"Every flight lands in {rates.count(1)} of them, and {min(rates):.0%} in the worst.")


def typed(pilot, seed):
    table("Level", "Lands")
    for level in map(load_level, sorted(Path(__file__).with_name("levels").glob("*.toml"))):
        row(level.name, f"{evaluate(pilot, level, 500, seed).landing_rate:.1%}")


def main():
    parts = {part.__name__: part for part in (school, missions, caves, typed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--pilot", default="ace")
    parser.add_argument("--seed", type=int, default=4242)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](Store().load(options.pilot), options.seed)


if __name__ == "__main__":
    main()
