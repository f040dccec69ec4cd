"""Plant bugs in an algorithm, one at a time, and see whether `alight check` names each.

    python benchmarks/planted_bugs.py [example] [second] [ours] [--seeds 101 102 103 104 105] [--bugs WORD]

Times are of the processor, and leave out starting Python and loading torch. A bug that looks like slow learning takes
all of `--seconds`, so the whole matrix takes about ten minutes.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from alight.agents import catalogue
from alight.agents.check.probes import PATIENCE_S, Check

ROOT = Path(__file__).resolve().parent.parent
ALGORITHMS = {
    "example": (ROOT / "examples/actor_critic.py", "ActorCritic"),
    "second": (ROOT / "tests/agents/algorithms/replaying.py", "Replaying"),
}
# For each bug: the text and its replacement, and words that the finding must hold.
BUGS = {
    "example": {
        "target not detached": (".squeeze(-1).detach()", ".squeeze(-1)", "flows through the target"),
        "terminal state bootstrapped": (
            "rollout.terminated[step], 0.0,",
            "rollout.terminated[step], future,",
            "terminal state",
        ),
        "timeout as an end": ("rollout.terminated[step]", "rollout.ended[step]", "timeout is treated as a real end"),
        "timeout from the next flight": ("next_value[step], future)", "future, future)", "from the next flight"),
        "actor's sign": ("actor_loss = -(", "actor_loss = (", "sign is reversed: the actor"),
        "advantage's sign": ("(target - value).detach()", "(value - target).detach()", "sign is reversed: the actor"),
        "critic's sign": ("+ critic_loss", "- critic_loss", "reversed sign in the critic's loss"),
        "reward's sign": ("= rollout.reward[step]", "= -rollout.reward[step]", "sign is reversed in the critic's"),
        "future's sign": ("+ self.settings.gamma", "- self.settings.gamma", "sign of the future"),
        "entropy's sign": ("- self.settings.entropy", "+ self.settings.entropy", "sign of the entropy"),
        "no discount": ("self.settings.gamma * future", "future", "discount is ignored"),
        "discounted twice": ("self.settings.gamma *", "self.settings.gamma**2 *", "applied too strongly"),
        "actor not optimised": ("*self.actor.parameters(), ", "", "actor is never updated"),
        "actor's loss unused": ("loss = actor_loss + ", "loss = ", "actor is never updated"),
        "critic not optimised": (", *self.critic.parameters()", "", "critic is never updated"),
        "advantage not detached": ("(target - value).detach()", "target - value", "advantage that is not detached"),
        "broadcast loss": ("(value - target).square()", "(value[0, :, None] - target[0]).square()", "broadcast"),
        "no zero_grad": ("self.optimiser.zero_grad()", "pass", "never cleared"),
    },
    "second": {
        "target not detached": (
            "self.slow_critic(following, self.slow_actor(following)).detach()",
            "self.critic(following, self.slow_actor(following))",
            "flows through the target",
        ),
        "terminal state bootstrapped": (" * (1 - done)", "", "terminal state"),
        "timeout as an end": ("seen.terminated", "seen.ended", "timeout is treated as a real end"),
        "timeout from the next flight": ("seen.next_observation", "self.envs.observation", "from the next flight"),
        "actor's sign": ("mu_loss = -", "mu_loss = ", "sign is reversed: the actor"),
        "future's sign": ("reward + self", "reward - self", "sign of the future"),
        "no discount": ("self.options.gamma * ", "", "discount is ignored"),
        "actor not stepped": ("self.actor_adam.step()", "pass", "actor is never updated"),
        "critic not stepped": ("self.critic_adam.step()", "pass", "critic is never updated"),
        "no zero_grad": ("self.critic_adam.zero_grad()", "pass", "never cleared"),
    },
}


def planted(algorithm: str, bug: str | None, folder: Path) -> str:
    """The reference to a copy of the algorithm with that bug."""
    path, name = ALGORITHMS[algorithm]
    source = path.read_text()
    if bug:
        old, new, _ = BUGS[algorithm][bug]
        assert source.count(old) == 1, f"{path} must hold {old!r} once"
        source = source.replace(old, new)
    (folder / path.name).write_text(source)
    return f"{folder / path.name}:{name}"


def row(label: str, reference: str, words: str | None, options: argparse.Namespace) -> bool:
    wrong, longest = [], 0.0
    for seed in options.seeds:
        began = time.process_time()
        fault = Check(catalogue.find(reference), {}, seed, options.seconds).run().fault
        longest = max(longest, time.process_time() - began)
        if not (fault and words in fault.text if words else fault is None):
            wrong.append(fault.text if fault else "passes")
    right = f"{len(options.seeds) - len(wrong)} of {len(options.seeds)}"
    print(f"| {label} | {right} | {longest:.1f} | {wrong[0] if wrong else ''} |", flush=True)
    return not wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", default=[*ALGORITHMS, "ours"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103, 104, 105])
    parser.add_argument("--bugs", nargs="+", default=[""], help="only the rows that hold one of these words")
    parser.add_argument("--seconds", type=float, default=PATIENCE_S)
    options, right = parser.parse_args(), []
    print("| Algorithm and bug | Right | Longest, s | Said instead |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for group in options.groups:
            for case in catalogue.ALGORITHMS if group == "ours" else [None, *BUGS[group]]:
                label = f"{group}: {case or 'no bug'}"
                if any(word in label for word in options.bugs):
                    reference = case if group == "ours" else planted(group, case, Path(folder))
                    right.append(
                        row(label, reference, BUGS[group][case][2] if case in BUGS.get(group, {}) else None, options)
                    )
    sys.exit(0 if all(right) else f"{right.count(False)} of {len(right)} rows are not all right")


if __name__ == "__main__":
    main()
