"""Whole processes."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.row import PLAYGROUND, Row, duration, faster

_SHAPES = (
    ("{name}://{{id}}", "id: int"),
    ("api://{{tenant}}/{name}/{{id}}", "tenant: str, id: UUID"),
    ("api://{{tenant}}/{name}{{?page,sort}}", 'tenant: str, page: int = 1, sort: Literal["new", "top"] = "new"'),
    ("files://{name}/{{+path}}", "path: str"),
    ("logs://{{day}}/{name}{{.ext}}", "day: date, ext: str"),
)
_IMPORTS = (
    "from datetime import date\nfrom typing import Literal\nfrom uuid import UUID\n"
    "from mcp.server.mcpserver import MCPServer\n"
)


def server_source(count: int) -> str:
    """Write a server of mixed shapes, in which every fiftieth template is shadowed."""
    lines = [_IMPORTS, 'mcp = MCPServer("big", log_level=None)']
    for number in range(count):
        template, parameters = _SHAPES[number % len(_SHAPES)]
        if number % 50 == 49:
            template, parameters = f"files://thing{number - 1}/{{{{year}}}}/index", "year: int"
        lines.append(f'@mcp.resource("{template.format(name=f"thing{number}")}")\ndef read_{number}({parameters}): ...')
    return "\n".join(lines)


def seconds(command: Sequence[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    return time.perf_counter() - start


def one_match() -> Iterator[Row]:
    ours = [PLAYGROUND, "match", "orders://{id}", "orders://12", "--handler", "get(id: int)"]
    rounds = [(seconds(ours), seconds([sys.executable, "-c", "import mcp.shared.uri_template"])) for _ in range(9)]
    mine, theirs = (median(times) for times in zip(*rounds, strict=True))
    yield faster("one `uri-playground match`, against importing the SDK", mine, theirs, 3)


def checking() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "server.py")).write_text(server_source(1_000))
        clock = "from time import perf_counter as now\nimport runpy\nstart = now()"
        timed = f"{_IMPORTS}{clock}\nrunpy.run_path({str(file)!r})\nprint(now() - start)"
        theirs = median(json.loads(subprocess.check_output([sys.executable, "-c", timed])) for _ in range(3))
        ours = median(seconds([PLAYGROUND, "check", str(file)]) for _ in range(3))
    yield faster("`check` of 1,000 templates, whole process, against only registering them", ours, theirs, 1)


def diffing() -> Iterator[Row]:
    """Nearly every template differs on each of these libraries, and on the last two some are refused."""
    with tempfile.TemporaryDirectory() as folder:
        small, large, edited = (Path(folder, name, "server.py") for name in ("small", "large", "edited"))
        for file, count in ((small, 100), (large, 1_000), (edited, 100)):
            file.parent.mkdir()
            file.write_text(server_source(count).replace("{+path}", "{path}" if file is edited else "{+path}"))
        works = {
            "with a fifth of them edited": [str(edited)],
            "from FastMCP 4": ["--from", "fastmcp4"],
            "to FastMCP 4": ["--to", "fastmcp4"],
            "to SDK v1": ["--to", "mcp1"],
        }
        commands = [[PLAYGROUND, "check", str(small)], *([PLAYGROUND, "diff", str(small), *w] for w in works.values())]
        rounds = [[seconds(command) for command in commands] for _ in range(7)]
        check, *diffs = (median(times) for times in zip(*rounds, strict=True))
        whole = median(seconds([PLAYGROUND, "diff", str(large), "--to", "mcp1"]) for _ in range(3))
    for work, ours in zip(works, diffs, strict=True):
        label, ratio = f"`diff` of 100 templates {work}, against `check`", ours / check
        yield Row(label, duration(ours), duration(check), f"{ratio:.2f}x the time", "≤ 2x", ratio <= 2)
    growth = whole / diffs[-1]
    label = "`diff` of 1,000 templates to SDK v1, against 100"
    yield Row(label, duration(whole), duration(diffs[-1]), f"{growth:.1f}x the time", "linear", growth < 11)


def _varied_source(count: int) -> str:
    """Write a server for SDK v1 in which hardly two templates have one shape."""
    rng, lines = random.Random(1), ["from mcp.server.fastmcp import FastMCP", "mcp = FastMCP()"]
    for number in range(count):
        names = [f"v{place}" for place in range(rng.randint(1, 3))]
        parts = (f"{rng.choice(['d/', 'e/f/', 'x-'])}{{{name}}}{rng.choice(['/', '/', '.md/'])}" for name in names)
        template = f"s{number}://{''.join(parts).rstrip('/')}"
        parameters = ", ".join(f"{name}: {rng.choice(['str', 'str', 'int', 'bool'])}" for name in names)
        lines.append(f'@mcp.resource("{template}")\ndef read_{number}({parameters}): ...')
    return "\n".join(lines)


def diffing_varied() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "server.py")).write_text(_varied_source(100))
        commands = [PLAYGROUND, "diff", str(file), "--to", "mcp2"], [PLAYGROUND, "check", str(file)]
        ours, check = (median(seconds(command) for _ in range(5)) for command in commands)
    label = "`diff` of 100 templates of nearly as many shapes to SDK v2, against `check`"
    yield Row(label, duration(ours), duration(check), f"{ours / check:.1f}x the time", "≤ 2x", ours / check <= 2)


def _stream(count: int) -> tuple[float, int]:
    rng = random.Random(3)
    shapes = ["orders://{}"] * 7 + ["orders://{}/x", "orders://n{}", "orders://..%2F{}"]
    with tempfile.TemporaryFile("w+") as uris:
        uris.writelines(rng.choice(shapes).format(rng.randrange(10**9)) + "\n" for _ in range(count))
        uris.seek(0)
        command = [PLAYGROUND, "match", "orders://{id}", "--handler", "get(id: int)", "--json"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdin=uris, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        return time.perf_counter() - start, peak


def streaming() -> Iterator[Row]:
    (small, small_peak), (large, peak) = _stream(100_000), _stream(1_000_000)
    yield Row(
        "`match --json` of 1,000,000 URIs, 30% failing, against 100,000",
        f"{duration(large)}, {peak / 1e6:.0f} MB",
        f"{duration(small)}, {small_peak / 1e6:.0f} MB",
        f"{large / small:.1f}x the time",
        "linear, < 100 MB",
        large / small < 11 and peak < 100e6,
    )
