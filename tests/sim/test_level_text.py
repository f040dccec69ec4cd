"""Writing levels as TOML."""

from dataclasses import replace

import pytest

from alight.sim.level import campaign, load_level
from alight.sim.level_format import Rock, Stop, Tunnel, Wind
from alight.sim.level_text import described_by, text_of
from alight.sim.schema import Span

TYPED = """\
# The way home.
Title = "Home"   # shown in menus
size = [20.0, 10]

# The long one.
[[tunnel]]
width = 3  # roomy
points = [
    [2, 5],   # the door
    [10, 6],  # the bend
    [18, 5],  # the end
]

[Pad]
X = 18
y = 4.5

# --- side rooms ---

# The cellar.
[[tunnel]]
points = [[10, 3]]

# The attic.
[[tunnel]]
points = [[10, 8]]

[drone]
x = 2
y = 5
# That is all.
"""


def test_a_fresh_text_is_tidy_and_says_the_same():
    for level in *campaign(), load_level("cave:3"):
        text = text_of(level)
        assert described_by(text) == replace(level, name="")
        assert ".0," not in text and max(len(line) for line in text.splitlines() if "about" not in line) <= 100


def test_a_level_that_has_not_changed_keeps_every_letter():
    assert text_of(described_by(TYPED), TYPED) == TYPED


def test_only_what_changed_is_written_anew():
    level = described_by(TYPED)
    long, _, attic = level.tunnel
    changed = replace(
        level,
        title='A "new" home',
        pad=replace(level.pad, x=Span(17, 17), width=2.0),
        tunnel=(replace(long, points=((2, 5), (10, 6.5), (14, 6), (18, 5))), Tunnel(((11, 8),)), Tunnel(((4, 4),), 3)),
        stop=(Stop(10, 5.5),),
    )
    expected = (
        TYPED.replace('"Home"', r'"A \"new\" home"')
        .replace("[20.0, 10]\n", "[20.0, 10]\nformat = 2\n")
        .replace("[10, 6],  # the bend\n", "[10, 6.5],  # the bend\n    [14, 6],\n")
        .replace("X = 18\ny = 4.5\n", "X = 17\ny = 4.5\nwidth = 2\n")
        .replace("[[10, 3]]", "[[11, 8]]")
        .replace(
            "# The attic.\n[[tunnel]]\npoints = [[10, 8]]", "# The attic.\n[[tunnel]]\npoints = [[4, 4]]\nwidth = 3"
        )
    )
    assert text_of(changed, TYPED) == expected + "\n[[stop]]\nx = 10\ny = 5.5\n"
    cellar = "\n# The cellar.\n[[tunnel]]\npoints = [[10, 3]]\n"
    assert text_of(replace(level, tunnel=(long, attic)), TYPED).replace("format = 2\n", "") == TYPED.replace(cellar, "")


def test_a_stop_takes_its_comment_along_when_the_order_changes():
    typed = "format = 2\n\n# west\n[[stop]]\nx = 1\ny = 1\n\n# east\n[[stop]]\nx = 7\ny = 1\n"
    level = described_by(typed)
    swapped = "format = 2\n\n# east\n[[stop]]\nx = 7\ny = 1\n\n# west\n[[stop]]\nx = 1\ny = 1\n"
    assert text_of(replace(level, stop=level.stop[::-1]), typed) == swapped


@pytest.mark.parametrize(
    "typed",
    [
        "pad = {x = 3} # here\nwind = {gust = 1}\nterrain = [{points = [[0, 0], [1, 0], [1, 1]]}]",
        "pad.x = 3 # here\nfuel = 900\npad.y = 1\nwind.gust = 1\nwind.period = 4",
        "terrain = [\n  {points = [[0, 0], [1, 0], [1, 1]]}, # here\n]",
        'about = """\n[pad]\n# a line"""\n["pad"] # here\nx = "3"',
        "# here\n[ WIND ]\nGust = 1\n[[ Terrain ]]\nPOINTS = [[0, 0], [1, 0], [1, 1]]",
        "# here",
    ],
)
def test_every_way_of_typing_a_table_can_be_changed(typed):
    level, rock = described_by(typed), Rock(((5, 0), (6, 0), (6, 1)))
    for changes in (
        {"pad": replace(level.pad, x=Span(2, 4), width=2.0), "fuel": 2000, "title": "Été"},
        {"wind": None, "terrain": ()},
        {"wind": Wind(Span(1, 1)), "terrain": (*level.terrain, rock)},
    ):
        text = text_of(replace(level, **changes), typed)
        assert described_by(text) == replace(level, **changes)
        assert "# here" in text or changes.get("terrain") == ()
