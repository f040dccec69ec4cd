"""Can a person win? The scripted stand-in plays the campaign by the game's own rules, from a new data folder.

A level of flight school that it cannot land is skipped, as a player may skip it. It takes about a minute.
With level names, it prints its landing rates there instead, on seeds that its habits were not set on.
"""

import argparse
import os
import sys
from tempfile import TemporaryDirectory

import numpy as np
import stand_in

from alight.app.play.campaign import Campaign
from alight.app.play.flying import Flying
from alight.app.play.logbook import Logbook
from alight.app.play.records import MEDALS, award, medal_for, reading
from alight.app.shell.preferences import Preferences
from alight.models.evaluation import wilson_interval
from alight.sim.level import load_level
from alight.sim.medals import medals_of
from alight.sim.state import Outcome

PORTION = 250
CONDITIONS = [(Preferences.speed, Preferences.assist), (0.35, True), (1.0, True), (Preferences.speed, False)]
MISSION_TRIES, SCHOOL_TRIES = 5, 30
# What a person takes to read a card and press its key. The stand-in needs none, so this is added for each card.
READING_S = 3.0


def try_once(person, flying):
    """Whether the level is passed. After a crash it goes on from the last stop while bronze is still to be had."""
    medals = medals_of(flying.level)
    person.fly(flying)
    person.seconds += READING_S
    while flying.flight.can_resume and flying.flight.seconds < medals.bronze:
        flying.resume_at_stop()
        person.fly(flying)
        person.seconds += READING_S
    landed = flying.flight.outcome == Outcome.LANDED
    return landed and (not medals or medal_for(flying.level, flying.flight.seconds) > 0)


def play_campaign(seed):
    """From the menu's Start, by the key for the next level, to the ending. Returns whether it met the targets."""
    person, visited, met, school_s = stand_in.Person(seed=seed), [], True, 0.0
    level = Campaign(Logbook()).upcoming()
    print("| Level | Tries | Best | Won | Bronze, silver, gold | Wall clock |\n|---|---|---|---|---|---|")
    while level and level not in visited:
        visited.append(level)
        flying, began, tries = Flying(person, level, seed), person.seconds, 1
        most = MISSION_TRIES if level.is_mission else SCHOOL_TRIES
        while not (passed := try_once(person, flying)) and tries < most:
            flying.next_start()
            tries += 1
        best = flying.logbook.best(level)
        won = award(level, best.header) if best else "Not landed"
        if level.is_mission:
            met &= passed and won != MEDALS[-1]
        else:
            school_s += person.seconds - began
        times = ", ".join(f"{time:g}" for time in medals_of(level) or ())
        figure = reading(level, best.header) if best else ""
        print(f"| {level.title} | {tries} | {figure} | {won} | {times} | {person.seconds - began:.0f} s |", flush=True)
        level = Campaign(flying.logbook).after(level)
    ended = Campaign(Logbook()).complete
    minutes = f"{person.seconds / 60:.1f} minutes, {school_s / 60:.1f} of them in flight school"
    print(f"\n{'Reached' if ended else 'Did not reach'} the ending, in {minutes}.")
    print(f"Bronze on each mission within {MISSION_TRIES} tries, and gold on none: {'yes' if met else 'no'}.")
    return ended and met


def landing_rates(levels, flights, seed):
    print("| Level | Speed | Assist | Landed | 95% interval | Mean score or time |\n|---|---|---|---|---|---|")
    for level in map(load_level, levels):
        for speed, assist in CONDITIONS:
            figures = []
            for portion, done in enumerate(range(0, flights, PORTION)):
                flown = stand_in.fly(level, min(PORTION, flights - done), seed + portion, speed, assist)
                landings = [flight.summary for flight in flown if flight.outcome == Outcome.LANDED]
                figures += [landing.seconds if level.is_mission else landing.score for landing in landings]
            low, high = wilson_interval(len(figures), flights)
            print(
                f"| {level.name} | {speed:.0%} | {'on' if assist else 'off'} | {len(figures) / flights:.1%} "
                f"| {low:.1%} to {high:.1%} | {f'{np.mean(figures):.1f}' if figures else ''} |"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*")
    parser.add_argument("--flights", type=int, default=250)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    if options.levels:
        landing_rates(options.levels, options.flights, options.seed)
        return
    with TemporaryDirectory() as folder:
        os.environ["ALIGHT_HOME"] = folder
        sys.exit(0 if play_campaign(options.seed) else 1)


if __name__ == "__main__":
    main()
