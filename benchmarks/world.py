"""Physics steps a second on one core: our environments, bare pymunk, and Gymnasium's LunarLander.

    pip install -e ".[peers]"
    python benchmarks/world.py

Environments get random actions that were drawn beforehand, and give observations, rewards and resets. Bare pymunk is
`space.step` alone on the space that a world builds, with no gravity, so that nothing touches. The rows take turns, and
each reports its median round.
"""

import os
import time
from collections.abc import Callable
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gymnasium
import numpy as np

from alight.sim.constants import FRAME_S

ALIGHT = "alight.sim.env:Alight-v0"
FRAMES, ROUNDS, ROUND_S = 4, 7, 0.15
SIZES = (256, 1024, 4096, 16_384)
Row = tuple[Callable[[int], object], int]  # one call, and the physics steps in it


def single(name: str, frames: int) -> Row:
    env = gymnasium.make(name)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(256)]

    def step(at: int) -> None:
        if any(env.step(actions[at % len(actions)])[2:4]):
            env.reset()

    return step, frames


def batched(drones: int, level: str = "classic") -> Row:
    env = gymnasium.make_vec(ALIGHT, drones, level=level)
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(0, 2, (64, drones, 3), np.int8)
    for action in actions:  # until flights end at a steady rate
        env.step(action)
    return lambda at: env.step(actions[at % len(actions)]), drones * FRAMES


def bare(drones: int) -> Row:
    env = gymnasium.make_vec(ALIGHT, drones)
    env.reset(seed=0)
    space = env.unwrapped.task.world._physics._space
    space.gravity = 0, 0
    return lambda at: space.step(FRAME_S), drones


def rate(step: Callable[[int], object], steps_per_call: int) -> float:
    began, calls = time.perf_counter(), 0
    while (took := time.perf_counter() - began) < ROUND_S:
        step(calls := calls + 1)
    return calls * steps_per_call / took


def main() -> None:
    rows = {"LunarLander-v3": single("LunarLander-v3", 1), "Single": single(ALIGHT, FRAMES)}
    rows |= {f"Batched, {drones}": batched(drones) for drones in SIZES}
    rows |= {"Batched, 1024 on storm": batched(1024, "storm")}
    rows |= {f"Bare pymunk, {drones}": bare(drones) for drones in SIZES}
    rounds = [{name: rate(*row) for name, row in rows.items()} for _ in range(ROUNDS)]
    rates = {name: median(each[name] for each in rounds) for name in rows}
    print("| World | Steps a second | Against LunarLander | Against bare pymunk |\n|---|---|---|---|")
    for name, ours in rates.items():
        same_bodies = rates.get(name.replace("Batched", "Bare pymunk")) if "Batched" in name else None
        share = f"{ours / same_bodies:.2f}" if same_bodies else ""
        print(f"| {name} | {ours:,.0f} | {ours / rates['LunarLander-v3']:.2f}x | {share} |")


if __name__ == "__main__":
    main()
