"""Running a workshop: its port, its room, its join link and its end."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from engine.wording import counted
from playground.course.pack import load_pack
from playground.web.handout import course_of
from playground.web.room import Room, earlier_ports
from playground.web.room_view import show_room
from playground.web.watching import Watch
from playground.web.workshop import Settings, Workshop
from playground.workspace.files import CannotGoOn


def _cannot_listen(settings: Settings, error: OSError) -> CannotGoOn:
    return CannotGoOn(f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}.")


async def _tried_port(host: str, port: int) -> int:
    """Listen for a moment, and give the port that was got."""
    async with await asyncio.get_running_loop().create_server(asyncio.Protocol, host, port) as probe:
        return int(probe.sockets[0].getsockname()[1])


async def _free_port(settings: Settings) -> int:
    """Given 0, prefer the port of an earlier room, so that its link still holds."""
    for port in earlier_ports(settings.subject) if settings.port == 0 else ():
        with suppress(OSError):
            return await _tried_port(settings.host, port)
    try:
        return await _tried_port(settings.host, settings.port)
    except OSError as error:
        raise _cannot_listen(settings, error) from None


def _join_link(settings: Settings, token: str | None) -> str:
    host = socket.gethostname() if settings.host in ("0.0.0.0", "::", "") else settings.host
    base = settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    return f"{base}/?token={token}" if token else f"{base}/"


async def _show_the_room(handout: dict[str, Any], room: Room, workshop: Workshop, link: str) -> None:
    if handout["in_course"] and sys.stdout.isatty():
        await show_room(Watch(room, course_of(handout) or load_pack(None)), room, link, workshop.present)


async def _serve(handout: dict[str, Any], settings: Settings, say: Callable[[str], None]) -> None:
    settings = settings._replace(port=await _free_port(settings))
    room = Room(settings.subject, settings.port, handout, fresh=settings.fresh)
    workshop = Workshop(settings, room)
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
            raise _cannot_listen(settings, error) from None
        say(f"Join at {(link := _join_link(settings, workshop.gate.token))}")
        if settings.host in ("0.0.0.0", "::") and not settings.public_url:
            say("If visitors cannot resolve that name, put this machine's IP address in its place.")
        if room.visitors:
            say(f"The room is back, with the work of {counted(len(room.visitors), 'visitor')}; --fresh starts anew.")
        say(f"Up to {settings.max_visitors} visitors. Ctrl+C stops the server; their work stays in {room.folder}")
        view = asyncio.create_task(_show_the_room(handout, room, workshop, link))
        await stop.wait()
        view.cancel()
    finally:
        await runner.cleanup()


def serve_forever(handout: dict[str, Any], settings: Settings, say: Callable[[str], None]) -> None:
    asyncio.run(_serve(handout, settings, say))
