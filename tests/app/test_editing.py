"""The editor's tools, files and drafts, with no window."""

import codecs
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from alight.app.editor import editing, properties, recovery, things
from alight.app.editor.document import OPEN_SKY, ChangedOnDiskError, Document
from alight.app.editor.editing import Editor
from alight.app.editor.room import is_buried, landmarks
from alight.app.editor.survey import survey
from alight.app.editor.things import PAD, Thing
from alight.assets import ASSETS
from alight.sim import medals, route
from alight.sim.caves import cave
from alight.sim.errors import AlightError
from alight.sim.level import LARGEST_FILE, campaign, load_level, own_levels
from alight.sim.level_format import MOST_STOPS, Cargo, Tunnel

REACH = 0.3
TYPED = """\
# Typed by hand.
Size = [20, 10]
drone = {x = 3, y = 5}
pad.x = 17
pad.y = 4.5
stop = [
    {x = 8, y = 4.5, parcel = "collect"},  # first
    {x = 12, y = 4.5, parcel = "drop"},
]

[[Tunnel]]
points = [
    [2, 5],  # west
    [18, 5],
]
width = 3

[[terrain]]
points = [[9, 7], [11, 7], [10, 6]]
# The end.
"""


def stroke(editor, tool, *places, shift=False):
    if tool != editor.tool:
        editor.choose(tool)
    editor.press(places[0], REACH, shift)
    for place in places[1:]:
        editor.drag(place)
    editor.release()
    return editor.level


def setting(found, label):
    return next(each for each in found if getattr(each, "label", "") == label)


@pytest.fixture
def typed(tmp_path):
    (tmp_path / "typed.toml").write_text(TYPED)
    return tmp_path / "typed.toml"


def random_edit(editor, chance, surveyed):
    level, roll = editor.level, chance.random()

    def anywhere():
        return complex(*(chance.uniform(-3, side + 3) for side in level.size))

    def on_something():
        return chance.choice(things.corners_of(things.part_of(level, chance.choice(things.things_of(level)))))

    if roll < 0.5:
        places = [chance.choice([anywhere, on_something])(), *(anywhere() for _ in range(chance.choice([0, 1, 3])))]
        tool = chance.choice([*editing.TOOLS, editor.tool, editor.tool, editing.SELECT])
        stroke(editor, tool, *places, shift=chance.random() < 0.2)
    elif roll < 0.8:
        offered = chance.choice([[*properties.of_level(editor, surveyed)], [*properties.of_selection(editor)]])
        match chance.choice(offered or [None]):
            case properties.Number(_, _, put, low, high, step):
                put(round(low + step * chance.randint(0, int(min(high - low, 40 * step) / step)), 10))
            case properties.Switch(_, value, put):
                put(not value)
            case properties.Choice(_, _, put, options):
                put(chance.randrange(len(options)))
            case properties.Words(_, _, put):
                put(chance.choice(['Say "hi" # \\', " Пещера  ", "[pad]", ""]))
    elif roll < 0.84:
        editor.snap = not editor.snap
    else:
        chance.choice(
            [editor.delete, editor.duplicate, editor.undo, editor.redo, editor.finish, lambda: editor.nudge(1j)]
        )()


@pytest.mark.parametrize("seed", range(18))
def test_any_edits_save_a_file_that_loads_to_the_same_level_and_can_all_be_undone(seed, typed):
    chance = random.Random(seed)
    starts = ["cave:5", "storm", "ore-run", str(typed), str(typed.with_name("new.toml")), "moving-pad"]
    document = Document.typed(starts[seed % len(starts)])
    editor, first, surveyed = Editor(document), document.level, survey(Document.new().level)
    original = document.save().read_bytes()
    for _ in range(3):
        for _ in range(20):
            with suppress(AlightError):
                random_edit(editor, chance, surveyed)
        editor.cancel()
        loaded = load_level(document.save())
        assert loaded == replace(document.level, name=loaded.name, title=document.title)
    assert document.level != first
    while document.can_undo:
        editor.undo()
    assert document.level == first and document.save().read_bytes() == original


def test_the_route_follows_the_brush_and_is_marked_where_it_is_blocked():
    editor = Editor(Document.new())
    assert abs(complex(*survey(editor.level).problem.at) - (4 + 12j)) < 2.5
    blocked = survey(stroke(editor, editing.TUNNEL, 4 + 12j, 10 + 12j, 16 + 12j))
    assert editor.level.tunnel[-1].points == ((4, 12), (16, 12))
    assert abs(complex(*blocked.problem.at) - (17 + 11.5j)) < 1.2 and blocked.beyond
    found = survey(stroke(editor, editing.TUNNEL, 16 + 12j, 28 + 5.5j))
    assert found.problem is None and 25 < found.metres < 30 and found.medals == medals.medals_of(editor.level)


def test_a_cave_too_small_for_any_route_says_so():
    tight = replace(OPEN_SKY, cargo=Cargo(1.5), tunnel=(Tunnel(((1, 2), (7, 2)), 1.2),))
    with pytest.raises(AlightError, match="nowhere with room enough"):
        route.lines(tight)
    assert "too close to the rock" in survey(tight).problem.text


def test_a_shape_is_moved_reshaped_and_deleted():
    editor = Editor(Document.new(OPEN_SKY))
    for corner in 3 + 1j, 5 + 1j, 4 + 3j, 3 + 1j:
        stroke(editor, editing.ROCK, corner)
    assert stroke(editor, editing.SELECT, 4 + 1.7j, 4 + 2.7j).terrain[0].points == ((3, 2), (5, 2), (4, 4))
    assert stroke(editor, editing.SELECT, 4 + 4j, 4 + 5j).terrain[0].points == ((3, 2), (5, 2), (4, 5))
    assert stroke(editor, editing.SELECT, 4 + 2j, 4 + 1j).terrain[0].points == ((3, 2), (4, 1), (5, 2), (4, 5))
    editor.delete()
    assert editor.level.terrain[0].points == ((3, 2), (5, 2), (4, 5))
    editor.snap = True
    assert stroke(editor, editing.SELECT, 4 + 3j, 4.6 + 3.1j).terrain[0].points == ((3.5, 2), (5.5, 2), (4.5, 5))
    assert stroke(editor, editing.SELECT, 4.5 + 3j, 40 + 3j).terrain[0].points == ((8, 2), (10, 2), (9, 5))
    assert not stroke(editor, editing.ERASE, 9 + 3j).terrain
    with pytest.raises(AlightError, match="every level has a pad"):
        stroke(editor, editing.ERASE, 6.5 + 0.5j)


def test_what_is_put_in_the_rock_gets_a_room():
    editor = Editor(Document.new())
    assert len(stroke(editor, editing.STOP, 16 + 3j).tunnel) == 3
    assert len(stroke(editor, editing.STOP, 4 + 10.6j).tunnel) == 3
    stroke(editor, editing.ROCK, 10 + 0j, 22 + 9j, shift=True)
    assert "Stop 1 is too close to the rock" in survey(editor.level).problem.text
    assert load_level(editor.document.save()).stop[0].x == 16
    editor = Editor(Document.new(OPEN_SKY))
    assert len(stroke(editor, editing.TUNNEL, 4 + 3j).tunnel) == 3


def test_a_pad_under_the_floor_is_buried_and_none_of_the_campaign_is():
    level = Document.new().level
    assert not is_buried(level, PAD) and is_buried(things.moved(level, PAD, -0.62j), PAD)
    for level in *campaign(), *map(cave, range(10)):
        assert not [thing for thing in landmarks(level) if is_buried(level, thing)], level.name


def test_the_limits_of_a_level_are_said_and_kept():
    editor = Editor(Document.new())
    for number in range(MOST_STOPS):
        stroke(editor, editing.STOP, 3 + 2.2 * number + 2j)
    before = editor.level
    with pytest.raises(AlightError, match="at most 12 stops"):
        stroke(editor, editing.STOP, 16 + 9j)
    assert editor.level is before and editor.selected is None
    setting(properties.of_level(editor, None), "Size ↔").put(8)
    assert editor.level.size == (28, 18)


def test_one_sweep_of_a_slider_is_one_step_and_a_new_edit_ends_the_redo():
    editor = Editor(Document.new())
    editor.select(PAD)
    for width in 2, 3, 4:
        setting(properties.of_selection(editor), "Width").put(width)
    editor.undo()
    assert editor.level.pad.width == 1.6 and not editor.document.unsaved
    editor.redo()
    assert editor.level.pad.width == 4
    editor.undo()
    stroke(editor, editing.FAN, 9 + 9j)
    assert not editor.document.can_redo


def test_a_parcel_is_never_collected_twice(typed):
    editor = Editor(Document.open(typed))
    stroke(editor, editing.STOP, 15 + 4.5j)
    errand = setting(properties.of_selection(editor), "Parcel")
    assert errand.options == ["None", "Collect"]
    errand.put(1)
    editor.select(Thing("stop", 1))
    editor.delete()
    assert [stop.parcel for stop in editor.level.stop] == ["collect", None]


def test_a_shipped_level_is_edited_as_a_copy_and_no_name_is_taken_twice(home):
    shipped = ASSETS / "levels" / "first-flight.toml"
    before = shipped.read_bytes()
    for opened in map(Document.typed, [str(shipped), "First-Flight"]):
        stroke(Editor(opened), editing.FAN, 4 + 3j)
        opened.save()
    twins = [Document.new(), Document.new()]
    (home / "levels" / "My-Cave.toml").write_text("fuel = 5")
    assert [twin.save().name for twin in twins] == ["my-cave-2.toml", "my-cave-3.toml"]
    copies = [level for level in own_levels()[0] if level.fan]
    assert sorted(level.title for level in copies) == ["My First flight", "My First flight 2"]
    assert not any(level.tutorial for level in copies) and shipped.read_bytes() == before
    with pytest.raises(AlightError, match="never change"):
        opened.export(shipped)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_keeps_its_comments_and_line_ends(typed, encoding):
    text = TYPED.replace("Typed by hand", "Écrit à la main, près de la fenêtre").replace("\n", "\r\n")
    typed.write_bytes(text.encode(encoding))
    document = Document.open(typed)
    stroke(Editor(document), editing.TUNNEL, 5 + 5j, 5 + 8j)
    content = document.save().read_bytes()
    added = "\r\n[[Tunnel]]\r\npoints = [[5, 5], [5, 8]]\r\nwidth = 2.4\r\n"
    assert content.decode("utf-8-sig").replace(added, "").replace("format = 2\r\n", "") == text
    assert content.startswith(codecs.BOM_UTF8) == (encoding == "utf-8-sig")


def test_a_file_that_has_changed_is_not_overwritten_unasked(typed):
    for path in typed, typed.with_name("not-yet.toml"):
        document = Document.open(path)
        stroke(Editor(document), editing.FAN, 4 + 3j)
        path.write_text("fuel = 77")
        with pytest.raises(ChangedOnDiskError):
            document.save()
        assert load_level(document.save_beside()).fan and load_level(path).fuel == 77


def test_an_empty_file_starts_an_empty_cave(tmp_path):
    (path := tmp_path / "touched.toml").touch()
    assert load_level(Document.open(path).save()).identity == Document.new().level.identity


def test_a_link_stays_a_link(typed):
    (link := typed.with_name("link.toml")).symlink_to(typed)
    document = Document.open(link)
    stroke(Editor(document), editing.FAN, 4 + 3j)
    assert document.save().is_symlink() and load_level(typed).fan


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.toml", TYPED[:90].encode(), "not valid TOML"),
        ("huge.toml", b"#" * (LARGEST_FILE + 1), "larger than"),
        ("cargo.toml", b"[package]\nname = 'x'", "unknown key 'package'"),
        ("newer.toml", b"format = 9\nlava = 1", "Upgrade"),
        ("photo.png", b"\x89PNG", "must end in .toml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_left_alone(tmp_path, home, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(AlightError, match=f"{name}.*{cause}"):
        Document.typed(str(path))
    assert path.read_bytes() == content and not home.exists()


def test_a_draft_is_offered_only_once_its_editor_has_gone(typed, home):
    document, keeper = Document.open(typed), recovery.Keeper()
    level = stroke(Editor(document), editing.FAN, 4 + 3j)
    keeper.keep(document, wait=True)
    assert recovery.abandoned() == ([], [])
    keeper.close(document)
    assert recovery.abandoned(typed.with_name("other.toml")) == ([], [])
    (home / "drafts" / "cut.json").write_text('{"level": 1}')
    (draft,), (problem,) = recovery.abandoned()
    assert draft.document.level == level and draft.document.unsaved and "cut.json" in problem
    draft.document.save()
    assert "# west" in typed.read_text() and load_level(typed).fan
