"""Replays: a flight's level and its state in every frame, so that playing one needs no physics."""

import json
import zlib
from dataclasses import MISSING, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from alight.sim import schema
from alight.sim.constants import FRAMES_PER_SECOND
from alight.sim.errors import AlightError
from alight.sim.files import naming, parse_json, read_bytes, write_bytes
from alight.sim.level import level_from
from alight.sim.level_format import Level
from alight.sim.schema import option
from alight.sim.score import score
from alight.sim.state import QUANTITIES, Outcome, State

FORMAT = 1
SUFFIX = ".replay"
MAGIC = b"Alight replay\n"
MOST_FRAMES = 10 * 60 * FRAMES_PER_SECOND
LARGEST_FILE = 16 * 1024 * 1024
LARGEST_VALUE = 1e6


@dataclass(frozen=True, kw_only=True)
class Header:
    """What a list of replays shows. It is read without the frames."""

    format: int = option(FORMAT, "The version of the replay format.", 1, FORMAT)
    level_name: str = option(MISSING, "The level's name.")
    level: Any = option(MISSING, "The whole level, as it was when it was flown.")
    flier: str = option("", "Who flew: a pilot's name, or empty for the player.")
    flown_at: float = option(0.0, "Seconds since 1970.", 0, 3e10)
    seed: int = option(0, "The seed of the start.", 0)
    speed: float = option(1.0, "The game speed.", 0.01, 10)
    assist: bool = option(False, "Whether the self-levelling assist was on.")
    outcome: int = option(0, "How the flight ended.", 0, max(Outcome))
    score: float = option(0.0, "Its score.", 0, 100)
    frames: int = option(MISSING, "The number of states stored, the start included.", 1, MOST_FRAMES + 1)
    quantities: tuple[str, ...] = field(default=QUANTITIES)


@dataclass(frozen=True, eq=False)
class Replay:
    """Column 0 of `states` is the start. Column k holds the pose after frame k, and the thrusters that fired in it."""

    level: Level
    states: State
    flier: str = ""
    flown_at: float = 0.0
    seed: int = 0
    speed: float = 1.0
    assist: bool = False

    @property
    def outcome(self) -> Outcome:
        return Outcome(int(self.states.outcome[-1]))

    @property
    def header(self) -> Header:
        return Header(
            level_name=self.level.name,
            level=self.level.table(),
            outcome=int(self.outcome),
            score=float(score(self.level, self.states[-1])[0]),
            frames=len(self.states),
            **{name: getattr(self, name) for name in _NOTES},
        )

    def save(self, path: Path) -> None:
        if len(self.states) > MOST_FRAMES + 1:
            raise AlightError("a replay holds at most ten minutes of flight.")
        header = json.dumps(schema.table_of(self.header)).encode()
        write_bytes(path, MAGIC + header + b"\n" + zlib.compress(self.states.table.astype("<f8").tobytes(), 1))


_NOTES = ("flier", "flown_at", "seed", "speed", "assist")


def read_header(path: Path) -> Header:
    with naming(path):
        return _split(path)[0]


def load_replay(path: Path) -> Replay:
    with naming(path):
        header, packed = _split(path)
        size = 8 * header.frames * len(header.quantities)
        unpacker = zlib.decompressobj()
        try:
            content = unpacker.decompress(packed, size + 1)
        except zlib.error:
            content = b""
        if len(content) != size or not unpacker.eof:
            raise AlightError("the replay is damaged or cut short.")
        states = State(np.frombuffer(content, "<f8").reshape(-1, header.frames).astype(float))
        if not (np.abs(states.table) < LARGEST_VALUE).all() or not np.isin(states.outcome, list(Outcome)).all():
            raise AlightError("the replay holds values that no flight can have.")
        notes = {name: getattr(header, name) for name in _NOTES}
        return Replay(level_from(header.level, header.level_name), states, **notes)


def _split(path: Path) -> tuple[Header, bytes]:
    content = read_bytes(path, LARGEST_FILE)
    if not content.startswith(MAGIC):
        raise AlightError("not an Alight replay.")
    line, _, packed = content[len(MAGIC) :].partition(b"\n")
    table = parse_json(line)
    schema.check_format(table, FORMAT)
    header = schema.read(Header, table)
    if header.quantities != QUANTITIES:
        raise AlightError("the replay does not hold the quantities of its format.")
    return header, packed
