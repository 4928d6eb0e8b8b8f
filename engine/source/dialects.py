"""Files written for another framework, and how their templates behave differently on SDK v2."""

import re
from collections.abc import Iterable

from engine.routing.spec import ResourceSpec

_DIFFERENCES = {
    "FastMCP (fastmcp)": (
        (r"\{\w+\*\}", "{name*} is a wildcard there and refused here"),
        (r"\{\?[^}]*\*", "{?name*} lists are refused here"),
        (r"\{\?", '"+" in a query is a space there and stays "+" here'),
        (r"", "extra parameters with defaults are refused here"),
    ),
    "SDK v1 (mcp.server.fastmcp)": (
        (r"\{", "values arrive undecoded and unchecked there, so a handler's unquote() would decode twice here"),
        (r"\{[+#./;?&]", "operators such as {+name} and {?name} only work here"),
    ),
}


def dialect_note(imported: Iterable[str], resources: Iterable[ResourceSpec]) -> str | None:
    packages = {
        "fastmcp.": "FastMCP (fastmcp)",
        "mcp.server.fastmcp.": "SDK v1 (mcp.server.fastmcp)",
        "mcp.server.FastMCP.": "SDK v1 (mcp.server.fastmcp)",
    }
    dialect = next((d for name in sorted(imported) for p, d in packages.items() if f"{name}.".startswith(p)), None)
    if dialect is None:
        return None
    templates = "\n".join(resource.template for resource in resources)
    differences = [text for pattern, text in _DIFFERENCES[dialect] if re.search(pattern, templates)]
    return (
        f"This file is written for {dialect}, and the verdicts are SDK v2's"
        + ": " * bool(differences)
        + "; ".join(differences)
        + "."
    )
