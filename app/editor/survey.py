"""The route through a level, and what stands in its way. A process of its own works it out, so no frame waits."""

import os
import pickle
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from threading import Condition, Thread
from typing import NamedTuple

from alight.app.editor import things
from alight.app.editor.room import is_buried, landmarks, with_rooms
from alight.app.jobs import system
from alight.sim import medals, route
from alight.sim.caves import FUEL_PER_METRE, FUEL_PER_PAD
from alight.sim.errors import AlightError
from alight.sim.level_format import LARGEST_TANK, Level, forget_levels
from alight.sim.route_grid import route_grid
from alight.sim.state import Array


class Survey(NamedTuple):
    lines: list[Array]  # of each leg, as far as the way is open
    beyond: list[Array]  # and from there on
    metres: float
    medals: medals.Medals
    fuel: int  # enough for a person
    problem: route.Problem | None


def survey(level: Level) -> Survey:
    """Of the level as it would be flown, with room dug wherever the start or a pad is buried."""
    buried = [thing for thing in landmarks(level) if is_buried(level, thing)] if level.has_rock else []
    try:
        level = with_rooms(level)
        lines, beyond, problem = route.lines(level), [], route.problem(level)
    except AlightError as error:
        return Survey([], [], 0, medals.SECONDS_PER_PAD, 0, route.Problem(str(error), None))
    if blocked := route_grid(level).blocked:
        leg, place = blocked
        end = int(abs(lines[leg] - place).argmin())
        lines, beyond = [*lines[:leg], lines[leg][: end + 1]], [lines[leg][end:], *lines[leg + 1 :]]
    if buried:
        place = things.centre_of(things.part_of(level, buried[0]))
        name = f"Stop {buried[0].number + 1}" if buried[0].kind == "stop" else f"The {str(buried[0]).lower()}"
        problem = route.Problem(f"{name} is too close to the rock. Move it, or dig round it.", (place.real, place.imag))
    metres = route.length_m(level)
    fuel = min(LARGEST_TANK, 100 * round((FUEL_PER_METRE * metres + FUEL_PER_PAD * len(route.lines(level))) / 100))
    return Survey(lines, beyond, metres, medals.proposed(level), fuel, problem)


class Surveyor:
    """Only the newest level waits its turn. `answer` is the last level that was surveyed, with its survey."""

    def __init__(self) -> None:
        self.answer: tuple[Level, Survey] | None = None
        self._asked: Level | None = None
        self._wanted: Level | None = None
        self._turn, self._closed = Condition(), False
        self._start()

    def ask(self, level: Level) -> None:
        """Call it in every frame. If the process has died, the next level starts another."""
        if level is self._asked or (self.answer and level == self._asked):
            return
        with self._turn:
            self._asked = self._wanted = level
            self._turn.notify()
        if self.failed:
            self._start()

    @property
    def failed(self) -> bool:
        return not self._thread.is_alive()

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._turn.notify()
        self._process.kill()

    def _start(self) -> None:
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        self._process = system.start_module(__name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=one_thread)
        self._thread = Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process as process:
            assert process.stdin and process.stdout
            while level := self._next():
                pickle.dump(level, process.stdin)
                process.stdin.flush()
                self.answer = level, Survey(*pickle.load(process.stdout))

    def _next(self) -> Level | None:
        with self._turn:
            self._turn.wait_for(lambda: self._wanted or self._closed)
            level, self._wanted = self._wanted, None
        return None if self._closed else level


def main() -> None:
    with suppress(EOFError, OSError):  # The window has gone.
        while True:
            pickle.dump(tuple(survey(pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
            sys.stdout.buffer.flush()
            forget_levels()


if __name__ == "__main__":
    main()
