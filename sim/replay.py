"""Replays: a flight's level and its state in every frame, so that playing one needs no physics."""

import json
import zlib
from dataclasses import MISSING, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from alight.sim import schema
from alight.sim.constants import FRAME_S, LONGEST_FLIGHT_FRAMES
from alight.sim.errors import AlightError
from alight.sim.files import naming, parse_json, read_bytes, write_bytes
from alight.sim.level import level_from
from alight.sim.level_format import MOST_STOPS, Level
from alight.sim.schema import option
from alight.sim.score import score
from alight.sim.state import QUANTITIES, Outcome, State

FORMAT = 2
SUFFIX = ".replay"
MAGIC = b"Alight replay\n"
MOST_FRAMES = LONGEST_FLIGHT_FRAMES
MOST_QUANTITIES = 128
LARGEST_FILE = 32 * 1024 * 1024
LARGEST_VALUE = 1e6
# No picture can be made without these. Any other row may be left out.
NEEDED = ("angle", "x", "y", "load_x", "load_y", "pad_x", "pad_y", "frame", "outcome")


@dataclass(frozen=True, kw_only=True)
class Notes:
    """What a replay says about its flight that the states do not show."""

    flier: str = option("", "Who flew: a pilot's name, or empty for the player.")
    owner: str = option("", "The name that was stamped on it when it was exported. Empty for the player's own.")
    flown_at: float = option(0.0, "Seconds since 1970.", 0, 3e10)
    seed: int = option(0, "The seed of the start.", 0)
    speed: float = option(1.0, "The game speed.", 0.01, 10)
    assist: bool = option(False, "Whether the self-levelling assist was on.")


@dataclass(frozen=True, kw_only=True)
class Summary(Notes):
    outcome: int = option(0, "How the flight ended.", 0, max(Outcome))
    score: float = option(0.0, "Its score.", 0, 100)
    frames: int = option(MISSING, "The number of states stored, the start included.", 1, MOST_FRAMES + 1)
    splits: tuple[float, ...] = option((), "Game seconds at each stop that was served.", 0, MOST_FRAMES * FRAME_S)

    @property
    def seconds(self) -> float:
        return (self.frames - 1) * FRAME_S


@dataclass(frozen=True, kw_only=True)
class Header(Summary):
    """What a list of replays shows. It is read without the frames."""

    format: int = option(1, "The version of the replay format.", 1, FORMAT)
    level_name: str = option(MISSING, "The level's name.")
    level: Any = option(MISSING, "The whole level, as it was when it was flown.")
    quantities: tuple[str, ...] = option(MISSING, "The names of the rows that are stored.")
    rival: Summary | None = None


@dataclass(frozen=True, eq=False)
class Replay(Notes):
    """Column 0 of `states` is the start. Column k holds the pose after frame k, and the thrusters that fired in it."""

    level: Level
    states: State
    rival: Replay | None = None  # the flight that it raced, on the same level

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def outcome(self) -> Outcome:
        return Outcome(int(self.states.outcome[-1]))

    @property
    def summary(self) -> Summary:
        served = np.flatnonzero(np.diff(self.states.leg) > 0)[:MOST_STOPS] + 1
        return Summary(
            outcome=int(self.outcome),
            score=float(score(self.level, self.states[-1])[0]),
            frames=len(self.states),
            splits=tuple((served * FRAME_S).tolist()),
            **_notes(self),
        )

    @property
    def header(self) -> Header:
        return Header(
            format=FORMAT,
            level_name=self.level.name,
            level=self.level.table(),
            quantities=QUANTITIES,
            rival=self.rival.summary if self.rival else None,
            **vars(self.summary),
        )

    def save(self, path: Path) -> None:
        flights = [self.states, self.rival.states] if self.rival else [self.states]
        if max(map(len, flights)) > MOST_FRAMES + 1:
            raise AlightError("a replay holds at most ten minutes of flight.")
        header = json.dumps(schema.table_of(self.header)).encode()
        rows = State.join(flights).table.astype("<f8").tobytes()
        write_bytes(path, MAGIC + header + b"\n" + zlib.compress(rows, 1))


def read_header(path: Path) -> Header:
    with naming(path):
        return _split(path)[0]


def load_replay(path: Path) -> Replay:
    with naming(path):
        header, packed = _split(path)
        level = level_from(header.level, header.level_name)
        states = _states(header, packed, level)
        replay = Replay(level, states[: header.frames], **_notes(header))
        if not header.rival:
            return replay
        return replace(replay, rival=Replay(level, states[header.frames :], **_notes(header.rival)))


def _notes(notes: Notes) -> dict[str, Any]:
    return {name: getattr(notes, name) for name in Notes.__annotations__}


def _states(header: Header, packed: bytes, level: Level) -> State:
    """Rows are read by name. One that the file lacks has its default, and one that we do not know is passed over."""
    frames = header.frames + (header.rival.frames if header.rival else 0)
    size = 8 * frames * len(header.quantities)
    unpacker = zlib.decompressobj()
    try:
        content = unpacker.decompress(packed, size + 1)
    except zlib.error:
        content = b""
    if len(content) != size or not unpacker.eof:
        raise AlightError("the replay is damaged or cut short.")
    states = State.fresh(level, frames)
    for name, row in zip(header.quantities, np.frombuffer(content, "<f8").reshape(-1, frames), strict=True):
        if name in QUANTITIES:
            getattr(states, name)[...] = row
    possible = np.isin(states.outcome, list(Outcome)) & np.isin(states.leg, range(len(level.stop) + 1))
    possible &= np.isin(states.carrying, (0, max(level.carries))) & (states.lag >= 0)
    if not (np.abs(states.table) < LARGEST_VALUE).all() or not possible.all():
        raise AlightError("the replay holds values that no flight can have.")
    return states


def _split(path: Path) -> tuple[Header, bytes]:
    content = read_bytes(path, LARGEST_FILE)
    if not content.startswith(MAGIC):
        raise AlightError("not an Alight replay.")
    line, _, packed = content[len(MAGIC) :].partition(b"\n")
    table = parse_json(line)
    schema.check_format(table, FORMAT)
    header = schema.read(Header, table)
    if not set(NEEDED) <= set(header.quantities) or len(header.quantities) > MOST_QUANTITIES:
        raise AlightError(f"quantities must include {', '.join(NEEDED)}, and be at most {MOST_QUANTITIES} in all.")
    return header, packed
