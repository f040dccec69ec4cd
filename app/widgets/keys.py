"""Keys are named by their place on a US keyboard ("W", "UP", "PERIOD"), and shown by what the player's layout types."""

import sys
import unicodedata
from collections.abc import Mapping

PUNCTUATION = {
    "-": "MINUS",
    "=": "EQUAL",
    "[": "BRACKETLEFT",
    "]": "BRACKETRIGHT",
    ";": "SEMICOLON",
    "'": "APOSTROPHE",
    "`": "GRAVE",
    "\\": "BACKSLASH",
    ",": "COMMA",
    ".": "PERIOD",
    "/": "SLASH",
}
CAPS = {
    **{name: mark for mark, name in PUNCTUATION.items()},
    **{"UP": "↑", "DOWN": "↓", "LEFT": "←", "RIGHT": "→", "ESCAPE": "Esc", "DELETE": "Del"},
    **{"PAGEUP": "PgUp", "PAGEDOWN": "PgDn", "CTRL": "Cmd" if sys.platform == "darwin" else "Ctrl"},
}
# The letters that the game's font has. Keyboards for other scripts print the Latin letters too.
SCRIPTS = ("LATIN", "GREEK", "CYRILLIC")

_typed: dict[str, str] = {}


def set_layout(typed: Mapping[str, str]) -> None:
    """What each key types by itself. The window keeps it up to date."""
    _typed.clear()
    _typed.update(typed)


def key_typing(character: str) -> str | None:
    return next((key for key, typed in _typed.items() if typed.upper() == character.upper()), None)


def shortcut_letter(key: str) -> str:
    """Ctrl+Z is wherever the layout has its Z. A layout without Latin letters goes by position."""
    typed = _typed.get(key, "")
    return typed.upper() if typed.isascii() and typed.isalpha() else key


def key_cap(key: str) -> str:
    if "+" in key:
        return "+".join(map(_us_cap, key.split("+")))
    typed = _typed.get(key, "")
    # The French top row types "&é" and prints the digits.
    if key.isdigit() or len(typed) != 1 or not (typed <= "ÿ" or unicodedata.name(typed, "").startswith(SCRIPTS)):
        return _us_cap(key)
    return typed.upper() if len(typed.upper()) == 1 else typed


def _us_cap(key: str) -> str:
    return CAPS.get(key) or key.replace("_", " ").strip().capitalize()
