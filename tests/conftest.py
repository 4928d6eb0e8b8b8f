import logging
import os
import random

import pytest


@pytest.fixture
def rng():
    """A seeded generator; set SEED to try others."""
    return random.Random(int(os.environ.get("SEED", "1")))


@pytest.fixture
def rounds():
    """Scale a property test's size by the factor in ROUNDS."""
    return lambda usual: range(int(usual * float(os.environ.get("ROUNDS", "1"))))


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    """Keep drafts and progress out of the real state folder."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("URI_PLAYGROUND_STATE", str(folder))
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    return folder
