"""The Compare screen's state: what to compare, and the comparison that is running or ran last."""

from contextlib import suppress
from pathlib import Path

from alight.agents.catalogue import ALGORITHMS
from alight.agents.lab.compare import CompareRequest, prepare
from alight.agents.lab.comparison import AXES, Axis, Band, Comparison, Summary
from alight.agents.lab.comparison_files import DATA_FILE, latest_folder, load_comparison
from alight.agents.lab.variants import read_settings
from alight.app.lab.scratch import ScratchJobs
from alight.sim.errors import AlightError
from alight.sim.level import campaign, own_levels

COMPARE = "alight.agents.lab.run_comparison:run_comparison"
FIRST_CHOICE = ("reinforce", "a2c", "ppo", "sac")


class CompareForm:
    def __init__(self) -> None:
        self.levels = campaign() + own_levels()[0]
        self.level = [level.name for level in self.levels].index("classic")
        self.chosen = {name: name in FIRST_CHOICE for name in ALGORITHMS}  # variants join these as they are typed
        self.axis: Axis = "seconds"
        self.seeds, self.seconds, self.decisions = 3, 3.0, 200_000
        self.settings, self.textbook = "", False

    @property
    def variants(self) -> tuple[str, ...]:
        return tuple(name for name, chosen in self.chosen.items() if chosen)

    @property
    def total(self) -> str:
        runs = len(self.variants) * self.seeds
        if self.axis == "decisions":
            return f"{runs * self.decisions:,} decisions in all"
        minutes, seconds = divmod(round(runs * self.seconds), 60)
        return f"{minutes} min {seconds} s of training in all" if minutes else f"{seconds} s of training in all"

    def add_variant(self, typed: str) -> None:
        if ".py" in typed.lower():
            raise AlightError("the window runs no Python files. Give yours to `alight compare` in a terminal.")
        comparison, _ = prepare(CompareRequest((typed,)))
        self.chosen[comparison.algorithms[0]] = True

    def request(self) -> CompareRequest:
        return CompareRequest(
            self.variants,
            (str(self.levels[self.level].path),),
            self.seeds,
            self.seconds if self.axis == "seconds" else None,
            self.decisions if self.axis == "decisions" else None,
            read_settings(self.settings),
            self.textbook,
        )


class CompareExperiment:
    def __init__(self) -> None:
        self.jobs, self.form = ScratchJobs(), CompareForm()
        self._size = 0  # of the data file, which grows with every run
        self._follow(latest_folder(), None)
        with suppress(AlightError, OSError):  # An old comparison that cannot be read is no reason to stay out.
            self.update()

    def start(self) -> None:
        request = self.form.request()
        comparison, _ = prepare(request)
        job, _ = self.jobs.renew()
        job.start(COMPARE, request)
        self._follow(request.folder, comparison)

    def update(self) -> None:
        self.jobs.poll()
        if self.folder and (file := self.folder / DATA_FILE).exists() and (size := file.stat().st_size) != self._size:
            self._size = size
            self._show(load_comparison(self.folder))

    @property
    def status(self) -> str:
        if not (comparison := self.comparison):
            return ""
        done, runs = len(comparison.runs), len(comparison.schedule)
        if self.jobs.running and done < runs:
            return "Run {} of {}: {}, seed {}".format(done + 1, runs, *comparison.schedule[done])
        return f"{done} of {runs} runs on {comparison.level}: {comparison.conditions}"

    def _follow(self, folder: Path | None, comparison: Comparison | None) -> None:
        self.folder, self._size = folder, 0
        self._show(comparison)

    def _show(self, comparison: Comparison | None) -> None:
        """What the screen reads in every frame is worked out once."""
        self.comparison = comparison
        self.ranking: list[Summary] = comparison.ranking() if comparison else []
        self.verdict = comparison.verdict() if comparison else ""
        self.bands: dict[Axis, dict[str, Band]] = {
            axis: {name: comparison.band(name, axis) for name in comparison.begun} if comparison else {}
            for axis in AXES
        }
