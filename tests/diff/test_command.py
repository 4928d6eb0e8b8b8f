"""`uri-playground diff`, and its place in Compare."""

import os
import subprocess

import pytest

from tests.support.command import COMMAND, records, run
from tests.support.driver import running, scratch
from tests.support.projects import write

V1 = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\n"
V2 = "from mcp.server import MCPServer\nmcp = MCPServer()\n"
FAST = "from fastmcp import FastMCP\nmcp = FastMCP()\n"


def resource(template, signature, options=""):
    return f"@mcp.resource({template!r}{options})\ndef {signature}: ...\n"


SEARCH = resource("hass://search/{query}/{limit}", "search(query: str, limit: int)")
PAGE, BOOK = resource("docs://{+page}", "page(page: str)"), resource("books://{isbn}", "book(isbn: str)")


def compared(tmp_path, old, new, *options, stdin=None):
    files = [write(tmp_path / name, {"server.py": text}) / "server.py" for name, text in (("old", old), ("new", new))]
    return run("diff", *files, *options, stdin=stdin)


def findings(result):
    return {line["uri"]: line for line in records(result) if "uri" in line}


def test_a_move_to_v2_finds_readable_witnesses_with_both_answers(tmp_path):
    result = run("diff", write(tmp_path, {"server.py": V1 + SEARCH}), "--to", "mcp2", "--json")
    found = findings(result)
    assert result.exit_code == 1
    kinds = [found[f"hass://search/{value}/42"]["kind"] for value in ("R&D", "living,kitchen", "New%20York")]
    assert kinds == ["breaks", "breaks", "changes"]
    broken = found["hass://search/R&D/42"]
    (matched,) = records(run("match", tmp_path, broken["uri"], "--json"))
    assert broken["before"] | {"fixes": []} == matched
    assert broken["rewrite"]["template"] == "hass://search/{+query}/{limit}"
    assert {"uri": "hass://search/docs/guide/42", "kind": "opens"}.items() <= next(
        each for each in broken["rewrite"]["still_differs"] if "docs/guide" in each["uri"]
    ).items()
    assert "rewrite" not in found["hass://search/New%20York/42"]


def test_a_rewrite_that_would_take_anothers_uris_does_not_cost_that_one_its_own(tmp_path):
    source = V1 + resource("h://all/{id}", "one(id: str)") + resource("h://all/domain/{name}", "many(name: str)")
    found = findings(run("diff", write(tmp_path, {"server.py": source}), "--to", "mcp2", "--json"))
    assert found["h://all/domain/R&D"]["rewrite"]["template"] == "h://all/domain/{+name}"


def test_forty_templates_with_one_cause_are_one_paragraph(tmp_path):
    old = V2 + "".join(resource(f"kind{n}://{{+id}}", f"f{n}(id: str)") for n in range(40))
    text = compared(tmp_path, old, old.replace("{+id}", "{id}")).stdout
    assert (text.count("breaks:"), "40 resources: kind0://{+id}" in text) == (1, True)
    lines = findings(compared(tmp_path, old, old.replace("{+id}", "{id}"), "--json"))
    assert {f"kind{n}://docs/guide" for n in range(40)} <= set(lines)


EXEMPT = ", security=ResourceSecurity(exempt_params={'page'})"
POLICY = "from mcp.server.mcpserver import ResourceSecurity\n"
WIDE = resource("docs://{name}", "one(name: str)")
COLOUR = "import enum\nclass C(enum.Enum):\n    R = 'red'\n"
ROOTED = "from mcp.shared.path_security import safe_join\n" + PAGE.replace("...", "return safe_join('/srv/a', page)")


def patterned(pattern):
    return "from pydantic import Field\n" + BOOK.replace("str", f"str = Field(pattern={pattern!r})")


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        (PAGE + BOOK, BOOK + PAGE.replace("def page", "async def renamed"), 0, "No difference"),
        (PAGE, PAGE + BOOK, 0, "+ opens: The resource is new."),
        (PAGE + BOOK, PAGE, 1, "No rewrite was found"),
        (PAGE, POLICY + resource("docs://{+page}", "page(page: str)", EXEMPT), 1, "opens past a security rule"),
        (POLICY + resource("docs://{+page}", "page(page: str)", EXEMPT), PAGE, 1, "Exempt page"),
        (WIDE + PAGE, PAGE + WIDE, 1, "Put it before docs://{+page}"),
        (BOOK, BOOK.replace("str", "int"), 1, "Go back to what it was: book(isbn: str)"),
        (BOOK, BOOK.replace("books:", "shelf:"), 1, "Register the old template as well"),
        (BOOK, BOOK + resource("x://{a*}", "f(a)"), 1, "Found 1 refusal."),
        (BOOK, BOOK.replace("//{isbn}", "/{/isbn}"), 0, "+ opens"),
        (BOOK, BOOK.replace("str", "str | None"), 0, "which is no proof"),
        (BOOK, BOOK + "import far\nfar.away(mcp)", 0, "Whether anything differs is unknown"),
        (PAGE, PAGE.replace("+", "") + "import far\nfar.away(mcp)", 0, "docs://docs/guide breaks"),
        ("from far import Id\n" + BOOK.replace("str", "Id"),) * 2 + (0, "is not a known type"),
        (BOOK + PAGE, "@mcp.resource('books://{isbn}')\n" + resource("b://{isbn}", "page(isbn)"), 1, "≠ changes"),
        (patterned("^[0-9a-f]{40}$") + PAGE, PAGE, 1, f"books://{'a' * 40}"),
        (patterned(r"^[A-Z]+-\d{4,6}$"), patterned(r"^[A-Z]+-\d{4,5}$"), 1, "books://ZZZZ-000000"),
        (patterned(r"^\p{Greek}+$") + PAGE, PAGE, 0, "no value was found that the handler of books://{isbn} takes"),
        (COLOUR + BOOK.replace("str", "C"), COLOUR.replace("red", "pink") + BOOK.replace("str", "C"), 1, "An Enum"),
        (ROOTED, ROOTED.replace("/srv/a", "/srv"), 0, "is /srv, no longer /srv/a"),
        (
            resource("a://1", "f()") + resource("a://2", "g()"),
            resource("a://2", "f()") + resource("a://1", "g()"),
            1,
            "Go back",
        ),
    ],
    ids=range(21),
)
def test_edits(old, new, status, said, tmp_path):
    result = compared(tmp_path, V2 + old, V2 + new)
    assert (result.exit_code, said in result.stdout) == (status, True), result.stdout
    assert ("No difference" in result.stdout) == (said == "No difference")


def test_a_log_and_a_workspaces_uris_are_replayed_and_counted(tmp_path):
    log = "\ufeffdocs://a/b\r\n\r\ndocs://a\r\ndocs://a/b\r\n".encode()
    result = compared(tmp_path, V2 + PAGE, V2 + PAGE.replace("+", ""), "--json", stdin=log)
    assert findings(result)["docs://a/b"]["replayed"] == 2
    assert records(result)[-1]["replayed"] == {"breaks": 2, "alike": 1}
    write(tmp_path, {"w.toml": 'format = 1\n[[resources]]\ntemplate = "x://{a}"\n[[uris]]\nuri = "x://own%20one"\n'})
    text = run("diff", tmp_path / "w.toml", "--to", "mcp1").stdout
    assert "x://own%20one  1 time in your URIs" in text
    assert "Replayed 1 of your URIs: changes 1." in text


def test_a_silent_pipe_does_not_hang_it():
    silent, held_open = os.pipe()
    done = subprocess.run(
        [*COMMAND, "diff", "x://a", "x://a"], stdin=silent, capture_output=True, timeout=60, check=False
    )
    os.close(silent)
    os.close(held_open)
    assert (done.returncode, b"Nothing came on standard input" in done.stderr) == (0, True)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True)


@pytest.fixture
def repository(tmp_path):
    files = {"app/__init__.py": "", "app/core.py": FAST, "requirements.txt": "fastmcp==3.4.18\n"}
    write(tmp_path, files | {"app/docs.py": "from app.core import mcp\n" + resource("docs://{page*}", "page(page)")})
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "start"]):
        git(tmp_path, *arguments)
    return tmp_path


def test_against_a_revision_reads_its_modules_and_its_pins_and_touches_nothing(repository):
    assert "No difference" in run("diff", repository, "--against", "main").stdout
    file = repository / "app" / "docs.py"
    file.write_text(file.read_text().replace("{page*}", "{page}"))
    status = git(repository, "status", "--porcelain")
    for source in (repository, file):
        line = findings(run("diff", source, "--against", "main", "--json"))["docs://docs/guide"]
        assert (line["kind"], line["before"]["file"]) == ("breaks", "main:app/docs.py")
    assert git(repository, "status", "--porcelain") == status
    (repository / "requirements.txt").write_text("fastmcp==4.2.12\n")
    assert "From FastMCP 3 to FastMCP 4" in run("diff", repository, "--against", "main").stdout


def test_a_release_that_only_the_environment_pins_holds_for_the_revision_too(repository):
    git(repository, "rm", "-q", "requirements.txt")
    git(repository, "commit", "-qm", "unpin")
    (repository / ".venv/lib/python3.11/site-packages/fastmcp-3.0.0.dist-info").mkdir(parents=True)
    assert "No difference" in run("diff", repository, "--against", "HEAD").stdout


@pytest.mark.parametrize(
    ("old", "new", "heading"),
    [(">=4", "==3.4.18", "From FastMCP 4 to FastMCP 3"), ("<4", ">=4", "From FastMCP 3 to FastMCP 4")],
)
def test_a_change_of_the_requirements_is_compared_whatever_the_environment_has(old, new, heading, repository):
    git(write(repository, {"requirements.txt": f"fastmcp{old}"}), "commit", "-qam", "range")
    write(repository, {"requirements.txt": f"fastmcp{new}"})
    (repository / ".venv/lib/python3.11/site-packages/fastmcp-3.4.18.dist-info").mkdir(parents=True)
    assert heading in run("diff", repository, "--against", "HEAD").stdout


def test_a_lock_that_git_ignores_holds_for_the_revision_too(repository):
    git(write(repository, {"requirements.txt": "fastmcp"}), "commit", "-qam", "unpin")
    write(repository, {".gitignore": "uv.lock", "uv.lock": 'name = "fastmcp"\nversion = "3.0.0"'})
    assert "No difference" in run("diff", repository, "--against", "HEAD").stdout


def test_a_revisions_symlinks_are_followed(repository):
    (repository / ".shared").mkdir()
    target = (repository / "app" / "docs.py").rename(repository / ".shared" / "docs.py")
    (repository / "app" / "docs.py").symlink_to("../.shared/docs.py")
    git(repository, "add", "-A")
    git(repository, "commit", "-qm", "link")
    target.write_text(target.read_text().replace("{page*}", "{page}"))
    assert "breaks: The template has changed" in run("diff", repository, "--against", "HEAD").stdout


@pytest.mark.parametrize("others", [{}, {"two.py": V2 + PAGE}])
def test_a_file_that_cannot_be_read_leaves_the_answer_unknown(others, tmp_path):
    old = write(tmp_path / "old", {"one.py": V2 + BOOK, **others})
    new = write(tmp_path / "new", {"one.py": V2 + BOOK + "def (", **others})
    result = run("diff", old, new)
    assert (result.exit_code, "one.py:5: This Python cannot read" in result.stdout) == (0, True)
    assert "is removed" not in result.stdout


def test_an_upgrade_on_which_the_import_fails_is_refused(tmp_path):
    old, new = (
        write(tmp_path / pin, {"s.py": V1 + BOOK, "requirements.txt": pin}) for pin in ("mcp==1.30.0", "mcp==2.4.1")
    )
    result = run("diff", old, new, "--json")
    assert (result.exit_code, records(result)[0]["kind"], records(result)[0]["code"]) == (1, "refused", "wrong-release")


def test_servers_are_paired_by_what_they_serve(tmp_path):
    old = write(tmp_path / "old", {"one.py": V2 + BOOK, "two.py": V2 + PAGE})
    new = write(tmp_path / "new", {"admin.py": V2 + WIDE, "two.py": V2 + PAGE, "uno.py": V2 + BOOK})
    result = run("diff", old, new)
    assert (result.exit_code, result.stdout.count("No difference"), "admin.py" in result.stdout) == (0, 2, True)
    assert run("diff", new, old).exit_code == 1


def test_lines_that_are_no_uris_are_not_counted_as_alike():
    assert "Neither side serves any" in run("diff", "x://{a}", "x://{+a}", stdin="INFO read x://1\n").stdout


def test_a_file_that_is_new_only_opens(repository):
    result = run("diff", write(repository, {"other.py": V2 + BOOK}) / "other.py", "--against", "main")
    assert (result.exit_code, "The resource is new" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["."], "Say what to compare it with"),
        ([".", ".", "--against", "main"], "give one or the other"),
        (["x://{a}", "--against", "main"], "goes with a file or a folder"),
        ([".", "--against", "nowhere"], "nowhere"),
        ([".", "--against", "--output=x"], "--output=x"),
        ([".", "--to", "mcp9"], "there is no library"),
    ],
)
def test_an_unusable_call_names_its_cause(arguments, said, repository, monkeypatch):
    monkeypatch.chdir(repository)
    result = run("diff", *arguments)
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr


async def test_compare_adds_uris_that_differ_by_key_and_by_click():
    async with running(scratch("cities://{name}", "cities://Oslo")) as user:
        await user.press("ctrl+f")
        await user.is_told("on which the libraries disagree. Ctrl+Z")
        uris = user.session.workspace.uris
        assert user.session.comparing and {"cities://Oslo", "cities://New%20York", "cities://R&D"} <= set(uris)
        assert all(len(user.session.comparer.compare(uri).groups) > 1 for uri in uris[1:])
        await user.click_on("Find URIs that differ")
        await user.is_told("No further URI")
        await user.press("ctrl+z")
        assert user.session.workspace.uris == ("cities://Oslo",)
