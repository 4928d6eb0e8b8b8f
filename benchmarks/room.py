"""Thirty visitors typing at once, on loopback, with the load generator on the same machine."""

import asyncio
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from statistics import quantiles
from time import perf_counter

import aiohttp
import psutil

from benchmarks.row import PLAYGROUND, Row, duration

VISITORS, _KEYS = 30, 100


async def _until(socket: aiohttp.ClientWebSocketResponse, text: str) -> None:
    async with asyncio.timeout(60):
        while text.encode() not in await socket.receive_bytes():
            pass


async def _visit(url: str, seed: int, seated: asyncio.Barrier, done: asyncio.Barrier) -> list[float]:
    """Type five keys a second; each one changes the verdict."""
    rng, times = random.Random(seed), []
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        await (await session.get(url)).read()
        async with session.ws_connect(f"{url}ws?width=120&height=36", origin=url.rstrip("/")) as socket:
            await _until(socket, "get_book(isbn='978")
            await seated.wait()
            await asyncio.sleep(2)
            for key, answer in [("x", "to end with"), ("\x7f", "get_book(isbn='978")] * (_KEYS // 2):
                with suppress(TimeoutError):
                    async with asyncio.timeout(rng.uniform(0.1, 0.3)):
                        await _until(socket, "\0")
                start = perf_counter()
                await socket.send_json(["stdin", key])
                await _until(socket, answer)
                times.append(perf_counter() - start)
            await done.wait()
            await done.wait()
    return times


async def _fill(url: str, server: psutil.Process) -> tuple[list[float], int]:
    seated, done = asyncio.Barrier(VISITORS), asyncio.Barrier(VISITORS + 1)
    async with asyncio.TaskGroup() as group:
        visits = [group.create_task(_visit(url, seed, seated, done)) for seed in range(VISITORS)]
        await done.wait()
        memory = max(child.memory_info().rss for child in server.children())
        await done.wait()
    return [seconds for visit in visits for seconds in visit.result()], memory


def room() -> Iterator[Row]:
    command = [PLAYGROUND, "serve", "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as state,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"URI_PLAYGROUND_STATE": state}
        ) as server,
    ):
        try:
            assert server.stdout is not None
            process = psutil.Process(server.pid)
            times, memory = asyncio.run(_fill(server.stdout.readline().split()[-1], process))
            _, left = psutil.wait_procs(process.children(), timeout=10)
        finally:
            server.terminate()
    slow = quantiles(times, n=20)[-1]
    yield Row(
        f"{VISITORS} browser visitors typing at once, {len(times):,} keys answered",
        f"95% within {duration(slow)}, {memory / 1e6:.0f} MB each",
        "",
        f"{VISITORS * _KEYS - len(times)} dropped, {len(left)} processes left",
        "100 ms, 70 MB",
        slow <= 0.1 and memory <= 70e6 and not left,
    )
