import logging
import os
import random
from contextlib import ExitStack
from functools import cache

import pytest

from tests.oracles.environments import Oracle, is_built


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


@pytest.fixture(scope="session")
def real():
    """Give the oracle of a library by its name. CI sets REQUIRE_ORACLES, so that nothing is skipped there."""
    with ExitStack() as stack:

        @cache
        def oracle(name):
            if not is_built(name):
                stop = pytest.fail if os.environ.get("REQUIRE_ORACLES") else pytest.skip
                stop(f"{name} is not installed; run python -m tests.oracles.environments")
            return stack.enter_context(Oracle.of(name))

        yield oracle
