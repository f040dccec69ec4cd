"""Tests of the Windows build. `make test-windows` runs them under Wine; other systems leave them out."""

import os

collect_ignore_glob = [] if os.name == "nt" else ["test_*.py"]
