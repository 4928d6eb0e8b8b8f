"""The host's view of a room, in a real terminal."""

import asyncio
import re
from types import SimpleNamespace

from rich.console import Console

from benchmarks.terminal import Terminal
from playground.course.pack import load_pack
from playground.web.room import Room
from playground.web.room_view import room_view
from playground.web.watching import Seat, Watch
from tests.support.command import COMMAND
from tests.support.served import browser_session, visiting


async def host_sees(terminal, pattern):
    for _ in range(200):
        terminal.idle(0.01)
        if re.search(pattern, terminal.screen()):
            return
        await asyncio.sleep(0.1)
    raise AssertionError(terminal.screen())


async def test_the_host_sees_who_is_there_and_how_far_and_no_ones_text():
    with Terminal([*COMMAND, "serve", "--learn", "--port", "0"], (100, 30)) as terminal:
        await host_sees(terminal, "0 connected")
        served = SimpleNamespace(origin=re.search(r"http://[\d.:]+", terminal.screen())[0], token="")
        async with browser_session() as first, browser_session() as second:
            async with visiting(served, first) as quick, visiting(served, second) as stuck:
                await quick.send("\x01books://{isbn}")
                await stuck.send("private-words")
                await quick.sees("Solved")
                await host_sees(terminal, r"2 connected")
                await host_sees(terminal, r"A first variable +1 [━┈]+ +2 +0:0\d +│ +2 +1 +0:0\d +0")
            await host_sees(terminal, "0 connected, 2 away")
        assert b"private" not in terminal.output


def test_a_full_room_fits_a_small_terminal_with_the_longest_stuck_first():
    watch = Watch(Room("", 1, {}, fresh=True), course := load_pack(None))
    for number in range(1, 41):
        seat = watch.seats[str(number)] = Seat(number, True, course.exercises[20 + number % 3])
        seat.seconds[seat.current.id] = number * 10
    console = Console(width=80, height=24)
    with console.capture() as capture:
        console.print(room_view(watch, "http://room.example/", 80, 24))
    lines = capture.get().splitlines()
    assert (len(lines) < 24, lines[4].split()[-4:]) == (True, ["40", "22", "6:40", "0"])
    assert any(line.startswith("23 ") for line in lines)
    assert lines[-1].rstrip().endswith("+23")
