"""`check` on projects: what fails, what is left out, pins, and fixes that reach the source."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.source import CannotPatch
from playground.workspace.patching import patches_for
from playground.workspace.sources import open_file
from tests.support.command import records, run
from tests.support.driver import running
from tests.support.projects import write

APP = "from mcp.server import MCPServer\nmcp = MCPServer('wiki')\n"
PAGES = "from .app import mcp\n\n\n@mcp.resource('wiki://{+page}')  # Café.\ndef page(page: str): ...\n"
BROKEN = PAGES.replace("{+page}", "{page*}")
PROJECT = {
    "pyproject.toml": '[project]\ndependencies = ["mcp==2.4.1"]\n',
    "wiki/__init__.py": "from . import pages\n",
    "wiki/app.py": APP,
    "wiki/pages.py": PAGES,
    "scripts/old.py": "print 'unrelated'",
    "scripts/aws.py": "import boto3\ns3 = boto3.resource('s3')",
}
PINS = 'format = 1\nsource = "."\n[[uris]]\nuri = "wiki://a/b"\nhandler = "page"\narguments = { page = "a/b" }\n'
ALONE = APP + BROKEN.partition("\n")[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, PROJECT))
    return tmp_path


def failures(*arguments):
    found = records(run("check", *(arguments or ["."]), "--json"))
    return [(each["code"], each["file"], each["line"]) for each in found if each["severity"] != "note"]


def test_a_folder_is_one_server_whose_resources_name_their_files():
    assert "wiki/pages.py:4" in run("match", ".", "wiki://a/b").output
    assert "Checked 1 resource" in run("check", ".", "wiki/pages.py").output


@pytest.mark.parametrize("source", ["scripts", "scripts/old.py", "scripts/aws.py"])
def test_what_declares_no_resource_never_fails_and_says_so(source):
    result = run("check", source)
    assert (result.exit_code, "No resource was found" in result.output) == (0, True)


@pytest.mark.parametrize(
    ("source", "message"), [("wikki", "no such file or folder"), ("notes.txt", "it is not a folder")]
)
def test_what_is_no_source_is_an_error(source, message, folder):
    (folder / "notes.txt").touch()
    for command in (["check", source], ["match", source, "a://b"]):
        result = run(*command)
        assert (result.exit_code, message in result.output) == (2, True)


@pytest.mark.parametrize(
    "files",
    [
        {"tests/server.py": ALONE},
        {"test_server.py": ALONE},
        {"build/server.py": ALONE, ".gitignore": "/build/\r\n"},
        {"a/server.py": ALONE, "a/.gitignore": "*.py"},
        {"examples/server.py": ALONE, "pyproject.toml": '[tool.uri-playground]\nexclude = ["examples/"]'},
    ],
    ids=range(5),
)
def test_what_is_skipped_unless_it_is_named(files, folder):
    write(folder, files)
    name = next(iter(files))
    assert (failures(), failures(name)) == ([], [("unsupported-explode", name, 5)])


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[tool.uri-playground]\nignore = ["unsupported-explode"]'},
        {"pyproject.toml": '[tool.uri-playground]\nlibrary = "fastmcp4"'},
        {"wiki/pages.py": BROKEN.replace("Café.", "uri-playground: ignore[overlap, unsupported-explode]")},
        {"wiki/pages.py": BROKEN.replace("@mcp", "# uri-playground: ignore[unsupported-explode]\n@mcp")},
    ],
    ids=range(4),
)
def test_settings_and_comments(files, folder):
    write(folder, {"wiki/pages.py": BROKEN})
    assert failures() == [("unsupported-explode", "wiki/pages.py", 4)]
    write(folder, files)
    assert failures() == []


@pytest.mark.parametrize("table", ["exclude = 'a'", "libary = 'mcp1'", "library = 'flask'", "ignore = ['nothing']"])
def test_bad_settings_are_named(table, folder):
    write(folder, {"pyproject.toml": f"[tool.uri-playground]\n{table}"})
    assert run("check", ".").exit_code == 2


def test_annotations_for_a_pull_request(folder):
    write(folder, {"wiki/pages.py": BROKEN})
    (line,) = run("check", ".", "--format", "github").stdout.splitlines()
    assert line.startswith("::error file=wiki/pages.py,line=4,title=unsupported-explode::wiki://{page*}: ")
    assert "%0AFix: " in line


@pytest.mark.parametrize(("old", "new"), [("{+page}", "{page}"), ("def page", "def other"), ("str", "list[str]")])
def test_pins_follow_the_source(old, new, folder):
    write(folder, {"wiki.uris.toml": PINS})
    assert failures() == []
    write(folder, {"wiki/pages.py": PAGES.replace(old, new)})
    assert ("expectation", "wiki.uris.toml", 3) in failures()


def test_a_pin_holds_the_arguments(folder):
    write(folder, {"wiki.uris.toml": PINS.replace('page = "a/b"', 'page = "a"')})
    assert "Expected page = 'a' for wiki://a/b, but it is 'a/b'" in run("check", "wiki.uris.toml").output


def test_the_pre_commit_hook(folder, tmp_path_factory):
    """pre-commit runs the hook as it is published, but from this environment rather than one that it installs."""
    hook = (
        (Path(__file__).parents[2] / ".pre-commit-hooks.yaml")
        .read_text()
        .replace("language: python", "language: system")
    )
    config = "repos:\n- repo: local\n  hooks:\n" + "".join(f"  {line}\n" for line in hook.splitlines())
    (folder / ".git").rmdir()
    (folder / ".pre-commit-config.yaml").write_text(config)
    (folder / "wiki.uris.toml").write_text(PINS)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("hooks"))}
    subprocess.run(["git", "init", "-q"], check=True)
    for text, status in ((PAGES, 0), (PAGES.replace("{+page}", "{page}"), 1)):
        (folder / "wiki/pages.py").write_text(text, "utf-8")
        subprocess.run(["git", "add", "-A"], check=True)
        done = subprocess.run(
            [sys.executable, "-m", "pre_commit", "run"], env=env, capture_output=True, text=True, check=False
        )
        assert (done.returncode, "[expectation]" in done.stdout) == (status, bool(status)), done.stdout


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n", 1).rstrip().encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
        lambda text: text.replace("@mcp.resource('", "\f\né = 1\n@mcp.resource(name='é', uri=r'").encode(),
        lambda text: text.replace("'", '"""').encode(),
    ],
    ids=["plain", "bom and crlf", "mixed", "cr", "latin-1", "accents before it", "triple quotes"],
)
def test_a_fix_changes_only_the_literal(saved_as, folder):
    (file := folder / "wiki/pages.py").write_bytes(saved_as(BROKEN))
    shown = run("check", ".", "--diff")
    assert (shown.exit_code, "+++ b/wiki/pages.py" in shown.stdout, file.read_bytes()) == (1, True, saved_as(BROKEN))
    assert (run("check", ".", "--fix").exit_code, file.read_bytes()) == (0, saved_as(PAGES))


@pytest.mark.parametrize(
    "uri", ["'wiki://' + '{page*}'", "'wiki://' '{page*}'", "'wiki://{other}'", "'wiki://{page}{x}'"]
)
def test_what_is_computed_or_has_several_answers_is_not_fixed(uri, folder):
    (file := folder / "wiki/pages.py").write_text(text := PAGES.replace("'wiki://{+page}'", uri), "utf-8")
    assert (run("check", ".", "--fix").exit_code, file.read_text("utf-8")) == (1, text)


def test_a_handler_that_takes_a_list_is_given_one(folder):
    write(folder, {"wiki/pages.py": PAGES.replace("{+page}", "a/{page*}").replace("str", "list[str]")})
    assert run("check", ".", "--fix").exit_code == 0
    assert records(run("match", ".", "wiki://a/b/c", "--json"))[0]["arguments"] == {"page": ["b", "c"]}


def test_a_file_that_changed_meanwhile_is_refused(folder):
    opened = open_file(folder)
    (resource,) = opened.workspace.server.resources
    write(folder, {"wiki/pages.py": PAGES + "# More."})
    with pytest.raises(CannotPatch, match="changed since it was read"):
        list(patches_for([(resource, resource._replace(template="wiki://{page}"))], opened.texts))


async def test_the_app_writes_a_fix_saves_pins_and_follows_every_file(folder):
    write(folder, {"wiki/pages.py": PAGES.replace("{+page}", "{page}")})
    async with running(open_file(folder).with_uris(["wiki://a/b"])) as user:
        await user.sees("wiki/pages.py:4")
        await user.press("f4", "f12")
        await user.sees("+@mcp.resource('wiki://{+page}')")
        await user.click_on("Cancel")
        assert "{page}" in (folder / "wiki/pages.py").read_text("utf-8")
        await user.press("f12")
        await user.sees("Enter accepts")
        await user.press("enter")
        await user.until(lambda: user.session.opened.workspace.server == user.session.server)
        assert (folder / "wiki/pages.py").read_text("utf-8") == PAGES
        await user.press("f9", "ctrl+s")
        await user.sees("Save the workspace")
        await user.press("ctrl+a")
        await user.type("wiki\n")
        await user.is_told("Saved")
        saved = (folder / "wiki.uris.toml").read_text()
        assert saved == PINS.replace("[[", "\n[[").replace("handler", 'expect = "served"\nhandler')
        write(folder, {"wiki/app.py": APP + "@mcp.resource('wiki://a/b')\ndef first(): ..."})
        await user.sees("1 not as pinned")
        await user.type("/edited")
        await user.press("ctrl+s")
        await user.click_on("Save a copy")
        await user.until(lambda: "/edited" in (folder / "wiki.uris.toml").read_text())
    assert len(open_file(folder / "wiki.uris.toml").workspace.server.resources) == 2


@pytest.mark.parametrize("holder", ["U = 'w://{a'\nif True:", "for U in ['w://{a']:"])
def test_a_literal_that_another_resource_is_made_from_stays(holder, folder):
    text = f"{APP}def f(a): ...\n{holder}\n    mcp.resource(U)(f)\n    mcp.resource(U + '}}/b')(f)\n"
    write(folder, {"wiki/app.py": text})
    assert (run("check", ".", "--fix").exit_code > 0, (folder / "wiki/app.py").read_text()) == (True, text)


async def test_the_note_on_the_assumed_release_goes_once_another_library_is_chosen(folder):
    write(folder, {"lone/server.py": "from fastmcp import FastMCP\nmcp = FastMCP()\nmcp.resource('a://b')(lambda: '')"})
    async with running(open_file(folder / "lone")) as user:
        await user.sees("No release is pinned")
        await user.press("f6")
        await user.click_on("FastMCP 3")
        await user.until(lambda: "No release is pinned" not in user.screen)
