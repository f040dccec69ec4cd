"""Finding and loading levels: the shipped ones, the player's own, and generated ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from numpy.random import Generator

from alight.assets import ASSETS
from alight.sim import schema
from alight.sim.caves import cave, random_cave
from alight.sim.errors import AlightError, unknown
from alight.sim.files import data_folder, naming, parse_toml, read_text, real_path, typed_path
from alight.sim.level_format import FORMAT, Level
from alight.sim.starts import check_starts
from alight.sim.variety import random_level

LARGEST_FILE = 2 * 1024 * 1024
# Names that stand for a supply of ever new levels.
ENDLESS: dict[str, Callable[[Generator], Level]] = {"caves": random_cave, "variety": random_level}
RESERVED = ("school", "campaign", "all", *ENDLESS)
CAVE_PREFIX = "cave:"


def level_from(table: object, name: str, path: Path | None = None) -> Level:
    level = _unchecked(table, name, path)
    check_starts(level)
    return level


def shipped_names() -> list[str]:
    return sorted(path.stem for path in (ASSETS / "levels").glob("*.toml"))


def level_files() -> dict[str, Path]:
    """Every level's file by its name. A player's file cannot take a name that is already in use."""
    files: dict[str, Path] = {}
    for path in [*(ASSETS / "levels").iterdir(), *sorted((data_folder() / "levels").glob("*"))]:
        if path.suffix.lower() == ".toml" and not path.name.startswith("."):
            files[_free_name(path, {*files, *RESERVED})] = path
    return files


def load_level(level: str | Path | Level) -> Level:
    """A level by its name or by the path of a `.toml` file."""
    if isinstance(level, Level):
        return level
    typed = str(level).strip()
    if typed.lower() in shipped_names():
        return _shipped(typed.lower())
    files = level_files()
    if typed.lower().endswith(".toml"):
        path = typed_path(typed)
        names = {real_path(file): name for name, file in files.items()}
        return _read(path, names.get(real_path(path)) or _free_name(path, {*files, *RESERVED}))
    if typed.lower().startswith(CAVE_PREFIX):
        return cave(schema.convert(typed[len(CAVE_PREFIX) :], int, schema.Rule(low=0, high=2**63 - 1), "a cave's seed"))
    if typed.lower() in RESERVED:
        raise AlightError(f"{typed.lower()!r} names several levels, and one is needed here, such as classic or cave:1.")
    if typed.lower() not in files:
        raise unknown("level", typed, [*sorted(files), f"{CAVE_PREFIX}SEED"])
    return _read(files[typed.lower()], typed.lower())


def campaign() -> list[Level]:
    """The shipped levels, in order."""
    return sorted(map(_shipped, shipped_names()), key=lambda level: level.order)


def school() -> list[Level]:
    """The shipped levels that fit on one screen."""
    return [level for level in campaign() if not level.is_mission]


def own_levels() -> tuple[list[Level], list[str]]:
    """The levels in the data folder, in order, and what is wrong with each file there that cannot be read."""
    levels, problems = [], []
    for name, path in level_files().items():
        try:
            if path.parent != ASSETS / "levels":
                levels.append(_read(path, name))
        except (AlightError, OSError) as error:
            problems.append(str(error))
    for path in sorted((data_folder() / "levels").glob("[!.]*")):
        if ".toml" in [suffix.lower() for suffix in path.suffixes[:-1]] and path.suffix.lower() == ".txt":
            problems.append(f"{path}: the name of a level must end in .toml. Rename it to {path.stem}.")
    return sorted(levels, key=lambda level: level.order), problems


def levels_named(name: str, warn: Callable[[str], object] = lambda problem: None) -> list[Level]:
    """The fixed levels that `--level` means by a name. `warn` hears of each own level that cannot be read."""
    match name.strip().lower():
        case "caves":
            return []
        case "school":
            return school()
        case "campaign" | "variety":
            return campaign()
        case "all":
            own, problems = own_levels()
            for problem in problems:
                warn(problem)
            return campaign() + own
    return [load_level(name)]


def _free_name(path: Path, taken: set[str]) -> str:
    name = "".join(letter for letter in path.stem.strip().lower() if letter.isprintable())[:60]
    while name in taken or name.startswith(CAVE_PREFIX):
        name = f"my-{name}"
    return name


@cache
def _shipped(name: str) -> Level:
    """The tests check their starts, which takes longer than all else in a listing."""
    path = ASSETS / "levels" / f"{name}.toml"
    return _unchecked(parse_toml(path.read_text("utf-8")), name, path)


def _unchecked(table: object, name: str, path: Path | None) -> Level:
    schema.check_format(table, FORMAT)
    read = schema.read(Level, table)
    title = schema.convert(name.replace("-", " ").replace("_", " ")[:40].capitalize(), str, schema.Rule(), "name")
    return replace(read, name=name, path=path, title=read.title or title)


def _read(path: Path, name: str) -> Level:
    with naming(path):
        return level_from(parse_toml(read_text(path, LARGEST_FILE)), name, path)
