"""The shipped missions, their medals, and the way through them."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from stand_in import Person

from alight.app.play.campaign import Campaign
from alight.app.play.flying import Flying
from alight.app.play.logbook import Logbook
from alight.sim.constants import FRAME_S, FRAMES_PER_SECOND, FUEL_PER_FRAME, GRAVITY, MAIN_THRUST
from alight.sim.level import campaign, load_level, own_levels, school
from alight.sim.medals import medals_of, proposed
from alight.sim.replay import Replay
from alight.sim.route import length_m, lines, problem, time_limit_frames
from alight.sim.starts import fixed_start
from alight.sim.state import Outcome
from alight.sim.terrain import clearance

MISSIONS = [level for level in campaign() if level.is_mission]
RELEASED = Path(__file__).parents[1] / "samples" / "1.0-whole"
HOVERING_FUEL_PER_S = FUEL_PER_FRAME[0] * FRAMES_PER_SECOND * GRAVITY / MAIN_THRUST


def land(level, seconds=None):
    """Keep a made-up landing, by default just in time for bronze, and return the campaign as it then stands."""
    states = fixed_start(level)[np.zeros(round((seconds or medals_of(level).bronze) / FRAME_S) + 1, int)]
    states.outcome[-1] = Outcome.LANDED
    book = Logbook()
    book.keep(Replay(level, states))
    return Campaign(book)


def open_levels(progress):
    return [level.name for level in progress.levels if not progress.lock(level)]


def test_four_chapters_of_four_missions_are_four_places():
    _, *chapters = Campaign(Logbook()).chapters
    looks = [[level.look for level in chapter.levels] for chapter in chapters]
    assert looks == [[look] * 4 for look in ("mine", "ice", "volcano", "storm")]
    assert len({level.order for level in MISSIONS}) == len({level.identity for level in MISSIONS}) == 16


@pytest.mark.parametrize("level", MISSIONS, ids=lambda level: level.name)
def test_a_shipped_mission_has_room_fuel_and_time_for_bronze(level):
    assert problem(level) is None and level.about
    # The file states them so that a menu need not work out sixteen routes.
    assert level.medals == pytest.approx(proposed(level), abs=0.5)
    start, way = fixed_start(level), np.concatenate(lines(level))
    assert (start.x[0], start.y[0]) == (level.drone.x.low, level.drone.y.low)
    assert clearance(level, way.real, way.imag).min() > 0.4
    bronze, tanks = medals_of(level).bronze, 1 + sum(stop.refuel for stop in level.stop)
    assert tanks * level.fuel > 1.5 * HOVERING_FUEL_PER_S * bronze
    assert time_limit_frames(level) * FRAME_S > bronze


@pytest.mark.parametrize("name", [*(level.name for level in MISSIONS), "cave:1", "cave:2", "cave:3"])
def test_each_medal_asks_for_about_half_as_much_speed_again(name):
    level = load_level(name)
    bronze, silver, gold = medals_of(level)
    assert 1.4 < bronze / silver < 1.75 and 1.4 < silver / gold < 1.75
    assert 1.8 < length_m(level) / gold < 2.6


def test_the_stand_in_earns_bronze_on_the_first_mission():
    person = Person()
    flying = Flying(person, MISSIONS[0])
    person.fly(flying)
    assert Campaign(flying.logbook).medal(MISSIONS[0]) in (1, 2)


def test_the_next_key_leads_through_every_mission_to_the_ending_without_flight_school():
    progress, level = Campaign(Logbook()), MISSIONS[0]
    for done, expected in enumerate(MISSIONS):
        assert level == expected and not progress.complete
        assert len(open_levels(progress)) == len(school()) + min(16, 4 * (1 + (done + 1) // 4))
        progress = land(level)
        level = progress.after(level)
        assert level in (None, progress.upcoming())
    assert progress.complete and level is None


def test_one_mission_of_a_chapter_may_be_left_without_a_medal():
    first, hard, third, fourth, beyond = MISSIONS[:5]
    land(first), land(hard, medals_of(hard).bronze + 1)
    assert land(third).lock(beyond) == "Win 1 more medal in the mine to open the ice."
    assert land(fourth).after(fourth) == beyond


def test_a_chapter_in_which_the_player_has_landed_is_open():
    progress = land(load_level("labyrinth"))
    assert not progress.lock(load_level("chimney")) and progress.lock(load_level("crevasse"))


def test_a_released_data_folder_keeps_its_stars_and_all_of_its_levels_open(home):
    shutil.copytree(RELEASED, home)
    progress = Campaign(Logbook())
    assert progress.begun and progress.stars >= len(progress.bests) > 0
    assert open_levels(progress)[:11] == [level.name for level in school()]


def test_a_best_follows_a_level_whose_name_a_mission_has_taken(home):
    (home / "levels").mkdir(parents=True)
    (home / "levels" / "lighthouse.toml").write_text("fuel = 500")
    (mine,), _ = own_levels()
    progress = land(replace(mine, name="lighthouse"), 3)
    assert mine.name == "my-lighthouse" and Logbook().best(mine).header.seconds == pytest.approx(3)
    assert not progress.bests and progress.lock(load_level("lighthouse"))
