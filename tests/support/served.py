"""A `serve` process on loopback, and a visitor who speaks its socket protocol."""

import asyncio
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager

import aiohttp
import psutil
import pyte

from tests.support.command import COMMAND

KEYS = {"f1": "\x1bOP", "f2": "\x1bOQ", "f3": "\x1bOR", "f4": "\x1bOS", "f5": "\x1b[15~", "down": "\x1b[B"}


class Served:
    def __init__(self, process):
        self.process = process
        self.link = process.stdout.readline().split()[-1]
        self.token = self.link.partition("token=")[2]
        port = next(c.laddr.port for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN")
        self.origin = f"http://127.0.0.1:{port}"

    @property
    def children(self):
        return psutil.Process(self.process.pid).children()

    def stop(self):
        """Stop it, and give all that it and its visitors' processes printed."""
        self.process.terminate()
        self.process.wait(20)
        return self.process.stdout.read()


@contextmanager
def serving(*arguments, cwd=None, env=None):
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=cwd, env=os.environ | (env or {}), **options) as process:
        try:
            yield Served(process)
        finally:
            process.terminate()


def browser_session():
    return aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))


class Visitor:
    def __init__(self, socket):
        self.socket = socket
        self.output = b""
        self.downloads = []
        self._screen = pyte.Screen(120, 36)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def screen(self):
        return "\n".join(self._screen.display)

    async def send(self, text):
        await self.socket.send_json(["stdin", KEYS.get(text, text)])

    async def paste(self, text):
        await self.send(f"\x1b[200~{text}\x1b[201~")

    async def until(self, condition):
        try:
            async with asyncio.timeout(20):
                while not condition():
                    message = await self.socket.receive()
                    if message.type is aiohttp.WSMsgType.BINARY:
                        self.output += message.data
                        self._stream.feed(message.data)
                    elif message.type is aiohttp.WSMsgType.TEXT and message.json()[0] == "deliver_file_start":
                        self.downloads.append(message.json()[1])
                    await asyncio.sleep(0)
        except TimeoutError:
            raise AssertionError(self.screen) from None

    async def sees(self, text):
        await self.until(lambda: text in self.screen)


@asynccontextmanager
async def visiting(served, session, first="F1 Help"):
    async with session.get(served.origin, params={"token": served.token}) as page:
        assert page.status == 200
    async with session.ws_connect(f"{served.origin}/ws?width=120&height=36", origin=served.origin) as socket:
        visitor = Visitor(socket)
        await visitor.sees(first)
        yield visitor
