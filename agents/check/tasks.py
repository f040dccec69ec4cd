"""Tiny tasks whose true values are known. They have the drone's action spaces, and as many fields as on classic."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

Array = NDArray[Any]
GAMMA = 0.5
SPACES: dict[str, spaces.Space[Any]] = {
    "switches": spaces.MultiBinary(3),
    "choice": spaces.Discrete(8),
    "throttles": spaces.Box(0, 1, (3,), np.float32),
}

STATES = range(13)
WIN, LOSE, BEFORE_WIN, BEFORE_LOSE, END_AT_WIN, END_AT_LOSE, TIMEOUT_AT_WIN, TIMEOUT_AT_LOSE, SOON_OR_LATE = STATES[:9]
FORKS_ON, FORKS_OFF = list(STATES[9:11]), list(STATES[11:])
SEEN = np.eye(len(STATES), dtype=np.float32)
ANYWHERE = -1


class Move(NamedTuple):
    reached: int
    reward: float = 0
    terminated: bool = False
    truncated: bool = False
    next_start: int = ANYWHERE


# What the main thruster leads to when it is off, and when it is on. Most states come in pairs that differ only in
# whether WIN or LOSE lies ahead, so a bias that both share, such as an entropy bonus, cancels between them.
MOVES: dict[int, list[Move]] = {
    WIN: 2 * [Move(WIN, 1, terminated=True)],
    LOSE: 2 * [Move(LOSE, -1, terminated=True)],
    BEFORE_WIN: 2 * [Move(WIN)],
    BEFORE_LOSE: 2 * [Move(LOSE)],
    END_AT_WIN: 2 * [Move(WIN, terminated=True, next_start=WIN)],
    END_AT_LOSE: 2 * [Move(LOSE, terminated=True, next_start=LOSE)],
    TIMEOUT_AT_WIN: 2 * [Move(WIN, truncated=True, next_start=LOSE)],
    TIMEOUT_AT_LOSE: 2 * [Move(LOSE, truncated=True, next_start=WIN)],
    SOON_OR_LATE: [Move(WIN, 0.6, terminated=True), Move(BEFORE_WIN)],
    **{fork: [Move(LOSE), Move(WIN)] for fork in FORKS_ON},
    **{fork: [Move(WIN), Move(LOSE)] for fork in FORKS_OFF},
}
TRUE_VALUES = {WIN: 1, LOSE: -1, BEFORE_WIN: GAMMA, BEFORE_LOSE: -GAMMA, END_AT_WIN: 0, END_AT_LOSE: 0}
TRUE_VALUES |= {TIMEOUT_AT_WIN: GAMMA, TIMEOUT_AT_LOSE: -GAMMA}
COLUMNS = [np.array([[move[at] for move in MOVES[state]] for state in STATES]) for at in range(len(Move._fields))]


class Probe(VectorEnv[Array, Array, Array]):
    def __init__(self, actions: str, drones: int) -> None:
        self.actions, self.num_envs, self.metadata = actions, drones, {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = spaces.Box(-1, 1, (len(STATES),), np.float32)
        self.single_action_space = SPACES[actions]
        self.observation_space = batch_space(self.single_observation_space, drones)
        self.action_space = batch_space(self.single_action_space, drones)


class Maze(Probe):
    """Flights of up to three steps through `MOVES`, from any state. A throttle is the chance of being on."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._anywhere()
        return SEEN[self._state], {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        main = actions.reshape(self.num_envs) & 1 if self.actions == "choice" else actions[:, 0]
        on = (self.np_random.random(self.num_envs) < main).astype(int)
        reached, reward, terminated, truncated, start = (column[self._state, on] for column in COLUMNS)
        ended = terminated | truncated
        self._state = np.where(ended, np.where(start == ANYWHERE, self._anywhere(), start), reached)
        return SEEN[self._state], reward, terminated, truncated, {"final_obs": SEEN[reached], "_final_obs": ended}

    def _anywhere(self) -> Array:
        return self.np_random.integers(len(STATES), size=self.num_envs)


class Stamped(Maze):
    """Stamps the observations of each step with a number of their own, so that they can be told apart in a batch."""

    def __init__(self, actions: str, drones: int) -> None:
        super().__init__(actions, drones)
        self.stamps: list[float] = []

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        seen, reward, terminated, truncated, info = super().step(actions)
        stamp = float(np.float32(self.np_random.uniform(0.1, 0.9)))
        self.stamps.append(stamp)
        seen[:, -2:] = info["final_obs"][:, -2:] = stamp, -stamp
        return seen, reward, terminated, truncated, info


class Indifferent(Maze):
    """No action matters, and nothing is paid."""

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        reached, self._state, ended = SEEN[self._state], self._anywhere(), np.ones(self.num_envs, bool)
        return SEEN[self._state], np.zeros(self.num_envs), ended, ~ended, {"final_obs": reached, "_final_obs": ended}


TASKS: dict[str, type[Probe]] = {"maze": Maze, "stamped": Stamped, "indifferent": Indifferent}


@dataclass
class Factory:
    """A context's `make_env` for one of `TASKS`. It remembers the latest that it made."""

    task: str
    actions: str

    def __call__(self, drones: int) -> Probe:
        self.latest = TASKS[self.task](self.actions, drones)
        return self.latest

    def table(self) -> Mapping[str, Any]:
        return asdict(self)

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        return cls(**table)
