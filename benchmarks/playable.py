"""Can a person win? Landing rates of the scripted stand-in, on seeds that its habits were not set on."""

import argparse

import numpy as np
import stand_in

from alight.app.shell.preferences import Settings
from alight.models.evaluation import wilson_interval
from alight.sim.level import load_level

PORTION = 250
CONDITIONS = [(Settings.speed, Settings.assist), (0.35, True), (1.0, True), (Settings.speed, False)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", default=["first-flight", "classic"])
    parser.add_argument("--flights", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    print("| Level | Speed | Assist | Landed | 95% interval | Mean score of a landing |\n|---|---|---|---|---|---|")
    for level in map(load_level, options.levels):
        for speed, assist in CONDITIONS:
            scores = []
            for portion, done in enumerate(range(0, options.flights, PORTION)):
                flights = stand_in.fly(
                    level, min(PORTION, options.flights - done), options.seed + portion, speed, assist
                )
                scores += [flight.header.score for flight in flights if flight.states.landed[-1]]
            low, high = wilson_interval(len(scores), options.flights)
            print(
                f"| {level.name} | {speed:.0%} | {'on' if assist else 'off'} | {len(scores) / options.flights:.1%} "
                f"| {low:.1%} to {high:.1%} | {f'{np.mean(scores):.0f}' if scores else ''} |"
            )


if __name__ == "__main__":
    main()
