import pytest

from alight.sim.errors import AlightError
from alight.sim.level import campaign, level_from, levels_named, load_level, own_levels, school
from alight.sim.level_format import Level
from alight.sim.rewards import TERMS, load_reward

TEXT = 'title = "Café ridge"\nfuel = 800\n\n[pad]\nx = [6, 7]\n\n[fault]\nthruster = "left"\n'


@pytest.fixture
def levels(home):
    (home / "levels").mkdir(parents=True)
    return home / "levels"


def test_every_shipped_level_passes_the_checks_of_a_players_file():
    assert [load_level(level.path) for level in campaign()] == campaign()


def test_the_campaign_opens_with_the_tutorial_and_classic_is_every_default():
    first, classic, *rest = school()
    assert first.tutorial and len(rest) == 9 and campaign()[:11] == school()
    assert classic == Level(name="classic", title=classic.title, about=classic.about, order=classic.order)


@pytest.mark.parametrize("level", campaign(), ids=lambda level: level.name)
def test_a_level_is_the_same_after_being_stored_as_a_table(level):
    assert level_from(level.table(), level.name) == level


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[pad]\nwidht = 2", "in pad: unknown key 'widht'. Did you mean 'width'?"),
        ("[wnd]", "unknown key 'wnd'. Did you mean 'wind'?"),
        ("pad.width = 0", "pad.width must be a number from 0.3 to 6, not 0."),
        ("pad.width = nan", "pad.width must be a number from 0.3 to 6, not nan."),
        ("pad.x = [1, 2, 3]", "pad.x must be one number or [low, high]"),
        ("pad.travel = 1", "pad.travel must be a list of 2 values"),
        ("pad = 3", "pad must be a table"),
        ("fuel = 1.5", "fuel must be a whole number from 1 to 20000"),
        ("fuel = true", "fuel must be a whole number"),
        ("fuel = 1\nFuel = 2", "fuel is given twice"),
        ("title = 7", "title must be text in quotes"),
        ('tutorial = "maybe"', "tutorial must be true or false"),
        ('fault.thruster = "rear"', "fault.thruster must be one of main, left, right, side"),
        ("[terrain]\npoints = []", "head each with [[terrain]]"),
        ("[[terrain]]", "terrain[1].points is missing"),
        ("[[terrain]]\npoints = [[0, 0], [1, 1], [0, 0]]", "terrain[1].points must have at least three different"),
        ("[[terrain]]\npoints = [[0, 0], [1, 1], [0, 99]]", "terrain[1].points must have y from -2 to 10"),
        (f"[[terrain]]\npoints = {[[0, 0], [1, 0], [1, 1]] * 6667}", "at most 20,000 points"),
        ("[[terrain]]\npoints = [[0, 0], [8, 0], [8, 6], [0, 6]]", "no room to start"),
        ("drone = {x = 4, y = 3}\npad = {x = 4, y = 3}", "no room to start"),
        ("size = [129, 10]", "size must be from [8, 6] to [128, 64]"),
        ("pad.x = 9", "pad.x must be from 0 to 8"),
        ("size = [16, 8]\n[[tunnel]]\npoints = [[2, 4], [17, 4]]", "tunnel[1].points must have x from 0 to 16"),
        ("[[tunnel]]\npoints = []", "tunnel[1].points must have at least one point"),
        ("[[tunnel]]\npoints = [[1, 4], [7, 4]]\n[[stop]]\nx = 4\ny = 1", "stop[1] at (4, 1) is inside the rock"),
        ("[[tunnel]]\npoints = [[1, 4], [7, 4]]\n[[stop]]\nx = 4\ny = 2.9", "stop[1] at (4, 2.9) is inside the rock"),
        ("pad = {x = 4, y = 2.85}\n[[tunnel]]\npoints = [[1, 4], [7, 4]]", "the pad is inside the rock"),
        ("pad.y = 1\n[[tunnel]]\npoints = [[1, 4], [7, 4]]", "the pad is inside the rock"),
        ("[[stop]]\nx = 4\ny = 1\n" * 13, "at most 12 of [[stop]]"),
        ("[[stop]]\nx = 4", "stop[1].y is missing"),
        ('[[stop]]\nx = 4\ny = 1\nparcel = "drop"\n' * 2, "stop[2].parcel cannot be 'drop'"),
        ("[[fan]]\nx = 4\ny = [1, 2]\npush = [0, 3]", "fan[1] blows in no space"),
        ("medals = [10, 20, 30]", "the slowest time first"),
        ('look = "lava"', "look must be one of dusk"),
        (f"[[terrain]]\npoints = {[[0, 0], [8, 1], [0, 1]] * 400}", "too tangled"),
        ("format = 3\nlava = true", "Upgrade Alight"),
        ("\n\nfuel 3", "line 3"),
        ("fuel = 3\nlook = ice\n", "The line is 'look = ice'."),
        (" \n", "the file is empty"),
        ("#" * 3_000_000, "limit of 2,048 KiB"),
        ("tutorial = 0x" + "f" * 5000, "tutorial must be true or false"),
        ("fuel" + ".a" * 990 + " = 1", "fuel must be a whole number"),
        ("fuel = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_the_file_the_key_and_what_was_expected(tmp_path, text, cause):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(AlightError) as caught:
        load_level(path)
    assert str(caught.value).startswith(f"{path}: ") and cause in str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        TEXT.replace("800", '"800"').replace("fuel", "Fuel").replace("left", " Left").replace("6, 7", "7, 6").encode(),
    ],
)
def test_a_level_is_read_as_editors_save_it_and_people_type_it(tmp_path, content):
    (path := tmp_path / "mine.toml").write_bytes(content)
    level = load_level(path)
    assert (level.title, level.fuel, level.pad.x, level.fault.thruster) == ("Café ridge", 800, (6, 7), "left")


@pytest.mark.parametrize(
    ("title", "encoding"), [("Над хребтом", "cp1251"), ("Шахта", "cp1251"), ("Crevasse à glace", "cp1252")]
)
def test_a_title_saved_by_an_old_editor_is_not_garbled(tmp_path, title, encoding):
    (path := tmp_path / "mine.toml").write_bytes(f'title = "{title}"\nabout = "Climb over the rock."'.encode(encoding))
    assert load_level(path).title == title


def test_a_level_is_known_by_its_physics_alone():
    plain = level_from({"fuel": 800, "pad": {"x": 3}}, "a")
    described = {"title": "B", "about": "C", "order": 3, "look": "ice", "medals": [3, 2, 1], "tutorial": True}
    spelt_out = {"format": 2, "fuel": 800.0, "size": [8, 6], "pad": {"x": [3.0, 3], "width": 1}, "sensors": {}}
    assert level_from(described | spelt_out, "b").identity == plain.identity == "457426f033c4c0a8"
    changes = [{"fuel": 801}, {"wind": {}}, {"drone": {"lag": 0.1}}, {"sensors": {"delay": 1}}, {"size": [9, 6]}]
    assert len({level_from(plain.table() | change, "a").identity for change in [{}, *changes]}) == 6


def test_a_table_states_format_2_only_if_it_needs_it():
    assert {level.table()["format"] for level in school()} == {1}
    for table in {"look": "ice"}, {"fuel": 1001}, {"drone": {"mass": 1.1}}, {"stop": [{"x": 1, "y": 1}]}:
        assert level_from(table, "test").table()["format"] == 2


def test_own_levels_load_by_name_and_never_take_a_name_that_is_in_use(levels):
    for name in "Sea_stack.TOML", "classic.toml", "campaign.toml", ".hidden.toml", "notes.txt":
        (levels / name).write_text("fuel = 5")
    assert {level.name for level in own_levels()[0]} == {"sea_stack", "my-classic", "my-campaign"}
    assert (load_level("classic").fuel, load_level(" My-Classic").fuel) == (1000, 5)
    assert load_level(levels / "classic.toml").name == "my-classic"
    assert load_level("sea_stack").title == "Sea stack"
    assert len(levels_named("all")) == len(levels_named("campaign")) + 3


def test_files_that_cannot_be_read_do_not_hide_the_others(levels):
    (levels / "good.toml").write_text("fuel = 5")
    (levels / "bad.toml").write_text("fool = 5")
    (levels / "folder.toml").mkdir()
    (levels / "loop.toml").symlink_to("loop.toml")
    (levels / "notepad.toml.txt").write_text("fuel = 5")
    good, problems = own_levels()
    assert (good, len(problems)) == ([load_level(levels / "good.toml")], 4)
    assert "Rename it to notepad.toml" in problems[-1]
    heard = []
    assert levels_named("all", heard.append)[-1] == good[0] and heard == problems


@pytest.mark.parametrize("load", [load_level, load_reward])
def test_a_tilde_is_the_home_folder_or_else_part_of_the_name(load, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft.toml").write_text("fuel = 5")
    assert load("~draft.toml") == load("~/~draft.toml") == load(tmp_path / "~draft.toml")


def test_a_reward_file_changes_only_the_terms_that_it_names(tmp_path):
    (path := tmp_path / "mine.toml").write_text("Off-centre = -2\nlanding = 0")
    assert load_reward(path) == {name: term.default for name, term in TERMS.items()} | {"off_centre": -2, "landing": 0}
    path.write_text("landing = 1e9")
    with pytest.raises(AlightError, match=r"mine\.toml: landing must be a number from -1000 to 1000"):
        load_reward(path)
    with pytest.raises(AlightError, match="Did you mean 'polish'"):
        load_reward("polsh")
