"""How work that is shared among cores starts its processes."""

import sys

# A fork has its parent's imports at once. Python's default on Linux, a fork server, would make them again.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
