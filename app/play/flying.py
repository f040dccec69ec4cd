"""The rules of Fly, with no window: the player's tries at one level, alone or in a race."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from alight.app.play.controllers import Keys, Player
from alight.app.play.flight import Flight, Step, start_of
from alight.app.play.ghosts import Ghost, PilotGhost
from alight.app.play.logbook import Logbook
from alight.app.play.records import YOUR_BEST, Verdict, flier_of, merit, splits_of, verdict
from alight.app.play.tally import Tally, count_race
from alight.app.play.tutorial import Tutorial
from alight.app.shell.clock import Clock, blend
from alight.models.store import ACE, Store
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.errors import AlightError, explain
from alight.sim.level_format import Level
from alight.sim.replay import Replay, load_replay
from alight.sim.starts import fixed_start
from alight.sim.state import THRUSTERS, Outcome, State

if TYPE_CHECKING:
    from alight.models.controller import AnyPilot

SEEDS = 1_000_000


class Split(NamedTuple):
    seconds: float
    behind: float | None  # the rival, or else the player's best; None if neither came so far


class Flying:
    """`rival` is a pilot or a recorded flight. Without one, the ghost setting chooses. `warn` hears of problems."""

    def __init__(
        self,
        player: Player,
        level: Level,
        seed: int | None = None,
        rival: AnyPilot | Replay | None = None,
        warn: Callable[[str], object] = print,
    ) -> None:
        self._player, self._rival, self._warn = player, rival, warn
        self._seeded, self.seed = seed is not None, secrets.randbelow(SEEDS) if seed is None else seed
        self.logbook = Logbook()
        self.lesson = Tutorial(player) if level.tutorial and not rival and not self.logbook.best(level) else None
        self.flown: Replay | None = None
        self.tally: Tally | None = None
        self._uncounted: Verdict | None = None
        self.change_level(level)

    @property
    def under_way(self) -> bool:
        return not (self.waiting or self.flight.outcome or self.lesson)

    @property
    def one_start(self) -> bool:
        return self.level.is_mission or not (self.ghost is None or isinstance(self.ghost, PilotGhost))

    @property
    def new_best(self) -> bool:
        """Whether the flight has landed, and better than `best`, which is the record as it stood at the start."""
        if not (self.flown and self.flight.outcome == Outcome.LANDED):
            return False
        return not self.best or merit(self.level, self.flown.summary) > merit(self.level, self.best.header)

    def change_level(self, level: Level) -> None:
        self.level = level
        self._pilot_ghost: tuple[tuple[str, int], PilotGhost] | None = None
        self.restart()

    def restart(self) -> None:
        self.leave()
        self.logbook.entries()
        self._preferences = preferences = self._player.preferences
        self.best = self.logbook.best(self.level, assist=preferences.assist)
        self.ghost: Ghost | None = None
        try:
            self.ghost = None if self.lesson else self._find_ghost()
        except (AlightError, OSError) as error:
            self._warn(explain(error))
        self.flight = Flight(self.level, self._start(), self.lesson or Keys(self._player))
        self.splits: list[Split] = []
        self.waiting, self.paused, self.flown, self.tally = not self.lesson, False, None, None
        self.frozen = False  # whether a lesson is waiting for its key
        self._clock, self._overtime = Clock(), 0.0
        self._kept: Path | None = None
        # A record notes the most help that the flight had at any time.
        self._speed, self._assist = 1.0, False
        self._player.keyboard.clear()

    def next_start(self) -> None:
        self.seed += 1
        self.restart()

    def end_lesson(self) -> None:
        self.lesson = None
        self.restart()

    def follow_preferences(self) -> None:
        """Another ghost, or the other record, takes effect at once if the flight has not begun."""
        now, before = self._player.preferences, self._preferences
        if self.waiting and (now.ghost, now.assist) != (before.ghost, before.assist):
            self.restart()

    def go(self) -> None:
        self.waiting = self.paused = False

    def resume_at_stop(self) -> None:
        self.flight.resume()
        self.flown = self._uncounted = None
        self._player.keyboard.clear()

    def leave(self) -> None:
        """Count a race that has ended. One that could have gone on from a stop ends only when it is left."""
        result, self._uncounted = self._uncounted, None
        if result and isinstance(self.ghost, PilotGhost) and not self.ghost.problem:
            try:
                self.tally = count_race(self.ghost.name, result.lead)
            except (AlightError, OSError) as error:
                self._warn(explain(error))

    def update(self, seconds: float) -> list[Step]:
        """Let `seconds` of game time pass."""
        if self.ghost:
            self.ghost.prepare()
        if self.flight.outcome and not self.flight.can_resume:
            self._overtime += seconds * FRAMES_PER_SECOND
        steps = []
        for _ in range(0 if self.waiting or self.paused else self._clock.frames(seconds)):
            if self.lesson:
                steps += self._practise(self.lesson)
            elif self.under_way:
                steps.append(self._fly())
        return steps

    def shown(self) -> State:
        flight = self.flight
        if self.frozen:
            still = flight.state.copy()
            still.table[THRUSTERS] = 0
            return still
        return flight.state if self.paused or flight.outcome else blend(flight.before, flight.state, self._clock.share)

    def ghost_shown(self) -> State | None:
        """The ghost keeps to the flight's clock, and flies on to its own end once the race is over."""
        if self.ghost is None or self.waiting:
            return None
        ahead = self._overtime if self.flight.outcome else self._clock.share - 1
        return self.ghost.at(self.flight.frames + ahead)

    def _practise(self, lesson: Tutorial) -> list[Step]:
        self.frozen, thruster = not lesson.key_is_down(), lesson.thruster
        steps = [] if self.frozen else [self.flight.step()]
        if lesson.finished:
            self.end_lesson()
        elif lesson.thruster != thruster or self.flight.outcome:
            self.restart()
        return steps

    def _fly(self) -> Step:
        preferences = self._player.preferences
        self._speed, self._assist = min(self._speed, preferences.speed), self._assist or preferences.assist
        before, after = self.flight.step()
        if self.flight.outcome:
            self.best = self.logbook.best(self.level, assist=self._assist)
        if self.level.is_mission and (after.leg[0] > before.leg[0] or after.landed[0]):
            self._take_split()
        if self.flight.outcome:
            self._finish()
        return before, after

    def _take_split(self) -> None:
        pace = self.ghost.splits() if self.ghost else splits_of(self.best.header) if self.best else []
        seconds, number = self.flight.seconds, len(self.splits)
        self.splits.append(Split(seconds, seconds - pace[number] if number < len(pace) else None))

    def _finish(self) -> None:
        rival = replace(self.ghost.replay(), rival=None) if self.ghost else None
        self.flown = self.flight.replay(seed=self.seed, speed=self._speed, assist=self._assist, rival=rival)
        self._uncounted = verdict(self.flown)
        if not self.flight.can_resume:
            self.leave()
        try:
            # The flight so far was kept when it crashed, and this one holds all of that.
            earlier, self._kept = self._kept, self.logbook.keep(self.flown)
            if earlier:
                earlier.unlink(missing_ok=True)
        except (AlightError, OSError) as error:
            self._warn(explain(error))

    def _start(self) -> State:
        return fixed_start(self.level) if self.level.is_mission else start_of(self.level, self.seed)

    def _find_ghost(self) -> Ghost | None:
        rival, choice = self._rival, self._preferences.ghost
        if rival is None and choice == "best":
            rival = self._best_flight()
        if isinstance(rival, Replay):
            self.seed = rival.seed
            return Ghost(rival, flier_of(rival, YOUR_BEST)) if rival.level.identity == self.level.identity else None
        if rival is None and choice in ("off", "best"):
            return None
        key = choice if rival is None else rival.name, self.seed
        if self._pilot_ghost is None or self._pilot_ghost[0] != key:
            self._pilot_ghost = key, PilotGhost(rival or chosen_pilot(choice), self.level, self._start())
        return self._pilot_ghost[1]

    def _best_flight(self) -> Replay | None:
        """A start that was asked for by its seed is raced only by a flight from that start."""
        seed = self.seed if self._seeded and not self.level.is_mission else None
        entry = self.logbook.best(self.level, assist=self._preferences.assist, seed=seed)
        return load_replay(entry.path) if entry else None


def chosen_pilot(ghost: str) -> AnyPilot:
    """The player's own pilot if the ghost setting asks for it, and otherwise ace."""
    store = Store()
    return store.load((ghost == "pilot" and store.selected()) or ACE)
