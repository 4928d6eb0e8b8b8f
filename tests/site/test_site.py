"""The static site in real Chromium, from a plain file server, under a sub-path."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

from benchmarks.site import file_server
from playground.workspace.model import Workspace
from playground.workspace.sharing import share
from tests.oracles import cases
from tests.support.browser import ROOM, SiteTab, clipboard_of
from tests.support.cases import CORE, FIELD, server_of
from tests.support.command import run

PATH = "/tools/uris/"
FIRST = "get_book(isbn='978"


@contextmanager
def profile(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        yield context


def opened(context, url, first=FIRST):
    tab = SiteTab(context)
    tab.page.goto(url)
    tab.sees(first)
    tab.page.locator("#notice").wait_for(state="hidden")
    return tab


def retype(tab, template):
    tab.press("Control+a")
    tab.page.keyboard.type(template)
    tab.sees(template)
    tab.page.wait_for_timeout(400)


def paste(tab, text):
    script = """(text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }"""
    tab.page.evaluate(script, text)


def test_type_compare_learn_export_share_and_go_offline(built, browser):
    requests = []
    with profile(browser) as context:
        context.on("request", lambda request: requests.append(request.url))
        with file_server(built) as origin:
            tab = opened(context, f"{origin}{PATH}?ping=http://{ROOM}/")
            tab.click_on("books://978/extra", 3)
            tab.sees("F4 fix")
            tab.click_on("Use {+isbn}")
            tab.sees("get_book(isbn='978/extra')")

            tab.press("F7")
            tab.sees("FastMCP 4")
            tab.press("Control+f")
            tab.sees("on which the libraries disagree")
            tab.press("F7", "F10")
            tab.sees("Problems, and fixes")
            tab.press("Escape")
            tab.until(lambda: "Problems, and fixes" not in tab.screen)

            tab.press("Control+l")
            tab.sees("Copy the link")
            link = clipboard_of(tab)
            assert link.startswith(f"{origin}{PATH}#uris1.")
            with profile(browser) as fresh:
                colleague = opened(fresh, link, "books://{+isbn}")
                assert "#" not in colleague.page.url
            tab.press("Escape")
            tab.until(lambda: "Copy the link" not in tab.screen)

            tab.press("F5")
            tab.sees("0 of 26 solved")
            tab.press("Enter")
            tab.sees("1/26 A first variable")
            retype(tab, "books://{isbn}")
            tab.sees("Solved")
            tab.press("F2")
            tab.sees("@mcp.resource")
            with tab.page.expect_download() as download:
                tab.press("s")
            assert download.value.suggested_filename == "resources.py"
            assert '@mcp.resource("books://{isbn}")' in download.value.path().read_text()
            tab.page.locator("[data-offline=ready]").wait_for(state="attached")

        tab.reload()
        tab.sees("Solved")
        tab.page.goto(link)
        tab.sees("books://{+isbn}")
        tab.page.keyboard.type("/../x")
        tab.sees("F4 ")
        assert [url for url in requests if not url.startswith((origin + PATH, "blob:"))] == []
        assert tab.errors == []


def test_a_pasted_source_typescript_and_a_cut_link(built, browser):
    with profile(browser) as context, file_server(built) as origin:
        tab = opened(context, f"{origin}{PATH}#uris1.eNp9j9Fq")
        tab.sees("cut short or damaged")
        source = "from fastmcp import FastMCP\nfrom uuid import UUID\nmcp = FastMCP()\n"
        paste(tab, source + "@mcp.resource('pasted://{id}')\ndef one(id: UUID): ...\n")
        tab.sees("one(id: UUID)")
        tab.sees("F6 FastMCP 4")
        tab.press("F6")
        tab.click_on("TypeScript 2")
        tab.sees("F6 TypeScript 2")
        tab.press("F2")
        tab.sees("registerResource")
        tab.press("Escape")
        tab.until(lambda: "registerResource" not in tab.screen)
        tab.press("F1")
        tab.sees("Esc closes")
        tab.press("Escape")
        tab.until(lambda: "Esc closes" not in tab.screen)
        tab.press("Control+p")
        tab.sees("Build URI")
        assert "Quit" not in tab.screen
        assert tab.errors == []


def test_work_survives_a_reload_two_tabs_a_link_and_a_newer_build(built, browser, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    with profile(browser) as context, file_server(tmp_path) as origin:
        one = opened(context, origin + PATH)
        retype(one, "first://{a}")
        other = opened(context, origin + PATH)
        retype(other, "second://{a}")
        one.page.locator("[data-offline=ready]").wait_for(state="attached")

        assert run("site", tmp_path / PATH.strip("/"), "newer://{a}").exit_code == 0
        assert len(list(tmp_path.glob("tools/uris/app-*"))) == 1
        for tab, template in ((one, "first://{a}"), (other, "second://{a}")):
            tab.reload()
            tab.sees(template)
        opened(context, origin + PATH, "newer://{a}").page.close()

        other.page.evaluate("(code) => (location.hash = code)", run("share", "shared://{a}").stdout.strip())
        other.sees("shared://{a}")
        other.page.wait_for_timeout(400)
        one.press("Control+o")
        one.sees("second://{a}")
        for tab in (one, other):
            tab.page.close()
        opened(context, origin + PATH, "://{a}")


BUSY = """
const request = navigator.locks.request.bind(navigator.locks);
navigator.locks.request = (...given) => {
    const granted = request(...given);
    for (const until = Date.now() + 1500; Date.now() < until; );
    return granted;
};
"""


def test_a_tab_holds_on_to_its_work_on_a_slow_machine(built, browser):
    with profile(browser) as context, file_server(built) as origin:
        context.route(
            "**/storage.js",
            lambda route: route.fulfill(content_type="text/javascript", body=BUSY + route.fetch().text()),
        )
        tab = opened(context, origin + PATH)
        assert len(tab.page.evaluate("navigator.locks.query()")["held"]) == 1


def test_blocked_and_full_storage_are_said(built, browser):
    with profile(browser) as context, file_server(built) as origin:
        context.route(
            "**/storage.js",
            lambda route: route.fulfill(
                content_type="text/javascript",
                body='indexedDB.open = () => { throw new DOMException("", "SecurityError"); };' + route.fetch().text(),
            ),
        )
        tab = opened(context, origin + PATH)
        tab.is_told("This browser blocks storage")
        retype(tab, "still://{works}")
    with profile(browser) as context, file_server(built) as origin:
        tab = SiteTab(context)
        context.new_cdp_session(tab.page).send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1})
        tab.page.goto(origin + PATH)
        tab.sees(FIRST)
        retype(tab, "still://{works}")
        tab.is_told("storage is full")


def test_slow_analysis_does_not_hold_up_typing(built, browser):
    tables = "".join(f'[[resources]]\ntemplate = "x://{{a}}-k{n}-{{b}}"\n' for n in range(1_000))
    with profile(browser) as context, file_server(built) as origin:
        tab = opened(context, origin + PATH)
        paste(tab, f"format = 1\n{tables}[[uris]]\nuri = 'x://1-k0-2'\n")
        tab.sees("b='2'")
        tab.page.wait_for_timeout(400)
        tab.press("ArrowDown", "ArrowDown", "3")
        tab.sees("b='23'")
        assert "Some of its URIs" not in tab.screen
        tab.press("F10")
        tab.page.keyboard.type("4")
        tab.sees("b='234'")
        assert "Problems, and fixes" not in tab.screen


ANSWERS = """
import json
from engine import Router
from engine.render import report
from playground.workspace.sources import open_shared

def answers(code):
    workspace = open_shared(code).workspace
    router = Router.from_spec(workspace.server)
    return [router.table.refused, *(report(router.explain(uri)) for uri in workspace.uris)]

def all_answers(codes):
    return json.dumps([answers(code) for code in json.loads(codes)])
"""
IN_THE_PAGE = """async ([runtime, script, codes]) => {
    const python = await (await import(runtime)).startPython();
    python.runPython(script);
    return python.globals.get("all_answers")(codes);
}"""


def recorded_codes():
    for file in sorted((Path(__file__).parents[1] / "data" / "answers").glob("*.jsonl")):
        for line in file.read_text("utf-8").splitlines():
            made = json.loads(line)[0]
            yield share(Workspace(cases.router_for(made, file.stem.replace("-", "==")).spec, tuple(made["uris"])))
    for case in (*CORE, *FIELD):
        yield share(Workspace(server_of(case), tuple(read["uri"] for read in case["reads"])))


def test_the_recorded_cases_give_the_same_answers_inside_the_browser(built, browser):
    codes, outside = json.dumps(list(recorded_codes())), {}
    exec(ANSWERS, outside)  # noqa: S102
    with profile(browser) as context, file_server(built) as origin:
        (page := context.new_page()).goto(f"{origin}{PATH}LICENCES.txt")
        runtime = next(built.glob("tools/uris/app-*")).name + "/scripts/runtime.js"
        inside = json.loads(page.evaluate(IN_THE_PAGE, [origin + PATH + runtime, ANSWERS, codes]))
    assert sum(map(len, inside)) > 6_000
    assert inside == json.loads(outside["all_answers"](codes))


def test_every_bundled_part_has_its_licence(built):
    sections = (built / "tools/uris/LICENCES.txt").read_text("utf-8").split("=" * 100 + "\n")[1:]
    texts = dict(zip(sections[::2], sections[1::2], strict=True))
    assert [title for title, text in texts.items() if len(text) < 500] == []
    assert all(
        name in "".join(texts) for name in ("Pyodide", "Python", "textual 8", "pydantic_core", "xterm", "Roboto")
    )
