"""The look: a dusk palette and a few type sizes. Colours are red, green, blue and opacity, each from 0 to 1."""

import zlib

Colour = tuple[float, float, float, float]


def rgb(code: int, opacity: float = 1.0) -> Colour:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, opacity


def faded(colour: Colour, share: float) -> Colour:
    return colour[0], colour[1], colour[2], colour[3] * share


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue, opacity = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue, opacity


WHITE = rgb(0xFFFFFF)
TEXT = rgb(0xF4F1FF)
MUTED = rgb(0xB0ACD6)
FAINT = rgb(0x7C79AB)
NIGHT = rgb(0x0B0D26)
PANEL = rgb(0x12143A, 0.9)
CARD = rgb(0x191B47)
CONTROL = rgb(0x272A60)
HOVER = rgb(0x383C7E)
RULE = rgb(0xB0ACD6, 0.16)

ACCENT = rgb(0xFFC15E)
GOOD = rgb(0x5EEAD4)
BAD = rgb(0xFF7A8A)
BLUE = rgb(0x7DB8FF)
VIOLET = rgb(0xC9A2FF)
FLAME = rgb(0xFF9442)
SERIES = (
    GOOD,
    ACCENT,
    BLUE,
    BAD,
    VIOLET,
    TEXT,
    *map(rgb, (0xB5E86B, 0xFFA5D8, 0xF2622E, 0x2FB457, 0x7482FF, 0xE03FD8)),
)
# White is the player's and gold is ace's. Green and red are left to mean a landing and a crash.
LIVERIES = tuple(map(rgb, (0x6FB1FF, 0xC79BFF, 0xFF9BD2, 0xFF9A57, 0xC6E85F, 0x5FDDFF, 0x909BFF, 0xF277F0)))

SMALL, BODY, HEADING, TITLE = 14, 17, 22, 32
LINE_SPACING = 1.4
ROW, GAP, MARGIN, RADIUS = 40, 10, 24, 10


def pilot_colour(name: str) -> Colour:
    """The same for a name on every machine, and for each generation of a pilot. The player has no name."""
    name = name.partition("@")[0]
    return {"": WHITE, "ace": ACCENT}.get(name, LIVERIES[zlib.crc32(name.encode(errors="replace")) % len(LIVERIES)])
