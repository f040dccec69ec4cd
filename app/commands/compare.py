from alight.app.commands.options import Commands


def add(commands: Commands) -> None:
    pass
