"""Stock behaviours, flown by a small autopilot, to tell before any training what a reward really pays for."""

from collections.abc import Callable
from functools import cache

import numpy as np

from alight.sim import constants as c
from alight.sim.constants import RESTING_HEIGHT_M
from alight.sim.level_format import Level, Pad
from alight.sim.reward_breakdown import measure
from alight.sim.rewards import TERMS, Reward
from alight.sim.schema import Span
from alight.sim.starts import Starts
from alight.sim.state import Array, State

# The classic task, with the pad below every start and room to fly round it.
LEVEL = Level(pad=Pad(x=Span(3, 5), y=Span(1.5, 2.5)))
STARTS, FRAMES = 8, 4
LANDING, CRASHING = "landing", "crashing at once"
# Where each behaviour wants to be after some seconds, as x + yj from the resting place on the pad.
AIMS: dict[str, Callable[[Array], Array]] = {
    LANDING: lambda seconds: 0 * seconds - 0.15j,
    "hovering": lambda seconds: 0 * seconds + 0.15j,
    "circling": lambda seconds: 1.2j + 0.9 * np.exp(2j * seconds),
    "flying past": lambda seconds: 2 * np.sign(np.sin(1.5 * seconds)) + 0.5j,
    CRASHING: lambda seconds: 0 * seconds,
}


def returns_by_term(reward: Reward, gamma: float, frames_per_decision: int) -> dict[str, dict[str, float]]:
    """For each behaviour, what each term adds to the discounted return of a mean flight."""
    measured, _ = flown()
    discounts = gamma ** (np.arange(len(measured)) * FRAMES / frames_per_decision)
    return {
        name: {term: reward[term] * float(total) for term, total in zip(TERMS, totals, strict=True) if reward.get(term)}
        for name, totals in zip(AIMS, np.tensordot(discounts, measured, 1).T, strict=True)
    }


def warning(reward: Reward, gamma: float, frames_per_decision: int) -> str | None:
    """What to tell someone whose reward pays no more for landing than for another behaviour."""
    earned = returns_by_term(reward, gamma, frames_per_decision)
    landing = earned.pop(LANDING)
    name, rival = max(earned.items(), key=lambda item: sum(item[1].values()))
    theirs, ours = sum(rival.values()), sum(landing.values())
    if theirs < ours:
        return None
    if theirs == ours:
        return f"With this reward, {name} earns as much as landing, so a pilot has no reason to land."
    term = max(rival, key=lambda term: rival[term] - landing[term])
    return (
        f"With this reward, {name} beats landing: it earns {theirs:.3g} against {ours:.3g}, chiefly through "
        f"'{term}'. The pilot may learn that instead."
    )


@cache
def flown() -> tuple[Array, State]:
    """The terms of each behaviour's mean flight, [decisions, terms, behaviours], and how all the flights ended."""
    starts = State.join([Starts(LEVEL, 0).take(STARTS)] * len(AIMS))
    measured, endings = measure(LEVEL, starts, _throttles, FRAMES)
    return measured.reshape(len(measured), len(TERMS), len(AIMS), STARTS).mean(axis=-1), endings


def _throttles(state: State) -> Array:
    seconds = np.full(STARTS, state.frame.max() * c.FRAME_S)
    aim = np.concatenate([wanted(seconds) for wanted in AIMS.values()])
    behaviour = np.repeat(list(AIMS), STARTS)
    here = state.offset + 1j * (state.y - state.pad_y - RESTING_HEIGHT_M)
    # The way down to the pad is a slope, so as not to meet its edge.
    aim = aim + 0.4j * np.abs(here.real).clip(0, 1) * (aim.imag < 0.2)
    push = 6 * (aim - here) - 3.4 * state.vx - 4j * state.vy
    lift = (c.GRAVITY + push.imag).clip(0.3 * c.GRAVITY)
    turn = (3 * (np.arctan2(-push.real, lift).clip(-0.6, 0.6) - state.tilt) - 0.5 * state.spin).clip(-1, 1)
    throttles = np.array([lift / np.cos(state.tilt) / c.MAIN_THRUST, turn, -turn]).clip(0, 1)
    return np.asarray((throttles * (behaviour != CRASHING) * (state.contact == 0)).T)
