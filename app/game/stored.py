"""A small JSON file in the data folder that several windows may change at once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.files import data_folder, parse_json, read_text, write_json

T = TypeVar("T")
LOCK_WAIT_S = 5


@dataclass(frozen=True)
class Stored(Generic[T]):
    name: str
    kind: type[T]
    format: int
    largest: int

    @property
    def path(self) -> Path:
        return data_folder() / self.name

    def load(self) -> T:
        if not self.path.exists():
            return self.kind()
        try:
            table = parse_json(read_text(self.path, self.largest))
            schema.check_format(table, self.format)
            return schema.read(self.kind, table)
        except AlightError as error:
            raise AlightError(f"{self.path}: {error} Nothing is saved there until you fix or delete it.") from None

    def change(self, change: Callable[[T], T]) -> T:
        """Read, change and write under a lock. A file that cannot be read is left as it is."""
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.name}.lock"), timeout=LOCK_WAIT_S):
            value = change(self.load())
            write_json(self.path, schema.table_of(value))
        return value
