"""Missions, races and the campaign, by the game's own rules and with no window."""

import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from stand_in import Person

from alight.app.play.campaign import Campaign, daily_challenge
from alight.app.play.flight import start_of
from alight.app.play.flying import Flying
from alight.app.play.logbook import Logbook
from alight.app.play.records import award, medal_for, verdict
from alight.app.play.tally import Tally, tally_of
from alight.app.play.watching import Watching
from alight.app.shell.clock import state_at
from alight.app.shell.preferences import Preferences
from alight.models.controller import pilot_named
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import level_from, load_level
from alight.sim.medals import medals_of
from alight.sim.replay import Replay, load_replay
from alight.sim.starts import fixed_start
from alight.sim.state import Outcome

CLASSIC = load_level("classic")
HOP = level_from(
    {"drone": {"x": 2, "y": 1.2}, "stop": [{"x": 2, "y": 0.5, "width": 1.5}], "pad": {"x": 4, "y": 0.5, "width": 1.5}},
    "hop",
)


def landing(level, seconds, **notes):
    """A made-up flight that lands after so long."""
    states = fixed_start(level)[np.zeros(round(60 * seconds) + 1, int)]
    states.outcome[-1] = Outcome.LANDED
    return Replay(level, states, **notes)


def crash_after_the_stop(person, flying):
    person.fly(flying, until=lambda: flying.splits)
    person.keyboard.clear()
    person.keyboard.press("UP")
    while not flying.flight.outcome:
        flying.update(0.1)
    person.keyboard.clear()


def test_a_missions_best_is_its_quickest_and_splits_are_taken_against_it():
    person = Person()
    flying = Flying(person, HOP)
    person.fly(flying)
    first = flying.flown.summary
    assert flying.new_best and flying.splits == [(first.splits[0], None), (first.seconds, None)]
    person.preferences = replace(person.preferences, speed=0.35)
    flying.restart()
    person.fly(flying)
    second = flying.flown.summary
    assert [split.behind for split in flying.splits] == pytest.approx(
        [second.splits[0] - first.splits[0], second.seconds - first.seconds]
    )
    assert first.seconds != second.seconds and flying.new_best == (second.seconds < first.seconds)
    assert Logbook().best(HOP).header.seconds == min(first.seconds, second.seconds)


def test_after_a_crash_the_flight_goes_on_from_the_stop_and_the_time_counts():
    person = Person()
    flying = Flying(person, HOP, rival=Store().load("ace"))
    crash_after_the_stop(person, flying)
    crashed = flying.flight.frames
    assert flying.flight.can_resume and tally_of("ace") == Tally()
    flying.resume_at_stop()
    assert flying.flight.state.x[0] == pytest.approx(2, abs=0.75) and flying.flight.frames == crashed
    person.fly(flying)
    (entry,) = Logbook().entries()
    replay = load_replay(entry.path)
    assert entry.landed and entry.header.frames > crashed + 30
    np.testing.assert_array_equal(replay.states.frame, np.arange(len(replay.states)))
    assert state_at(replay.states, crashed + 0.5).y[0] == replay.states.y[crashed]
    tally = tally_of("ace")
    assert tally.won + tally.lost == 1 and replay.rival.flier == "ace"


def test_a_race_that_is_given_up_after_a_crash_counts_once_and_follows_a_new_name():
    store, person = Store(), Person()
    store.copy("ace", "wren")
    flying = Flying(person, HOP, rival=store.load("wren"))
    crash_after_the_stop(person, flying)
    flying.restart()
    flying.leave()
    store.rename("wren", "lark")
    store.copy("lark", "chick")
    tally = tally_of("lark")
    assert (tally.won, tally.lost + tally.drawn, tally_of("chick")) == (0, 1, Tally())


@pytest.mark.parametrize(
    ("mine", "theirs", "lead", "text"),
    [
        (10, 11.5, 1, "You won by 1.50 s"),
        (12, 11.5, -1, "wren won by 0.50 s"),
        (10, 10, 0, "A dead heat"),
        (10, None, 1, "You won: wren did not land"),
        (None, 10, -1, "wren won"),
        (None, None, 0, "Neither landed"),
    ],
)
def test_a_race_says_who_won_and_by_how_much(mine, theirs, lead, text):
    own, rival = (landing(HOP, time) if time else Replay(HOP, fixed_start(HOP)) for time in (mine, theirs))
    assert verdict(replace(own, rival=replace(rival, flier="wren"))) == (lead, text)


def test_a_medal_is_won_at_its_very_time():
    level = replace(HOP, medals=(30, 20, 10))
    assert [medal_for(level, seconds) for seconds in (30.02, 30, 20.004, 10, 1)] == [0, 1, 2, 3, 3]


def test_a_controller_can_be_raced_and_its_mistake_stops_only_itself(tmp_path):
    (tmp_path / "bad.py").write_text("def control(fields):\n    return 1 / 0\n")
    controller, person = pilot_named(f"{tmp_path / 'bad.py'}:control", Store()), Person()
    flying = Flying(person, HOP, rival=controller)
    person.fly(flying)
    assert "ZeroDivisionError" in flying.ghost.problem and flying.flight.outcome == Outcome.LANDED
    watching = Watching(person, controller, CLASSIC)
    with pytest.raises(AlightError, match="ZeroDivisionError"):
        watching.update(0.1)
    assert watching.update(0.1) == []


def test_medals_open_chapters_and_the_campaign_goes_on_from_the_last_flight():
    book = Logbook()
    campaign = Campaign(book)
    school, first, second = campaign.chapters[:3]
    assert (campaign.upcoming(), campaign.begun) == (school.levels[0], False)
    assert not any(campaign.lock(level) for level in school.levels + first.levels)
    assert campaign.after(school.levels[-1]) == first.levels[0]
    for level in first.levels:
        book.keep(landing(level, medals_of(level).bronze + 1))
    campaign = Campaign(book)
    assert "medal" in campaign.lock(second.levels[0])
    assert campaign.after(first.levels[-1]) == first.levels[0] and campaign.upcoming() in first.levels
    for level in first.levels[-max(1, len(first.levels) - 1) :]:
        assert Campaign(book).lock(second.levels[0])
        book.keep(landing(level, medals_of(level).bronze - 1))
    campaign = Campaign(book)
    assert campaign.after(first.levels[-1]) == campaign.upcoming() == second.levels[0]
    assert campaign.after(campaign.levels[-1]) is None is campaign.after(HOP)


def test_each_day_has_a_mission_of_its_own():
    today, again, tomorrow = (daily_challenge(date(2027, 1, day)) for day in (4, 4, 5))
    assert today.is_mission and today.identity == again.identity != tomorrow.identity


def test_released_replays_bests_and_stars_carry_over(home):
    shutil.copytree(Path(__file__).parents[1] / "samples" / "1.0-whole", home)
    book = Logbook()
    entries = book.entries()
    assert len(entries) == 3 and all(entry.mine and entry.landed for entry in entries)
    for entry in entries:
        level = load_level(entry.level.name)
        assert book.best(level).header.score >= entry.header.score and "★" in award(level, entry.header)
    assert Campaign(book).stars > 0
    best = book.bests()[0]
    person = Person(Preferences(ghost="best", assist=best.header.assist))
    flying = Flying(person, load_level(best.level.name))
    assert flying.ghost.name == "Your best"
    np.testing.assert_allclose(start_of(flying.level, flying.seed).table[:3], flying.ghost.at(0).table[:3])
