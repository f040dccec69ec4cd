"""Levels and replays as files that go between players. A file is read whole before anything is written."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from alight.app.play.logbook import Logbook
from alight.models.names import name_from
from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.files import data_folder, naming, parse_json, read_text, write_bytes, write_json
from alight.sim.level import campaign, load_level, own_levels
from alight.sim.level_format import Level
from alight.sim.replay import SUFFIX, Replay, load_replay
from alight.sim.schema import option

LONGEST_NAME, LARGEST_SIGNATURE = 24, 4096


@dataclass(frozen=True)
class Signature:
    format: int = option(1, "The version of this format.", 1, 1)
    name: str = option("", "The name that was last stamped on a replay.", high=LONGEST_NAME)


def last_name() -> str:
    """It only fills in a field, so a file that cannot be read is as good as none."""
    try:
        return schema.read(Signature, parse_json(read_text(_signature_file(), LARGEST_SIGNATURE))).name
    except AlightError, OSError:
        return ""


def remember_name(typed: str) -> str:
    """The name, tidied."""
    if not (name := " ".join(typed.split())):
        raise AlightError("type the name that your friends will see on your ghost.")
    write_json(_signature_file(), schema.table_of(Signature(name=name)))
    return name


def needs_stamp(replay: Replay) -> bool:
    """Whether it holds a flight of the player's own."""
    return any(flight and not (flight.flier or flight.owner) for flight in (replay, replay.rival))


def stamped(replay: Replay, name: str) -> Replay:
    """With a name on the player's own flights. A friend's flight keeps the friend's."""
    rival = stamped(replay.rival, name if replay.flier or replay.owner else f"{name}'s best") if replay.rival else None
    return replace(replay, owner=replay.owner or ("" if replay.flier else name), rival=rival)


def level_bytes(level: Level) -> bytes:
    """The level's own file, with its comments, if that still says the same."""
    from alight.sim.level_text import text_of

    try:
        if level.path and load_level(level.path) == level:
            return level.path.read_bytes()
    except AlightError, OSError:
        pass
    return text_of(level).encode()


def add_level(path: Path) -> Level:
    """Put a level's file among the player's levels."""
    level = load_level(path)
    same = next((each for each in _known_levels() if replace(each, name=level.name) == level), None)
    return same or load_level(_store(path.read_bytes(), data_folder() / "levels", path.stem, ".toml"))


def add_replay(path: Path) -> Replay:
    """Put a replay among the player's, and its level among the player's levels."""
    replay = load_replay(path)
    stem = " - ".join(filter(None, [replay.flier or replay.owner, replay.level.title]))
    with naming(path):
        _store(path.read_bytes(), Logbook().folder, f"{name_from(stem)} flight", SUFFIX)
        # An older replay may describe a shipped level in other words, so only its physics and title count.
        if all((each.identity, each.title) != (replay.level.identity, replay.level.title) for each in _known_levels()):
            _store(level_bytes(replay.level), data_folder() / "levels", f"{name_from(stem)} level", ".toml")
    return replay


def file_stem(title: str) -> str:
    return name_from(title).lower().replace(" ", "-")


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    """With a name that no other file has in any letter case."""
    taken, stem = {path.name.casefold() for path in folder.glob("*")}, stem.lstrip(".") or "shared"
    names = (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}" for number in count(1))
    return folder / next(name for name in names if name.casefold() not in taken)


def _known_levels() -> list[Level]:
    return campaign() + own_levels()[0]


def _store(content: bytes, folder: Path, stem: str, suffix: str) -> Path:
    """A file that is there already is not copied again."""
    for path in folder.glob(f"*{suffix}"):
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return path
    write_bytes(path := free_path(folder, stem, suffix), content)
    return path


def _signature_file() -> Path:
    return data_folder() / "signature.json"
