"""One connection. This is the only module that imports the SDK."""

import asyncio
import logging
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, ConnectionClosedError, MCPError, RequestTimeoutError, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from engine import ResourceSpec, ServerSpec, limits
from engine.wording import clip
from playground.live.reply import LiveProblem, Reply
from playground.live.target import Target

# Without a handler, the SDK's log would be printed over the app.
for _name in ("mcp", "client", "httpx2", "httpcore2"):
    logging.getLogger(_name).addHandler(logging.NullHandler())

_A_DAY = 86_400
_LONGEST_REPLY, _LONGEST_LOG = 100_000, 4_000
_VERDICT = re.compile(rb'"code"\s*:\s*-(?:32602|32603|32002)\b')


class Connection:
    """The SDK's client must be entered and left in one task, so a task of its own holds it open."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._client: Client | None = None
        self._holder: asyncio.Task[None] | None = None
        self._ended: BaseException | None = None
        self._last_words = ""
        self._stderr: Any = None
        self._junk = False
        self._status: int | None = None
        self._uses_sse = False

    async def open(self) -> ServerSpec:
        """Connect, and load every page of both lists. An endpoint that takes no POST is tried as the older SSE."""
        try:
            return await self._open()
        except LiveProblem:
            if self._status != 405:
                raise
        await self.close()
        self._uses_sse, self._status, self._ended = True, None, None
        return await self._open()

    async def _open(self) -> ServerSpec:
        ready = asyncio.Event()
        self._holder = asyncio.create_task(self._hold(ready))
        try:
            async with self._guarded():
                await ready.wait()
            client = self._connected()
            statics = await self._pages(client.list_resources, "resources")
            templates = await self._pages(client.list_resource_templates, "resource_templates")
        except LiveProblem:
            self._holder.cancel()
            raise
        texts = [each.uri for each in statics] + [each.uri_template for each in templates]
        resources = tuple(
            ResourceSpec(self._target.redact(str(text), every_header=False), lowlevel=True) for text in texts
        )
        name = client.server_info.name if client.server_info else self._target.label
        return ServerSpec(resources[: limits.RESOURCES], self._target.redact(name))

    async def _hold(self, ready: asyncio.Event) -> None:
        try:
            async with AsyncExitStack() as stack:
                transport = await self._transport(stack)
                client = Client(transport, cache=None, message_handler=self._note_junk)
                self._client = await stack.enter_async_context(client)
                ready.set()
                await asyncio.Future()
        except Exception as error:  # noqa: BLE001  Whatever ends the connection is reported at its next use.
            self._ended = error
        finally:
            self._client = None
            ready.set()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        address = self._target.address
        if isinstance(address, str) and self._uses_sse:
            return sse_client(address, headers=self._target.headers, sse_read_timeout=_A_DAY)
        if isinstance(address, str):
            http = httpx2.AsyncClient(
                headers=self._target.headers, timeout=None, event_hooks={"response": [self._note_status]}
            )
            return streamable_http_client(address, http_client=await stack.enter_async_context(http))
        self._stderr = stack.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        stack.callback(self._read_last_words)
        keeper = [sys.executable, "-I", str(Path(__file__).with_name("keeper.py")), str(os.getpid())]
        # On Windows the SDK's job object does the keeper's work.
        command, *arguments = [*keeper, *address] if os.name == "posix" else address
        environment = {name: value for name, value in os.environ.items() if name != "URI_PLAYGROUND_HEADERS"}
        return stdio_client(StdioServerParameters(command=command, args=arguments, env=environment), self._stderr)

    async def _note_junk(self, message: object) -> None:
        self._junk |= isinstance(message, Exception)

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK turns an HTTP error into an MCP one. A server may also send its own verdict under such a status."""
        if response.request.method == "POST":
            is_a_verdict = response.status_code in (400, 404, 500) and _VERDICT.search(await response.aread())
            self._status = None if is_a_verdict else response.status_code

    def _log_size(self) -> int:
        return int(self._stderr.seek(0, os.SEEK_END)) if self._stderr and not self._stderr.closed else 0

    def _log_since(self, start: int) -> str:
        if (size := self._log_size()) <= start:
            return ""
        self._stderr.seek(max(start, size - _LONGEST_LOG))
        return self._target.redact(self._stderr.read().decode(errors="replace").strip())

    def _read_last_words(self) -> None:
        self._last_words = "".join(self._log_since(0).splitlines()[-1:]) or self._last_words

    def _problem(self, error: BaseException | None) -> LiveProblem:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self._status and self._status >= 300:
            advice = "; check the --header" if self._status in (401, 403) else ""
            what = f"The server answered HTTP {self._status}{advice}"
        elif isinstance(error, TimeoutError | RequestTimeoutError):
            what = f"No reply within {self._target.timeout:g} seconds"
        elif error is None or isinstance(error, ConnectionClosedError):
            what = "The server has gone"
        else:
            what = f"The connection failed: {clip(self._target.redact(str(error)), 120) or type(error).__name__}"
        self._read_last_words()
        details = ["it sent something that is not MCP"] if self._junk else []
        if self._last_words:
            details.append(f"it last said: {clip(self._last_words, 120)}")
        return LiveProblem("; ".join([what, *details]).rstrip(".") + ".")

    def _connected(self) -> Client:
        if self._client is None:
            raise (
                self._problem(self._ended)
                if self._holder and self._holder.done()
                else LiveProblem("Not connected yet.")
            )
        return self._client

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[None]:
        """Put a time limit on an exchange, and turn any failure into a `LiveProblem`."""
        try:
            async with asyncio.timeout(self._target.timeout):
                yield
        except LiveProblem:
            raise
        except Exception as error:  # noqa: BLE001  A faulty server can make the client raise anything.
            raise self._problem(self._ended or error) from None

    async def _pages(self, fetch: Callable[..., Awaitable[Any]], field: str) -> list[Any]:
        items: list[Any] = []
        cursors: list[str | None] = [None]
        while len(items) <= limits.RESOURCES and len(cursors) <= limits.RESOURCES:
            async with self._guarded():
                try:
                    page = await fetch(cursor=cursors[-1])
                except MCPError as error:
                    if error.error.code == types.METHOD_NOT_FOUND:
                        return items
                    raise
            items += getattr(page, field)
            if page.next_cursor is None or page.next_cursor == cursors[-1] == "":
                return items
            if page.next_cursor in cursors:
                raise LiveProblem("The server's list never ends: it repeats a cursor.")
            cursors.append(page.next_cursor)
        raise LiveProblem(f"The server lists more than {limits.RESOURCES:,} resources.")

    async def read(self, uri: str) -> Reply:
        start = self._log_size()
        async with self._guarded():
            try:
                contents = (await self._connected().read_resource(uri)).contents
            except MCPError as error:
                if isinstance(error, ConnectionClosedError | RequestTimeoutError) or (self._status or 0) >= 300:
                    raise
                message = clip(self._target.redact(error.error.message), _LONGEST_LOG)
                return Reply(error.error.code, message, log=self._log_since(start))
        texts = [
            getattr(each, "text", None) or f"({len(getattr(each, 'blob', '')) * 3 // 4:,} bytes)" for each in contents
        ]
        mime_types = ", ".join(dict.fromkeys(each.mime_type for each in contents if each.mime_type))
        return Reply(
            None, clip(self._target.redact("\n".join(texts)), _LONGEST_REPLY), self._target.redact(mime_types) or None
        )

    async def complete(self, template: str, name: str, value: str, others: dict[str, str]) -> Sequence[str]:
        """Ask for completions; a server that has none gives none."""
        with suppress(LiveProblem):
            async with self._guarded():
                reference = types.ResourceTemplateReference(uri=template)
                result = await self._connected().complete(reference, {"name": name, "value": value}, others)
                return [self._target.redact(each) for each in result.completion.values]
        return ()

    async def close(self) -> None:
        if self._holder:
            if not self._holder.cancelling():  # A second cancel would cut the SDK's own shutdown short.
                self._holder.cancel()
            await asyncio.wait([self._holder], timeout=6)
