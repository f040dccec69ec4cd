"""The player's settings."""

from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import Any

from alight.sim import schema
from alight.sim.constants import THRUSTERS
from alight.sim.errors import AlightError, quoted
from alight.sim.files import data_folder, parse_json, read_text, write_json
from alight.sim.schema import option

FORMAT = 1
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

    def bound(self, thruster: str, slot: int, key: str) -> "Keys":
        """With one key changed. If the key was in use, the two change places."""
        old = getattr(self, thruster)[slot]
        swap = {old: key, key: old}
        return replace(
            self, **{name: tuple(swap.get(each, each) for each in getattr(self, name)) for name in THRUSTERS}
        )


@dataclass(frozen=True)
class Settings:
    format: int = option(FORMAT, "The version of the settings format.", 1, FORMAT)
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


def load_settings() -> Settings:
    path = data_folder() / "settings.json"
    if not path.exists():
        return Settings()
    try:
        table = parse_json(read_text(path, LARGEST_FILE))
        schema.check_format(table, FORMAT)
        return schema.read(Settings, table)
    except AlightError as error:
        raise AlightError(f"{path}: {error} No setting is saved until you fix or delete the file.") from None


def store_settings(**changes: Any) -> None:
    """Change only these, so that two windows do not undo each other. A file that cannot be read is left alone."""
    from filelock import FileLock

    folder = data_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".settings.lock", timeout=LOCK_WAIT_S):
        write_json(folder / "settings.json", schema.table_of(replace(load_settings(), **changes)))
