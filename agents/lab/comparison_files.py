"""A comparison's folder: its data, its CSV and its picture."""

import secrets
import shutil
import time
from dataclasses import astuple
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from alight.agents.lab.comparison import Comparison
from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.files import data_folder, naming, parse_json, read_text, write_bytes, write_csv, write_json

FORMAT = 2
FORMAT_1_KEYS = {"level", "seconds", "algorithms", "seeds", "runs"}
FILES = DATA_FILE, CSV_FILE, PICTURE_FILE = "comparison.json", "comparison.csv", "comparison.png"
LARGEST_FILE = 64 * 1024 * 1024


def new_folder() -> Path:
    return data_folder() / "comparisons" / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}"


def latest_folder() -> Path | None:
    files = (data_folder() / "comparisons").glob(f"*/{DATA_FILE}")
    return max((file.parent for file in files), key=lambda folder: (folder / DATA_FILE).stat().st_mtime, default=None)


def load_comparison(folder: Path) -> Comparison:
    path = folder / DATA_FILE
    with naming(path):
        table = parse_json(read_text(path, LARGEST_FILE))
        schema.check_format(table, FORMAT)
        if isinstance(table, dict):
            table.pop("format", None)
        comparison = schema.read(Comparison, table)
        if not (comparison.seconds or comparison.decisions):
            raise AlightError("it gives neither seconds nor decisions.")
        if not all(run.checks for run in comparison.runs):
            raise AlightError("one of its runs has no checks.")
        return comparison


def save_comparison(comparison: Comparison, folder: Path) -> None:
    # matplotlib takes half a second to load.
    from alight.agents.lab.comparison_picture import picture

    table = {key: value for key, value in schema.table_of(comparison).items() if value}
    write_json(folder / DATA_FILE, {**table, "format": 1 if table.keys() <= FORMAT_1_KEYS else FORMAT})
    rows = [(run.algorithm, run.seed, *astuple(check)) for run in comparison.runs for check in run.checks]
    write_csv(folder / CSV_FILE, [("algorithm", "seed", "seconds", "decisions", "landing_rate"), *rows])
    write_bytes(folder / PICTURE_FILE, picture(comparison))


def check_folder(folder: Path) -> None:
    """Refuse, before any training, a folder that cannot be written to or whose files are not a comparison's."""
    if folder.exists() and not folder.is_dir():
        raise AlightError(f"{folder} is a file, and --out takes a folder.")
    if any((folder / name).exists() for name in FILES):
        try:
            load_comparison(folder)
        except AlightError as error:
            raise AlightError(f"{folder} holds files that would be lost. Choose another --out. ({error})") from None
    try:
        TemporaryFile(dir=next(each for each in (folder, *folder.parents) if each.exists())).close()
    except OSError as error:
        raise AlightError(f"{folder} cannot be written to: {error.strerror}.") from None


def keep_earlier(folder: Path) -> Path | None:
    """Copy the comparison in this folder, if there is one, to a new folder inside it."""
    files = [folder / name for name in FILES if (folder / name).exists()]
    if not files:
        return None
    earlier = next(each for number in count(1) if not (each := folder / f"earlier-{number}").exists())
    earlier.mkdir()
    for file in files:
        shutil.copy2(file, earlier)
    return earlier
