"""How a run and those who watch it talk: progress as JSON lines, and commands in a control file."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from alight.models.events import Activity, Check, Counters, End, Event, Notice
from alight.sim.errors import AlightError
from alight.sim.files import write_csv

if TYPE_CHECKING:
    from alight.sim.level_format import Level

FORMAT = 2
RUNS_KEPT = 10
CAVES_SHOWN = 3
Command = Literal["run", "pause", "stop"]
CUT_OFF = "The trainer was cut off before it could finish. All but its last seconds are saved."


def run_files(pilot_folder: Path) -> list[Path]:
    """A pilot's run logs, oldest first."""
    return sorted(pilot_folder.glob("runs/" + "[0-9]" * 6 + ".jsonl"))


def command(pilot_folder: Path, what: Command) -> None:
    """Tell the run that is training this pilot what to do. An empty file needs no room on the disk."""
    for other in pilot_folder.glob("control.*"):
        if other.suffix != ".stop":
            other.unlink(missing_ok=True)
    (pilot_folder / f"control.{what}").touch()


class Reporter:
    """The run's end of both files."""

    def __init__(self, pilot_folder: Path) -> None:
        earlier = run_files(pilot_folder)
        self.path = pilot_folder / "runs" / f"{int(earlier[-1].stem) + 1 if earlier else 1:06}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._folder = pilot_folder
        for stale in [*earlier[: 1 - RUNS_KEPT], *pilot_folder.glob("control.*"), *pilot_folder.rglob(".*.draft")]:
            stale.unlink(missing_ok=True)

    def write(self, event: Event) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    def command(self) -> Command:
        if (self._folder / "control.stop").exists():
            return "stop"
        return "pause" if (self._folder / "control.pause").exists() else "run"


class RunLog:
    """A run as its log tells it so far. `poll` reads what has been added. `models.events` has the keys."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.start: dict[str, Any] = {}  # a Start, once there is one; a log of format 1 lacks some keys
        self.end: End | None = None
        self.latest: Counters = {"seconds": 0.0, "decisions": 0, "flights": 0}
        self.state: Activity = "training"
        self.progress: list[dict[str, Any]] = []
        self.checks: list[Check] = []
        self.notices: list[str] = []
        self.stuck: dict[str, Notice] = {}  # by level: the latest notice about it
        self._read_to = 0
        self.poll()

    def poll(self) -> bool:
        """Whether anything was new. A line that is still being written waits for the next call."""
        try:
            with self.path.open("rb") as file:
                file.seek(self._read_to)
                lines = file.read().split(b"\n")[:-1]
        except FileNotFoundError:
            return False
        for line in lines:
            self._read_to += len(line) + 1
            with suppress(ValueError, KeyError, TypeError):
                self._take(json.loads(line))
        return bool(lines)

    def levels(self) -> list[Level]:
        """The levels that the run was asked for, as far as they can be had. A few caves stand for `caves`."""
        from alight.models.endless import CAVES
        from alight.sim.level import level_from, load_level

        levels, tables = [], self.start.get("tables", {})
        for name in self.start.get("levels", ()):
            with suppress(AlightError, OSError):
                if name == CAVES.name:
                    levels += CAVES.sample(CAVES_SHOWN)
                else:
                    levels.append(level_from(tables[name], name) if name in tables else load_level(name))
        return levels

    def _take(self, event: Any) -> None:
        counters: Counters = {"seconds": event["seconds"], "decisions": event["decisions"], "flights": event["flights"]}
        if not all(isinstance(each, int | float) for each in counters.values()):
            return
        self.latest = counters
        match event["event"]:
            case "start":
                levels, tables = event.get("levels", ()), event.get("tables", {})
                self.start = event | {"levels": [*map(str, levels)], "tables": dict(tables)}
            case "progress":
                self.progress.append(event)
            case "check":
                self.checks.append(event)
            case "state":
                self.state = event["state"]
            case "notice":
                self.notices.append(event["text"])
                if "level" in event:
                    self.stuck[event["level"]] = event
            case "end":
                self.end = event

    def save_csv(self, path: Path) -> None:
        """The curves, in order of time. Only numbers are written, so a spreadsheet finds nothing to run."""
        events = sorted([*self.progress, *self.checks], key=lambda event: event["seconds"])
        rows = [{k: v for k, v in event.items() if isinstance(v, int | float) and k.isidentifier()} for event in events]
        columns = list(dict.fromkeys([*self.latest, *(key for row in rows for key in row)]))
        write_csv(path, [columns, *([row.get(column) for column in columns] for row in rows)])
