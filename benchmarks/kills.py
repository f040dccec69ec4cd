"""Kill training runs with SIGKILL, and check the store after each kill.

    python benchmarks/kills.py [--kills 200] [--seed 0] [--level classic]

A third of the runs are killed from outside at a random moment. The rest kill themselves just before a random one of
their writes, renames and removals, so that every step of a save is hit. Runs are forked from this process, which has
torch loaded. It needs a system with fork.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", TQDM_DISABLE="1")

import numpy as np

from alight.agents.plan import Request, plan
from alight.agents.runs import (
    checkpoint,
    run,  # noqa: F401  (loaded before the forks)
)
from alight.agents.runs.learner import Learner
from alight.app.commands import cli
from alight.models import runs
from alight.models.evaluation import evaluate
from alight.models.store import Store
from alight.sim.level import load_level

KILLS_PER_PILOT = 12
MOST_LOST_S = 5
FLIGHTS = 400
CHANGES_IN_A_SHORT_RUN = 22


def die_before_change(number: int, pilots: Path) -> None:
    left = [number]

    def hook(event: str, arguments: tuple) -> None:
        writes = event == "open" and "w" in str(arguments[1])
        if (writes or event in ("os.rename", "os.remove")) and str(arguments[0]).startswith(str(pilots)):
            left[0] -= 1
            if not left[0]:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def kill_a_run(store: Store, arguments: list[str], after_s: float | None, change: int) -> bool:
    """Whether the run was killed, and did not come to its end first."""
    pid = os.fork()
    if not pid:
        code = 1
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if after_s is None:
                die_before_change(change, store.root / "pilots")
            code = cli.main(["train", "--threads=1", f"--seconds={0.25 if after_s is None else 60}", *arguments])
        finally:
            os._exit(code)
    if after_s is not None:
        time.sleep(after_s)
        os.kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL), f"a run failed with exit code {code}"
    return code != 0


class Witness:
    """Checks one pilot against what it was after the kill before."""

    def __init__(self, store: Store, name: str, level: str) -> None:
        self.store, self.name, self.level = store, name, level
        self.best, self.landed, self.decisions, self.saved = -1, np.zeros(FLIGHTS, bool), 0, None

    def check(self, began_at: float, killed_at: float) -> float:
        """Returns the seconds of work lost."""
        store, folder = self.store, self.store.folder(self.name)
        assert not store.records()[1], "the store does not open"
        assert not store.in_training(self.name), "the lock outlived its run"
        if self.name not in store:
            assert self.best < 0, "the pilot is gone"
            return 0.0
        record = store.record(self.name)
        for generation in record.generations:
            store.load(f"{self.name}@{generation.number}")
        logs = [runs.RunLog(path) for path in runs.run_files(folder)[-1:]]
        announced = [check["best"] for log in logs for check in log.checks]
        assert record.best >= max([self.best, *announced]), "a best generation was lost"
        if record.best != self.best:
            landed = evaluate(store.load(self.name), load_level("classic"), FLIGHTS, 1000).landed
            lost, won = (self.landed & ~landed).sum(), (landed & ~self.landed).sum()
            assert lost - won <= 3 * np.sqrt(lost + won), f"the best lands {lost - won} flights fewer than before"
            self.best, self.landed = record.best, landed

        state, damaged = checkpoint.load(folder)
        assert not damaged, "a checkpoint is damaged"
        assert self.saved is None or (state and state["decisions"] >= self.saved), "a checkpoint was lost"
        learner = Learner(plan(Request(self.name, level=self.level), store), store)
        assert learner.resumed == bool(state), "training does not resume from the checkpoint"
        assert learner.counters.decisions >= self.decisions, "the counters went back"
        self.decisions, self.saved = learner.counters.decisions, state and state["decisions"]
        saves = [folder / name for name in (checkpoint.LATEST, checkpoint.PREVIOUS)]
        return killed_at - max([began_at, *(path.stat().st_mtime for path in saves if path.exists())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--level", default="classic", choices=("classic", "campaign"))
    parser.add_argument("--longest", type=float, default=8.0, help="the latest moment of a kill, in seconds")
    options = parser.parse_args()
    chance, kills, lost = random.Random(options.seed), Counter(), []
    with tempfile.TemporaryDirectory() as home:
        os.environ["ALIGHT_HOME"] = home
        store, witnesses = Store(), {}
        while (done := kills.total()) < options.kills:
            name = f"pilot-{done // KILLS_PER_PILOT}"
            witness = witnesses.setdefault(name, Witness(store, name, options.level))
            # Early moments are likelier: more kinds of thing happen then.
            after_s = options.longest * chance.random() ** 2 if done % 3 == 2 else None
            arguments = [f"--pilot={name}", f"--level={options.level}", f"--seed={chance.randrange(10**9)}"]
            began_at = time.time()
            if kill_a_run(store, arguments, after_s, chance.randint(1, CHANGES_IN_A_SHORT_RUN)):
                kills["in a save" if after_s is None else "at a random moment"] += 1
                lost.append(witness.check(began_at, time.time()))
    print(f"{kills.total()} kills: {', '.join(f'{count} {kind}' for kind, count in kills.items())}.")
    print("Every time the store opened, the best generation flew and was no worse, and training could resume.")
    print(f"Work lost: {np.median(lost):.2f} s at the median, {max(lost):.2f} s at most.")
    sys.exit(max(lost) > MOST_LOST_S)


if __name__ == "__main__":
    main()
