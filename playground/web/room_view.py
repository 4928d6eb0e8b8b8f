"""The host's view of a room, in the host's terminal. No route leads to it."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from engine.render import visible
from playground.web.room import Room
from playground.web.watching import Seat, Watch

_EVERY_SECONDS = 1
_STUCK_SECONDS = 180
_BAR = 10
_ROOM_FOR_BARS = 100
_OTHER_LINES = 6


def _clock(seconds: int) -> Text:
    text = f"{seconds // 60}:{seconds % 60:02}" if seconds else ""
    return Text(text, "bold red" if seconds >= _STUCK_SECONDS else "")


def _window(count: int, busy: Sequence[int], height: int) -> range:
    """Choose the run of exercises in which most visitors are."""
    runs = (range(start, min(start + height, count)) for start in range(max(count - height, 0) + 1))
    return max(runs, key=lambda run: sum(index in run for index in busy))


def _exercise_cells(watch: Watch, height: int, *, with_bars: bool) -> list[list[Text]]:
    exercises, seats = watch.course.exercises, list(watch.seats.values())
    solved = Counter(id for seat in seats for id in seat.solved)
    busy = [exercises.index(seat.current) for seat in seats if seat.is_present and seat.current]
    cells = []
    for index in _window(len(exercises), busy, height):
        exercise = exercises[index]
        here = [seat for seat in seats if seat.is_present and seat.current is exercise]
        filled = -(-_BAR * solved[exercise.id] // max(len(seats), 1))
        bar = Text.assemble(("━" * filled, "green"), ("┈" * (_BAR - filled), "dim")) if with_bars else Text()
        title = Text(f"{index + 1:>2} {visible(exercise.title)}", "" if here or solved[exercise.id] else "dim")
        longest = _clock(max((seat.stuck_for for seat in here), default=0))
        cells.append([title, Text.assemble(f"{solved[exercise.id]:>3} ", bar), Text(str(len(here) or "")), longest])
    return cells


def _seat_cells(watch: Watch, present: Sequence[Seat], height: int) -> list[list[Text]]:
    ranked = sorted(present, key=lambda seat: (-seat.stuck_for, seat.number))
    shown = ranked if len(ranked) <= height else ranked[: height - 1]
    cells = []
    for seat in shown:
        at = str(watch.course.exercises.index(seat.current) + 1) if seat.current else "-"
        cells.append([Text(str(seat.number)), Text(at), _clock(seat.stuck_for), Text(str(len(seat.solved)))])
    return cells if shown is ranked else [*cells, [Text(f"+{len(ranked) - len(shown)}", "dim")]]


def room_view(watch: Watch, link: str, width: int, height: int) -> RenderableType:
    present = [seat for seat in watch.seats.values() if seat.is_present]
    table = Table(box=None, header_style="dim", pad_edge=False)
    table.add_column("Exercise", no_wrap=True, max_width=max(width - (66 if width >= _ROOM_FOR_BARS else 54), 12))
    table.add_column("Solved", no_wrap=True)
    for name in ("Here", "Stuck", "│", "Seat", "At", "For", "Solved"):
        table.add_column(name, justify="right", no_wrap=True)
    rows = max(height - _OTHER_LINES, 2)
    exercises = _exercise_cells(watch, rows, with_bars=width >= _ROOM_FOR_BARS)
    for left, right in zip_longest(exercises, _seat_cells(watch, present, rows)):
        table.add_row(*(left or [""] * 4), Text("│", "dim"), *(right or ()))
    counts = f"  {len(present)} connected, {len(watch.seats) - len(present)} away"
    heading = Text.assemble((visible(watch.course.title), "bold"), counts)
    return Group(heading, Text(f"Join at {link}", "dim"), Text(), table)


async def show_room(watch: Watch, room: Room, link: str, present: Callable[[], Collection[str]]) -> None:
    """Keep the view current until this is cancelled."""
    console = Console()
    with Live(console=console, auto_refresh=False, vertical_overflow="crop") as live:
        while True:
            await asyncio.to_thread(watch.look, list(room.visitors), present())
            live.update(room_view(watch, link, *console.size), refresh=True)
            await asyncio.sleep(_EVERY_SECONDS)
