import os
import shutil

import pyte
import pytest
from playwright.sync_api import sync_playwright

from tests.support.served import serving

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("REQUIRE_CHROMIUM"), reason="Chromium is not on PATH"
)


class Tab:
    """The page draws on a canvas, so its text is read from the frames that it receives."""

    def __init__(self, page):
        self.page, self.requests, self.errors = page, [], []
        self._screen = pyte.Screen(200, 80)
        page.on("websocket", self._listen)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error))

    def reload(self):
        self.page.reload(wait_until="commit")
        self._screen.reset()

    def _listen(self, socket):
        stream = pyte.ByteStream(self._screen)
        socket.on("framereceived", lambda frame: isinstance(frame, bytes) and stream.feed(frame))

    def sees(self, text):
        for _ in range(300):
            if text in (shown := "\n".join(self._screen.display)):
                return
            self.page.wait_for_timeout(100)
        raise AssertionError(shown)


def test_a_learner_in_chromium():
    with serving("--learn") as served, sync_playwright() as playwright:
        assert CHROMIUM, "REQUIRE_CHROMIUM is set, and Chromium is not on PATH"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        tab = Tab(page)
        page.goto(served.link)
        tab.sees("A first variable")
        assert page.title() == "uri-playground"

        for _ in range(3):
            page.keyboard.press("Backspace")
        page.keyboard.type("{isbn}")
        tab.sees("read_books(isbn='441')")
        tab.sees("Solved")

        tab.reload()
        tab.sees("Solved")
        tab.sees("books://{isbn}")

        page.keyboard.press("F2")
        tab.sees("@mcp.resource")
        with page.expect_download() as download:
            page.keyboard.press("s")
        assert download.value.suggested_filename == "resources.py"
        assert '@mcp.resource("books://{isbn}")' in download.value.path().read_text()

        assert all(url.startswith(served.origin) for url in tab.requests), tab.requests
        assert tab.errors == []
        browser.close()
