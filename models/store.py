"""The pilots in a data folder. A generation's file is written before the record that names it, and never changes."""

import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from alight.models import heritage
from alight.models.learned import by_identity
from alight.models.locks import held, holding
from alight.models.migration import upgraded
from alight.models.names import ACE, NAME, check_name, folded, name_from, split_generation
from alight.models.record import FORMAT, Baseline, Generation, Record, Result, Selection
from alight.models.stamp import stamped
from alight.sim import schema
from alight.sim.errors import AlightError, quoted, unknown
from alight.sim.files import (
    data_folder,
    naming,
    parse_json,
    patiently,
    read_bytes,
    real_path,
    typed_path,
    write_bytes,
    write_json,
)

if TYPE_CHECKING:
    from alight.models.card import Card
    from alight.models.pilot import Pilot

__all__ = ["ACE", "ACE_FILE", "Store"]

ACE_FILE = Path(__file__).with_name("ace.onnx")
LARGEST_RECORD = 16 * 1024 * 1024
# Keeps folders clear of the names that Windows reserves.
PREFIX = "pilot-"
# What a copy leaves behind: these tell of the player's dealings with the original.
NOT_COPIED = ("baseline.json", "races.json")


class Store:
    """Names ignore letter case. Whoever changes a pilot holds its lock; reading needs none."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or data_folder()

    def folder(self, name: str) -> Path:
        return self.root / "pilots" / (PREFIX + folded(check_name(name)))

    def generation_file(self, name: str, number: int) -> Path:
        return self.folder(name) / "generations" / f"{number}.onnx"

    def __contains__(self, name: str) -> bool:
        return (self.folder(name) / "pilot.json").exists()

    def names(self) -> list[str]:
        found = self.root.glob(f"pilots/{PREFIX}*/pilot.json")
        return sorted(path.parent.name.removeprefix(PREFIX) for path in found)

    def records(self) -> tuple[list[Record], list[str]]:
        """Every pilot that can be read, and what is wrong with each of the others."""
        records, problems = [], []
        for name in self.names():
            try:
                records.append(self.record(name))
            except (AlightError, OSError) as error:
                well_named = NAME.fullmatch(name) and name == folded(name)
                advice = f"{self.root / 'pilots' / PREFIX}{name}: name the folder {PREFIX}{folded(name_from(name))}."
                problems.append(str(error) if well_named else advice)
        return records, problems

    def record(self, name: str) -> Record:
        if name not in self:
            raise unknown("pilot", name, [ACE, *self.names()])
        path = self.folder(name) / "pilot.json"
        try:
            record = _read(Record, path)
            with naming(path):
                record.generation(record.best)
        except AlightError as error:
            raise AlightError(f"{error} `alight import` takes any file from its generations folder.") from None
        # The folder has the last word, so that moving it is all that a renaming needs.
        return record if folded(record.name) == folded(check_name(name)) else replace(record, name=name)

    def load(self, reference: str) -> Pilot:
        """The pilot for a name, NAME@GENERATION, `ace` or the path of an `.onnx` file."""
        from alight.models.pilot import Pilot

        if reference.strip().lower().endswith(".onnx"):
            return Pilot.load(typed_path(reference))
        name, number = split_generation(reference)
        if "." in name:
            raise AlightError(f"{quoted(name)} cannot be a pilot's name, and the name of a pilot file ends in .onnx.")
        if folded(name) == ACE:
            ace = Pilot.load(ACE_FILE)
            if number not in (None, ace.card.generation):
                raise AlightError(f"ace has only generation {ace.card.generation}.")
            return ace
        record = self.record(name)
        title = record.name if number is None else f"{record.name}@{number}"
        number = record.best if number is None else number
        content = self.generation_content(record, number)
        with naming(self.generation_file(name, number)):
            return Pilot(content, title)

    def generation_content(self, record: Record, number: int) -> bytes:
        checksum, path = record.generation(number).checksum, self.generation_file(record.name, number)
        content = path.read_bytes() if path.is_file() else None
        if content is None or checksum not in (None, zlib.crc32(content)):
            raise AlightError(
                f"generation {number} of {record.name} is damaged or missing ({path}). "
                "Go back to another in the hangar, or start a copy with --from NAME@GENERATION."
            )
        return content

    def free_name(self, stem: str = "rookie") -> str:
        return next(name for n in count(1) if (name := stem if n == 1 else f"{stem[:34]}-{n}") not in self)

    def selected(self) -> str | None:
        """The selected pilot, or the first if that one has gone."""
        with suppress(AlightError, OSError):
            return self.record(_read(Selection, self.root / "selected.json").pilot).name
        for name in self.names():
            with suppress(AlightError, OSError):
                return self.record(name).name
        return None

    def select(self, name: str) -> None:
        write_json(self.root / "selected.json", schema.table_of(Selection(pilot=self.record(name).name)))

    def in_training(self, name: str) -> bool:
        return held(self._lock_file(name))

    @contextmanager
    def lock(self, name: str, patience_s: float = 0.5) -> Iterator[None]:
        busy = f"{name} is in training. Stop that run first (for the background trainer: alight trainer stop)."
        with holding(self._lock_file(name), busy, patience_s):
            yield

    def save(self, record: Record, newest: bytes | None = None) -> Record:
        """Store a record, and the file of its latest generation if that is new. The caller holds the lock."""
        if record.name not in self:
            self._keep_selection()
        if newest is not None:
            write_bytes(self.generation_file(record.name, record.latest), newest)
            *earlier, latest = record.generations
            record = replace(record, generations=(*earlier, replace(latest, checksum=zlib.crc32(newest))))
        baseline = self.baseline(record.name)
        kept = record.pruned([baseline.generation] if baseline else [])
        write_json(self.folder(record.name) / "pilot.json", schema.table_of(kept))
        for generation in set(record.generations) - set(kept.generations):
            with suppress(OSError):  # Windows refuses while a window is reading it.
                self.generation_file(record.name, generation.number).unlink()
        return kept

    def add(self, name: str, pilot: Pilot) -> Record:
        """A new pilot whose one generation is this file."""
        card, content = self.portable(pilot)
        only = Generation(card.generation, card.decisions, card.seconds, len(content), flights=card.flights)
        record = replace(heritage.record_from(check_name(name), card), best=only.number, generations=(only,))
        with self._claim(name):
            return self.save(record, content)

    def portable(self, pilot: Pilot) -> tuple[Card, bytes]:
        """A pilot's card and file with all that its record knows of it, for a life outside its folder."""
        card = pilot.card
        with suppress(AlightError, OSError):
            record = self.record(split_generation(pilot.name)[0])
            if self.generation_content(record, card.generation) == pilot.content:
                card = heritage.card_from(record, card)
        return card, stamped(pilot.content, card)

    def import_file(self, path: Path, name: str | None = None) -> Record:
        """With no name given, one is made from the file's."""
        from alight.models.pilot import Pilot

        return self.add(self.free_name(name_from(path.stem)) if name is None else name, Pilot.load(path))

    def export(self, pilot: Pilot, path: Path) -> None:
        if path.suffix.lower() != ".onnx":
            raise AlightError(f"{path}: the name of a pilot file must end in .onnx.")
        if real_path(path).is_relative_to(real_path(self.root / "pilots")) or real_path(path) == real_path(ACE_FILE):
            raise AlightError(f"{path}: stored generations never change. Export to another folder.")
        write_bytes(path, self.portable(pilot)[1])

    def copy(self, reference: str, name: str) -> Record:
        """A whole pilot of the player's with all its generations, or else the one generation that is referred to."""
        pilot = self.load(reference)
        if not NAME.fullmatch(reference.strip()) or folded(reference.strip()) == ACE:
            return self.add(name, pilot)
        with self._claim(name), self.lock(reference), self._aside() as draft:
            record, source = replace(self.record(reference), name=check_name(name)), self.folder(reference)
            for path in source.rglob("[!.]*.*"):
                if path.name not in NOT_COPIED:
                    write_bytes(draft / path.relative_to(source), path.read_bytes())
            patiently(lambda: draft.rename(self.folder(name)))
            return self.save(record)

    def rename(self, old: str, new: str) -> Record:
        was_selected = self.selected() == self.record(old).name
        with self.lock(old):
            record = replace(self.record(old), name=check_name(new))
            if self.folder(old) != self.folder(new):
                with self._claim(new):
                    patiently(lambda: self.folder(old).rename(self.folder(new)))
            self.save(record)
        if was_selected:
            self.select(new)
        return record

    def delete(self, name: str) -> None:
        if name not in self:
            raise unknown("pilot", name, self.names())
        with self.lock(name), self._aside() as doomed:
            patiently(lambda: self.folder(name).rename(doomed))

    def go_back(self, name: str, number: int) -> Record:
        """Make an earlier generation the best, and the one that training goes on from. The former best is kept."""
        card = self.load(f"{name}@{number}").card
        with self.lock(name):
            record = self.record(name)
            former = max(record.best, record.former_best or 0)
            if number != record.best:
                learned = by_identity(heritage.card_from(record, card).learned_levels)
                record = replace(record, best=number, former_best=former, results={}, learned=learned)
            return self.save(replace(record, restart_from=number, lineage=record.lineage + 1))

    def add_results(self, name: str, results: Mapping[str, Result]) -> Record:
        """Keep those of these results, by the level's identity, that the best generation flew."""
        with self.lock(name):
            record = self.record(name)
            current = {level: result for level, result in results.items() if result.generation == record.best}
            return self.save(record.with_results(current))

    def forget(self, name: str, level: str) -> Record:
        """Stop rehearsing a learned level, given by its name or its identity."""
        with self.lock(name):
            return self.save(self.record(name).without(level))

    def baseline(self, name: str) -> Baseline | None:
        with suppress(AlightError, FileNotFoundError):
            return _read(Baseline, self.folder(name) / "baseline.json")
        return None

    def set_baseline(self, name: str) -> None:
        """Note the pilot as it is now, so that later changes can be told."""
        record = self.record(name)
        baseline = Baseline(generation=record.best, results=record.results)
        write_json(self.folder(name) / "baseline.json", schema.table_of(baseline))

    def clear_baseline(self, name: str) -> None:
        (self.folder(name) / "baseline.json").unlink(missing_ok=True)

    def _lock_file(self, name: str) -> Path:
        return self.root / "locks" / f"{self.folder(name).name}.lock"

    @contextmanager
    def _aside(self) -> Iterator[Path]:
        """A place for a folder that is no pilot yet, or no longer. A crash then leaves a pilot whole or not at all."""
        path = self.root / "pilots" / f".{uuid4().hex}"
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def _claim(self, name: str) -> Iterator[None]:
        """Hold the lock of a name that no pilot has."""
        taken = AlightError(f"there is already a pilot named {name}. Choose another name.")
        if name in self:
            raise taken
        with self.lock(name):
            if name in self:
                raise taken
            self._keep_selection()
            yield

    def _keep_selection(self) -> None:
        """Until the player selects one, the first by name is taken. A newcomer must not take its place."""
        if not (self.root / "selected.json").exists() and (selected := self.selected()):
            self.select(selected)


def _read[T](cls: type[T], path: Path) -> T:
    with naming(path):
        table = parse_json(read_bytes(path, LARGEST_RECORD))
        schema.check_format(table, FORMAT)
        return schema.read(cls, table if cls is Selection else upgraded(table))
