"""The Compare screen's state: what to compare, and the comparison that is running or ran last."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from alight.agents.catalogue import ALGORITHMS
from alight.agents.lab.comparison import DATA_FILE, Axis, Band, Comparison, Summary, load_comparison
from alight.app.lab.scratch import Bench
from alight.sim.errors import AlightError
from alight.sim.files import data_folder
from alight.sim.level import campaign, own_levels

FIRST_CHOICE = ("reinforce", "a2c", "ppo", "sac")


class Contest:
    def __init__(self) -> None:
        self.bench, self.levels = Bench(), campaign() + own_levels()[0]
        self.level = [level.name for level in self.levels].index("classic")
        self.entered = {name: name in FIRST_CHOICE for name in ALGORITHMS}
        self.seeds, self.seconds = 3, 3.0
        self._parent = data_folder() / "comparisons"
        latest = max(self._parent.glob(f"*/{DATA_FILE}"), key=lambda file: file.stat().st_mtime_ns, default=None)
        self._follow(latest and latest.parent)
        with suppress(AlightError, OSError):  # An old comparison that cannot be read is no reason to stay out.
            self.update()

    def _follow(self, folder: Path | None) -> None:
        self.folder, self._size = folder, 0
        self.comparison: Comparison | None = None
        self.summaries: list[Summary] = []
        self.bands: dict[Axis, list[Band]] = {"seconds": [], "decisions": []}

    @property
    def algorithms(self) -> list[str]:
        return [name for name, entered in self.entered.items() if entered]

    @property
    def training_seconds(self) -> float:
        return len(self.algorithms) * self.seeds * self.seconds

    def start(self) -> None:
        folder = self._parent / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}"
        options = {"level": self.levels[self.level].path, "seeds": self.seeds, "seconds": self.seconds, "out": folder}
        self.bench.start(lambda _: ["compare", *self.algorithms, *(f"--{k}={v}" for k, v in options.items())])
        self._follow(folder)

    def update(self) -> None:
        self.bench.poll()
        if self.folder and (file := self.folder / DATA_FILE).exists() and (size := file.stat().st_size) != self._size:
            self._size = size
            self.comparison = comparison = load_comparison(self.folder)
            self.summaries = comparison.summaries()
            axes: tuple[Axis, ...] = "seconds", "decisions"
            self.bands = {axis: [comparison.band(name, axis) for name in comparison.begun] for axis in axes}
