"""One browser connection and its process."""

import asyncio
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aiohttp import web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

# What Python itself may need in order to start; nothing else of the server's environment is passed on.
_PASSED_ON = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")
_WIDEST, _TALLEST = 400, 150
_GRACE = 3


def _clamped(width: int, height: int) -> tuple[int, int]:
    return min(max(int(width), 20), _WIDEST), min(max(int(height), 8), _TALLEST)


class Visit(AppService):
    """textual-serve's service, without its shell and its environment."""

    def __init__(
        self, socket: web.WebSocketResponse, downloads: DownloadManager, folder: Path, arguments: Sequence[str]
    ) -> None:
        super().__init__(
            "", write_bytes=socket.send_bytes, write_str=socket.send_str, close=self._close, download_manager=downloads
        )
        self.socket = socket
        self.last_input = time.monotonic()
        self.ended = asyncio.Event()
        self._folder, self._arguments = folder, arguments

    async def _close(self) -> None:
        await self.socket.close()

    async def _open_app_process(self, width: int = 80, height: int = 24) -> asyncio.subprocess.Process:
        width, height = _clamped(width, height)
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
            "TEXTUAL_DRIVER": "textual.drivers.web_driver:WebDriver",
            "TEXTUAL_COLOR_SYSTEM": "truecolor",
            "TERM_PROGRAM": "textual",
            "COLUMNS": str(width),
            "ROWS": str(height),
            "HOME": str(self._folder),
        }
        command = (sys.executable, "-P", "-B", "-X", "utf8", "-m", "playground.web.visitor", *self._arguments)
        pipe = asyncio.subprocess.PIPE
        self._process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, cwd=self._folder, start_new_session=True
        )
        self._stdin = self._process.stdin
        return self._process

    async def run(self) -> None:
        try:
            await super().run()
        finally:
            await self._close()

    async def on_data(self, payload: bytes) -> None:
        # The process must be read to its end, or it would block before saving the visitor's work.
        with suppress(ConnectionError):
            await super().on_data(payload)

    async def send_bytes(self, data: bytes) -> bool:
        self.last_input = time.monotonic()
        return await super().send_bytes(data)

    async def set_terminal_size(self, width: int, height: int) -> None:
        await super().set_terminal_size(*_clamped(width, height))

    async def end(self) -> None:
        """Let the process save and quit, and kill it if it does not."""
        if process := self._process:
            with suppress(TimeoutError):
                async with asyncio.timeout(_GRACE):
                    await self.stop()
                    await process.wait()
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        self.ended.set()
