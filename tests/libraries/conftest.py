import os
from contextlib import ExitStack
from functools import cache

import pytest

from tests.oracles.environments import Oracle, is_built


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
