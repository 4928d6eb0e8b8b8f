"""`check` of a whole project, against a process that only parses its files."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.command_line import seconds
from benchmarks.row import PLAYGROUND, Row, duration, faster

_PARSE_ALL = (
    "import ast, pathlib, sys\nfor file in pathlib.Path(sys.argv[1]).rglob('*.py'): ast.parse(file.read_bytes())"
)
_HEAD = '''"""Module {n}."""

import logging
from dataclasses import dataclass

import shop
from shop import settings
from shop.app import mcp

logger = logging.getLogger(__name__)


@dataclass
class Record{n}:
    key: str
    size: int = 0
'''
_TOOL = '''

@mcp.tool()
async def tool_{n}_{k}(query: str, limit: int = 10, tags: list[str] | None = None) -> dict[str, object]:
    """Look records up."""
    found = [Record{n}(key=f"{{query}}-{{index}}", size=index * {k}) for index in range(limit)]
    if tags and not any(tag in settings.KNOWN_TAGS for tag in tags):
        raise ValueError(f"unknown tags: {{', '.join(tags)}}")
    try:
        total = sum(record.size for record in found if record.key.startswith(query))
    except OverflowError as error:
        logger.warning("too large: %s", error)
        total = -1
    return {{"count": len(found), "total": total, "keys": sorted(record.key for record in found)}}
'''
_RESOURCE = (
    '\n\n@mcp.resource(settings.SCHEME + "://kind{n}/{{id}}")\ndef read_{n}(id: int) -> str:\n    return str(id)\n'
)


def write_project(folder: Path, count: int) -> None:
    """Each module has about 130 lines and imports its package, which imports them all. One in 25 has a resource."""
    (package := folder / "shop").mkdir(parents=True)
    (folder / "pyproject.toml").write_text('[project]\ndependencies = ["mcp==2.4.1"]\n')
    (package / "app.py").write_text('from mcp.server import MCPServer\n\nmcp = MCPServer("shop")\n')
    (package / "settings.py").write_text('SCHEME = "shop"\nKNOWN_TAGS = ("new", "old")\n')
    (package / "__init__.py").write_text("".join(f"from . import part{n}\n" for n in range(count)))
    for n in range(count):
        text = _HEAD.format(n=n) + "".join(_TOOL.format(n=n, k=k) for k in range(8))
        (package / f"part{n}.py").write_text(text + _RESOURCE.format(n=n) if n % 25 == 0 else text)


def projects() -> Iterator[Row]:
    times = {}
    with tempfile.TemporaryDirectory() as temporary:
        for count in (500, 5_000):
            write_project(folder := Path(temporary, str(count)), count)
            commands = [PLAYGROUND, "check", str(folder)], [sys.executable, "-c", _PARSE_ALL, str(folder)]
            rounds = [[seconds(command) for command in commands] for _ in range(5 if count == 500 else 1)]
            times[count] = [median(each) for each in zip(*rounds, strict=True)]
    yield faster("`check` of a project of 500 modules, against only parsing them", times[500][0], times[500][1], 1)
    large, small = times[5_000][0], times[500][0]
    growth = f"{large / small:.1f}x the time"
    yield Row(
        "`check` of 5,000 modules, against 500", duration(large), duration(small), growth, "linear", large / small < 11
    )
