"""Driving the app as a user does, and reading its screen as text."""

import asyncio
import re
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from engine import ResourceSpec, ServerSpec
from playground.app.app import Playground
from playground.app.start import Start
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened


def scratch(template, *uris, handler=None):
    return Opened(Workspace(ServerSpec((ResourceSpec(template, handler),)), uris))


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.main = self.app.main
        self.session = self.main.session

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def pane(self, selector):
        """Give a pane's text with its wrapping undone."""
        if not (found := self.app.screen.query(selector)):
            return ""
        region = found.first().scrollable_content_region
        strips = self.app.screen._compositor.render_strips()[region.y : region.bottom]
        return " ".join(" ".join(strip.crop(region.x, region.right).text for strip in strips).split())

    async def settle(self):
        for _ in range(2):
            await self.pilot.pause(0)

    async def _send(self, keys):
        """Send a burst, as a terminal does, without the pause that Pilot puts after each key."""
        for key in keys:
            self.app.post_message(events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None))
        await self.settle()

    async def press(self, *keys):
        for key in keys:
            await self._send([key])

    async def type(self, text):
        await self._send(["enter" if char == "\n" else char for char in text])

    async def retype(self, selector, text):
        await self.click(selector)
        await self.press("end", "ctrl+u")
        await self.type(text)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def _mouse(self, kind, x, y):
        """Go through the app, which makes clicks of presses as it does for a real mouse; Pilot goes round it."""
        self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y))
        await self.settle()

    async def click_at(self, x, y, times=1):
        self.app._click_chain_last_offset = None
        self.app.CLICK_CHAIN_TIME_THRESHOLD = 60
        for _ in range(times):
            await self._mouse(events.MouseDown, x, y)
            await self._mouse(events.MouseUp, x, y)

    async def drag(self, start, end):
        await self._mouse(events.MouseDown, *start)
        await self._mouse(events.MouseMove, *end)
        await self._mouse(events.MouseUp, *end)

    async def click(self, selector):
        region = self.app.screen.query_one(selector).content_region
        await self.click_at(region.x + 1, region.y)

    async def place_of(self, text, selector=None):
        await self.sees(text)
        region = self.app.screen.query_one(selector).region if selector else self.app.screen.region
        lines = list(enumerate(self.screen.split("\n")))[region.y : region.bottom]
        y, line = next((y, line) for y, line in lines if text in line[region.x :])
        return line.index(text, region.x), y

    async def click_on(self, text, times=1, within=None):
        await self.click_at(*await self.place_of(text, within), times)

    async def until(self, condition, seconds=15):
        for _ in range(seconds * 50):
            if condition():
                return
            await asyncio.sleep(0.02)
        raise AssertionError("It never happened. The screen shows:\n" + re.sub(r"([ ─━])\1+", r"\1", self.screen))

    async def sees(self, text, selector=None):
        await self.until(lambda: text in (self.pane(selector) if selector else self.screen))

    async def is_told(self, text):
        await self.until(lambda: any(text in notification.message for notification in self.app._notifications))

    async def command(self, label):
        await self.press("ctrl+p")
        await self.sees("Search for commands")
        await self.type(label)
        await self.until(lambda: self.screen.count(label) > 1 and "Help" not in self.screen.partition(label)[2][:900])
        await self.press("enter")
        await self.until(lambda: type(self.app.screen).__name__ != "CommandPalette")
        await self.settle()


@asynccontextmanager
async def running(opened=None, size=(120, 36), **start):
    async with Playground(Start(opened, **start)).run_test(size=size, notifications=True, tooltips=True) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
