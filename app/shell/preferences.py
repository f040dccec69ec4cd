"""What the player has chosen on the Settings screen, and its file."""

import re
import sys
from collections.abc import Set
from dataclasses import dataclass, field, fields, replace
from typing import Any

from alight.app.shell.systems.positions import X11_CODES
from alight.app.widgets.keys import PUNCTUATION, key_typing
from alight.sim import schema
from alight.sim.constants import THRUSTERS
from alight.sim.errors import AlightError, quoted
from alight.sim.files import data_folder, parse_json, read_text, write_json
from alight.sim.schema import option

FORMAT = 2
LARGEST_FILE = 64 * 1024
LOCK_WAIT_S = 5
# The flight screens need these for themselves.
RESERVED_KEYS = frozenset({"ESCAPE", "ENTER", "TAB", "BACKTAB", "SPACE", "PERIOD", "F11", "P", "R", "V", *"12345"})


@dataclass(frozen=True)
class Keys:
    main: tuple[str, str] = option(("UP", "W"), "The two keys for the main thruster.", high=30)
    left: tuple[str, str] = option(("LEFT", "A"), "The two keys that tilt to the left.", high=30)
    right: tuple[str, str] = option(("RIGHT", "D"), "The two keys that tilt to the right.", high=30)

    def __post_init__(self) -> None:
        for thruster in THRUSTERS:
            object.__setattr__(self, thruster, tuple(key.upper() for key in getattr(self, thruster)))
        keys = [*self.main, *self.left, *self.right]
        for key in keys:
            if key in RESERVED_KEYS:
                raise AlightError(f"the key {quoted(key)} has another use in flight. Choose a different one.")
            if keys.count(key) > 1:
                raise AlightError(f"the key {quoted(key)} is given twice. Choose a different one.")

    def firing(self, down: Set[str]) -> tuple[bool, ...]:
        """Main, left and right."""
        return tuple(not down.isdisjoint(pair) for pair in (self.main, self.left, self.right))

    def bound(self, thruster: str, slot: int, key: str) -> Keys:
        """With one key changed. If the key was in use, the two change places."""
        old = getattr(self, thruster)[slot]
        swap = {old: key, key: old}
        return replace(
            self, **{name: tuple(swap.get(each, each) for each in getattr(self, name)) for name in THRUSTERS}
        )


@dataclass(frozen=True)
class Preferences:
    speed: float = option(0.5, "How fast time runs when you fly or watch. 35% is easy, and 100% is real time.", 0.2, 1)
    assist: bool = option(True, "The drone levels itself, and the side keys lean it only so far.")
    predicted_path: bool = option(False, "Dots show where the drone would go if you let go of the keys.")
    ghost: str = option("off", "Race a see-through drone from the same start.", choices=("off", "best", "ace", "pilot"))
    volume: float = option(0.6, "The loudness of all sound.", 0, 1)
    full_screen: bool = option(False, "Fill the screen. F11 does the same.")
    reduced_motion: bool = option(False, "No flashes, particles or drifting streaks, and a still menu.")
    train_while_closed: str = option(
        "ask", "Whether your pilot goes on training after you quit.", choices=("ask", "yes", "no")
    )
    background_minutes: int = option(10, "The longest that it trains after you quit.", 1, 600)
    keys: Keys = field(default_factory=Keys)


def load_preferences() -> Preferences:
    path = data_folder() / "settings.json"
    if not path.exists():
        return Preferences()
    try:
        table = parse_json(read_text(path, LARGEST_FILE))
        schema.check_format(table, FORMAT)
        table = schema.match_keys(table, ["format", *(spec.name for spec in fields(Preferences))])
        version = schema.convert(table.pop("format", 1), int, schema.Rule(low=1, high=FORMAT), "format")
        stored = schema.read(Preferences, table)
    except AlightError as error:
        raise AlightError(f"{path}: {error} No setting is saved until you fix or delete the file.") from None
    return stored if version == FORMAT else replace(stored, keys=_by_position(stored.keys))


def store_preferences(**changes: Any) -> None:
    """Change only these, so that two windows do not undo each other. A file that cannot be read is left alone."""
    from filelock import FileLock

    folder = data_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".settings.lock", timeout=LOCK_WAIT_S):
        chosen = replace(load_preferences(), **changes)
        version = 1 if chosen.keys == Keys() else FORMAT
        write_json(folder / "settings.json", {"format": version, **schema.table_of(chosen)})


def _by_position(stored: Keys) -> Keys:
    """Format 1 names a key by what it types. Those that the player chose stay under the same fingers."""
    keys = Keys()
    for thruster in THRUSTERS:
        for slot, (name, default) in enumerate(zip(getattr(stored, thruster), getattr(Keys(), thruster), strict=True)):
            if name != default and (position := _position(name)) not in RESERVED_KEYS:
                keys = keys.bound(thruster, slot, position)
    return keys


def _position(name: str) -> str:
    if sys.platform == "linux" and (code := re.fullmatch(r"USER_KEY\(([0-9A-F]+)\)", name)):
        return X11_CODES.get(int(code[1], 16), name)
    marks = {word: mark for mark, word in PUNCTUATION.items()}
    return key_typing(marks.get(name, name)) or name
