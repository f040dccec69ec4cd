import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import torch

from alight.agents import catalogue
from alight.agents.rl import protocol

HERE = str(Path(__file__).parent)
sys.path.insert(0, HERE)


@pytest.fixture(autouse=True)
def one_thread_and_probes_for_workers(monkeypatch):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    monkeypatch.setenv("PYTHONPATH", HERE, prepend=os.pathsep)


@pytest.fixture
def build():
    """An algorithm by name on a probe, with the given settings where it has them."""
    with ExitStack() as cleanup:

        def built(name, probe, seed=0, inherited=None, **chosen):
            entry = catalogue.find(name)
            known = {each["name"] for each in entry.describe()}
            settings = entry.configure({key: value for key, value in chosen.items() if key in known})
            make_env = probe(entry.actions)
            return entry.build(protocol.Context(make_env, settings, seed, inherited or {}, cleanup=cleanup))

        yield built
