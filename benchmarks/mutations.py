"""Take a defining part out of each algorithm in turn, and see that a test fails.

    python benchmarks/mutations.py

The source is changed as it is imported, and never on disk. It needs a system with fork.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest
import torch  # noqa: F401  (loaded before the forks)

ROOT = Path(__file__).resolve().parent.parent
ON, OFF, PROCESSES = (f"tests/agents/algorithms/test_{name}.py" for name in ("on_policy", "off_policy", "processes"))
# What goes, the file in agents/, the text and its replacement, and the tests that must notice.
MUTATIONS = [
    ("reinforce: the baseline", "algorithms/reinforce", "returns - baseline.detach()", "returns", ON),
    ("reinforce: whole returns", "rl/returns", "so_far += discount * sums[0, drone]", "pass", ON),
    ("ac: the detached target", "rl/maths", "next_value.detach()", "next_value", ON),
    ("ac: no future after an end", "rl/maths", "gamma * ~terminated *", "gamma *", ON),
    ("a2c: several steps", "rl/maths", "ended, gamma * lam)", "ended, 0)", ON),
    (
        "a2c: bootstrapped timeouts",
        "rl/advantage_losses",
        "rollout.terminated, rollout.ended",
        "*[rollout.ended] * 2",
        ON,
    ),
    ("a2c: the entropy bonus", "rl/advantage_losses", " - entropy_bonus * self.entropy", "", ON),
    (
        "a3c: each worker's own pull",
        "algorithms/a3c",
        "weights.numpy(), context",
        "weights.numpy() ** 0, context",
        PROCESSES,
    ),
    ("ppo: the clip", "rl/maths", "ratio.clamp(1 - clip, 1 + clip)", "ratio", ON),
    ("ppo: the KL penalty", "algorithms/ppo", '- self.penalty["weight"] * head.kl(old_logits, logits)', "", ON),
    ("ppo: the penalty's adapting", "rl/maths", "penalty *= 2", "pass", ON),
    (
        "dppo: the mean over ranks",
        "parallel/ranks",
        "self.total(mine) / self.size",
        "0 * self.total(mine) + mine",
        PROCESSES,
    ),
    ("acer: the correction", "algorithms/acer", "(1 - limit / ratio).clamp(min=0) *", "0 *", OFF),
    ("acer: the truncation", "algorithms/acer", ".clamp(max=limit)", "", OFF),
    ("acer: Retrace's cut", "rl/maths", "ratio.clamp(max=1).roll(-1, 0)", "torch.ones_like(ratio)", OFF),
    ("acer: the trust region", "rl/maths", ".clamp(min=0) * kl_gradient", " * 0", OFF),
    ("acer: replay", "algorithms/acer", "range(settings.replays)", "range(0)", OFF),
    ("acktr: the Fisher matrix", "rl/kfac", "natural_gradient(*layer, self._damping)", "layer[0]", ON),
    ("acktr: the KL bound", "rl/kfac", "bounded_rate(directions, gradients, kl, self._rate)", "self._rate", ON),
    ("dpg: the compatible critic", "algorithms/dpg", "(step.action - mu) * slope", "step.action * slope", OFF),
    ("ddpg: the target critic", "algorithms/ddpg", "self.target_critic.network", "self.critic", OFF),
    ("ddpg: the target actor", "algorithms/ddpg", "self.target_actor.network", "self.actor", OFF),
    ("ddpg: exploration", "rl/deterministic_policy", "noise * torch", "0 * torch", OFF),
    ("td3: the second critic", "algorithms/td3", "self.target_twin.network", "self.target_critic.network", OFF),
    ("td3: target smoothing", "algorithms/td3", "settings.target_noise *", "0 *", OFF),
    ("td3: the delay", "algorithms/td3", "% settings.delay", "% 1", OFF),
    ("sac: the second critic", "algorithms/sac", "self.target_twin.network", "self.target_critic.network", OFF),
    ("sac: the pay for entropy", "rl/maths", " - temperature * log_prob", "", OFF),
    ("sac: the squashing term", "rl/heads", "log_gaussian - log_jacobian", "log_gaussian", OFF),
    ("sac: the temperature's adapting", "algorithms/sac", "-rate * spare_entropy", "0", OFF),
]
QUICK_PROCESS_TESTS = "stale_gradients or half_a_batch"


def tests_exit_with(tests: str, module: str = "rl/maths", old: str = "", new: str = "") -> int:
    path = ROOT / "agents" / f"{module}.py"
    assert old in path.read_text(), f"{path} no longer holds {old!r}"
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    unchanged = SourceFileLoader.get_code

    def get_code(loader, name):
        if Path(loader.path) == path:
            return compile(path.read_text().replace(old, new), path, "exec")
        return unchanged(loader, name)

    SourceFileLoader.get_code = get_code
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os._exit(pytest.main([str(ROOT / tests), "-x", "-k", QUICK_PROCESS_TESTS if tests == PROCESSES else ""]))


def main() -> None:
    assert not any(map(tests_exit_with, (ON, OFF, PROCESSES))), "the tests fail with nothing taken out"
    missed = 0
    for part, module, old, new, tests in MUTATIONS:
        noticed = tests_exit_with(tests, module, old, new) == pytest.ExitCode.TESTS_FAILED
        missed += not noticed
        print(f"{'noticed' if noticed else 'MISSED '} {part}", flush=True)
    sys.exit(f"{missed} of {len(MUTATIONS)} were missed" if missed else 0)


if __name__ == "__main__":
    main()
