"""Holds docs/levels.md to the product."""

import re
import tomllib
from dataclasses import MISSING, fields
from pathlib import Path

from alight.sim import schema
from alight.sim.level import campaign, level_from, load_level
from alight.sim.level_format import Cargo, Drone, Fault, Level, Pad, Rock, Wind

PAGE = (Path(__file__).parents[2] / "docs" / "levels.md").read_text(encoding="utf-8")
ROWS = {key: cells.split(" | ") for key, cells in re.findall(r"^\| `([\w.-]+)` \| (.*)", PAGE, re.MULTILINE)}
TABLES = {"": Level, "drone.": Drone, "pad.": Pad, "wind.": Wind, "cargo.": Cargo, "fault.": Fault, "terrain.": Rock}


def test_the_example_is_a_level(tmp_path):
    (tmp_path / "ridge.toml").write_text(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    level = load_level(tmp_path / "ridge.toml")
    assert (level.title, level.pad.y, len(level.terrain)) == ("Over the ridge", (0.8, 0.8), 1)


def test_every_key_is_listed_with_its_default_and_range_and_then_every_shipped_level():
    keys = {
        prefix + spec.name: spec for prefix, cls in TABLES.items() for spec in fields(cls) if "rule" in spec.metadata
    }
    assert list(ROWS) == [*keys, *(level.name for level in campaign())]
    for key, spec in keys.items():
        rule = schema.rule_of(spec)
        if -1e9 < rule.low < rule.high:
            assert ROWS[key][1].endswith(f"{rule.low:.10g} to {rule.high:.10g}"), key
    listed = "\n".join(
        f"{key} = {ROWS[key][0].strip('`')}" for key, spec in keys.items() if spec.default is not MISSING
    )
    assert level_from(tomllib.loads(listed), "") == Level(wind=Wind(), cargo=Cargo(), fault=Fault())
