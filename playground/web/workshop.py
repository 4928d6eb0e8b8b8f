"""The web application: a page, a socket and downloads, behind the gate."""

import asyncio
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

import aiohttp_jinja2
import jinja2
from aiohttp import web
from textual_serve.server import Server, to_int

from engine import limits
from playground.web.gate import Gate
from playground.web.page import PAGES, page
from playground.web.room import Room
from playground.web.visit import Visit

# Close codes, which the page turns into sentences.
IDLE, TAKEN_OVER, FULL = 4001, 4002, 4003
_VISITOR_COOKIE = "uri-playground"
_VISITOR_ID = re.compile(r"[0-9a-f]{32}")
_COOKIE_SECONDS = 30 * 24 * 3600
_LARGEST_MESSAGE = 8 * limits.SOURCE_BYTES
"""The page refuses a paste past the limit of a source, and JSON may take six bytes for one."""
_HEADERS = {"X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Settings(NamedTuple):
    subject: str
    """What is served: a file's path, a template, or nothing."""
    host: str
    port: int
    public_url: str | None
    max_visitors: int
    idle_minutes: float
    fresh: bool


def _notice(request: web.Request, status: int, message: str) -> web.Response:
    return aiohttp_jinja2.render_template(
        "notice.html", request, {"message": message, "retry": status == 503}, status=status
    )


def _visitor(request: web.Request) -> str | None:
    """Give the secret id by which a browser finds its work. It is the same in every room of a host."""
    visitor = request.cookies.get(_VISITOR_COOKIE, "")
    return visitor if _VISITOR_ID.fullmatch(visitor) else None


class Workshop(Server):
    def __init__(self, settings: Settings, room: Room) -> None:
        super().__init__("", settings.host, settings.port, templates_path=PAGES)
        self.gate = Gate(settings.host, settings.public_url, room.token)
        self._settings, self._room = settings, room
        self._visits: dict[str, Visit] = {}
        self._token_cookie = f"{_VISITOR_COOKIE}-{room.id}"

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._admit])
        aiohttp_jinja2.setup(app, loader=jinja2.FileSystemLoader(PAGES))
        app.router.add_get("/", self._page)
        app.router.add_get("/ws", self._socket)
        app.router.add_get("/download/{key}", self._download)
        app.router.add_static("/static", self.statics_path)
        app.router.add_static("/scripts", PAGES / "scripts")
        app.on_shutdown.append(self.on_shutdown)
        return app

    def present(self) -> set[str]:
        return set(self._visits)

    def _is_from_another_room(self, request: web.Request) -> bool:
        visitor = _visitor(request)
        return bool(visitor) and visitor not in self._room.visitors and self._token_cookie not in request.cookies

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        origin = request.headers.get("Origin")
        if not self.gate.knows_host(request.host):
            return _notice(request, 403, "This server does not answer to that name. Its host can set --public-url.")
        if (origin or request.path == "/ws") and not self.gate.knows_origin(origin or "", request.host):
            return _notice(request, 403, "Requests from other sites are refused.")
        if any(map(self.gate.accepts, (request.cookies.get(self._token_cookie, ""), request.query.get("token", "")))):
            return await handler(request)
        if self._is_from_another_room(request):
            return _notice(request, 403, "Your host has started a new room. Please ask for its join link.")
        return _notice(request, 403, "Please use the full join link that your host gave you.")

    def _is_full_for(self, visitor: str | None) -> bool:
        return visitor not in self._visits and len(self._visits) >= self._settings.max_visitors

    async def _page(self, request: web.Request) -> web.StreamResponse:
        visitor = _visitor(request)
        if self._is_full_for(visitor):
            return _notice(request, 503, "Sorry, the room is full. This page will let you in when a seat is free.")
        response = web.Response(text=page(new_room=self._is_from_another_room(request)), content_type="text/html")
        secure = (self._settings.public_url or "").startswith("https:")
        cookies = {_VISITOR_COOKIE: visitor or secrets.token_hex(16), self._token_cookie: self.gate.token or "open"}
        for name, value in cookies.items():
            response.set_cookie(name, value, httponly=True, samesite="Lax", secure=secure, max_age=_COOKIE_SECONDS)
        response.headers.update({**_HEADERS, "Cache-Control": "no-store"})
        return response

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        visitor = _visitor(request) or secrets.token_hex(16)
        connection = web.WebSocketResponse(heartbeat=15, compress=False, timeout=1, max_msg_size=_LARGEST_MESSAGE)
        await connection.prepare(request)
        if self._is_full_for(visitor):
            await connection.close(code=FULL)
            return connection
        folder = self._room.admit(visitor, self._visits)
        site = f"{self._settings.public_url or request.headers['Origin']}/"
        arguments = str(self._room.handout), site, str(self._room.seat_of(visitor))
        visit = Visit(connection, self.download_manager, folder, arguments)
        earlier, self._visits[visitor] = self._visits.get(visitor), visit
        watch = asyncio.create_task(self._close_when_idle(visit))
        try:
            if earlier:  # A reload or a second tab: the earlier process saves its work before this one reads it.
                await earlier.socket.close(code=TAKEN_OVER)
                await earlier.ended.wait()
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

    async def _close_when_idle(self, visit: Visit) -> None:
        while (left := visit.last_input + self._settings.idle_minutes * 60 - time.monotonic()) > 0:
            await asyncio.sleep(left)
        await visit.socket.close(code=IDLE)

    async def _download(self, request: web.Request) -> web.StreamResponse:
        with suppress(KeyError):
            download = await self.download_manager.get_download_metadata(request.match_info["key"])
            if download.app_service is self._visits.get(_visitor(request) or ""):
                return await self.handle_download(request)
        return _notice(request, 404, "That download has ended. Start it again from the app.")

    async def on_shutdown(self, app: web.Application) -> None:
        await asyncio.gather(*(visit.socket.close(code=1001) for visit in self._visits.values()))
