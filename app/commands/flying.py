"""The commands that draw the game."""

from pathlib import Path

from alight.app.commands.options import Answer, Commands, Options, add_level, add_seed, command, number
from alight.app.commands.own_code import add_sensors, own_code


def add(commands: Commands) -> None:
    parser = command(commands, "play", play, "go straight into a flight", json=False)
    add_level(parser)
    add_seed(parser)
    about = "race a pilot, a controller (FILE.py:NAME) or a .replay file, which brings its level"
    parser.add_argument("--rival", metavar="RIVAL", help=about)
    add_sensors(parser)

    parser = command(commands, "watch", watch, "watch a pilot fly", json=False)
    parser.add_argument("pilot", metavar="PILOT", nargs="?", help="a pilot or FILE.py:NAME (default: yours, or ace)")
    add_level(parser)
    add_seed(parser)
    add_sensors(parser)

    parser = command(commands, "replay", replay, "open a saved flight", json=False)
    parser.add_argument("file", metavar="FILE", type=Path, help="a .replay file")

    parser = command(commands, "edit", edit, "draw a level", json=False)
    about = "a level's file, which need not exist yet, or the name of a level (default: an empty cave)"
    parser.add_argument("file", metavar="FILE.toml", nargs="?", help=about)

    parser = command(commands, "record", record, "make a GIF of a pilot flying, or of a replay")
    parser.add_argument("pilot", metavar="PILOT", help="the pilot to film, FILE.py:NAME, or a .replay file")
    parser.add_argument("file", metavar="FILE.gif", type=Path, help="where to save the clip")
    add_level(parser)
    add_seed(parser, 0)
    about = "how many (default: 3, and 1 on a mission)"
    parser.add_argument("--flights", type=number(int, 1, 20), metavar="N", help=about)
    add_sensors(parser)


def menu(options: Options) -> None:
    from alight.app.commands import window

    window.menu()


def play(options: Options) -> None:
    from alight.app.commands import window

    with own_code(options.sensors):
        window.play(options.level, options.seed, options.rival)


def watch(options: Options) -> None:
    from alight.app.commands import window

    with own_code(options.sensors):
        window.watch(options.pilot, options.level, options.seed)


def replay(options: Options) -> None:
    from alight.app.commands import window

    window.replay(options.file)


def edit(options: Options) -> None:
    from alight.app.commands import window

    window.edit(options.file)


def record(options: Options) -> Answer:
    from alight.app.commands import window

    with own_code(options.sensors):
        window.record(options.pilot, options.file, options.level, options.seed, options.flights)
    return Answer({"file": str(options.file)}, f"Saved {options.file}.")
