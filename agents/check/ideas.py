"""The ideas that are checked, and what an algorithm's values and choices in the maze say about each."""

from typing import NamedTuple

import numpy as np

from alight.agents.check import tasks as t
from alight.agents.check.tasks import GAMMA, Array

# In the order in which they are checked. Each can be judged only once those before it hold.
IDEAS = {
    "target": "No gradient flows through the target",
    "gradients": "Gradients are cleared between updates",
    "critic": "The critic learns the rewards",
    "terminal": "Nothing is bootstrapped past a terminal state",
    "discount": "A later reward is discounted",
    "timeout": "A timeout is bootstrapped from where the flight was",
    "actor": "The actor is updated",
    "sign": "The actor moves towards the better action",
    "entropy": "The entropy bonus keeps the actor uncertain",
}
TOLERANCE = 0.15  # of a value, where a win is worth 1
PREFERRED = 0.62  # the chance from which an action counts as chosen


class Fault(NamedTuple):
    idea: str
    text: str
    may_pass: bool = False  # whether a sound algorithm shows the same while it is still learning


THROUGH_TARGET = Fault(
    "target",
    "The gradient flows through the target. The critic's value of the next observation is part of what is "
    "differentiated, so the target moves towards the prediction. Detach it, or compute it under torch.no_grad().",
)
STALE_GRADIENTS = Fault(
    "gradients",
    "Gradients are never cleared, so each update adds to all those before it. Call the optimiser's zero_grad() "
    "before each backward().",
)
DIVERGED = Fault(
    "critic",
    "The values grow without bound, where no return is beyond 1. Look for a reversed sign in the critic's loss, or a "
    "learning rate that is far too high.",
)
ENTROPY_REVERSED = Fault(
    "entropy",
    "The sign of the entropy bonus is reversed. Where no action matters, a large bonus made the actor sure of "
    "itself. Subtract the entropy from the loss.",
)


class Reading(NamedTuple):
    """What an algorithm makes of each state of the maze."""

    on: Array  # the chance that it fires the main thruster
    value: Array | None  # None without a critic
    unchanged: frozenset[str]  # which of "actor" and "critic" still have their first weights


def first_fault(reading: Reading) -> Fault | None:
    if reading.value is not None:
        return _in_critic(reading.value, "critic" in reading.unchanged) or _in_actor(
            reading.on, "actor" in reading.unchanged
        )
    return _in_actor(reading.on, "actor" in reading.unchanged) or _in_patience(reading.on)


def _in_critic(value: Array, unchanged: bool) -> Fault | None:
    win, lose = value[t.WIN], value[t.LOSE]
    scale, offset = (win - lose) / 2, (win + lose) / 2
    found = f"States that pay 1 and -1 and then end are valued at {win:.2f} and {lose:.2f}."
    if not np.abs(value).max() < 20:
        return DIVERGED
    if unchanged:
        text = "The critic is never updated. Is its loss used, and has an optimiser got its weights?"
        return Fault("critic", text, may_pass=True)
    if scale < -0.5:
        return Fault("critic", f"A sign is reversed in the critic's target. {found}")
    if abs(offset) > 0.4 * max(scale, 1):
        return Fault(
            "critic",
            f"Something besides the rewards shifts the critic. {found} Does the actor's loss reach it, through an "
            "advantage that is not detached?",
            may_pass=True,
        )
    unlearned = Fault(
        "critic",
        f"The critic does not learn the rewards. {found} Check that its loss is used, and holds each value against "
        "its own target: shapes [n, 1] and [n] broadcast to [n, n].",
        may_pass=True,
    )
    if scale < 0.05:
        return unlearned

    def share(ahead_of_win: int, ahead_of_loss: int) -> float:
        """How much of what lies one step ahead is counted. An algorithm may scale its rewards."""
        return float((value[ahead_of_win] - value[ahead_of_loss]) / (2 * scale))

    fault = (
        _at_terminal(share(t.END_AT_WIN, t.END_AT_LOSE))
        or _in_discount(share(t.BEFORE_WIN, t.BEFORE_LOSE))
        or _at_timeout(share(t.TIMEOUT_AT_WIN, t.TIMEOUT_AT_LOSE))
    )
    return unlearned if fault and scale < 0.4 else fault


def _at_terminal(share: float) -> Fault | None:
    if abs(share) < TOLERANCE:
        return None
    return Fault(
        "terminal",
        f"A terminal state is bootstrapped. The last step of a flight counts {share:.2f} of the value that follows "
        "it, and should count none. Where `terminated` is true, the target is the reward alone.",
    )


def _in_discount(share: float) -> Fault | None:
    found = f"With gamma = {GAMMA}, a reward of 1 that is one step ahead is valued at {share:.2f}."
    if abs(share - GAMMA) < TOLERANCE:
        return None
    if share > GAMMA:
        return Fault("discount", f"The discount is ignored. {found} Multiply the future by settings.gamma.")
    if share < -TOLERANCE:
        return Fault("discount", f"The sign of the future is reversed in the target. {found} Add it to the reward.")
    if share < TOLERANCE:
        text = f"The future is left out of the target. {found} Add the next state's value."
    else:
        text = f"The discount is applied too strongly. {found} Is it applied twice?"
    return Fault("discount", text, may_pass=True)


def _at_timeout(share: float) -> Fault | None:
    found = f"A flight that is cut off just before a reward of 1 is valued at {share:.2f}, and should be at {GAMMA}."
    if abs(share - GAMMA) < TOLERANCE:
        return None
    if share < -TOLERANCE:
        text = f"A timeout is bootstrapped from the next flight. {found} Use the value of `next_observation` there."
    elif share < TOLERANCE:
        text = f"A timeout is treated as a real end. {found} Drop the future where `terminated`, not where `ended`."
    else:
        return Fault("timeout", f"A timeout is bootstrapped wrongly. {found}", may_pass=True)
    return Fault("timeout", text)


def _in_actor(on: Array, unchanged: bool) -> Fault | None:
    right = np.concatenate([on[t.FORKS_ON], 1 - on[t.FORKS_OFF]])
    found = f"Between an action that leads to 1 and one that leads to -1, it gives the first {right.mean():.0%}."
    if right.min() > PREFERRED:
        return None
    if unchanged:
        return Fault("actor", "The actor is never updated. Is its loss used, and has an optimiser got its weights?")
    if right.mean() < 1 - PREFERRED:
        return Fault(
            "sign",
            f"A sign is reversed: the actor learns the worse action. {found} The advantage is the target less the "
            "value, and the loss is minus what should grow.",
        )
    return Fault(
        "actor",
        f"The actor is never updated towards the better action: it changes, but not with the rewards. {found} "
        "Does a gradient reach it through the action that was taken, weighed by that action's own advantage?",
        may_pass=True,
    )


def _in_patience(on: Array) -> Fault | None:
    """Without a critic, the discount shows only in what the actor chooses."""
    if on[t.SOON_OR_LATE] < 0.5:
        return None
    return Fault(
        "discount",
        f"The discount is ignored. With gamma = {GAMMA}, the actor waits two steps for a reward of 1, which is worth "
        f"{GAMMA**2}, when it could have 0.6 at once. Multiply the future by settings.gamma.",
        may_pass=True,
    )
