"""The background trainer's task: a run that rests while the computer is on battery."""

import time
from functools import lru_cache
from threading import Event as Flag

from alight.agents.plan import Request
from alight.agents.training import train
from alight.app.jobs.system import on_battery
from alight.models.store import Store

BATTERY_EVERY_S = 5


def train_when_plugged_in(request: Request, store: Store, stop: Flag) -> object:
    battery = lru_cache(1)(lambda period: on_battery())
    return train(request, store, stop=stop, resting=lambda: battery(time.monotonic() // BATTERY_EVERY_S))
