"""What is told of a run, of a career and of the time away, with no window."""

from dataclasses import replace

import pytest

from alight.app.drawing import theme
from alight.app.hangar.career import career_of
from alight.app.jobs.following import FollowedRun
from alight.app.play.logbook import Logbook
from alight.app.train.milestones import goals_for, milestones_in
from alight.app.train.news import Change
from alight.app.train.story import Story
from alight.app.train.words import outcome_of
from alight.models import runs
from alight.models.record import Generation, Record, Result
from alight.models.store import ACE_FILE, Store
from alight.sim.level import level_from, load_level

MINE = {
    "title": "Deep Mine",
    "size": [16, 6],
    "medals": [30, 25, 20],
    "drone": {"x": 2, "y": 2},
    "pad": {"x": 14, "y": 1},
}


def check(generation, rate, hovering=None, seconds=None, score=0.0):
    figures = {"landing_rate": rate, "hovering": rate if hovering is None else hovering, "mean_seconds": seconds}
    counters = {"seconds": generation / 2, "decisions": generation, "flights": 100 * generation}
    about = {"event": "check", "generation": generation, "best": generation, "levels": {"classic": rate}}
    return {**about, "score": score, **figures, **counters}


def named(checks, level, yours=None):
    return [(each.name, each.generation) for each in milestones_in(checks, goals_for([level], yours))]


@pytest.fixture
def follow():
    """A run of wren, whose four generations all fly as ace does, from the events of its log."""
    store = Store()
    record = replace(store.copy("ace", "wren"), generations=())
    for number in range(4):
        generations = (*record.generations, Generation(number))
        record = store.save(replace(record, generations=generations, best=number), ACE_FILE.read_bytes())

    def follow(*events):
        reporter = runs.Reporter(store.folder("wren"))
        for event in events:
            reporter.write({"seconds": 9, "decisions": 9, "flights": 9, **event})
        return FollowedRun(store, "wren", log=runs.RunLog(reporter.path))

    return follow


def test_each_milestone_goes_to_the_first_generation_that_reached_it():
    checks = [check(0, 0), check(1, 0, 0.2), check(2, 0.1), check(3, 0), check(4, 0.95, score=70)]
    expected = [("First hover", 1), ("First landing", 2), ("Half landed", 4), ("Nine in ten landed", 4)]
    assert named(checks, load_level("classic"), yours=71) == expected
    assert named(checks, load_level("classic"), yours=69) == [*expected, ("Beat your score", 4)]


def test_what_a_pilot_could_already_do_is_no_milestone_and_a_lucky_time_beats_nobody():
    checks = [check(7, 0.3, seconds=19), check(8, 0.6, seconds=26), check(9, 0.8, seconds=23)]
    assert named(checks, level_from(MINE, "mine"), yours=24.1) == [
        ("Half landed", 8),
        ("Bronze pace", 8),
        ("Silver pace", 9),
        ("Beat your time", 9),
    ]


def test_the_figures_and_milestones_keep_to_the_generation_in_view(follow):
    story = Story(
        follow(check(0, 0), check(1, 0, 0.5), check(2, 0.2), check(3, 1)), [load_level("classic")], lambda _: None
    )

    def after_next_swarm():
        story.lapse.next()
        story.update(0)
        return story.check["generation"], [each.name for each in story.told]

    story.update(0)
    assert after_next_swarm() == (0, [])
    assert after_next_swarm() == (1, [])
    assert after_next_swarm() == (2, ["First hover"])
    while not story.lapse.swarm.landed:
        assert not story.update(0)
        story.lapse.step()
    assert story.update(0) and story.announced.name == "First landing"
    story.update(10)
    assert story.announced is None
    story.lapse.replay()
    story.update(0)
    assert story.told == []


def test_a_milestone_is_named_only_once_the_swarm_has_shown_it(follow):
    story = Story(follow(check(0, 0), check(1, 1)), [load_level("classic")], lambda _: None)
    story.update(0)
    story.lapse.skip()
    landed_at = {}
    while len(landed_at) < 4:
        story.lapse.step()
        story.update(0)
        landed_at = {each.name: story.lapse.swarm.landed for each in story.told} | landed_at
    assert 0 < landed_at["First landing"] < 50 <= landed_at["Half landed"] < 90 <= landed_at["Nine in ten landed"]


def test_a_milestone_is_not_announced_over_another_generation(follow):
    story = Story(follow(check(0, 0), check(1, 0.2), check(2, 0.3)), [load_level("classic")], lambda _: None)
    while not story.update(0):
        story.lapse.step()
    story.lapse.skip()
    story.update(0)
    assert (story.lapse.generation, story.announced) == (2, None)


def test_the_swarm_is_sent_to_the_level_on_which_a_run_is_stuck(follow):
    notice = {"event": "notice", "text": "Stuck on storm.", "level": "storm", "ends": [[1, 2]]}
    run = follow(check(3, 1), notice, {"event": "notice", "text": "x.toml was left out."})
    story = Story(run, [load_level(name) for name in ("classic", "wind", "storm")], lambda _: None)
    story.update(0)
    story.lapse.skip()
    assert (story.level.name, story.stuck["ends"], story.notices) == ("storm", [[1, 2]], ["x.toml was left out."])
    story.lapse.next_level()
    assert (story.level.name, story.stuck) == ("classic", None)


@pytest.mark.parametrize(
    ("rate", "colour", "advised"), [(0.0, theme.BAD, True), (0.5, theme.ACCENT, True), (0.97, theme.GOOD, False)]
)
def test_only_a_run_that_learned_ends_in_the_colour_of_success(follow, rate, colour, advised):
    run = follow({"event": "end", "reason": "seconds", "error": None, "generation": 3, "landing_rate": rate})
    text, shown = outcome_of(run)
    assert (shown, "train again" in text) == (colour, advised)


@pytest.mark.parametrize(
    ("before", "after", "yours", "words"),
    [
        ((0, None), (0, None), None, ""),
        ((0.99, 24.1), (0.98, 24.08), 20, ""),
        ((1, 24.1), (1, 21.7), 22, "24.1 s to 21.7 s, now ahead of you"),
        ((1, 24.1), (1, 21.7), 25, "24.1 s to 21.7 s"),
        ((1, 24.1), (1, 21.7), None, "24.1 s to 21.7 s"),
        ((0.1, None), (0.9, 28), 20, "lands 10% to 90%, now finishes in 28.0 s"),
        ((0.9, 28), (0.7, None), 20, "lands 90% to 70%"),
    ],
)
def test_news_is_only_what_has_changed(before, after, yours, words):
    results = [Result(1, 100, rate, 50, fixed_seconds=seconds) for rate, seconds in (before, after)]
    assert Change(level_from(MINE, "mine"), *results, yours).words == words


def test_a_career_has_medals_for_missions_and_stars_for_the_rest():
    levels = [level_from(MINE, "mine"), *map(load_level, ("classic", "storm", "wind"))]
    results = [Result(1, 9, 1, 50, fixed_seconds=24), Result(1, 9, 1, 80), Result(1, 9, 0.3, 20)]
    record = Record(
        algorithm="ppo", results={level.identity: each for level, each in zip(levels, results, strict=False)}
    )
    career = career_of(record, levels, Logbook())
    assert [line.its.text for line in career] == ["Silver  24.00 s", "★★★  80", "Lands 30%", "-"]
    assert [(line.its.medal, line.lead) for line in career] == [(2, 1), (0, 1), (0, 0), (0, 0)]
