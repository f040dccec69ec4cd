"""Fill frozen dataclasses from what people type, with errors that name the key and what was expected.

Levels, rewards, cards, stored records and every kind of settings are read through `read`.
"""

import math
import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import MISSING, Field, dataclass, field, fields, is_dataclass, replace
from functools import cache
from types import NoneType
from typing import Any, Literal, NamedTuple, Union, cast, get_args, get_origin, get_type_hints

from alight.sim.errors import AlightError, quoted, unknown

TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
LONGEST_TEXT = 200
POINTS = (tuple[float, float], ...)


class Span(NamedTuple):
    """A range to draw from. In a file it is `[low, high]`, or one number for both."""

    low: float
    high: float


@dataclass(frozen=True)
class Rule:
    """What a value means and which values are allowed. For text, `high` bounds the length."""

    about: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()


def option(
    default: Any, about: str, low: float = -math.inf, high: float = math.inf, *, choices: tuple[str, ...] = ()
) -> Any:
    """A documented dataclass field. Pass `MISSING` as the default of one that must be given."""
    return field(default=default, metadata={"rule": Rule(about, low, high, choices)})


def rule_of(spec: Field[Any]) -> Rule:
    rule: Rule = spec.metadata.get("rule", Rule())
    return rule


def check_format(table: object, newest: int) -> None:
    """Refuse a file from a later release before its unknown keys are taken for mistakes."""
    version = table.get("format") if isinstance(table, Mapping) else None
    if isinstance(version, int | float) and version > newest:
        raise AlightError(f"format {quoted(version)} is newer than this Alight reads ({newest}). Upgrade Alight.")


def match_keys(table: object, known: Iterable[str], where: str = "", kind: str = "key") -> dict[str, Any]:
    """The table under its proper keys: letter case, outer spaces and hyphens do not matter."""
    if not isinstance(table, Mapping):
        raise _expected(where or "the file", "a table of keys and values", table)
    names, matched = list(known), {}
    for typed, value in table.items():
        key = typed if typed in names else re.sub(r"[\s-]+", "_", str(typed).strip().lower())
        if key not in names:
            raise AlightError((f"in {where}: " if where else "") + str(unknown(kind, str(typed), names)))
        if key in matched:
            raise AlightError(f"{_inside(where, key)} is given twice. Keep one.")
        matched[key] = value
    return matched


def read[T](cls: type[T], table: object, where: str = "", kind: str = "key") -> T:
    """Build the dataclass `cls` from a table. Keys that are left out keep their defaults."""
    specs = _specs(cls)  # type: ignore[arg-type]
    given, values = match_keys(table, specs, where, kind), {}
    for name, (hint, spec) in specs.items():
        if name in given:
            values[name] = convert(given[name], hint, rule_of(spec), _inside(where, name))
        elif spec.default is MISSING and spec.default_factory is MISSING:
            raise AlightError(f"{_inside(where, name)} is missing. {rule_of(spec).about}".strip())
    return cls(**values)


def convert(value: Any, hint: Any, rule: Rule, where: str) -> Any:
    """`value` as the type `hint`, within `rule`."""
    if hint is str:
        return _text(value, rule, where)
    if hint is bool:
        return _truth(value, where)
    if hint in (int, float):
        return _number(value, hint, rule, where)
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Union:
        return None if value is None else convert(value, next(p for p in parts if p is not NoneType), rule, where)
    if origin is Literal:
        return _text(value, replace(rule, choices=parts), where)
    if hint is Any:
        return value
    if hint is Span:
        ends = value if isinstance(value, list | tuple) else [value, value]
        if len(ends) != 2:
            raise _expected(where, "one number or [low, high]", value)
        return Span(*sorted(convert(end, float, rule, where) for end in ends))
    if origin is tuple:
        return _sequence(value, parts, rule, where)
    if origin is dict:
        if not isinstance(value, Mapping):
            raise _expected(where, "a table of keys and values", value)
        return {key: convert(item, parts[1], rule, _inside(where, quoted(key))) for key, item in value.items()}
    if isinstance(hint, type) and is_dataclass(hint):
        return read(hint, value, where)
    raise AlightError(f"{where} is declared as {hint}, which cannot be read. Use bool, int, float, str or a tuple.")


def table_of(value: Any) -> Any:
    """The inverse of `read`: plain tables and lists, ready for JSON."""
    if is_dataclass(value):
        return {name: table_of(getattr(value, name)) for name in _specs(cast(Hashable, type(value)))}
    if isinstance(value, Mapping):
        return {key: table_of(item) for key, item in value.items()}
    return [table_of(item) for item in value] if isinstance(value, tuple | list) else value


def differences(value: Any) -> Any:
    """As `table_of`, without the keys that have their defaults."""
    if type(value) is float:
        return value
    if is_dataclass(value):
        given = {name: (getattr(value, name), spec) for name, (_, spec) in _specs(cast(Hashable, type(value))).items()}
        return {name: differences(item) for name, (item, spec) in given.items() if item != spec.default}
    return [differences(item) for item in value] if isinstance(value, tuple | list) else value


@cache
def _specs(cls: Any) -> dict[str, tuple[Any, Field[Any]]]:
    hints = get_type_hints(cls)
    return {spec.name: (hints[spec.name], spec) for spec in fields(cls) if not spec.metadata.get("derived")}


def _sequence(value: Any, parts: tuple[Any, ...], rule: Rule, where: str) -> tuple[Any, ...]:
    any_length = parts[-1] is Ellipsis
    if parts == POINTS and type(value) is list and all(_is_point(item, rule) for item in value):
        return tuple((float(x), float(y)) for x, y in value)  # A level has thousands, and the long way is slow.
    if isinstance(value, Mapping) and is_dataclass(parts[0]):
        raise _expected(where, f"a list of tables (in TOML, head each with [[{where}]])", value)
    if not isinstance(value, list | tuple) or not (any_length or len(value) == len(parts)):
        raise _expected(where, "a list" if any_length else f"a list of {len(parts)} values", value)
    hints = parts[:1] * len(value) if any_length else parts
    return tuple(convert(item, hints[at], rule, f"{where}[{at + 1}]") for at, item in enumerate(value))


def _is_point(item: Any, rule: Rule) -> bool:
    low, high = max(rule.low, -1e300), min(rule.high, 1e300)
    return type(item) is list and len(item) == 2 and all(type(n) in (int, float) and low <= n <= high for n in item)


def _truth(value: Any, where: str) -> bool:
    word = (value if isinstance(value, str) else quoted(value)).strip().lower()
    if word not in TRUTHS:
        raise _expected(where, "true or false", value)
    return TRUTHS[word]


def _text(value: Any, rule: Rule, where: str) -> str:
    if not isinstance(value, str):
        raise _expected(where, "text in quotes", value)
    if rule.choices:
        if value.strip().lower() not in rule.choices:
            raise _expected(where, "one of " + ", ".join(rule.choices), value)
        return value.strip().lower()
    longest = LONGEST_TEXT if rule.high == math.inf else int(rule.high)
    if len(value) > longest:
        raise _expected(where, f"at most {longest} characters", value)
    if not value.isprintable():
        value = "".join(letter for letter in value if letter.isprintable() or letter.isspace())
    return " ".join(value.split())


def _number(value: Any, hint: type, rule: Rule, where: str) -> float:
    number = math.nan
    with suppress(TypeError, ValueError, OverflowError):
        number = math.nan if isinstance(value, bool) else float(value)
        if hint is int:
            # A float would round a long seed. For text such as "3.0" this raises, and the float stands.
            number = int(value) if number.is_integer() else math.nan
    if not (math.isfinite(number) and rule.low <= number <= rule.high):
        low, high = (str(end).removesuffix(".0") for end in (rule.low, rule.high))
        limits = f" from {low} to {high}" if rule.high < math.inf else f" of at least {low}"
        limits = "" if (rule.low, rule.high) == (-math.inf, math.inf) else limits
        raise _expected(where, ("a whole number" if hint is int else "a number") + limits, value)
    return int(number) if hint is int else number


def _inside(where: str, key: str) -> str:
    return f"{where}.{key}" if where else key


def _expected(where: str, wanted: str, found: object) -> AlightError:
    return AlightError(f"{where} must be {wanted}, not {quoted(found)}.")
