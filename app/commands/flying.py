"""The commands that draw the game."""

from pathlib import Path

from alight.app.commands.options import Answer, Commands, Options, add_level, add_seed, command, number


def add(commands: Commands) -> None:
    parser = command(commands, "play", play, "go straight into a flight", json=False)
    add_level(parser)
    add_seed(parser)

    parser = command(commands, "watch", watch, "watch a pilot fly", json=False)
    parser.add_argument("pilot", metavar="PILOT", nargs="?", help="the pilot to watch (default: yours, or else ace)")
    add_level(parser)
    add_seed(parser)

    parser = command(commands, "replay", replay, "open a saved flight", json=False)
    parser.add_argument("file", metavar="FILE", type=Path, help="a .replay file")

    parser = command(commands, "record", record, "make a GIF of a pilot flying")
    parser.add_argument("pilot", metavar="PILOT", help="the pilot to film")
    parser.add_argument("file", metavar="FILE.gif", type=Path, help="where to save the clip")
    add_level(parser)
    add_seed(parser, 0)
    parser.add_argument("--flights", type=number(int, 1, 20), default=3, metavar="N", help="how many (default: 3)")


def menu(options: Options) -> None:
    from alight.app.commands import window

    window.menu()


def play(options: Options) -> None:
    from alight.app.commands import window

    window.play(options.level, options.seed)


def watch(options: Options) -> None:
    from alight.app.commands import window

    window.watch(options.pilot, options.level, options.seed)


def replay(options: Options) -> None:
    from alight.app.commands import window

    window.replay(options.file)


def record(options: Options) -> Answer:
    from alight.app.commands import window

    window.record(options.pilot, options.file, options.level, options.seed, options.flights)
    return Answer({"file": str(options.file)}, f"Saved {options.file}.")
