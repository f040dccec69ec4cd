"""A run's curves as TensorBoard event files, against the run's decisions."""

import time
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from alight.models.events import Event

COUNTERS = ("decisions", "flights", "seconds", "generation", "best")


class TensorBoard:
    """Each run gets a folder of its own, so that TensorBoard shows the runs in `folder` side by side."""

    def __init__(self, folder: Path, pilot: str) -> None:
        name = f"{pilot}-{time.strftime('%Y%m%d-%H%M%S')}"
        self._writer = SummaryWriter(folder / name, flush_secs=5)

    def __call__(self, event: Event) -> None:
        if event["event"] not in ("progress", "check"):
            return
        figures = {key: value for key, value in event.items() if isinstance(value, int | float) and key not in COUNTERS}
        scalars = {f"{event['event']}/{key}": value for key, value in figures.items()}
        if event["event"] == "check":
            scalars |= {f"landing_rate/{level}": rate for level, rate in event["levels"].items()}
        for tag, value in scalars.items():
            self._writer.add_scalar(tag, value, event["decisions"])

    def close(self) -> None:
        self._writer.close()
