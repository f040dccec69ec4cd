"""Whatever is changed in a JSON file of the data folder, its reader gives something that works or an AlightError."""

import copy
import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from alight.agents.lab.comparison_files import latest_folder, load_comparison
from alight.app.editor import recovery
from alight.app.editor.document import Document
from alight.app.play.tally import count_race
from alight.app.shell.preferences import Keys, load_preferences, store_preferences
from alight.app.train.news import gather
from alight.models.standings import standings
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import load_level

CHANGES = 150
VALUES = [None, True, -1, 0, 2.5, 1e308, float("nan"), "", "x", "\0", [], [[]], [1, "x"], {}, {"x": 1}]


def read_pilot():
    record = Store().record("swift")
    standings(record)
    return [each.level() for each in record.learned.values()], record.latest


def read_comparison():
    comparison = load_comparison(latest_folder())
    return comparison.verdict(), comparison.conditions, [each.cells() for each in comparison.ranking()]


READERS = {
    "pilots/pilot-swift/pilot.json": read_pilot,
    "pilots/pilot-lark/baseline.json": lambda: [str(each) for news in gather(Store()) for each in news.changes],
    "comparisons/*/comparison.json": read_comparison,
    "drafts/*.json": lambda: [each.document.title for each in recovery.abandoned(Path("a.toml"))[0]],
    "races.json": lambda: count_race("ace", 1),
    "selected.json": lambda: Store().selected(),
    "settings.json": load_preferences,
}


def places(value):
    """Each container and key in a nested value, with few from a long list."""
    for key in value if isinstance(value, dict) else range(min(2, len(value))) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("pattern", READERS)
def test_a_changed_file_is_read_or_refused_in_words(home, pattern):
    shutil.copytree(Path(__file__).parents[1] / "samples" / "1.0-whole", home)
    Store().save(Store().record("swift"))
    store_preferences(keys=Keys(main=("UP", "I")))
    count_race("ace", 1)
    (document := Document.new()).change(load_level("storm"))
    recovery.Keeper().close(document)
    (file,), chance = home.glob(pattern), random.Random(0)
    whole = json.loads(file.read_bytes())
    READERS[pattern]()
    for _ in range(CHANGES):
        changed = [copy.deepcopy(whole)]
        container, key = chance.choice(list(places(changed)))
        container[key] = chance.choice(VALUES)
        if container is not changed and chance.random() < 0.1:
            del container[key]
        file.write_text(json.dumps(changed[0]))
        with suppress(AlightError):
            READERS[pattern]()
