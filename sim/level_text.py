"""Writing a level as TOML, afresh or over the text that someone typed, whose comments and order are kept.

tomlkit gives a comment to the table above it, and gathers each kind of [[table]] in one place. So the text is first
cut into sections, each with the comments over its heading, and tomlkit sees only those that change.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import AoT

from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.files import parse_toml
from alight.sim.level_format import FORMAT, Level, Point
from alight.sim.schema import Span

TABLES = ("drone", "pad", "sensors", "wind", "cargo", "fault")
LISTS = ("stop", "fan", "tunnel", "terrain")
HEADING = re.compile(r"""\s*\[\[?["'\s]*([A-Za-z]+)["'\s]*\]\]?\s*(#.*)?\s*""")
LINE_LENGTH = 100


class Section(NamedTuple):
    key: str  # "" for the keys at the top, and for comments that stand by themselves
    text: str


def described_by(text: str) -> Level:
    """Just what the text says: with no name, and whether or not there is room to start."""
    table = parse_toml(text)
    schema.check_format(table, FORMAT)
    return schema.read(Level, table)


def text_of(level: Level, typed: str = "") -> str:
    """`typed` is the text of an earlier version of the level. Only what has changed is written anew."""
    old = described_by(typed)
    new = replace(level, name="", format=max(old.format, level.table()["format"]))
    if typed and new == old:
        return typed.rstrip("\n") + "\n"
    top, *sections = _sections(typed)
    document = tomlkit.parse(top.text or f"format = {new.format}\n")
    inline = _typed_keys(document, new)
    _patch(document, old, new, [key for key in _keys(new) if key in inline or key not in TABLES + LISTS])
    # A stop with a parcel implies the usual cargo.
    implied = old.cargo == new.cargo and any(stop.parcel for stop in new.stop)
    for key in TABLES + LISTS:
        if key not in inline and not (key == "cargo" and implied):
            sections = _with_parts(sections, key, _parts(old, key), _parts(new, key))
    texts = [document.as_string(), *(section.text for section in sections)]
    return "".join(texts).strip("\n") + "\n"


def _sections(text: str) -> Iterator[Section]:
    key, lines = "", list[str]()
    for line in text.splitlines():
        if (heading := HEADING.fullmatch(line)) and _is_whole(lines):
            over = _back_over(lines, len(lines), "#")
            # A comment at the very top is about the whole file.
            over = _back_over(lines, over, "") if over else len(lines)
            yield from _apart_from_loose_comments(key, lines[:over])
            key, lines = heading[1].lower(), lines[over:]
        lines.append(f"{line}\n")
    yield from _apart_from_loose_comments(key, lines)


def _is_whole(lines: list[str]) -> bool:
    """What looks like a heading may be a line of a long string."""
    try:
        parse_toml("".join(lines))
    except AlightError:
        return False
    return True


def _back_over(lines: list[str], end: int, *beginnings: str) -> int:
    while end and lines[end - 1].strip()[:1] in beginnings and _may_end(lines[end - 1]):
        end -= 1
    return end


def _may_end(line: str) -> bool:
    return not ('"""' in line or "'''" in line)


def _apart_from_loose_comments(key: str, lines: list[str]) -> Iterator[Section]:
    end = _back_over(lines, len(lines), "#", "") or len(lines)
    yield Section(key, "".join(lines[:end]))
    if lines[end:]:
        yield Section("", "".join(lines[end:]))


def _parts(level: Level, key: str) -> Sequence[Any]:
    value = getattr(level, key)
    return value if key in LISTS else [value] if value else []


def _with_parts(sections: list[Section], key: str, old: Sequence[Any], new: Sequence[Any]) -> list[Section]:
    """Those that are left keep their places in the file, and more go after the last of their kind."""
    places = [at for at, section in enumerate(sections) if section.key == key]
    sources = _sources(old[: len(places)], new)
    # To TOML, [[Stop]] and [[stop]] would be two lists.
    spelt = next(iter(parse_toml(sections[places[0]].text))) if places else key
    heading = f"[[{tomlkit.key(spelt).as_string()}]]" if key in LISTS else f"[{key}]"
    texts = [
        _fresh(heading, part) if source is None else _patched(sections[places[source]].text, old[source], part)
        for source, part in zip(sources, new, strict=True)
        if source is not None or part != getattr(Level, key)
    ]
    kept = [places[source] for source in sorted(source for source in sources if source is not None)]
    written, rest = dict(zip(kept, texts, strict=False)), texts[len(kept) :]
    end = places[-1] + 1 if places else len(sections)
    before = [
        Section(key, written[at]) if at in written else section
        for at, section in enumerate(sections[:end])
        if at in written or section.key != key
    ]
    return [*before, *(Section(key, text) for text in rest), *sections[end:]]


def _sources(old: Sequence[Any], new: Sequence[Any]) -> list[int | None]:
    """For each new part, the old one that it was made from: an equal one, or else the most alike."""
    unused: dict[Any, list[int]] = {}
    for at, part in enumerate(old):
        unused.setdefault(part, []).append(at)
    sources = [unused[part].pop(0) if unused.get(part) else None for part in new]
    left = {at: _traits(old[at]) for places in unused.values() for at in places}
    for at, part in enumerate(new):
        if sources[at] is None and left:
            traits = _traits(part)
            *_, sources[at] = _, _, source = max((len(left[each] & traits), -abs(each - at), each) for each in left)
            del left[source]
    return sources


def _traits(part: Any) -> set[object]:
    """A shape that is moved keeps its steps, and one that is reshaped keeps most of its points."""
    points: Sequence[Point] = getattr(part, "points", ())
    steps = [("step", round(x - points[0][0], 2), round(y - points[0][1], 2)) for x, y in points]
    return {*points, *steps, *((key, getattr(part, key)) for key in _keys(part))}


def _fresh(heading: str, part: Any) -> str:
    return "\n".join(["", heading, *_pairs(part), ""])


def _patched(text: str, old: Any, new: Any) -> str:
    if old == new:
        return text
    document = tomlkit.parse(text)
    (table,) = document.values()
    _patch(table[0] if isinstance(table, AoT) else table, old, new, _keys(new))
    return document.as_string()


def _patch(table: Any, old: Any, new: Any, keys: Sequence[str]) -> None:
    typed = _typed_keys(table, new)
    for key in keys:
        before, after = getattr(old, key), getattr(new, key)
        if before == after:
            continue
        if after is None:
            del table[typed[key]]
        elif key in typed:
            _replace(table, typed[key], before, after)
        else:
            table[key] = tomlkit.value(_written(after))


def _replace(holder: Any, key: str | int, old: Any, new: Any) -> None:
    if is_dataclass(new):
        _patch(holder[key], old, new, _keys(new))
    elif isinstance(new, tuple) and isinstance(array := holder[key], tomlkit.items.Array) and "#" in array.as_string():
        for change, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()[::-1]:
            paired = min(end - start, last - first)
            for at in range(end - 1, start + paired - 1, -1):
                del array[at]
            for at in range(paired, last - first):
                array.insert(start + at, tomlkit.value(_written(new[first + at])))
            for at in range(paired if change == "replace" else 0):
                _replace(array, start + at, old[start + at], new[first + at])
    else:
        holder[key] = tomlkit.value(_written(new))


def _typed_keys(table: Any, part: Any) -> dict[str, str]:
    """How each key that is there was spelt."""
    return schema.match_keys({key: key for key in table}, _keys(part))


def _keys(part: Any) -> list[str]:
    return [spec.name for spec in fields(part) if not spec.metadata.get("derived")]


def _pairs(part: Any) -> list[str]:
    given = {spec.name: value for spec in fields(part) if (value := getattr(part, spec.name)) != spec.default}
    return [f"{key} = {_written(value)}" for key, value in given.items()]


def _written(value: Any) -> str:
    if isinstance(value, str | bool):
        return tomlkit.item(value).as_string()
    if is_dataclass(value):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, Span) and value.low == value.high:
        return _written(value.low)
    if not isinstance(value, tuple):
        return repr(value + 0).removesuffix(".0")
    items = [_written(item) for item in value]
    if len(line := ", ".join(items)) < LINE_LENGTH - len("points = []"):
        return f"[{line}]"
    # Lines are broken between items, and never inside one.
    words = " ".join(f"{item},".replace(" ", "\0") for item in items)
    lines = items if all(map(is_dataclass, value)) else textwrap.wrap(words, LINE_LENGTH - 4, break_on_hyphens=False)
    return "[\n" + "".join(f"    {line.removesuffix(',')},\n" for line in lines).replace("\0", " ") + "]"
