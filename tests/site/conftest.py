import os
import shutil

import pytest

from tests.support.browser import CHROMIUM, chromium
from tests.support.command import run


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A folder with the site at a sub-path. CI sets REQUIRE_SITE, so that nothing is skipped there."""
    if not os.environ.get("REQUIRE_SITE"):
        pytest.skip("building the site takes npm, Chromium and a network; set REQUIRE_SITE=1")
    assert CHROMIUM and shutil.which("npm")
    folder = tmp_path_factory.mktemp("www")
    result = run("site", folder / "tools" / "uris")
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def browser(built):
    with chromium() as browser:
        yield browser
