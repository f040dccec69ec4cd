"""A pilot in plain Python: a function, or a class that is made afresh for each flight."""

import inspect
import math
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from alight.models.card import Card
from alight.models.pilot import Pilot, Thought
from alight.models.store import Store
from alight.sim import user_code
from alight.sim.errors import AlightError, quoted
from alight.sim.level import load_level
from alight.sim.level_format import Level
from alight.sim.sensors import Observer, fields_for
from alight.sim.state import Array, State

FRAMES_PER_DECISION = 4


class Controller:
    """`control` is called with a dict of the level's fields by name, and returns main, left and right in 0..1."""

    has_critic = False

    def __init__(self, control: Callable[..., Any], name: str | None = None) -> None:
        self._control, self.name = control, name or getattr(control, "__name__", "controller")
        self.card = Card(
            fields=fields_for([load_level("classic")]),
            frames_per_decision=FRAMES_PER_DECISION,
            actuator="throttle",
            algorithm="controller",
        )
        self._flying: dict[int, Callable[[dict[str, float]], Any]] = {}
        self._observing: tuple[Level, Observer] | None = None

    def begin(self) -> Controller:
        """The controller for a new flight, or a new batch of flights: it remembers nothing of earlier ones."""
        fresh = copy(self)
        fresh._flying = {}
        return fresh

    def throttles(self, level: Level, state: State, flights: Array | None = None) -> Array:
        """[drones, 3]. `flights` numbers each drone's flight, if drones are used again; a drone at -1 is idle."""
        if self._observing is None or self._observing[0] is not level:
            self._observing = level, Observer(fields_for([level]))
        observe = self._observing[1]
        numbers = range(len(state)) if flights is None else flights.tolist()
        throttles = np.zeros((len(state), 3))
        with user_code.their_traceback():
            known = self._flying
            self._flying = {each: known[each] if each in known else self._made() for each in numbers if each >= 0}
            for drone, (flight, values) in enumerate(zip(numbers, observe(level, state).tolist(), strict=True)):
                if flight >= 0:
                    answer = self._flying[flight](dict(zip(observe.fields, values, strict=True)))
                    throttles[drone] = self._checked(answer)
        return throttles.clip(0, 1)

    def think(self, level: Level, state: State) -> Thought:
        """What fired. Asking the controller about other moments would disturb its memory."""
        return Thought(state.thrusters.T, state.thrusters.T, None)

    def _made(self) -> Callable[[dict[str, float]], Any]:
        control = self._control
        if isinstance(control, type):
            if not _takes(control):
                raise AlightError(f"{self.name} is made with no arguments, so give each of them a default.")
            control = control()
        if not _takes(control, {}):
            raise AlightError(f"{self.name} must be a function of the dict of fields, or a class with __call__.")
        return control

    def _checked(self, answer: Any) -> list[float]:
        try:
            numbers = [] if isinstance(answer, str | dict | set) else [float(each) for each in answer]
        except TypeError, ValueError, OverflowError:
            numbers = []
        if len(numbers) != 3 or any(map(math.isnan, numbers)):
            raise AlightError(f"{self.name} must return three numbers, main, left and right, not {quoted(answer)}.")
        return numbers


AnyPilot = Pilot | Controller


def pilot_named(reference: str, store: Store) -> AnyPilot:
    """What PILOT means on the command line. `FILE.py:NAME` runs that file, so never pass a name that was stored."""
    if not user_code.is_reference(reference):
        return store.load(reference)
    return Controller(user_code.load(reference), user_code.split(reference)[1][:40])


def _takes(function: Any, *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError, ValueError:
        return False
    return True
