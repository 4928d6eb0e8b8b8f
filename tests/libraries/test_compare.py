"""Every library side by side, and choosing one: in the engine, on the command line and in the app."""

import pytest

from engine import Router
from engine.analysis.compare import Comparer
from engine.libraries.catalogue import LIBRARIES
from engine.render.compare import bands, causes, comparison_rows
from engine.render.text import plain
from engine.render.trace import trace_rows
from playground.workspace.sources import open_file
from tests.oracles import cases
from tests.support.cases import router
from tests.support.command import records, run
from tests.support.driver import running, scratch


@pytest.mark.parametrize(
    ("resource", "uri", "groups", "phrases"),
    [
        ("x://{a}", "x://1", ["mcp2 mcp1 fastmcp2 fastmcp3 fastmcp4 ts1 ts2"], ["Every library"]),
        (
            "x://{a}",
            "x://..%2Fetc",
            ["mcp2 fastmcp4", "mcp1 ts1 ts2", "fastmcp2 fastmcp3"],
            ["values are not percent-decoded, and no security rule", "no security rule checks the values"],
        ),
        ("x://{a}", "X://1", ["mcp2 fastmcp4", "mcp1 fastmcp2 fastmcp3 ts1 ts2"], ["the scheme is put in lower case"]),
        ("x://{a}", "x://a b", ["mcp2 fastmcp4", "mcp1 fastmcp2 fastmcp3 ts1 ts2"], ["must be a valid URL"]),
        ("x://d/{+a}", "x://d/e/f", ["mcp2 ts1 ts2", "mcp1 fastmcp2 fastmcp3 fastmcp4"], ["{+a} is refused"]),
        (("x://{a}", "f(a: int)"), "x://1", ["mcp2 mcp1 fastmcp2 fastmcp3 fastmcp4", "ts1 ts2"], ["nothing is conv"]),
        (
            "x://d{?a}",
            "x://d?a=1+2",
            ["mcp2 ts1 ts2", "mcp1", "fastmcp2 fastmcp3 fastmcp4"],
            ['"+" in a query is a space'],
        ),
    ],
)
def test_like_answers_are_grouped_with_the_cause(resource, uri, groups, phrases):
    comparison = Comparer(router(resource)).compare(uri)
    assert [" ".join(trace.library.name for trace in group) for group in comparison.groups] == groups
    text = "\n".join(plain(row.body) for row in comparison_rows(comparison))
    assert all(phrase in text for phrase in phrases), text


@pytest.mark.parametrize("name", LIBRARIES)
def test_every_difference_has_a_cause(name, rng, rounds):
    explained = 0
    for _ in rounds(60):
        comparer = Comparer(cases.router_for(made := cases.case(rng, name), name))
        for comparison in map(comparer.compare, made["uris"]):
            known = [number for number, group in enumerate(comparison.groups) if not group[0].unknown]
            for number in known[1:]:
                said = causes(comparison, number)
                assert sum(map(len, said.values())) == len(comparison.groups[number]), (made, comparison.groups)
                explained += 1
    assert explained > 300


@pytest.mark.parametrize(
    ("template", "uri", "sent"),
    [("file://{name}", "file://a.txt", "would send file://a.txt/"), ("My_App://{x}", "My_App://x", "would not send")],
)
def test_the_trace_says_what_a_normalising_client_would_send(template, uri, sent):
    assert sent in "\n".join(plain(row.body) for row in trace_rows(router(template).explain(uri)))


async def test_the_library_decides_what_a_router_registers_and_reads():
    routes = Router(library="fastmcp3")

    @routes.resource("docs://all/{path*}")
    def read(path: str, verbose: bool = False):
        return path

    assert await routes.read("docs://all/a,b/c") == "a,b/c"
    with pytest.raises(ValueError, match="FastMCP 3 does not know"):
        routes.resource("docs://{+path}")(read)
    with pytest.raises(ValueError, match="there is no library"):
        Router(library="fastmcp")


def test_match_on_all_libraries():
    result = run("match", "x://{a}", "x://a%20b", "--library", "all", "--json")
    found = {each["library"]: (each["group"], each["arguments"]["a"], each.get("cause")) for each in records(result)}
    assert (result.exit_code, set(found)) == (0, set(LIBRARIES))
    assert found["fastmcp3"] == (1, "a b", None)
    assert found["ts2"] == (2, "a%20b", "Unlike on SDK v2, values are not percent-decoded.")
    assert run("match", "x://{a}", "x://a,b", "--library", "all").exit_code == 1


def test_the_option_overrides_a_workspace_and_a_wrong_name_is_refused(tmp_path):
    (file := tmp_path / "w.toml").write_text('format = 1\nlibrary = "fastmcp3"\n[[resources]]\ntemplate = "x://d/{p*}"')
    assert {each["library"] for each in records(run("check", file, "--json"))} == {"fastmcp3"}
    assert [run("check", file, *more).exit_code for more in ([], ["--library", "mcp2"])] == [0, 1]
    assert "there is no library" in run("check", file, "--library", "all").output
    file.write_text('format = 1\nlibrary = "flask"')
    assert 'w.toml:2: library: there is no library "flask"' in run("check", file).output


async def test_one_key_changes_the_library_and_a_workspace_stores_it(tmp_path):
    (file := tmp_path / "w.uris.toml").write_text('format = 1\n[[resources]]\ntemplate = "x://{a}"\n')
    async with running(open_file(file).with_uris(["x://..%2Fetc"])) as user:
        assert "SDK v2" in user.pane("#header")
        await user.press("f6")
        await user.click_on("FastMCP 3   ")
        await user.sees("FastMCP 3 has no rules", "#security")
        assert 'a = "../etc" reaches the handler unchecked' in user.pane("#trace")
        await user.click_on("F6 FastMCP 3")
        await user.click_on("Another release")
        await user.sees("A package and its release")
        await user.press("ctrl+a")
        await user.type("flask\n")
        await user.sees("That will not do")
        await user.press("ctrl+a")
        await user.type("fastmcp==4.0.4\n")
        await user.sees("fastmcp 4.0.4", "#header")
        await user.press("ctrl+s")
        await user.is_told("Saved")
    assert open_file(file).workspace.server.library == "fastmcp==4.0.4"


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_compare_follows_each_key_and_the_selected_uri(size):
    async with running(scratch("x://{a}", "x://1", "x://a%20b/c"), size) as user:
        await user.press("f7")
        await user.sees("Every library", "#differences")
        await user.type("/c")
        await user.click_on("x://a%20b/c")
        await user.sees("values are not percent-decoded", "#differences")
        assert "≠ 'a%20b'" in user.pane("#uris")
        await user.press("f7")
        await user.sees("decode", "#trace")


async def test_help_build_and_export_follow_the_library():
    async with running(scratch("x://d/{+a}", "x://d/1"), library="ts2") as user:
        await user.press("f1")
        await user.sees("These work on the TypeScript SDK")
        await user.press("escape", "f3")
        await user.sees("Build a URI")
        await user.type("a b/c")
        await user.sees("a comes back as 'a%20b/c'")
        await user.press("escape", "f2", "4", "2")
        await user.sees("@modelcontextprotocol/server/stdio")


def test_a_release_that_is_not_modelled_stays_unknown_beside_the_others():
    comparison = Comparer(router("x://{a}", library="fastmcp==2.7.0")).compare("x://1")
    assert [(group[0].outcome, len(group)) for group in comparison.groups] == [("unknown", 1), ("served", 7)]


def test_a_refusal_has_no_client_and_no_advice_for_one_library_only():
    text = run("match", "x://d/{p*}", "x://d/a", "--library", "all").output
    assert "The server does not start." in text
    assert "{+p}" not in text and "The client gets" not in text


def test_a_long_start_that_answers_share_is_left_out_of_their_bands():
    comparison = Comparer(router("x://d/{a}")).compare("x://d/a-long-name%20b")
    assert [f"{band.glyph} {band.words}" for band in bands(comparison)][:2] == ["✓ …me b'", "≠ …me%20b'"]


@pytest.mark.parametrize("name", ["mcp1", "fastmcp2"])
def test_a_hyphen_becomes_the_handlers_underscore(name):
    result = run("check", "x://{user-id}", "--handler", "f(user_id: str)", "--library", name, "--json")
    assert records(result)[0]["fixes"][0] == {"message": "Write user_id for user-id", "template": "x://{user_id}"}


@pytest.mark.parametrize("name", ["fastmcp==3.0.0oops", "fastmcp==", "mcp==1.2fastmcp3"])
def test_what_is_no_release_is_refused(name):
    assert run("match", "x://{a}", "x://1", "--library", name).exit_code == 2


async def test_a_long_uri_stays_in_sight_in_compare_and_a_hazard_leads_to_a_root():
    uris = ["x://d/" + "a" * 200, "x://d/..%2F" + "b" * 60]
    async with running(scratch("x://d/{a}", *uris), library="fastmcp3") as user:
        await user.press("f7", "down", "down", "end", "down", "end")
        assert "b" * 20 in user.pane("#uris").partition("▸")[2][:30]
        await user.press("f4")
        await user.sees("Root folder")
