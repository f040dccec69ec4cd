import sys

from alight.app.commands.cli import main

if __name__ == "__main__":
    sys.exit(main())
