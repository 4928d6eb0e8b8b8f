"""Shared cases, and the trace as Markdown."""

import base64
import json
import tracemalloc
import zlib

import pytest
from markdown_it import MarkdownIt

from engine import ResourceSpec, ServerSpec
from engine.model import Details, ImaginedFolder
from engine.render import as_markdown
from playground.workspace.model import BOOKSHOP, Place, Workspace
from playground.workspace.sharing import share
from playground.workspace.sources import open_shared
from tests.oracles import cases
from tests.support.cases import router
from tests.support.command import records, run
from tests.support.driver import running, scratch
from tests.support.served import browser_session, serving, visiting

SAMPLE = (
    "uris1.eNpljlFOwzAMQK-C_AUoWpnEV345xjRVbupug7SJbBdaVTkQ5-BiOIAEGn_Jc_xeNnhL_CIZA4HfYEg8ooLfO5hwNARPOHy8g4N46Rh5"
    "NTKg6Bjyo0GhMPNF17rK9ExB22mOse1WJQE_YBQqzkaSZg4VHTZQGnNErfI-BfFNs2XU830x4RmnPhLbKOOJbiv3N6J8dxWjxSTaZmQcqxXqSz"
    "jWVkr6Y4ZydGAr31k7_Bax6cxIS7YvGxXiV-r_9Q0gn-aRJpVa_Yp4qMuluCvlbtcsf50kAbNJS_2VUDRqN394cPtj-QTj-X5x"
)
"""Format 1, which every later release must open."""


def code_of(data):
    packed = zlib.compress(data if isinstance(data, bytes) else json.dumps(data).encode())
    return "uris1." + base64.urlsafe_b64encode(packed).decode()


def unpacked(code):
    return zlib.decompress(base64.urlsafe_b64decode(code.strip().partition("uris1.")[2] + "==")).decode()


def test_a_code_of_format_1_opens_whole():
    opened = open_shared(SAMPLE)
    server, uris, expected, details, _ = opened.workspace
    (resource,) = server.resources
    assert (server.library, server.name, opened.place[:2]) == ("fastmcp4", "Café", (0, 1))
    assert (resource.template, resource.handler, resource.root) == ("docs://{path*}", "page(path: str)", "docs")
    assert (resource.security.exempt_params, server.security.reject_null_bytes) == ({"path"}, False)
    assert (uris, expected) == (("docs://a/b", "docs://../x"), {"docs://a/b": "served", "docs://../x": "escaped"})
    assert details == {"docs://a/b": Details("page", {"path": "a/b"})}


def test_any_case_comes_back_as_it_was(rng, rounds):
    for _ in rounds(100):
        made = cases.case(rng, name := rng.choice(["mcp2", "fastmcp4", "ts1", "fastmcp==3.0.0"]))
        workspace = Workspace(cases.router_for(made, name).spec._replace(folder=ImaginedFolder()), tuple(made["uris"]))
        assert open_shared(share(workspace, site="https://example.org/a/")).workspace == workspace


@pytest.mark.parametrize(
    "written",
    [
        f"https://example.org/a/?x=1#{SAMPLE}",
        f" {SAMPLE}==\r\n",
        f"{SAMPLE[:70]}\r\n  {SAMPLE[70:]}",
        f"<https://e.org/#{SAMPLE}>.",
    ],
    ids=["link", "padded", "wrapped", "in a sentence"],
)
def test_it_is_a_source_as_people_pass_it_on(written):
    assert records(run("match", written, "docs://a/b", "--json"))[0]["library"] == "fastmcp4"
    assert run("check", written).exit_code == 0


def test_it_holds_no_path_and_no_body(tmp_path):
    (file := tmp_path / "app" / "server.py").parent.mkdir()
    file.write_text(
        "from pathlib import Path\nfrom mcp.server import MCPServer\nfrom mcp.shared.path_security import safe_join\n"
        "mcp, TOP = MCPServer(), str(Path(__file__).parent.parent)\n"
        "@mcp.resource('app://x/{+p}')\ndef f(p: str):\n    return safe_join(TOP + '/docs', p) / 'SECRET'\n"
        "@mcp.resource('b://{?q}')\ndef g(q: str = TOP): ...\n"
    )
    link = run("share", file, "app://x/../../a", "--site", "https://example.org/play/").stdout
    assert link.startswith("https://example.org/play/#uris1.")
    assert (str(tmp_path) in unpacked(link), "SECRET" in unpacked(link)) == (False, False)
    assert records(run("match", link, "app://x/a", "--json"))[0]["path"] == "/srv/docs/a"
    short = Workspace(ServerSpec((ResourceSpec("x://app/app/{a}", "f(a='/app/data')"),)))
    assert open_shared(share(short, ["/app/server.py"])).workspace.server.resources[0][:2] == (
        "x://app/app/{a}",
        "f(a='/srv/data')",
    )


@pytest.mark.parametrize("folder", ["/home/alice/acme/docs", "/mnt/acme/docs", r"C:\Users\alice\acme\docs"])
def test_a_path_in_a_default_or_a_root_is_replaced_throughout(folder):
    resources = (ResourceSpec(f"file://{folder}/{{a}}", root=folder), ResourceSpec("x://{?b}", f"f(b={folder!r})"))
    workspace = Workspace(ServerSpec(resources), (f"file://{folder}/one", "x://home/bob", "x:///Users/bob/notes"))
    code = share(workspace)
    assert ("alice" in unpacked(code), "acme" in unpacked(code)) == (False, False)
    assert open_shared(code).workspace.uris == ("file:///srv/docs/one", "x://home/bob", "x:///Users/user1/notes")


def test_a_stand_in_never_changes_a_verdict():
    code = run("share", "file:///home/{user}/notes", "file:///home/alice/notes").stdout.strip()
    assert records(run("match", code, "--json"))[0]["arguments"] == {"user": "user1"}
    result = run("share", "file:///home/a{rest}", "file:///home/alice")
    assert (result.exit_code, "would get another verdict" in result.stderr) == (2, True)


def test_an_empty_source_is_not_the_current_folder():
    assert "SOURCE is empty" in run("match", "", "x://a").stderr


async def test_pasted_typescript_is_sent_to_the_terminal():
    async with running(scratch("x://{a}")) as user:
        await user.paste('import { McpServer } from "@modelcontextprotocol/server";\nconst server = 1;\n')
        await user.is_told("run uri-playground server.ts")
        assert user.session.spec.template == "x://{a}"


def test_a_root_never_touches_the_readers_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "out").symlink_to("/")
    for root in ("docs", str(tmp_path / "docs")):
        code = code_of({"workspace": {"format": 1, "resources": [{"template": "x://{+p}", "root": root}]}})
        assert records(run("match", code, "x://out/a", "--json"))[0]["path"] == "/srv/docs/out/a"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (SAMPLE.replace("uris1", "uris2"), "upgrade uri-playground"),
        (code_of([1]), "damaged"),
        (code_of(b"[" * 100_000), "damaged"),
        (code_of({"workspace": {"format": 1, "source": "."}}), "names a source file"),
        (code_of({"workspace": {"format": 1, "resources": 3}}), "resources: it should be an array"),
        ("uris1." + "A" * 1_000_001, "longer than the limit"),
        *((SAMPLE[:length], "cut short") for length in range(6, len(SAMPLE), 17)),
        (SAMPLE[:-1], "cut short"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_bad_code_is_refused_with_its_cause(code, said):
    result = run("match", code, "x://a")
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr


def test_a_code_that_unpacks_to_much_is_refused_in_little_memory():
    code = code_of(b" " * 200_000_000)
    tracemalloc.start()
    result = run("match", code, "x://a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ("more than the limit of 4 MB" in result.stderr, peak < 40e6) == (True, True)


def test_a_file_that_is_named_like_a_code_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "uris1.toml").write_text('format = 1\n[[resources]]\ntemplate = "x://a"\n')
    assert run("match", "uris1.toml", "x://a").exit_code == 0


async def test_the_app_shares_its_selection_and_a_paste_keeps_unsaved_work():
    async with running(site="https://example.org/") as user:
        await user.press(*["down"] * 4, "ctrl+l")
        await user.until(lambda: user.app.clipboard.startswith("https://example.org/#uris1."))
        link = user.app.clipboard
        await user.click_on("m Copy as Markdown")
        assert "URI      orders://12345" in user.app.clipboard
    async with running(scratch("mine://{a}")) as user:
        await user.type("/edited")
        await user.press("f1")
        await user.paste(link)
        await user.is_told("Your unsaved work is kept")
        session = user.session
        assert (session.workspace.uris, session.position, session.row) == (BOOKSHOP.uris, 1, 2)
        assert session.server.folder == ImaginedFolder()
        await user.press("ctrl+o")
        await user.sees("mine://{a}/edited")


async def test_a_link_opens_in_a_room_from_within_a_lesson_and_share_there_names_the_room():
    with serving("--learn") as served:
        async with browser_session() as session, visiting(served, session, "seat 1") as visitor:
            await visitor.paste(share(BOOKSHOP, place=Place(2, 4)))
            await visitor.sees("Resource 3 of 9")
            await visitor.send("\x0c")
            await visitor.sees(f"{served.origin}/#uris1.")


def test_markdown_keeps_the_users_text_in_one_block():
    routes = router("x://{a}")
    text = as_markdown(routes.explain("x://```\n# <b>/"), routes.spec.resources[0])
    assert [token.type for token in MarkdownIt().parse(text)] == [
        "paragraph_open",
        "inline",
        "paragraph_close",
        "fence",
    ]
    assert all(part in text for part in ("no match", "`mcp` 2.4.1", "template x://{a}", "stops at"))
