"""The rules of the playing side, without a window."""

import json
import subprocess
import sys
import time
import weakref
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import stand_in
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alight.app.drawing.typeset import pen_places, wrapped
from alight.app.play import logbook
from alight.app.play.assist import LEAN, throttles_for
from alight.app.play.controllers import Piloted
from alight.app.play.flight import Flight, Forecast, flown_by, start_of
from alight.app.play.logbook import Logbook
from alight.app.play.playback import Playback
from alight.app.play.records import stars_for
from alight.app.shell.preferences import Keys, Preferences, load_preferences, store_preferences
from alight.models.store import Store
from alight.sim import schema
from alight.sim.errors import AlightError
from alight.sim.level import load_level
from alight.sim.state import Outcome

CLASSIC = load_level("classic")
sharing_a_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


class Held:
    """A controller that holds some keys."""

    out_of_time = False

    def __init__(self, *keys, assist=False):
        self.keys, self.assist = np.array([keys]), assist

    def throttles(self, world):
        return throttles_for(self.keys, world.state, self.assist)


@pytest.fixture(scope="module")
def landings():
    """The player's landings on classic, worst first."""
    flights = [replace(flight, flier="") for flight in stand_in.fly(CLASSIC, 8, 0) if flight.outcome == Outcome.LANDED]
    return sorted(flights, key=lambda flight: flight.header.score)


@pytest.mark.parametrize(("level", "least"), [("first-flight", 0.95), ("classic", 0.8)])
def test_the_stand_in_wins_with_the_default_settings(level, least):
    flights = stand_in.fly(load_level(level), 200, seed=500)
    assert np.mean([flight.outcome == Outcome.LANDED for flight in flights]) >= least


@pytest.mark.parametrize(("speed", "late", "held"), [(0.5, 6, 3), (1, 12, 5)])
def test_the_stand_in_sees_late_and_holds_its_keys(speed, late, held):
    rising, falling = start_of(CLASSIC, 0), start_of(CLASSIC, 0)
    rising.vy[...], falling.vy[...] = 9, -9
    person = stand_in.StandIn(CLASSIC, 1, speed, assist=True)
    thrust = [person.keys(falling if frame == 20 else rising)[0, 0] for frame in range(60)]
    assert np.flatnonzero(thrust).tolist() == list(range(20 + late, 20 + late + held))


@pytest.mark.parametrize(("keys", "lean"), [((0.5, 0, 0), 0), ((0.5, 1, 0), LEAN), ((0.5, 0, 1), -LEAN)])
def test_the_assist_holds_the_lean_that_is_asked_for(keys, lean):
    start = start_of(load_level("first-flight"), 0)
    start.angle[...], start.y[...] = 0.5, 5
    flight = Flight(CLASSIC, start, Held(*keys, assist=True))
    for _ in range(55):
        flight.step()
    assert flight.state.tilt[0] == pytest.approx(lean, abs=0.04)
    assert flight.state.fuel[0] < 1000 - 2 * flight.history.main.sum()


@pytest.mark.parametrize("name", ["classic", "storm", "parcel"])
def test_the_predicted_path_is_what_then_happens(name):
    level = load_level(name)
    flight = Flight(level, start_of(level, 1), Held(0.3, 1, 0))
    for _ in range(15):
        flight.step()
    track, crashes = Forecast(level, flight.state).of(flight.state)
    flight.controller = Held(0, 0, 0)
    for _ in range(track.shape[1]):
        flight.step()
    np.testing.assert_allclose(
        [flight.history.x[16:], flight.history.y[16:]], track, atol=0.01 if level.cargo else 1e-6
    )
    assert crashes == flight.outcome.crashed


def test_a_watched_flight_is_the_flight_of_the_environment():
    ace = Store().load("ace")
    env = gymnasium.make("alight.sim.env:Alight-v0", fields=ace.card.fields)
    observation, over = env.reset(seed=4)[0], False
    while not over:
        observation, _, over, _, _ = env.step(ace.run(observation[None])["thrusters"][0] > 0.5)
    flown = flown_by(ace, CLASSIC, start_of(CLASSIC, 4))
    np.testing.assert_allclose(ace.observe(CLASSIC, flown.states[-1])[0], observation, atol=1e-5)


def test_only_a_pilot_runs_out_of_time():
    class Idle:
        card = Store().load("ace").card

        def begin(self):
            return self

        def throttles(self, level, state):
            return np.array([[state.vy[0] < 0, 0, 0]])

    by_hand = Flight(CLASSIC, start_of(CLASSIC, 0), Held(0, 0, 0))
    for _ in range(920):
        by_hand.controller = Held(by_hand.state.vy[0] < 0, 0, 0)
        by_hand.step()
    assert by_hand.outcome == Outcome.FLYING
    piloted = Flight(CLASSIC, start_of(CLASSIC, 0), Piloted(Idle()))
    while not piloted.outcome:
        piloted.step()
    assert (piloted.outcome, piloted.frames) == (Outcome.TIMED_OUT, 900)


def test_seeking_shows_what_playing_shows(landings):
    played, sought = Playback(landings[0].states), Playback(landings[0].states)
    frames = [step for _ in range(50) for step in played.play(1 / 144)]
    sought.seek(1e9)
    sought.seek(played.position)
    np.testing.assert_array_equal(played.shown.table, sought.shown.table)
    assert [after.frame[0] for _, after in frames] == list(range(1, 21))


def test_the_logbook_is_bounded_and_keeps_the_best(landings, monkeypatch):
    monkeypatch.setattr(logbook, "MOST_RECENT", 3)
    book = Logbook()
    landings[0].save(book.folder / "from a friend.replay")
    kept = book.keep(landings[-1])
    for flight in landings[:-1]:
        book.keep(flight)
    assert len(book.entries()) == 5
    assert book.best(CLASSIC).path == kept
    assert (book.folder / "from a friend.replay").exists()


def test_a_flight_that_is_no_longer_kept_leaves_memory_too(landings):
    book = Logbook()
    path = book.keep(landings[0])
    entry = weakref.ref(book.entries()[0])
    assert Logbook().entries() == [entry()]
    path.unlink()
    assert book.entries() == []
    assert entry() is None


def test_a_best_belongs_to_the_player_and_to_the_level_as_flown(landings):
    book = Logbook()
    book.keep(replace(landings[-1], flier="ace"))
    book.keep(landings[0])
    assert book.best(replace(CLASSIC, title="Renamed")).header.score == landings[0].header.score
    assert book.best(replace(CLASSIC, fuel=500)) is None
    assert book.best(CLASSIC, seed=99) is None


def test_a_best_outlives_an_edit_of_its_level_and_the_undoing(landings, monkeypatch):
    monkeypatch.setattr(logbook, "MOST_RECENT", 2)
    book, edited = Logbook(), replace(CLASSIC, fuel=900)
    kept = book.keep(landings[-1])
    for flight in landings[:3]:
        book.keep(flight)
    for flight in landings[:3]:
        book.keep(replace(flight, level=edited))
    assert book.best(CLASSIC).path == kept != book.best(edited).path


def test_only_bests_on_levels_in_no_list_are_ever_dropped(landings, monkeypatch):
    monkeypatch.setattr(logbook, "MOST_RECENT", 1)
    monkeypatch.setattr(logbook, "MOST_UNLISTED_BESTS", 2)
    book, levels = Logbook(), [replace(CLASSIC, fuel=fuel) for fuel in (1000, 999, 998, 997)]
    for level in levels:
        book.keep(replace(landings[0], level=level))
    assert [bool(book.best(level)) for level in levels] == [True, False, True, True]


def test_a_wrong_clock_loses_no_later_flight(landings, monkeypatch):
    monkeypatch.setattr(logbook, "MOST_RECENT", 4)
    book, now, kept = Logbook(), time.time(), []
    for ahead in (4 * [4e7]) + (4 * [0]):
        monkeypatch.setattr(time, "time", lambda ahead=ahead: now + ahead)
        kept.append(book.keep(replace(landings[0], states=landings[0].states[:5])))
    assert [entry.path for entry in book.entries()] == kept[:3:-1]


def test_records_with_and_without_the_assist_are_apart(landings, monkeypatch):
    monkeypatch.setattr(logbook, "MOST_RECENT", 1)
    book = Logbook()
    unaided, aided = book.keep(replace(landings[0], assist=False)), book.keep(landings[-1])
    book.keep(landings[1])
    assert [book.best(CLASSIC, assist=assist).path for assist in (False, True, None)] == [unaided, aided, aided]


def test_two_windows_lose_neither_scores_nor_settings():
    script = """if True:
        import sys
        from dataclasses import replace
        from alight.app.play import logbook
        from alight.app.shell import preferences
        import stand_in
        from alight.sim.level import load_level
        level, setting = sys.argv[1:]
        flights = stand_in.fly(load_level(level), 40, 0)
        print(max(flight.header.score for flight in flights), flush=True)
        input()
        for number, flight in enumerate(flights, 1):
            logbook.Logbook().keep(replace(flight, flier=""))
            preferences.store_preferences(**{setting: 0.2 + number / 100})
            assert getattr(preferences.load_preferences(), setting) == 0.2 + number / 100
    """
    jobs = {"classic": "speed", "first-flight": "volume"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(stand_in.__file__).parent}
    windows = [subprocess.Popen([sys.executable, "-c", script, *job], **pipes) for job in jobs.items()]
    highest = [float(window.stdout.readline()) for window in windows]
    for window in windows:
        window.stdin.write(b"\n")
        window.stdin.close()
    assert [window.wait() for window in windows] == [0, 0]
    assert [Logbook().best(load_level(name)).header.score for name in jobs] == highest
    assert (load_preferences().speed, load_preferences().volume) == pytest.approx((0.6, 0.6))


@sharing_a_folder
@given(st.integers(0, 1500), st.binary(max_size=4), st.integers(0, 4))
def test_a_damaged_replay_is_reported_and_left_alone(landings, at, noise, cut):
    book = Logbook()
    path = book.folder / f"20200101-000000-{at:06x}{cut:02x}.replay"
    landings[0].save(path)
    whole = path.read_bytes()
    path.write_bytes(whole[:at] + noise + whole[at + cut :])
    assert len(book.entries()) + len(book.problems) == 1
    assert all(path.name in problem for problem in book.problems)
    book.bests()
    path.unlink()


def test_stars_follow_the_score_as_it_is_shown():
    assert [stars_for(score) for score in (0, 54.4, 54.6, 75)] == [1, 1, 2, 3]


@pytest.mark.parametrize(
    "content", ["{", '{"format": 99}', '{"sped": 1}', '{"speed": 9}', '{"keys": {"main": ["R", "W"]}}']
)
def test_settings_that_cannot_be_read_are_never_overwritten(home, content):
    home.mkdir()
    (home / "settings.json").write_text(content)
    with pytest.raises(AlightError, match=r"settings\.json"):
        store_preferences(volume=0.1)
    assert (home / "settings.json").read_text() == content


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["main", "left", "x"]), inner),
    max_leaves=5,
)


@sharing_a_folder
@given(st.dictionaries(st.sampled_from(list(schema.table_of(Preferences()))), json_values, max_size=2))
def test_any_settings_file_is_refused_or_survives_saving(home, table):
    home.mkdir(exist_ok=True)
    (home / "settings.json").write_text(json.dumps(table))
    try:
        loaded = load_preferences()
    except AlightError as error:
        assert any(name[:3] in str(error) for name in table)
    else:
        store_preferences()
        assert load_preferences() == loaded


def test_a_key_in_use_changes_places():
    assert Keys().bound("main", 1, "A") == Keys(main=("up", "a"), left=("left", "w"))


@given(st.text("ab W.", max_size=80), st.integers(20, 300))
def test_wrapped_text_fits_and_loses_nothing(text, width):
    lines = wrapped(text, 17, False, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(pen_places(line, 17, False)[-1] <= width for line in lines)
