"""The command that looks for bugs in an algorithm."""

import json
import sys
import textwrap

from alight.app.commands.options import Commands, Options, add_seed, add_settings, command, number, settings_from, table
from alight.app.commands.own_code import own_code

MORE = """\
It trains the algorithm on tiny tasks whose true values are known, and says which idea is broken.
It exits with 1 if one is. An algorithm that learns very slowly may need more --seconds.

examples:
  alight check actor_critic.py:ActorCritic
  alight check ppo --set objective=kl"""


def add(commands: Commands) -> None:
    parser = command(commands, "check", check, "look for the usual bugs in an algorithm", more=MORE)
    named = parser.add_mutually_exclusive_group(required=True).add_argument
    named("name", nargs="?", metavar="ALGORITHM", help="FILE.py:CLASS, or a name from `alight algorithms`")
    named("--algorithm", help="the same, as in `alight train`")
    add_settings(parser, "change a setting, as for `alight train`")
    parser.add_argument(
        "--seconds",
        type=number(float, 0.1, 3600),
        default=10.0,
        metavar="S",
        help="the processor time that the algorithm has to learn the values (default: 10)",
    )
    add_seed(parser, 0)


def check(options: Options) -> None:
    from alight.agents import catalogue

    with own_code():
        entry, chosen = catalogue.find(options.name or options.algorithm), settings_from(options.set)
        entry.values(chosen)  # A wrong setting is refused before torch loads.

        from alight.agents.check.ideas import IDEAS
        from alight.agents.check.probes import Check

        results, fault = Check(entry, chosen, options.seed, options.seconds).run()
    if options.json:
        about = {"algorithm": entry.name, "seed": options.seed, "passed": not fault, "ideas": results}
        print(json.dumps(about | {"broken": fault and fault.idea, "finding": fault and fault.text}))
    else:
        print(table(["Result", "Idea"], ([result, IDEAS[idea]] for idea, result in results.items())), end="\n\n")
        print(textwrap.fill(fault.text, 100) if fault else f"{entry.name} passes.")
    if fault:
        sys.exit(1)
