"""The places that a level can be drawn as: for each, its sky, its caverns, its rock and its weather."""

from dataclasses import dataclass

from alight.app.drawing.camera import is_large
from alight.app.drawing.theme import Colour, rgb
from alight.sim.level_format import Level

# Where a sky's colours lie, from the top of the picture (0) to the ground (1).
SKY_STOPS = (0, 0.3, 0.55, 0.72, 0.85, 1)


@dataclass(frozen=True)
class Weather:
    """What drifts through the air. Lengths are in canvas units, with y down."""

    colour: Colour
    count: int
    velocity: complex = 0j
    sway: float = 12
    radius: float = 1.6
    streak_s: float = 0  # above 0, each is a line as long as it travels in this time
    lightning: bool = False


@dataclass(frozen=True)
class Look:
    name: str
    sky: tuple[int, ...]
    hills: tuple[tuple[int, int], ...]  # from far to near, each at its crest and at its foot
    light: Colour  # the low sun, or what glows at the back of a cavern
    haze: tuple[int, int, int]  # a cavern's air: top, middle and bottom
    lit: Colour  # rock at its surface
    deep: Colour  # and far inside
    rim: Colour
    cover: Colour  # what lies on a floor: moss, dust, snow or ash
    ore: Colour
    weather: Weather
    cover_m: float = 0.05
    tufts: float = 0.0  # the share of floors on which something grows
    drips: float = 0.0  # and of ceilings from which something hangs
    veins: float = 0.0  # how brightly ore runs through the rock
    gems: float = 0.0  # the share of buried facets that hold one
    stars: float = 0.0


DUSK = Look(
    "dusk",
    sky=(0x0E1235, 0x1F2158, 0x43307A, 0x83448A, 0xD06C80, 0xF7A572),
    hills=((0x6A3F85, 0xA55A88), (0x46306F, 0x68407E), (0x2C2456, 0x382A62)),
    light=rgb(0xFFC58A, 0.5),
    haze=(0x2B2668, 0x5F3F8C, 0x9A5288),
    lit=rgb(0x453A74),
    deep=rgb(0x11112C),
    rim=rgb(0xD0968F),
    cover=rgb(0x7A5685),
    ore=rgb(0xC9A2FF),
    weather=Weather(rgb(0xFFDFA8, 0.55), 30, 6 - 5j),
    gems=0.008,
    stars=1,
)
MINE = Look(
    "mine",
    sky=(0x0B1A22, 0x12303A, 0x1F4A50, 0x3F6660, 0x8A8660, 0xD9A960),
    hills=((0x35585A, 0x62765E), (0x24434A, 0x3A5852), (0x172E36, 0x203C40)),
    light=rgb(0x7FD6B8, 0.3),
    haze=(0x12303A, 0x22525A, 0x1C3F47),
    lit=rgb(0x94613C),
    deep=rgb(0x160F10),
    rim=rgb(0xF0BC7C),
    cover=rgb(0xBE8A52),
    ore=rgb(0xFFD35E),
    weather=Weather(rgb(0xFFE2B0, 0.45), 70, 7 + 6j, radius=1.4),
    drips=0.12,
    veins=0.4,
    gems=0.03,
    stars=0.7,
)
ICE = Look(
    "ice",
    sky=(0x050F2B, 0x0A2049, 0x123A6B, 0x1F5688, 0x3F7FA8, 0x86BCCF),
    hills=((0x5488BA, 0x4C80AE), (0x1E3F78, 0x305C94), (0x162F60, 0x1A3666)),
    light=rgb(0x8FE8FF, 0.32),
    haze=(0x0B1F4A, 0x153F78, 0x0F2C5E),
    lit=rgb(0x9CD2F0),
    deep=rgb(0x10244A),
    rim=rgb(0xF0FBFF),
    cover=rgb(0xF0F8FF),
    ore=rgb(0xB8FFF6),
    weather=Weather(rgb(0xFFFFFF, 0.7), 130, -16 + 48j, 16, 2.0),
    cover_m=0.11,
    drips=0.55,
    veins=0.2,
    gems=0.02,
    stars=1,
)
VOLCANO = Look(
    "volcano",
    sky=(0x160810, 0x2E0E18, 0x56161E, 0x8C261F, 0xC9481E, 0xF58A34),
    hills=((0x5A1A1E, 0xA5391F), (0x3E131A, 0x6B211C), (0x280D15, 0x3C1318)),
    light=rgb(0xFF8A30, 0.45),
    haze=(0x34101C, 0x6E1E20, 0xB8431E),
    lit=rgb(0x4E3C44),
    deep=rgb(0x0E090E),
    rim=rgb(0xFF9A55),
    cover=rgb(0x6E565A),
    ore=rgb(0xFF6A24),
    weather=Weather(rgb(0xFFB54E, 0.85), 70, 14 - 60j, 20, 1.7),
    drips=0.1,
    veins=1,
)
STORM = Look(
    "storm",
    sky=(0x141C2C, 0x24344C, 0x3C5570, 0x58768C, 0x7C9AA2, 0xB4C4B0),
    hills=((0x4F6C84, 0x7894A0), (0x3C5670, 0x547088), (0x2D435C, 0x38506A)),
    light=rgb(0xDDEBD0, 0.25),
    haze=(0x1D2938, 0x3A5264, 0x2C4152),
    lit=rgb(0x5E6058),
    deep=rgb(0x0A0D10),
    rim=rgb(0xAFC8D2),
    cover=rgb(0x4F8F66),
    ore=rgb(0x8FC6E8),
    weather=Weather(rgb(0xDCECFA, 0.6), 190, -170 + 820j, 0, streak_s=0.036, lightning=True),
    cover_m=0.09,
    tufts=0.7,
)
BY_NAME = {look.name: look for look in (DUSK, MINE, ICE, VOLCANO, STORM)}


def look_of(level: Level) -> Look:
    return BY_NAME[level.look]


def is_at_sea(level: Level) -> bool:
    return level.look == STORM.name and is_large(level) and not level.tunnel


def is_underground(level: Level) -> bool:
    """A storm is seen through its tunnels, since the weather is what makes the place."""
    return bool(level.tunnel) and level.look != STORM.name
