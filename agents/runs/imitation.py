"""Behaviour cloning: the first weights of a new pilot, fitted to recorded flights.

The actor learns what the flier fired over each next decision. The critic learns the return that followed, so that
training starts with advantages that mean something.

A plain clone soon tips further than the flier ever did, and has seen nothing that says what to do there. So each
recorded state is tipped at random, and its side thrusters are corrected to turn back to the recorded attitude.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from alight.agents.plan import Plan
from alight.agents.rl.maths import discounted_sums, value_loss
from alight.agents.rl.networks import MLP, Weights
from alight.agents.rl.optimiser import Optimiser
from alight.sim import constants as c
from alight.sim.errors import AlightError
from alight.sim.mirror import Mirror
from alight.sim.replay import Replay
from alight.sim.rewards import payments
from alight.sim.sensors import Observer
from alight.sim.state import Array, State
from alight.sim.task import COMBINATIONS

MOST_FRAMES = 1_000_000
UPDATES, MINIBATCH, RATE = 600, 256, 1e-2
# Pulls each label towards an even chance, so that no action is ruled out before training has tried it.
SMOOTHING = 0.04
# Frames are used several times over, each time with another nudge, until there are about this many.
EXAMPLES = 100_000
# The size of a nudge, in radians and in radians a second, and how quickly its spin is to be undone.
NUDGE_ANGLE, NUDGE_SPIN, RECOVERY_S = 0.2, 1.0, 4 * c.FRAME_S


class Examples(NamedTuple):
    """One row for each frame, as if a decision began there."""

    observation: Array  # [frames, fields]
    throttles: Array  # [frames, 3]: the share of the decision for which each thruster was on
    value: Array  # [frames]: the discounted return from there on


def clone(plan: Plan, seed: int) -> Weights:
    """Weights for any algorithm to inherit: an actor for the plan's kind of action, and a critic of every kind."""
    replays = [replay for replay in plan.request.imitate if len(replay.states) > 1]
    frames = sum(len(replay.states) - 1 for replay in replays)
    if not 0 < frames <= MOST_FRAMES:
        raise AlightError(f"the flights to imitate must hold from 1 to {MOST_FRAMES:,} frames in all, not {frames:,}.")
    random, copies = np.random.default_rng(seed), max(1, EXAMPLES // frames)
    columns = zip(*(examples(replay, plan, random, copies) for replay in replays), strict=True)
    observation, throttles, value = (torch.tensor(np.concatenate(each), dtype=torch.float32) for each in columns)
    throttles = throttles + SMOOTHING * (0.5 - throttles)

    torch.manual_seed(seed)
    sizes = [len(plan.fields), *[plan.settings.hidden] * plan.settings.layers]
    if plan.entry.actions == "choice":
        on = torch.from_numpy(COMBINATIONS) > 0
        chances = torch.where(on, throttles[:, None], 1 - throttles[:, None]).prod(-1)
        actor = _fitted([*sizes, len(COMBINATIONS)], observation, chances, functional.cross_entropy)
    else:
        actor = _fitted([*sizes, 3], observation, throttles, functional.binary_cross_entropy_with_logits)
    if plan.entry.actions == "throttles":
        # A throttle is (1 + tanh(x)) / 2, which is sigmoid(2x).
        actor[-1] = actor[-1][0] / 2, actor[-1][1] / 2

    critic = _fitted([*sizes, 1], observation, value[:, None], value_loss)
    # One flier's actions say little about the others, so Q(s, a) starts as V(s) for every action.
    (first, bias), (last, offset) = critic[0], critic[-1]
    networks = {
        "actor": actor,
        "value": critic,
        "q": [(np.pad(first, [(0, 0), (3, 0)]), bias), *critic[1:]],
        "q_each": [*critic[:-1], (last.repeat(len(COMBINATIONS), axis=0), offset.repeat(len(COMBINATIONS)))],
    }
    return {
        f"{prefix}.{kind}{at}": array
        for prefix, layers in networks.items()
        for at, layer in enumerate(layers)
        for kind, array in zip(("weight", "bias"), layer, strict=True)
    }


def examples(replay: Replay, plan: Plan, random: np.random.Generator, copies: int) -> Examples:
    frames, states = plan.aids.frames_per_decision, replay.states
    begins = np.arange(len(states) - 1)
    ends = np.minimum(begins + frames, len(states) - 1)
    fired = states.thrusters.T.cumsum(axis=0)
    throttles = (fired[ends] - fired[begins]) / (ends - begins)[:, None]
    reward = sum(payments(plan.reward, replay.level, states[begins], states[ends]).values(), np.zeros(len(begins)))
    # Column k holds the decision that begins k frames into the flight, and those that follow it.
    chains = torch.from_numpy(np.pad(reward, (0, -len(reward) % frames)).reshape(-1, frames))
    value = discounted_sums(chains, torch.zeros_like(chains, dtype=torch.bool), plan.settings.gamma).numpy().ravel()

    rows = np.tile(begins, copies)
    nudged, throttles = _nudged(states[rows], throttles[rows], frames, random)
    observation = Observer(plan.fields)(replay.level, nudged)
    if plan.pivot:
        observation, flipped = Mirror(plan.fields, plan.pivot).show(observation)
        throttles = Mirror.swap(throttles, flipped)
    return Examples(observation, throttles, value[rows])


def _nudged(state: State, throttles: Array, frames: int, random: np.random.Generator) -> tuple[State, Array]:
    """The states tipped a little off the flight, and the throttles that would turn the drone back to it."""
    angle, spin = random.normal(0, [[NUDGE_ANGLE], [NUDGE_SPIN]], (2, len(state))) * (state.contact == 0)
    state.angle[...] += angle
    state.spin[...] += spin
    seconds = max(frames * c.FRAME_S, RECOVERY_S)
    turn = throttles[:, 1] - throttles[:, 2] - (spin + angle / (2 * seconds)) / (c.SIDE_THRUST * seconds)
    return state, np.column_stack([throttles[:, 0], turn, -turn]).clip(0, 1)


def _fitted(
    sizes: list[int], inputs: Tensor, targets: Tensor, loss: Callable[[Tensor, Tensor], Tensor]
) -> list[tuple[Array, Array]]:
    mlp = MLP(sizes, last_gain=0.01)
    optimiser = Optimiser(mlp, rate=RATE)
    for update, rows in enumerate(torch.randint(len(inputs), (UPDATES, MINIBATCH))):
        optimiser.minimise(loss(mlp(inputs[rows]), targets[rows]), 1 - update / UPDATES)
    return [(weight.detach().numpy(), bias.detach().numpy()) for weight, bias in mlp.layers]
