"""Holds docs/levels.md to the product."""

import re
import tomllib
from dataclasses import MISSING, fields
from pathlib import Path

import pytest

from alight.sim import schema
from alight.sim.level import campaign, level_from, load_level
from alight.sim.level_format import Cargo, Drone, Fan, Fault, Level, Pad, Rock, Sensors, Stop, Tunnel, Wind
from alight.sim.medals import METRES_PER_SECOND, SECONDS_PER_PAD, Medals
from alight.sim.route import length_m, problem

PAGE = (Path(__file__).parents[2] / "docs" / "levels.md").read_text(encoding="utf-8")
ROWS = {key: cells.split(" | ") for key, cells in re.findall(r"^\| `([\w.-]+)` \| (.*)", PAGE, re.MULTILINE)}
TABLES = {"drone": Drone, "pad": Pad, "sensors": Sensors, "wind": Wind, "cargo": Cargo, "fault": Fault}
LISTS = {"stop": Stop, "fan": Fan, "tunnel": Tunnel, "terrain": Rock}
KEYS = {
    f"{table}.{spec.name}".lstrip("."): spec
    for table, cls in {"": Level, **TABLES, **LISTS}.items()
    for spec in fields(cls)
    if "rule" in spec.metadata
}


def test_the_examples_are_levels_with_a_way_through(tmp_path):
    examples = []
    for text in re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / "example.toml").write_text(text)
        level = load_level(tmp_path / "example.toml")
        examples.append((level.title, level.is_mission, problem(level)))
    assert examples == [("Over the ridge", False, None), ("Errand", True, None)]


def test_every_key_is_listed_with_its_default_and_range():
    assert {spec.name for spec in fields(Level) if not spec.metadata} == {*TABLES, *LISTS}
    assert [key for key in ROWS if key in KEYS or "." in key] == list(KEYS)
    for key, spec in KEYS.items():
        (default, values, *_), rule = ROWS[key], schema.rule_of(spec)
        if -1e9 < rule.low < rule.high:
            assert values.endswith(f"{rule.low:.10g} to {rule.high:.10g}"), key
        assert all(f'`"{choice}"`' in values for choice in rule.choices), key
        assert (default == "Required", default == "None") == (spec.default is MISSING, spec.default is None), key
    listed = tomllib.loads("\n".join(f"{key} = {ROWS[key][0].strip('`')}" for key in KEYS if "`" in ROWS[key][0]))
    listed["stop"] = [{"x": 4, "y": 2, **listed["stop"]}]
    assert listed.pop("tunnel") == {"width": Tunnel.width}
    assert level_from(listed, "") == Level(wind=Wind(), cargo=Cargo(), fault=Fault(), stop=(Stop(4, 2),))


def test_the_medal_formula_is_the_one_in_use():
    for medal, speed, landing in zip(Medals._fields, METRES_PER_SECOND, SECONDS_PER_PAD, strict=True):
        assert f"| {medal.capitalize()} | {speed:g} | {landing:g} |" in PAGE


def test_every_shipped_level_is_listed_and_a_mission_with_its_figures():
    assert list(ROWS)[-len(campaign()) :] == [level.name for level in campaign()]
    for level in campaign():
        if level.is_mission:
            chapter, _, route, stops, medals = ROWS[level.name]
            assert (chapter.lower(), int(stops)) == (level.look, len(level.stop))
            assert float(route.removesuffix(" m")) == pytest.approx(length_m(level), abs=1)
            assert medals == ", ".join(f"{seconds:g}" for seconds in level.medals) + " |"
