"""Tests of the Windows build. `make test-windows` runs them under Wine; other systems leave them out."""

import ctypes
import os

if os.name == "nt":
    # Wine starts its desktop from the first process that needs one. Were that a test's, it would keep its pipes open.
    ctypes.windll.user32.GetDesktopWindow()
else:
    collect_ignore_glob = ["test_*.py"]
