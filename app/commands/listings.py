"""The commands that list pilots, levels and algorithms."""

from functools import cache
from typing import TYPE_CHECKING, Any

from alight.app.commands.options import Answer, Commands, Options, command, table, warn

if TYPE_CHECKING:
    from alight.agents.catalogue import Entry

RATES_SHOWN = 3
OTHER_DEFAULTS = {"several_levels": "On missions, or several levels", "textbook": "With --textbook"}


def add(commands: Commands) -> None:
    command(commands, "pilots", pilots, "list the pilots")
    command(commands, "levels", levels, "list the levels")
    parser = command(commands, "algorithms", algorithms, "list the algorithms, or the settings of one")
    parser.add_argument("name", metavar="ALGORITHM", nargs="?", help="show its settings, for `alight train --set`")


def pilots(options: Options) -> Answer:
    from alight.models.standings import identity_now, standings
    from alight.models.store import ACE, Store
    from alight.sim.schema import table_of

    store, identity_of = Store(), cache(identity_now)
    (records, problems), selected, ace = store.records(), store.selected(), store.load(ACE).card
    listed: list[dict[str, Any]] = [
        {
            "name": ACE,
            "algorithm": ace.algorithm,
            "generation": ace.generation,
            "decisions": ace.decisions,
            "shipped": True,
        }
    ]
    rows = [[ACE, ace.algorithm, ace.generation, f"{ace.decisions:,}", "ships with the game"]]
    for record in records:
        about = {
            "name": record.name,
            "algorithm": record.algorithm,
            "generation": record.best,
            "decisions": record.decisions,
        }
        kept = [generation.number for generation in record.generations]
        stands = standings(record, identity_of)
        results = {name: table_of(each.result) | {"outdated": each.outdated} for name, each in stands.items()}
        learned = [each.name for each in record.learned.values()]
        is_selected = record.name == selected
        listed.append({**about, "selected": is_selected, "generations": kept, "results": results, "learned": learned})
        rates = [
            f"{name} {each.result.landing_rate:.1%}{' (outdated)' if each.outdated else ''}"
            for name, each in stands.items()
        ]
        lands = ", ".join(rates[:RATES_SHOWN])
        if len(rates) > RATES_SHOWN:
            lands += f" and {len(rates) - RATES_SHOWN} more"
        name = f"{record.name} *" if is_selected else record.name
        rows.append([name, record.algorithm, record.best, f"{record.decisions:,}", lands])
    _warn(problems)
    text = table(["Pilot", "Algorithm", "Generation", "Decisions", "Lands"], rows)
    return Answer(listed, f"{text}\n* selected" if selected else text)


def levels(options: Options) -> Answer:
    from alight.sim.level import campaign, own_levels

    own, problems = own_levels()
    _warn(problems)
    found = campaign() + own
    listed: list[dict[str, Any]] = [
        {"name": each.name, "title": each.title, "about": each.about, "path": str(each.path)} for each in found
    ]
    if options.json:  # A mission that states no medals needs its route for them, which the table can do without.
        from alight.sim.medals import medals_of

        for entry, medals in zip(listed, map(medals_of, found), strict=True):
            entry["medals"] = medals._asdict() if medals else None
    return Answer(listed, table(["Level", "About"], ([each.name, each.about or each.title] for each in found)))


def algorithms(options: Options) -> Answer:
    from alight.agents.catalogue import ALGORITHMS, find

    entries = [find(options.name)] if options.name else list(ALGORITHMS.values())
    listed: list[dict[str, Any]] = [
        {"name": each.name, "summary": each.summary, "actions": each.actions, "settings": _settings(each)}
        for each in entries
    ]
    if not options.name:
        return Answer(listed, table(["Algorithm", "Summary"], ([each.name, each.summary] for each in entries)))
    rows = (
        [
            each["name"],
            each["default"],
            *("" if each[key] == each["default"] else each[key] for key in OTHER_DEFAULTS),
            each["about"],
        ]
        for each in listed[0]["settings"]
    )
    return Answer(listed, table(["Setting", "Default", *OTHER_DEFAULTS.values(), "Meaning"], rows))


def _settings(entry: Entry) -> list[dict[str, Any]]:
    several, textbook = entry.values({}, levels=2), entry.values({}, textbook=True)
    return [
        each | {"several_levels": several[each["name"]], "textbook": textbook[each["name"]]}
        for each in entry.describe()
    ]


def _warn(problems: list[str]) -> None:
    for problem in problems:
        warn(f"left out {problem}")
