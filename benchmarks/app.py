"""The app in a real pty, against a bare Textual app."""

import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil

from benchmarks.row import PLAYGROUND, Row, at_most
from benchmarks.terminal import Terminal
from engine import ResourceSpec, ServerSpec
from playground.workspace.model import Workspace
from playground.workspace.saving import to_toml

BARE = (sys.executable, str(Path(__file__).with_name("bare_app.py")))
_KEYS = 60
_BACKSPACE, _DOWN, _COMPARE = "\x7f", "\x1b[B", "\x1b[18~"


@contextmanager
def _started(command: Sequence[str], first: str) -> Iterator[tuple[Terminal, float]]:
    with tempfile.TemporaryDirectory() as state, Terminal(command, env={"URI_PLAYGROUND_STATE": state}) as terminal:
        yield terminal, terminal.wait_for_output(first) - terminal.started


def starting() -> Iterator[Row]:
    times: list[list[float]] = [[], []]
    memory = [0, 0]
    for _ in range(9):
        for which, (command, first) in enumerate([([PLAYGROUND], "get_book(isbn='978"), (list(BARE), "length 0.")]):
            with _started(command, first) as (terminal, seconds):
                times[which].append(seconds)
                terminal.idle(0.5)
                memory[which] = psutil.Process(terminal.process.pid).memory_info().rss
    yield at_most("start to the first verdict", median(times[0]), median(times[1]), 2)
    ours, bare = (size / 1e6 for size in memory)
    yield Row(
        "memory on the bookshop", f"{ours:.0f} MB", f"{bare:.0f} MB", f"{ours / bare:.2f}x bare", "≤ 60 MB", ours <= 60
    )


def _latency(command: Sequence[str], before: str, after: str, prelude: str = "") -> float:
    """Type a character and erase it again, at a typist's uneven pace; each key must flip what is on screen."""
    rng = random.Random(4)
    times = []
    with _started(command, before) as (terminal, _):
        terminal.idle(1)
        terminal.send(prelude)
        for key, answer in [("x", after), (_BACKSPACE, before)] * (_KEYS // 2):
            terminal.idle(rng.uniform(0.06, 0.25))
            since, start = len(terminal.output), perf_counter()
            terminal.send(key)
            times.append(terminal.wait_for_output(answer, since) - start)
    return median(times)


def bare_latency() -> float:
    return _latency(BARE, "length 0.", "length 1.")


def typing() -> Iterator[Row]:
    bare = bare_latency()
    for resources, uris, times in ((1, 20, 0.75), (1, 10_000, 1), (1_000, 20, 1)):
        specs = tuple(ResourceSpec(f"shop://kind{n}/{{id}}", f"get_{n}(id: int)") for n in range(resources))
        workspace = Workspace(ServerSpec(specs), tuple(f"shop://kind{n % resources}/{n + 7}" for n in range(uris)))
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "big.toml")).write_text(to_toml(workspace))
            size = f"{resources:,} resources" if resources > 1 else f"{uris:,} URIs"
            for field, prelude, after in (("template", "", "to end with"), ("URI", _DOWN * 2, "valid integer")):
                ours = _latency([PLAYGROUND, str(file)], "get_0(id=7)", after, prelude)
                yield at_most(f"key in the {field} to verdict, {size}", ours, bare, times)


def comparing() -> Iterator[Row]:
    bare = bare_latency()
    uris = [f"shop://kind/{value}" for value in ("7", "a%20b", "Zürich", "a,b", "..%2Fetc", *range(15))]
    for field, prelude in (("template", _COMPARE), ("URI", _COMPARE + _DOWN * 2)):
        before, after = "get(id='7')", "to end with" if field == "template" else "get(id='7x')"
        ours = _latency([PLAYGROUND, "shop://kind/{id}", *uris, "--handler", "get(id: str)"], before, after, prelude)
        yield at_most(f"key in the {field} in Compare, 20 URIs", ours, bare, 0.5)
