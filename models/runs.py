"""How a run and those who watch it talk: progress as JSON lines, and commands in a control file."""

import csv
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from alight.sim.files import write_bytes

FORMAT = 1
RUNS_KEPT = 10
Command = Literal["run", "pause", "stop"]
Event = dict[str, Any]
CUT_OFF = "The trainer was cut off before it could finish. All but its last seconds are saved."
REASONS = {
    "target": "Reached the target",
    "seconds": "Time is up",
    "decisions": "Made all its decisions",
    "stopped": "Stopped and saved",
    "plateau": "Stopped improving",
}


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
    """A run as its log tells it so far. `poll` reads what has been added.

    Every event has `seconds`, `decisions` and `flights`, which count from the start of the run.
    start:    pilot, algorithm, levels, background, pid, started_at, generation (the one that it starts from)
    progress: return (the mean reward of a training flight) and the algorithm's own figures, such as actor_loss
    check:    generation, landing_rate, score, best (a generation), levels (each level's landing rate)
    state:    state, which is training, paused or resting
    notice:   text
    end:      reason, error (or None), and the result of `alight train --json`
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.start: Event = {}
        self.end: Event | None = None
        self.latest: Event = {"seconds": 0.0, "decisions": 0, "flights": 0}
        self.state = "training"
        self.progress: list[Event] = []
        self.checks: list[Event] = []
        self.notices: list[str] = []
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

    def _take(self, event: Event) -> None:
        self.latest = {key: event[key] for key in self.latest}
        match event["event"]:
            case "start":
                self.start = event
            case "progress":
                self.progress.append(event)
            case "check":
                self.checks.append(event)
            case "state":
                self.state = event["state"]
            case "notice":
                self.notices.append(event["text"])
            case "end":
                self.end = event

    def save_csv(self, path: Path) -> None:
        """The curves, in order of time. Only numbers are written, so a spreadsheet finds nothing to run."""
        events = sorted(self.progress + self.checks, key=lambda event: event["seconds"])
        rows = [{k: v for k, v in event.items() if isinstance(v, int | float) and k.isidentifier()} for event in events]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys([*self.latest, *(key for row in rows for key in row)])))
        writer.writeheader()
        writer.writerows(rows)
        write_bytes(path, text.getvalue().encode())
