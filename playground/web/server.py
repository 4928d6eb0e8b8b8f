"""The web server: a page, a socket and downloads, behind the gate."""

import asyncio
import re
import secrets
import shutil
import signal
import socket
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp_jinja2
import jinja2
from aiohttp import web
from textual_serve.server import Server, to_int

from playground.web.gate import Gate
from playground.web.visit import Visit
from playground.workspace.files import FileProblem
from playground.workspace.state import write_state

# Close codes, which the page turns into sentences.
IDLE, TAKEN_OVER, FULL = 4001, 4002, 4003
_VISITOR_ID = re.compile(r"[0-9a-f]{32}")
_FOLDERS_KEPT = 2_000
_HEADERS = {"X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Settings(NamedTuple):
    host: str
    port: int
    public_url: str | None
    max_visitors: int
    idle_minutes: float


def _notice(request: web.Request, status: int, message: str) -> web.Response:
    return aiohttp_jinja2.render_template(
        "notice.html", request, {"message": message, "retry": status == 503}, status=status
    )


class Workshop(Server):
    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__("", settings.host, settings.port, templates_path=Path(__file__).with_name("pages"))
        self.gate = Gate(settings.host, settings.public_url)
        self._settings, self._folder = settings, folder
        self._visits: dict[str, Visit] = {}
        self._seen: dict[str, None] = {}
        """Everyone who has a folder, the longest absent first."""
        # Cookies ignore the port, so each server names its own.
        self._cookie = f"uri-playground-{secrets.token_hex(3)}"

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._admit])
        aiohttp_jinja2.setup(app, loader=jinja2.FileSystemLoader(self.templates_path))
        app.router.add_get("/", self._page)
        app.router.add_get("/ws", self._socket)
        app.router.add_get("/download/{key}", self._download)
        app.router.add_static("/static", self.statics_path)
        app.on_shutdown.append(self.on_shutdown)
        return app

    def _visitor(self, request: web.Request) -> str | None:
        """The cookie holds a visitor's secret id and the token that let them in."""
        visitor, _, token = request.cookies.get(self._cookie, "").partition(".")
        return visitor if _VISITOR_ID.fullmatch(visitor) and self.gate.accepts(token) else None

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        origin = request.headers.get("Origin")
        if not self.gate.knows_host(request.host):
            return _notice(request, 403, "This server does not answer to that name. Its host can set --public-url.")
        if (origin or request.path == "/ws") and not self.gate.knows_origin(origin or "", request.host):
            return _notice(request, 403, "Requests from other sites are refused.")
        if not (self._visitor(request) or self.gate.accepts(request.query.get("token", ""))):
            return _notice(request, 403, "Please use the full join link that your host gave you.")
        return await handler(request)

    def _is_full_for(self, visitor: str | None) -> bool:
        return visitor not in self._visits and len(self._visits) >= self._settings.max_visitors

    async def _page(self, request: web.Request) -> web.StreamResponse:
        visitor = self._visitor(request)
        if self._is_full_for(visitor):
            return _notice(request, 503, "Sorry, the room is full. This page will let you in when a seat is free.")
        size = min(max(to_int(request.query.get("fontsize", ""), 15), 8), 40)
        response = aiohttp_jinja2.render_template("app.html", request, {"font_size": size})
        secure = (self._settings.public_url or "").startswith("https:")
        value = f"{visitor or secrets.token_hex(16)}.{self.gate.token or ''}"
        response.set_cookie(self._cookie, value, httponly=True, samesite="Lax", secure=secure, max_age=24 * 3600)
        response.headers.update({**_HEADERS, "Cache-Control": "no-store"})
        return response

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        visitor = self._visitor(request) or secrets.token_hex(16)
        connection = web.WebSocketResponse(heartbeat=15, compress=False, timeout=1)
        await connection.prepare(request)
        if self._is_full_for(visitor):
            await connection.close(code=FULL)
            return connection
        visit = Visit(connection, self.download_manager, self._folder / "handout.json", self._folder / visitor)
        earlier, self._visits[visitor] = self._visits.get(visitor), visit
        watch = asyncio.create_task(self._close_when_idle(visit))
        try:
            if earlier:  # A reload or a second tab: the earlier process saves its work before this one reads it.
                await earlier.socket.close(code=TAKEN_OVER)
                await earlier.ended.wait()
            self._make_room(visitor)
            await visit.start(to_int(request.query.get("width", ""), 80), to_int(request.query.get("height", ""), 24))
            with suppress(
                ValueError, TypeError, LookupError, AssertionError, AttributeError, ArithmeticError, ConnectionError
            ):
                await self._process_messages(connection, visit)  # A malformed message ends the visit.
        finally:
            watch.cancel()
            await visit.end()
            if self._visits.get(visitor) is visit:
                del self._visits[visitor]
        return connection

    def _make_room(self, visitor: str) -> None:
        self._seen.pop(visitor, None)
        self._seen[visitor] = None
        if len(self._seen) > _FOLDERS_KEPT and (gone := next((v for v in self._seen if v not in self._visits), None)):
            del self._seen[gone]
            shutil.rmtree(self._folder / gone, ignore_errors=True)

    async def _close_when_idle(self, visit: Visit) -> None:
        while (left := visit.last_input + self._settings.idle_minutes * 60 - time.monotonic()) > 0:
            await asyncio.sleep(left)
        await visit.socket.close(code=IDLE)

    async def _download(self, request: web.Request) -> web.StreamResponse:
        with suppress(KeyError):
            download = await self.download_manager.get_download_metadata(request.match_info["key"])
            if download.app_service is self._visits.get(self._visitor(request) or ""):
                return await self.handle_download(request)
        return _notice(request, 404, "That download has ended. Start it again from the app.")

    async def on_shutdown(self, app: web.Application) -> None:
        await asyncio.gather(*(visit.socket.close(code=1001) for visit in self._visits.values()))


def _join_link(settings: Settings, port: int, token: str | None) -> str:
    host = socket.gethostname() if settings.host in ("0.0.0.0", "::", "") else settings.host
    base = settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    return base.rstrip("/") + "/" + (f"?token={token}" if token else "")


async def _serve(workshop: Workshop, settings: Settings, say: Callable[[str], None]) -> None:
    runner = web.AppRunner(workshop.application(), access_log=None, shutdown_timeout=5)
    await runner.setup()
    stop = asyncio.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(AttributeError, NotImplementedError):  # On Windows, Ctrl+C cancels this task.
            asyncio.get_running_loop().add_signal_handler(getattr(signal, name), stop.set)
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            raise FileProblem(f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}.") from None
        say(f"Join at {_join_link(settings, runner.addresses[0][1], workshop.gate.token)}")
        if settings.host in ("0.0.0.0", "::") and not settings.public_url:
            say("If visitors cannot resolve that name, put this machine's IP address in its place.")
        say(f"Up to {settings.max_visitors} visitors. Ctrl+C stops the server and discards their work.")
        await stop.wait()
    finally:
        await runner.cleanup()


def serve_forever(handout: dict[str, Any], settings: Settings, say: Callable[[str], None]) -> None:
    with tempfile.TemporaryDirectory(prefix="uri-playground-") as folder:
        write_state(Path(folder, "handout.json"), handout)
        asyncio.run(_serve(Workshop(settings, Path(folder)), settings, say))
