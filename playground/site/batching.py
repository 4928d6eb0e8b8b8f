"""Running ready callbacks together. Pyodide's loop gives each a task of the browser's, and a key makes about twenty."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextvars import Context

_SLICE = 0.01
"""After this many seconds the browser gets its turn, so that a key can come in."""


class _Batches:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._schedule = loop, loop.call_soon
        self._ready: deque[asyncio.Handle] = deque()
        self._is_scheduled = False

    def call_soon(
        self, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> asyncio.Handle:
        self._ready.append(handle := asyncio.Handle(callback, args, self._loop, context))
        self._schedule_once()
        return handle

    def _schedule_once(self) -> None:
        if self._ready and not self._is_scheduled:
            self._is_scheduled = True
            self._schedule(self._run_ready)

    def _run_ready(self) -> None:
        deadline = time.monotonic() + _SLICE
        try:
            while self._ready and time.monotonic() < deadline:
                if not (handle := self._ready.popleft()).cancelled():
                    handle._run()
        finally:
            self._is_scheduled = False
            self._schedule_once()


def batch_callbacks() -> None:
    loop = asyncio.get_running_loop()
    loop.call_soon = _Batches(loop).call_soon  # type: ignore[method-assign]
