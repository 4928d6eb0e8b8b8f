import asyncio
import json
import subprocess
import sys

import aiohttp
import psutil
import pytest

from engine import Router
from playground.app.actions import available
from playground.web.gate import Gate, normalised_public_url
from playground.web.handout import pack_up, unpack
from playground.web.workshop import FULL, IDLE, TAKEN_OVER
from playground.workspace.sources import open_file
from tests.support.served import browser_session, serving, visiting


async def status(session, url, **options):
    async with session.get(url, **options) as reply:
        return reply.status


async def handshake(session, served, **options):
    try:
        async with session.ws_connect(f"{served.origin}/ws", **options):
            return 101
    except aiohttp.WSServerHandshakeError as refusal:
        return refusal.status


def test_a_token_is_needed_everywhere_but_on_loopback():
    assert [Gate(host, None, "secret").token for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert {Gate(host, None, "secret").token for host in ("0.0.0.0", "::", "", "workshop.example")} == {"secret"}


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("https://Workshop.Example:443/", "https://workshop.example"),
        ("http://workshop.example:80/room/", "http://workshop.example"),
        ("https://workshop.example:8443", "https://workshop.example:8443"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_a_public_url_admits_the_origin_that_a_browser_sends(given, origin):
    gate = Gate("127.0.0.1", normalised_public_url(given), "secret")
    host = origin.partition("//")[2]
    assert (gate.knows_host(host), gate.knows_origin(origin, host)) == (True, True)


@pytest.mark.parametrize(
    ("host", "header", "known"),
    [
        ("127.0.0.1", "localhost:8000", True),
        ("127.0.0.1", "[::1]:9", True),
        ("127.0.0.1", "rebound.example:8000", False),
        ("127.0.0.1", "[", False),
        ("0.0.0.0", "192.0.2.7:8000", True),
        ("0.0.0.0", "rebound.example", False),
    ],
)
def test_host_names(host, header, known):
    assert Gate(host, None, "secret").knows_host(header) == known


async def test_a_missing_token_a_foreign_origin_and_a_foreign_host_are_refused():
    with serving("--public-url", "http://workshop.example") as served:
        assert served.link == f"http://workshop.example/?token={served.token}"
        async with browser_session() as session:
            for path in ("/", "/?token=wrong", "/?token=é", "/static/css/xterm.css", "/download/x"):
                assert await status(session, served.origin + path) == 403
            assert await handshake(session, served, origin=served.origin) == 403
            assert await status(session, f"{served.origin}/?token={served.token}") == 200
            assert await status(session, served.origin, headers={"Host": "rebound.example"}) == 403
            assert await handshake(session, served, origin="http://other.example") == 403
            assert await handshake(session, served) == 403
            assert served.children == []
            assert await handshake(session, served, origin="http://workshop.example") == 101


async def test_a_visitor_past_the_cap_gets_a_polite_page_until_a_seat_is_free():
    with serving("--max-visitors", "1") as served:
        async with browser_session() as first, browser_session() as second:
            async with visiting(served, first):
                async with second.get(served.origin) as page:
                    assert (page.status, "the room is full" in await page.text()) == (503, True)
                async with second.ws_connect(f"{served.origin}/ws", origin=served.origin) as socket:
                    assert (await socket.receive()).data == FULL
                (process,) = served.children
            assert (await asyncio.to_thread(psutil.wait_procs, [process], 10))[1] == []
            await asyncio.sleep(0.2)
            assert await status(second, served.origin) == 200


async def test_work_is_private_and_outlives_a_reload_and_an_idle_pause():
    with serving("x://{a}", "--idle-minutes", "0.08") as served:
        async with browser_session() as ada, browser_session() as bob:
            async with visiting(served, ada) as tab:
                await tab.send("/ada")
                await tab.sees("x://{a}/ada")
                closing = asyncio.create_task(tab.until(lambda: tab.socket.closed))
                async with visiting(served, ada, "x://{a}/ada") as other_tab:
                    await closing
                    async with visiting(served, bob, "x://{a}") as stranger:
                        await stranger.send("\x0f")
                        await stranger.sees("The bookshop example")
                        assert b"ada" not in stranger.output
                    await other_tab.until(lambda: other_tab.socket.closed)
            assert (tab.socket.close_code, other_tab.socket.close_code) == (TAKEN_OVER, IDLE)
            async with visiting(served, ada, "x://{a}/ada"):
                children = served.children
                served.process.kill()
                _, left = await asyncio.to_thread(psutil.wait_procs, children, 10)
                assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []


async def test_a_room_that_is_killed_comes_back_with_its_link_and_everyones_work():
    arguments = ("x://{a}", "--public-url", "http://workshop.example")
    async with browser_session() as ada, browser_session() as bob, browser_session() as cy:
        with serving(*arguments) as first:
            async with visiting(first, ada) as one, visiting(first, bob) as two, visiting(first, cy) as three:
                await three.send("f5")
                await three.sees("A first variable")
                await three.send("\r")
                await three.sees("1/26")
                await three.send("\x7f\x7f\x7f{n}")
                await three.sees("Solved")
                for tab, text in ((one, "/ada"), (two, "/bob")):
                    await tab.send(text)
                    await tab.sees(f"x://{{a}}{text}")
                children = first.children
                first.process.kill()
        await asyncio.to_thread(psutil.wait_procs, children, 10)

        with serving(*arguments) as again:
            assert (again.link, again.origin) == (first.link, first.origin)
            assert await status(ada, again.origin) == 200
            for session, work in ((ada, "x://{a}/ada"), (bob, "x://{a}/bob"), (cy, "Solved")):
                async with visiting(again, session, work):
                    pass
            assert "the work of 3 visitors" in again.stop()

        with serving(*arguments, "--fresh") as fresh:
            assert fresh.token != first.token
            async with ada.get(fresh.origin) as page:
                assert (page.status, "started a new room" in await page.text()) == (403, True)
            async with ada.get(fresh.origin, params={"token": fresh.token}) as page:
                assert "data-new-room" in await page.text()
            async with visiting(fresh, ada, "x://{a}") as tab:
                assert b"ada" not in tab.output


def test_an_old_link_does_not_open_another_source():
    with serving("x://{a}", "--public-url", "http://workshop.example") as first:
        port = first.origin.rpartition(":")[2]
    with serving("y://{a}", "--public-url", "http://workshop.example", "--port", port) as other:
        assert other.token != first.token


async def test_no_action_of_the_served_app_reaches_the_host(tmp_path):
    (tmp_path / "names.py").write_text("URI = 'x://host-secret'")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "link").symlink_to(tmp_path / "host-secret")
    text = 'format = 1\n[[resources]]\ntemplate = "x://{+a}"\nroot = "%s"\n[[uris]]\nuri = "x://link/file"\n'
    (source := tmp_path / "shop.toml").write_text(text % (tmp_path / "docs"))
    before = sorted(tmp_path.rglob("*"))

    with serving(source, cwd=tmp_path, env={"API_KEY": "host-secret"}) as served:
        async with browser_session() as session, visiting(served, session, "/srv/docs/link/file") as visitor:
            assert str(tmp_path).encode() not in visitor.output
            assert "API_KEY" not in served.children[0].environ()

            await visitor.send("\x13")
            await visitor.until(lambda: visitor.downloads)
            download = f"{served.origin}/download/{visitor.downloads[0]}"
            async with browser_session() as stranger:
                assert await status(stranger, download) == 404
            async with session.get(download) as reply:
                assert 'template = "x://{+a}"' in await reply.text()

            await visitor.paste("from names import URI\n@mcp.resource(URI)\ndef f(): ...")
            await visitor.sees("The URI depends on names.URI")
            await visitor.paste(text % (tmp_path / "docs"))
            await visitor.sees("safe_join gives")

            actions = [*available("playground", visitor=True), *available("course", visitor=True)]
            for action in actions:
                if action.name not in ("palette", "leave_course"):
                    for keys in ("\x10", action.label, "\r", "\r", "s", "\x1b"):
                        await visitor.send(keys)
                        await asyncio.sleep(0.08)
            await visitor.send("\x1b")
            await asyncio.sleep(0.3)
            await visitor.send("f1")
            await visitor.sees("Expressions")
            assert b"Lessons" in visitor.output and b"Export" in visitor.output
            assert b"host-secret" not in visitor.output
        log = served.stop()
    assert "refused" not in log and "Traceback" not in log, log
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    "attempt",
    [
        "open('../other.txt').read()",
        "open('../new.txt', 'w')",
        "os.listdir('..')",
        "os.remove('../other.txt')",
        "subprocess.run([sys.executable, '-V'])",
        "socket.socket().connect(listener.getsockname())",
    ],
)
def test_a_visitors_process_is_confined(tmp_path, attempt):
    (tmp_path / "other.txt").write_text("another visitor's")
    (own := tmp_path / "own").mkdir()
    code = (
        "import os, pathlib, socket, subprocess, sys\nfrom playground.web.confine import confine\n"
        "listener = socket.create_server(('127.0.0.1', 0))\nconfine(pathlib.Path.cwd())\n"
        f"open('mine.txt', 'w').close()\n{attempt}"
    )
    result = subprocess.run([sys.executable, "-PBc", code], cwd=own, capture_output=True, text=True, check=False)
    assert "is not allowed in the browser" in result.stderr
    assert sorted(path.name for path in tmp_path.rglob("*.txt")) == ["mine.txt", "other.txt"]


def test_a_handout_has_a_sources_doubts_and_not_its_place(tmp_path):
    text = 'from pathlib import Path\n@mcp.resource(f"f://{Path(__file__)}")\ndef f(): ...\n'
    (file := tmp_path / "server.py").write_text(text + '@mcp.resource("g://" + __file__)\ndef g(): ...')
    handout = pack_up(open_file(file), None, False)
    assert str(tmp_path) not in json.dumps(handout)
    assert Router.from_spec(unpack(handout).handout.workspace.server).explain("f://x").outcome == "unknown"
