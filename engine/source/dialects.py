"""Files written for another framework, and how their templates behave differently on SDK v2."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from engine.model.spec import ResourceSpec


class Dialect(NamedTuple):
    name: str
    packages: tuple[str, ...]
    differences: dict[str, str]
    """By a pattern that finds the templates that it concerns."""


_DIALECTS = (
    Dialect(
        "FastMCP (fastmcp)",
        ("fastmcp.",),
        {
            r"\{\w+\*\}": "{name*} is a wildcard there and refused here",
            r"\{\?[^}]*\*": "{?name*} lists are refused here",
            r"\{\?": '"+" in a query is a space there and stays "+" here',
            r"": "extra parameters with defaults are refused here",
        },
    ),
    Dialect(
        "SDK v1 (mcp.server.fastmcp)",
        ("mcp.server.fastmcp.", "mcp.server.FastMCP."),
        {
            r"\{": "values arrive undecoded and unchecked there, so a handler's unquote() would decode twice here",
            r"\{[+#./;?&]": "operators such as {+name} and {?name} only work here",
        },
    ),
)


def dialect_of(imported: Iterable[str]) -> Dialect | None:
    names = [f"{name}." for name in imported]
    if any(name.endswith(".MCPServer.") for name in names):
        return None
    return next((dialect for dialect in _DIALECTS if any(name.startswith(dialect.packages) for name in names)), None)


def dialect_note(dialect: Dialect, resources: Iterable[ResourceSpec]) -> str:
    templates = "\n".join(resource.template for resource in resources)
    differences = "; ".join(text for pattern, text in dialect.differences.items() if re.search(pattern, templates))
    whose = f"This file is written for {dialect.name}, and the verdicts are SDK v2's"
    return f"{whose}: {differences}." if differences else f"{whose}."
