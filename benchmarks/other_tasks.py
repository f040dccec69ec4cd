"""The same twelve classes on tasks from Gymnasium: CartPole-v1, or Pendulum-v1 for those that use throttles.

    python benchmarks/other_tasks.py [ALGORITHM ...] [--seeds 101 102 103]

Only settings change, and training sees rewards a tenth the size. A task is solved when the policy's own best actions
reach the goal over 100 new episodes, with the task's own rewards. Only a policy that passes a quick look gets those.
"""

import argparse
import operator
import os
from functools import partial
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import TransformReward

from alight.agents.catalogue import ALGORITHMS
from alight.agents.rl.heads import Throttles
from alight.agents.rl.protocol import Context

GOALS = {"CartPole-v1": 475, "Pendulum-v1": -200}
MOST_DECISIONS = 1_000_000
# Gymnasium steps these one at a time, so few run at once. Each algorithm takes those of the settings that it has.
SETTINGS: dict[str, dict[str, Any]] = {
    "CartPole-v1": {"drones": 16, "steps": 16, "minibatch": 128, "warm_up": 1024, "decay": 50_000},
    "Pendulum-v1": {"drones": 16, "steps": 4, "updates": 8, "warm_up": 1024, "gamma": 0.98, "decay": 20_000},
}
OWN_SETTINGS: dict[str, dict[str, Any]] = {
    "ac": {"actor_rate": 3e-4, "entropy": 0.01},
    "dpg": {"drones": 64, "gamma": 0.95, "decay": 200_000},
}


@torch.no_grad()
def mean_return(actor: Any, task: str, episodes: int, seed: int) -> float:
    env = gymnasium.make_vec(task, episodes)
    observation, returns, going = env.reset(seed=seed)[0], np.zeros(episodes), np.ones(episodes, bool)
    while going.any():
        outputs = actor(torch.from_numpy(observation))
        action = actor.head.action(outputs) if isinstance(actor.head, Throttles) else outputs.argmax(-1)
        observation, reward, terminated, truncated, _ = env.step(actor.head.to_env(action))
        returns += reward * going
        going &= ~(terminated | truncated)
    return float(returns.mean())


def solve(name: str, task: str, seed: int) -> tuple[int, float]:
    """The decisions that it took, and the mean return then."""
    entry = ALGORITHMS[name]
    known = {each["name"] for each in entry.describe()}
    chosen = {key: value for key, value in SETTINGS[task].items() if key in known} | OWN_SETTINGS.get(name, {})
    make_env = partial(
        gymnasium.make_vec,
        task,
        vectorization_mode="sync",
        vector_kwargs={"autoreset_mode": AutoresetMode.SAME_STEP},
        wrappers=[partial(TransformReward, func=partial(operator.mul, 0.1))],
    )
    context, seeds = Context(make_env, entry.configure(chosen), seed), np.random.default_rng(seed)
    with context.cleanup:
        algorithm = entry.build(context)

        def look(episodes: int) -> float:
            return mean_return(algorithm.actor, task, episodes, int(seeds.integers(2**30, 2**31)))

        while context.counters.decisions < MOST_DECISIONS:
            due = 1.2 * context.counters.decisions + 2000
            while context.counters.decisions < due:
                algorithm.step()
            if look(10) >= GOALS[task] and (reached := look(100)) >= GOALS[task]:
                return context.counters.decisions, reached
        return context.counters.decisions, look(100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("algorithms", nargs="*", default=list(ALGORITHMS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("| Algorithm | Task | Solved | Mean returns | Decisions |\n|---|---|---|---|---|")
    for name in options.algorithms:
        task = "Pendulum-v1" if ALGORITHMS[name].actions == "throttles" else "CartPole-v1"
        decisions, returns = zip(*(solve(name, task, seed) for seed in options.seeds), strict=True)
        solved = f"{sum(each >= GOALS[task] for each in returns)} of {len(returns)}"
        figures = ", ".join(f"{each:.0f}" for each in returns), ", ".join(f"{each / 1000:.0f}k" for each in decisions)
        print(f"| `{name}` | {task} | {solved} |", " | ".join(figures), "|", flush=True)


if __name__ == "__main__":
    main()
