"""Real Chromium, and a relay on loopback that can stand for a network that goes dead."""

import os
import re
import shutil
import socket
import threading
from contextlib import contextmanager, suppress

import pyte
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.site import LISTEN

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("REQUIRE_CHROMIUM"), reason="Chromium is not on PATH"
)
ROOM = "room.example"
"""A name that Chromium is told to find on loopback. Unlike localhost, it is no secure context."""


@contextmanager
def chromium():
    assert CHROMIUM, "REQUIRE_CHROMIUM is set, and Chromium is not on PATH"
    flags = ["--disable-background-networking", "--no-proxy-server", f"--host-resolver-rules=MAP {ROOM} 127.0.0.1"]
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=CHROMIUM, args=flags))
        browser.close()


class Tab:
    """The page draws on a canvas, so its text is read from the frames that it receives."""

    def __init__(self, browser, width=1280, height=720):
        self.page = browser.new_context(viewport={"width": width, "height": height}).new_page()
        self.requests, self.errors = [], []
        self.size = (200, 80)
        self._screen = pyte.Screen(*self.size)
        self.page.on("websocket", self._listen)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def reload(self):
        self.page.reload(wait_until="commit")
        self._screen.reset()

    def go_to(self, url):
        """Leave nothing of the last page on the screen."""
        self.page.goto("about:blank")
        self._screen.reset()
        self.page.goto(url)

    def _listen(self, connection):
        self.size = tuple(map(int, re.search(r"width=(\d+)&height=(\d+)", connection.url).groups()))
        self._screen = pyte.Screen(*self.size)
        stream = pyte.ByteStream(self._screen)
        connection.on("framereceived", lambda frame: isinstance(frame, bytes) and stream.feed(frame))

    @property
    def screen(self):
        return "\n".join(self._screen.display)

    def until(self, condition):
        for _ in range(400):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise AssertionError(self.screen.rstrip())

    def sees(self, text):
        self.until(lambda: text in self.screen)

    def is_told(self, text):
        self.page.get_by_text(text).wait_for(timeout=20_000)

    def point_at(self, text, columns_on=0):
        self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self._screen.display) if text in line)
        box = self.page.locator(".xterm-screen").bounding_box()
        x = line.index(text) + columns_on
        return (x + 0.5) * box["width"] / self.size[0], (y + 0.5) * box["height"] / self.size[1]

    def click_on(self, text, columns_on=0):
        self.page.mouse.click(*self.point_at(text, columns_on))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class SiteTab(Tab):
    """A tab on the static site. Tabs with one `context` share a browser's profile."""

    def __init__(self, context):
        self.page = context.new_page()
        self.page.add_init_script(LISTEN)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self._visit = None

    def reload(self):
        self.page.reload(wait_until="commit")

    @property
    def screen(self):
        visit, size, written = self.page.evaluate("[performance.timeOrigin, window.size, written.splice(0)]")
        if size is None:
            return ""
        if visit != self._visit:
            self._visit, self.size = visit, (size["width"], size["height"])
            self._screen = pyte.Screen(*self.size)
            self._stream = pyte.Stream(self._screen)
        self._stream.feed("".join(text for _, text in written))
        return "\n".join(self._screen.display)


def clipboard_of(tab):
    """Read the clipboard as a user would: by pasting into a plain page."""
    other = tab.page.context.new_page()
    other.set_content("<textarea autofocus></textarea>")
    other.click("textarea")
    other.keyboard.press("Control+v")
    text = other.input_value("textarea")
    other.close()
    return text


class Relay:
    """Passes bytes on to a port of this machine for as long as `flowing` is set, and else holds them."""

    def __init__(self, port):
        self.flowing = threading.Event()
        self.flowing.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError), sink:
            while data := source.recv(65_536):
                self.flowing.wait()
                sink.sendall(data)

    def close(self):
        self.flowing.set()
        self._listener.close()
