import os
import sys

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# PyPI's torch loads triton, whose LLVM crashes beside Mesa's. Only the tests have OpenGL and torch in one process.
sys.modules["triton"] = None
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test, and every process that it starts, gets a data folder of its own."""
    folder = tmp_path / "home"
    monkeypatch.setenv("ALIGHT_HOME", str(folder))
    return folder
