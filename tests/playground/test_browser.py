"""The page in real Chromium, with its default permissions."""

from contextlib import closing

import pytest

from tests.support.browser import ROOM, Relay, Tab, chromium, clipboard_of, needs_chromium
from tests.support.command import run
from tests.support.served import serving

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    yield (tab := Tab(browser))
    tab.page.context.close()
    assert tab.errors == []


def test_a_learner(tab):
    with serving("--learn") as served:
        tab.page.goto(served.link)
        tab.sees("A first variable")
        assert tab.page.title() == "uri-playground"

        tab.press("Control+Backspace")
        tab.page.keyboard.type("{isbn}")
        tab.sees("read_books(isbn='441')")
        tab.sees("Solved")

        tab.reload()
        tab.sees("Solved")
        tab.sees("books://{isbn}")

        tab.press("F2")
        tab.sees("@mcp.resource")
        with tab.page.expect_download() as download:
            tab.press("s")
        assert download.value.suggested_filename == "resources.py"
        assert '@mcp.resource("books://{isbn}")' in download.value.path().read_text()
        assert all(url.startswith(served.origin) for url in tab.requests), tab.requests


def test_clicks_copy_and_paste_on_plain_http(tab):
    with serving("x://{first}/{second}", "--public-url", f"http://{ROOM}") as served:
        port = served.origin.rpartition(":")[2]
        tab.page.goto(f"http://{ROOM}:{port}/?token={served.token}")
        assert tab.page.evaluate("[isSecureContext, 'clipboard' in Navigator.prototype]") == [False, False]

        tab.click_on("F3 Build URI")
        tab.sees("Build a URI")
        tab.page.keyboard.type("one")
        tab.click_on("│ {second}             ", 30)
        tab.page.keyboard.type("two")
        tab.click_on("Add to the URIs")
        tab.sees("✓ x://one/two")

        tab.click_on("F2 Export")
        tab.click_on("2 MCPServer")
        tab.sees("mcp.run()")
        tab.click_on("c Copy")
        tab.is_told("Copied.")
        assert clipboard_of(tab).endswith("mcp.run()\n")
        tab.click_on("Esc closes")

        start, end = (tab.point_at("match    x://one/two", columns) for columns in (9, 19))
        tab.page.mouse.move(*start)
        tab.page.mouse.down()
        tab.page.mouse.move(*end, steps=3)
        tab.page.mouse.up()
        tab.press("Control+c")
        tab.until(lambda: clipboard_of(tab) == "x://one/two")

        tab.page.mouse.click(*tab.point_at("Template  x://", 11), click_count=3)
        devtools = tab.page.context.new_cdp_session(tab.page)
        for pasted, key in enumerate(("V", "м"), 1):  # With Caps Lock, and on a Cyrillic layout.
            event = {"key": key, "code": "KeyV", "windowsVirtualKeyCode": 86, "modifiers": 2}
            devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **event})
            devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", **event})
            tab.sees("Template  " + "x://one/two" * pasted + " ")


def test_a_copy_that_the_browser_refuses_is_handed_to_the_user(tab):
    tab.page.add_init_script("delete Navigator.prototype.clipboard; document.execCommand = () => false")
    with serving("x://{a}") as served:
        tab.page.goto(served.link)
        tab.sees("x://{a}")
        tab.press("Control+a", "Control+c")
        tab.is_told("lets only you copy")
        tab.press("Control+c", "Escape")
        assert clipboard_of(tab) == "x://{a}"


def test_cmd_stands_for_ctrl_on_a_mac(tab):
    tab.page.add_init_script("Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})")
    with serving("x://{a}") as served:
        tab.page.goto(served.link)
        tab.sees("x://{a}")
        tab.press("Meta+a", "y")
        tab.sees("Template  y ")
        tab.press("Meta+z")
        tab.sees("Template  x://{a}")
        tab.press("Meta+Shift+z", "Meta+ArrowLeft", "n")
        tab.sees("Template  ny ")


def test_a_huge_paste_a_dead_network_a_restart_and_a_new_room(tab):
    with serving("x://{a}") as served, closing(Relay(int(served.origin.rpartition(":")[2]))) as relay:
        tab.page.goto(f"http://127.0.0.1:{relay.port}/")
        tab.sees("x://{a}")
        tab.page.evaluate("""() => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", "x".repeat(4_500_000));
            document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""")
        tab.is_told("Nothing was pasted: that is 4.5 MB")

        relay.flowing.clear()
        tab.press("1")
        tab.page.get_by_text("The host does not answer").wait_for(timeout=8_000)
        relay.flowing.set()
        tab.sees("x://{a}1")
        tab.press("2")
        tab.sees("x://{a}12")

        tab.go_to(served.link)
        tab.sees("x://{a}12")
        served.stop()
        tab.is_told("The host has stopped the server")
    with serving("x://{a}"):
        tab.page.locator("#notice").wait_for(state="hidden")
        tab.press("3")
        tab.sees("x://{a}123")
    with serving("x://{a}", "--fresh"):
        tab.is_told("This is a new room")
        tab.press("Enter", "4")
        tab.sees("x://{a}4")


def test_a_tablet_has_every_pane_and_the_light_theme_fills_the_page(browser):
    tab = Tab(browser, 768, 1021)
    with serving() as served:
        tab.page.goto(served.link)
        tab.sees("Parse tree")
        tab.press("Control+p")
        tab.sees("Search for commands")
        tab.page.keyboard.type("theme: light")
        tab.until(lambda: "theme: light" in tab.screen and "Make a URI" not in tab.screen)
        tab.page.wait_for_timeout(600)  # The palette gathers its hits in batches.
        tab.click_on("Theme: light or dark")
        corner = """() => {
            const behind = document.elementsFromPoint(innerWidth - 1, innerHeight - 1);
            const colours = behind.map((each) => getComputedStyle(each).backgroundColor);
            return colours.find((each) => !each.startsWith("rgba"));
        }"""
        tab.until(lambda: tab.page.evaluate(corner) == "rgb(224, 224, 224)")
        box = tab.page.locator(".xterm-screen").bounding_box()
        assert box["width"] <= 768 and box["height"] <= 1021
    tab.page.context.close()


@pytest.mark.parametrize("options", [(), ("--learn",)])
def test_a_link_opens_its_case_as_the_page_loads(tab, options):
    with serving(*options) as served:
        tab.page.goto(run("share", "shared://{a}", "shared://1", "--site", served.link).stdout.strip())
        tab.sees("read_shared(a='1')")
