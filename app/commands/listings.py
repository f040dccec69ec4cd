"""The commands that list pilots, levels and algorithms."""

import sys
from typing import Any

from alight.app.commands.options import Answer, Commands, Options, command, table


def add(commands: Commands) -> None:
    command(commands, "pilots", pilots, "list the pilots")
    command(commands, "levels", levels, "list the levels")
    parser = command(commands, "algorithms", algorithms, "list the algorithms, or the settings of one")
    parser.add_argument("name", metavar="ALGORITHM", nargs="?", help="show its settings, for `alight train --set`")


def pilots(options: Options) -> Answer:
    from alight.models.store import ACE, Store
    from alight.sim.schema import table_of

    store = Store()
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
        listed.append(
            {**about, "selected": record.name == selected, "generations": kept, "results": table_of(record.results)}
        )
        rates = [f"{level} {result.landing_rate:.1%}" for level, result in record.results.items()]
        lands = ", ".join(rates[:3]) + (f" and {len(rates) - 3} more" if len(rates) > 3 else "")
        rows.append(
            [
                record.name + " *" * (record.name == selected),
                record.algorithm,
                record.best,
                f"{record.decisions:,}",
                lands,
            ]
        )
    _warn(problems)
    return Answer(
        listed,
        table(["Pilot", "Algorithm", "Generation", "Decisions", "Lands"], rows) + "\n* selected" * bool(selected),
    )


def levels(options: Options) -> Answer:
    from alight.sim.level import campaign, own_levels

    own, problems = own_levels()
    _warn(problems)
    listed = [
        {"name": each.name, "title": each.title, "about": each.about, "path": str(each.path)}
        for each in campaign() + own
    ]
    return Answer(
        listed, table(["Level", "About"], ([each["name"], each["about"] or each["title"]] for each in listed))
    )


def algorithms(options: Options) -> Answer:
    from alight.agents.catalogue import ALGORITHMS, find

    entries = [find(options.name)] if options.name else list(ALGORITHMS.values())
    listed = [
        {"name": each.name, "summary": each.summary, "actions": each.actions, "settings": each.describe()}
        for each in entries
    ]
    if options.name:
        rows = ([each["name"], each["default"], each["about"]] for each in entries[0].describe())
        return Answer(listed, table(["Setting", "Default", "Meaning"], rows))
    return Answer(listed, table(["Algorithm", "Summary"], ([each.name, each.summary] for each in entries)))


def _warn(problems: list[str]) -> None:
    for problem in problems:
        print(f"alight: left out {problem}", file=sys.stderr)
