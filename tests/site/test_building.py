"""What `site` says when it cannot build."""

import sys
from pathlib import Path

import pytest

from playground.site.runtime import PACKAGES
from tests.support.command import run


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("URI_PLAYGROUND_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))


def test_a_missing_tool_is_named(tmp_path):
    result = run("site", tmp_path / "site")
    assert (result.exit_code, "needs npm. Install Node.js" in result.stderr) == (2, True)


def test_a_failed_fetch_says_what_to_do_and_leaves_nothing_behind(tmp_path):
    (npm := tmp_path / "npm").write_text(f"#!{sys.executable}\nraise SystemExit('npm error network')")
    npm.chmod(0o755)
    result = run("site", tmp_path / "site")
    assert (result.exit_code, "Check the network" in result.stderr, "npm error network" in result.stderr) == (
        2,
        True,
        True,
    )
    assert (list((tmp_path / "cache").iterdir()), (tmp_path / "site").exists()) == ([], False)


@pytest.mark.parametrize(("name", "said"), [("", "no playground's"), ("index.html", "it is a file")])
def test_nothing_of_the_users_is_overwritten(name, said, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = run("site", tmp_path / name)
    assert (result.exit_code, said in result.stderr, (tmp_path / "index.html").read_text()) == (2, True, "mine")


def test_the_site_holds_the_releases_that_ci_tests():
    assert set(PACKAGES) <= set((Path(__file__).parents[2] / ".ci" / "constraints.txt").read_text().split())
